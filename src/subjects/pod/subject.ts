import { isNotReady } from '../../cluster/objects/node.js';
import { hasEnded, isUnscheduled, type Pod, pods } from '../../cluster/objects/pod.js';
import { may } from '../../cluster/permissions.js';
import type { ClusterView } from '../../cluster/view.js';
import { callerOf } from '../../network/calls.js';
import { isProblem } from '../../report/report.js';
import { list } from '../../report/text.js';
import { shapeOf } from '../../scheduling/shape.js';
import { MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import { dependencyChecks } from '../dependency/checks.js';
import { mayCall } from '../dependency/gather.js';
import { type CheckInput, hasNoProblem, runChecks, type Standing, type Subject, when } from '../subject.js';
import { hasLiveStatus, isOnDeadNode } from '../workload/serving.js';
import { exited, recovered, restartedOften, unexplainedWait } from './containers/exits.js';
import { initWaits } from './containers/init.js';
import { oomKilled } from './containers/memory.js';
import { flapping, killedByProbe, notReadyYet } from './containers/probes.js';
import { imagePull } from './containers/pulls.js';
import { regainedReadiness } from './containers/readiness.js';
import { finishedEarly } from './containers/runs.js';
import { cannotStart, configMissing, hookFailed } from './containers/starts.js';
import type { PodCheck, PodEvidence } from './evidence.js';
import { forEachContainer, forEvenSoundContainers, isHistory, type PodInput } from './evidence.js';
import { POD_FINDINGS } from './findings.js';
import { gatherPodEvidence } from './gather.js';
import {
  nodeNotReady,
  notReplaced,
  notStarted,
  outlastsFinished,
  readinessGate,
  sidecarHoldsJob,
  stuckTerminating,
  unexplained,
} from './lifecycle.js';
import { mount } from './mounts.js';
import { pendingChecks } from './pending/checks.js';
import { mayHaveUnitSlip, unitSlip } from './quantity.js';
import { rejected } from './rejections.js';
import { sandbox } from './setup.js';
import { amongSiblings } from './siblings.js';

function suspect(pod: Pod, context: CheckContext): boolean {
  if (pod.deleted) return true;
  if (pod.phase !== 'Running') return pod.phase !== 'Succeeded';
  return (
    pod.ready !== true ||
    pod.troubled.length > 0 ||
    regainedReadiness(context, pod) ||
    mayHaveUnitSlip(pod.spec) ||
    (mayCall(pod.spec) && callerOf(context.view, pod) === pod) ||
    !isOnLiveNode(context.view, pod)
  );
}

function isOnLiveNode(view: ClusterView, pod: Pod): boolean {
  const node = view.get('Node', pod.nodeName ?? '');
  return node ? !isNotReady(node) : view.partial || Boolean(view.whyRefused('Node'));
}

/** Adds to these checks' findings what the pod's siblings show, and the buttons that look closer. */
function inItsWorkload(...checks: PodCheck[]): PodCheck {
  return (input) =>
    runChecks(checks, input).map((found) => amongSiblings(input.context, input.pod, { ...found, hasRecords: true }));
}

const isUnexplained = ({ found }: PodInput): boolean => found.length === 0;

const failed: PodCheck = (input) =>
  runChecks(
    [rejected, when(isUnexplained, forEachContainer(oomKilled, cannotStart, exited)), when(isUnexplained, unexplained)],
    input,
  ).map((found) => ({
    ...found,
    severity: isHistory(input.context, input.pod) ? 'info' : 'warning',
    hasRecords: true,
  }));

/** For one container, a cause comes before what it would otherwise pass for: a hook's or a probe's kill before a crash. */
const live: PodCheck[] = [
  unitSlip,
  inItsWorkload(
    mount,
    sandbox,
    forEachContainer(
      imagePull,
      configMissing,
      oomKilled,
      cannotStart,
      hookFailed,
      killedByProbe,
      exited,
      initWaits,
      restartedOften,
      notReadyYet,
      unexplainedWait,
      recovered,
    ),
  ),
  when((input) => input.events.length > 0 && hasNoProblem(input), inItsWorkload(forEvenSoundContainers(flapping))),
  readinessGate,
  sidecarHoldsJob,
  when(hasNoProblem, outlastsFinished),
  when(({ found }) => found.every((one) => !isProblem(one) && !one.transient), inItsWorkload(notStarted, unexplained)),
];

const checks: PodCheck[] = [
  when(({ pod }) => isUnscheduled(pod), ...pendingChecks),
  when(({ pod }) => pod.deleted !== undefined, stuckTerminating, notReplaced),
  when(({ pod }) => pod.phase === 'Failed' && !pod.deleted, failed),
  when(
    ({ pod }) => pod.nodeName !== undefined && !hasEnded(pod),
    when(({ context, pod }) => hasLiveStatus(context.view, pod) && isOnDeadNode(context.view, pod), ...live),
    when(hasNoProblem, nodeNotReady, notReplaced),
    when((input) => hasNoProblem(input) && !isOnDeadNode(input.context.view, input.pod), ...live),
  ),
  ...dependencyChecks,
];

export function describePod(pod: Pod): string {
  const state = pod.deleted ? 'being deleted' : pod.phase === 'Running' && pod.ready ? 'Running and ready' : pod.phase;
  return `${state}${pod.nodeName ? ` on ${pod.nodeName}` : ''}`;
}

function standing({ context, pod }: CheckInput<PodEvidence>): Standing {
  if (pod.phase === 'Failed') return { state: `it failed ${context.ago(pod.readyChangedAt)}, and has been replaced` };
  const state = `it is ${describePod(pod)}`;
  if (pod.phase === 'Succeeded' || (pod.ready && !pod.deleted)) return { state };
  const done = pod.deleted ? [] : finishedEarly(pod);
  if (done.length > 0) return { state: `${state}, where ${list(done)} finished and the rest still runs` };
  const what = pod.deleted ? 'whether it will stop in time' : 'whether it will become ready';
  return { state, doubt: { what, why: 'nothing has failed so far; ask again in a minute' } };
}

export const podSubject: Subject<Pod, PodEvidence> = {
  resource: pods,
  shortNames: ['pod', 'po'],
  noun: 'pod',
  needs: [],
  permissions: ({ logs }) => (logs ? [may('get', pods, { subresource: 'log' })] : []),
  findings: POD_FINDINGS,
  suspect,
  alike: (pod, context) =>
    isUnscheduled(pod)
      ? JSON.stringify([
          shapeOf(pod),
          pod.owner?.name ?? pod.name,
          Boolean(pod.refusal),
          context.since(pod.created) > MINUTE,
        ])
      : undefined,
  gather: gatherPodEvidence,
  checks,
  standing,
};
