import { isKind } from '../cluster/kinds.js';
import type { Meta } from '../cluster/objects/meta.js';
import type { ContainerStatus, Pod } from '../cluster/objects/pod.js';
import { WORKLOAD_KINDS } from '../cluster/objects/workload.js';
import { formatRequest } from '../engine/format-request.js';
import { shownOnly } from '../report/draft.js';
import { NoAnswer } from '../report/no-answer.js';
import { describeRef, nameOf, refOf } from '../report/ref.js';
import { list, quoted, ref, text } from '../report/text.js';
import { toWords } from '../report/wording.js';
import { count } from '../report/words.js';
import { describeExit, endedBadly, exitedAt, isCrashing } from '../subjects/pod/containers/runs.js';
import { isHistory } from '../subjects/pod/evidence.js';
import { readNearestLog } from '../subjects/pod/gather.js';
import { describeFailure } from '../subjects/reader.js';
import { hasLiveStatus } from '../subjects/workload/serving.js';
import { maxBy } from '../util/collections.js';
import { SECOND } from '../util/time.js';
import type { CommandContext, Preset } from './context.js';
import { lookUp } from './lookup.js';
import { choiceOf } from './takes.js';

const LINES = { short: 40, detail: 1000 };
const PATIENCE = 10 * SECOND;

/** The container that is most likely to be asked about: one that has failed, or else is not ready. */
function mostTelling(
  { context, request }: CommandContext,
  pods: readonly Pod[],
): { pod: Pod; status: ContainerStatus } | undefined {
  const weight = (pod: Pod, status: ContainerStatus): number => {
    if (isCrashing(context, status)) return 4;
    if (endedBadly(context, status, pod)) return 3;
    return status.state?.running && !status.ready ? 2 : 0;
  };
  const all = pods.flatMap((pod) => pod.troubled.map((status) => ({ pod, status, weight: weight(pod, status) })));
  const failing = all.filter((one) => one.weight > 0);
  const asked = failing.filter(({ status }) => status.name === request.container);
  return maxBy(asked.length > 0 ? asked : failing, (one) => one.weight);
}

/** A dead node sends no log and an old failure is no news, so such pods count only when there is no other. */
function candidates(command: CommandContext, target: Meta): Pod[] {
  const { view, context } = command;
  const placed = command
    .family(target)
    .filter((member) => isKind(member, 'Pod'))
    .filter(({ nodeName }) => nodeName);
  const current = placed.filter((pod) => hasLiveStatus(view, pod) && !isHistory(context, pod));
  return current.length > 0 ? current : placed;
}

export const logs: Preset = async (command) => {
  const { request, context, reader } = command;
  if (!request.name) throw new NoAnswer('logs needs a pod or a workload, as in: logs deploy/web');
  const target = lookUp(command, ['Pod', ...WORKLOAD_KINDS, 'CronJob'], 'pod or workload');
  const pods = candidates(command, target);
  const failing = mostTelling(command, pods);
  const pod = failing?.pod ?? maxBy(pods, ({ created = 0 }) => created);
  if (!pod)
    throw new NoAnswer(
      `${describeRef(target)} has no pod on a node, so there is no log. Try: ${formatRequest({ command: 'why', ...refOf(target) })}`,
      [choiceOf({ command: 'why', ...refOf(target) })],
    );
  const names = pod.spec.containers.map(({ name }) => name);
  const container =
    request.container ?? failing?.status.name ?? pod.spec.containers.find(({ role }) => role === 'app')?.name ?? '';
  if (!names.includes(container))
    throw new NoAnswer(`${describeRef(pod)} has no container ${container}. It has: ${names.join(', ')}.`);
  const status = pod.troubled.find(({ name }) => name === container);
  const previous = status !== undefined && endedBadly(context, status, pod);
  const most = LINES[request.detail ? 'detail' : 'short'];
  // More is read than is shown, so that the start of a secret that spans lines is seen.
  const { log: read, isLater } = await readNearestLog(reader, {
    pod,
    container,
    previous,
    lines: most + 100,
    timeout: PATIENCE,
  }).catch((error) => {
    throw new NoAnswer(
      `I could not read the log of container ${container} of ${nameOf(pod)}: ${toWords(describeFailure(error))}`,
    );
  });
  const lines = read.slice(-most);
  const run =
    previous && !isLater
      ? `previous run, which ended ${context.ago(exitedAt(status))} with ${describeExit(status)}`
      : 'latest run';
  const amount =
    ['Nothing was written', 'The only line'][lines.length] ??
    `${read.length > most ? 'The last' : 'All'} ${count(lines.length, 'line')}`;
  const others = names.filter((name) => name !== container);
  return {
    ...shownOnly(text`${amount} in container ${container} of ${ref(pod)}, in its ${run}.`),
    lines: lines.map((line) => quoted(line, 500)),
    notes: others.length > 0 ? [`Its other containers, for -c: ${list(others, 10)}.`] : [],
    hasDetail: read.length > most,
    subject: refOf(target),
  };
};
