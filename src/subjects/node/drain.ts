import { toTime } from '../../cluster/objects/meta.js';
import { isNotReady } from '../../cluster/objects/node.js';
import { isPerNode, type Pod } from '../../cluster/objects/pod.js';
import type { Pdb } from '../../cluster/objects/policy.js';
import { finding, pendingFinding } from '../../report/finding.js';
import { list, ref, text } from '../../report/text.js';
import { CORDON_TAINT } from '../../scheduling/filters/taints.js';
import { groupBy } from '../../util/collections.js';
import { MINUTE } from '../../util/time.js';
import { willNotStop } from '../drain/scene.js';
import { HOW_TO_AWAIT, neverAllows } from '../pdb/budgets.js';
import { refusalOf, refusingEviction } from '../pdb/eviction.js';
import type { Check } from '../subject.js';
import type { Blocker } from './scale-down/blocker.js';
import { budgetBlocker } from './scale-down/budgets.js';
import type { NodeEvidence } from './subject.js';

/** A drain that works through a budget takes a while, and is not stuck. */
const PATIENCE = 10 * MINUTE;

function unprocessed(pod: Pod, budgets: readonly Pdb[]): Pick<Blocker, 'why' | 'advice' | 'evidence'> {
  return {
    why: text`the latest change of PDB ${list(budgets.map(ref))} is not processed yet, so it refuses the eviction of ${ref(pod)}`,
    advice: HOW_TO_AWAIT,
  };
}

/** Kubernetes keeps no record of a drain. A cordon, with pods that cannot be evicted, is what a hung one looks like. */
export const blockedDrain: Check<NodeEvidence> = ({ context, node }) => {
  const { view } = context;
  if (!node.cordoned || isNotReady(node)) return undefined;
  const pods = view.pods.on(node.name).filter((pod) => !isPerNode(pod));
  if (pods.length > 0) context.knows('PodDisruptionBudget');
  const cordoned = toTime(node.taints.find(({ key }) => key === CORDON_TAINT.key)?.timeAdded);
  const subject = `${node.name} ${cordoned ? `was cordoned ${context.ago(cordoned)}` : 'is cordoned'}, and its drain cannot finish`;
  const refused = pods
    .map((pod) => ({ pod, budgets: refusingEviction(view, pod) }))
    .filter(({ budgets }) => budgets.length > 0);
  const byBudget = [...groupBy(refused, ({ budgets }) => budgets[0]).values()].map((alike) => {
    const [{ pod, budgets }] = alike;
    const blocker = refusalOf(pod, budgets) === 'stale' ? unprocessed(pod, budgets) : budgetBlocker(pod, budgets);
    const isForEver = budgets.length > 1 || budgets.some((budget) => neverAllows(budget) && !budget.owner);
    return pendingFinding('drain.blocked', (isForEver || !context.isRecent(cordoned, PATIENCE)) && 'warning', node, {
      title: text`${subject}: ${blocker?.why}${alike.length > 1 ? ` and ${alike.length - 1} more` : ''}.`,
      evidence: blocker?.evidence?.(),
      advice: blocker?.advice ?? '',
      culprit: budgets[0],
      cause: budgets,
      causedBy: [{ objects: budgets }],
    });
  });
  const lingering = pods.filter((pod) => willNotStop(context, pod));
  if (!lingering[0]) return byBudget;
  return [
    ...byBudget,
    finding('drain.blocked', 'warning', node, {
      title: text`${subject}: ${list(lingering.map(ref), 3)} will not stop.`,
      advice: 'Find out what holds that pod.',
      culprit: lingering[0],
      causedBy: [{ objects: lingering }],
    }),
  ];
};
