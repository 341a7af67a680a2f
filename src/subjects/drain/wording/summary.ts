import type { Finding, FindingId } from '../../../report/finding.js';
import { isProblem } from '../../../report/report.js';
import { list, type Phrase, text } from '../../../report/text.js';
import { count } from '../../../report/words.js';
import { present } from '../../../util/collections.js';
import type { DrainPlan } from '../plan.js';
import { describePods, wouldOrMay } from '../range.js';
import { adviseAdding } from './new-nodes.js';
import { names } from './parts.js';

export function describeChosen({ nodes }: DrainPlan): string {
  return nodes.length > 2 ? `these ${count(nodes.length, 'node')}` : list(nodes.map(({ name }) => name));
}

/** What would go wrong, in one sentence, and the nodes to add. */
export function describeHarm(plan: DrainPlan, findings: readonly Finding[]): Phrase {
  const { holds, homeless, exposures, losses, moreNodes, preemption } = plan;
  const problems = new Set<FindingId>(findings.filter(isProblem).map(({ id }) => id));
  const isHeld = problems.has('drain.stuck') || holds.some((hold) => hold.count.least > 0);
  const down = exposures.filter(({ hasGap, staysDown }) => hasGap || staysDown.most > 0).map(({ object }) => object);
  const harms = present<Phrase>([
    (isHeld || problems.has('drain.pdb')) && `it ${isHeld ? 'would' : 'may'} not finish`,
    homeless.most > 0 && `${describePods(homeless)} ${wouldOrMay(homeless)} find no room`,
    problems.has('drain.preempts') && `other pods ${wouldOrMay(preemption.count)} be preempted`,
    down.length > 0 && text`${names(down, 3)} would go down`,
    problems.has('drain.quorum') && 'a quorum may be lost',
    problems.has('drain.claim-deleted') && "a volume's data may be deleted",
    losses.bare.length > 0 && `${count(losses.bare.length, 'pod')} would be gone for good`,
    problems.has('drain.local-data') && 'local data would be deleted',
    problems.has('drain.job') && 'a Job would be cut off',
    problems.has('drain.returns') && 'pods would come straight back',
  ]);
  const step = moreNodes && adviseAdding(moreNodes);
  return text`A drain of ${describeChosen(plan)} is not safe yet: ${list(harms, harms.length)}.${step && ` ${step}`}`;
}

export function describeEase({ scene }: DrainPlan): string {
  const { length } = scene.movers;
  return length === 0
    ? 'no pod has to move'
    : `${count(length, 'pod')} would move, with room in every order that I tried, and no PDB stops it`;
}
