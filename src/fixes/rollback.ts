import { z } from 'zod';
import { RESTARTED_AT, type Workload } from '../cluster/objects/workload.js';
import { kubectl } from '../report/kubectl.js';
import { describeRef } from '../report/ref.js';
import { list, type Phrase, text } from '../report/text.js';
import { count } from '../report/words.js';
import type { Difference } from '../subjects/change/change.js';
import { templateDifferences } from '../subjects/change/differences.js';
import { describeDifference } from '../subjects/change/wording.js';
import type { Reader } from '../subjects/reader.js';
import { nextPodOf, withSpec } from '../subjects/workload/next-pod.js';
import { isServing } from '../subjects/workload/serving.js';
import { present } from '../util/collections.js';
import { outlookOf, refusePaused } from './outlook.js';
import type { Planner } from './plan.js';
import { Refusal } from './refusal.js';
import { signOfFailure } from './revision-record.js';
import { type KeptRevision, revisionsOf } from './revisions.js';

/** A revision gets a new number each time that it is used, so a proposal holds on to the name of its `source`. */
export const rollbackValuesSchema = z.strictObject({ revision: z.number().optional(), source: z.string().optional() });

function choose(
  { context }: Reader,
  workload: Workload,
  revisions: readonly KeptRevision[],
  { revision, source }: z.infer<typeof rollbackValuesSchema>,
): KeptRevision {
  const name = describeRef(workload);
  const [current, ...earlier] = revisions;
  const chosen =
    source || revision
      ? revisions.find((one) => (source ? one.source.name === source : one.number === revision))
      : earlier[0];
  if (chosen && chosen === current) throw new Refusal(`${name} is at that revision (${chosen.number}) already`);
  if (chosen) return chosen;
  if (earlier.length === 0)
    throw new Refusal(
      `${context.view.partial ? 'the dump holds' : 'the cluster keeps'} no earlier revision of ${name}`,
    );
  const kept = earlier.map(({ number }) => String(number));
  throw new Refusal(`${name} keeps no revision ${revision ?? source}; it can go back to ${list(kept, 10, 'or')}`);
}

export function isRestart({ key }: Pick<Difference, 'key'>): boolean {
  return key === RESTARTED_AT;
}

export const planRollback: Planner<Workload> = async (reader, workload, { values = {} }) => {
  const { context } = reader;
  const { view } = context;
  refusePaused(workload);
  const revisions = await revisionsOf(reader, workload);
  const revision = choose(reader, workload, revisions, rollbackValuesSchema.parse(values));
  const { number, source, pods } = revision;
  const [current = revision] = revisions;
  // In a snapshot only revisions can be compared. A live workload may be ahead of its newest.
  const all = templateDifferences(workload.trail?.template ? workload : current.source, source);
  const differences = all.filter((one) => !isRestart(one));
  const kept = pods.filter((pod) => isServing(view, pod));
  const model = withSpec(nextPodOf(view, workload), source.template?.spec ?? workload.template.spec);
  const outlook = outlookOf(context, workload, { model, kept });
  const failure = await signOfFailure({ reader, workload, revisions, revision });
  const record =
    kept.length > 0
      ? `${count(kept.length, 'pod')} of revision ${number} ${kept.length > 1 ? 'are' : 'is'} ready now. `
      : '';
  const isOnlyRestart = all.length > 0 && differences.length === 0;
  return {
    label: `Roll back from revision ${current.number} to ${number}`,
    values: { revision: number, source: source.name },
    effect: text`${record}${outlook.effect}`,
    differences: isOnlyRestart ? ['only the time of a restart'] : differences.map(describeDifference),
    risks: present<Phrase>([
      failure && text`Revision ${number} may fail too: ${failure}.`,
      isOnlyRestart && 'It has the same images and settings, so a new pod behaves as the present ones do.',
      ...outlook.risks,
      'Only the pod template goes back. ConfigMaps, Secrets and migrated data stay as they are.',
    ]),
    isFutile: Boolean(failure) || isOnlyRestart || outlook.harms,
    command: kubectl('rollout undo', workload, `--to-revision=${number}`),
  };
};
