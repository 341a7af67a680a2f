import { toTime } from '../../cluster/objects/meta.js';
import { isNotReady } from '../../cluster/objects/node.js';
import { latest } from '../../cluster/objects/on-demand.js';
import { runsToCompletion } from '../../cluster/objects/pod.js';
import { finding, pendingFinding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { keyOf, refOf } from '../../report/ref.js';
import { list, quoted, ref, text } from '../../report/text.js';
import { count, duration } from '../../report/words.js';
import { maxBy, present } from '../../util/collections.js';
import { HOUR, MINUTE } from '../../util/time.js';
import { isRoutineRemoval } from '../node/removal.js';
import { type Exit, exitedAt, finishedEarly } from './containers/runs.js';
import type { PodCheck } from './evidence.js';

const OUTLASTING = { doubtful: 30 * MINUTE, stuck: 6 * HOUR };
const SIDECARS = /proxy|sidecar|agent|envoy|fluent|filebeat|promtail|\botel|pgbouncer|daprd/;

export const nodeNotReady: PodCheck = ({ context, pod }) => {
  const { view } = context;
  const name = pod.nodeName ?? '';
  const node = view.get('Node', name);
  if (node && (!isNotReady(node) || isRoutineRemoval(context, node))) return undefined;
  if (node) {
    const ready = node.conditions.Ready;
    return finding('pod.node-not-ready', 'critical', pod, {
      title: text`${ref(pod)} is on ${name}, which is not ready.`,
      titleForMany: (all) =>
        text`${count(all.length, 'pod')} are on nodes that are not ready: ${list(all.map(ref), 3)}.`,
      evidence: ready
        ? [text`Ready turned ${ready.status} ${context.ago(ready.since)}: "${quoted(ready.message, 300)}"`]
        : [],
      advice: 'Fix or delete the node; its pods are then replaced.',
      cause: [],
      causedBy: [{ objects: [node], ids: ['node.not-ready'] }],
      next: { command: 'why', ...refOf(node) },
    });
  }
  const refusal = view.whyRefused('Node');
  if (refusal) return void context.skipAside("the state of the pods' nodes", refusal);
  // A kubelet that has reported on the pod proves that the node exists, in the dump or not.
  const isAbandoned = pod.startedAt === undefined && pod.troubled.length === 0 && pod.ready === undefined;
  if (view.flaws.has(keyOf({ kind: 'Node', name })) || (view.partial && !isAbandoned)) {
    context.skipAside(
      "the state of some pods' nodes",
      'the dump lacks them; add the output of: kubectl get nodes -o json',
    );
    return undefined;
  }
  return finding('pod.node-not-ready', 'critical', pod, {
    title: text`${ref(pod)} is on ${name}, which ${view.partial ? 'is not in the dump, and no kubelet has reported on the pod' : 'does not exist'}.`,
    advice: 'If that node is gone, delete the pod, and remove spec.nodeName if its manifest sets it.',
    cause: [name],
  });
};

export const notReplaced: PodCheck = ({ context, pod }) => {
  const node = context.view.get('Node', pod.nodeName ?? '');
  if (pod.owner?.kind !== 'StatefulSet' || !node || !isNotReady(node)) return undefined;
  const why = 'a StatefulSet waits for proof that the old pod has stopped';
  return finding('pod.not-replaced', 'critical', pod, {
    title: text`${ref(pod)} is never replaced while ${node.name} is down: ${why}.`,
    titleForMany: (all) => text`${list(all.map(ref), 3)} are never replaced while their nodes are down: ${why}.`,
    advice:
      'Only once the machine is known to be off, delete the node. Forcing the pod out before that could run two copies.',
    cause: [],
    causedBy: [{ objects: [node], ids: ['node.not-ready'] }],
  });
};

/** The pod as a whole reports a failure that none of its containers explains. */
export const unexplained: PodCheck = ({ context, pod }) => {
  const isLongUnready =
    pod.phase === 'Running' &&
    pod.ready === false &&
    context.since(pod.readyChangedAt) > 2 * MINUTE &&
    finishedEarly(pod).length === 0;
  if (!isLongUnready && !/^(Failed|Unknown)$/.test(pod.phase)) return undefined;
  return finding(pod.phase === 'Failed' ? 'pod.failed' : 'pod.unexplained', 'warning', pod, {
    title: text`${ref(pod)} is ${isLongUnready ? 'not ready' : pod.phase}, and none of its containers says why.`,
    advice: text`I have no check for that. All that the kubelet reports: ${kubectl('describe', pod)}`,
  });
};

export const stuckTerminating: PodCheck = ({ context, pod }) => {
  // The deletion timestamp is the end of the grace period.
  const overdue = context.since(pod.deleted);
  if (overdue < MINUTE) return undefined;
  const node = context.view.get('Node', pod.nodeName ?? '');
  const explain = (): [string, string] => {
    if (node && isNotReady(node)) {
      return [
        `its node ${node.name} is not ready, so nothing confirms that it stopped`,
        'Once the machine is known to be off, delete the node.',
      ];
    }
    if (pod.finalizers.length > 0)
      return [`the finalizer ${list(pod.finalizers)} holds it`, 'Fix the controller that owns the finalizer.'];
    return [
      `the kubelet on ${pod.nodeName} has not finished stopping it`,
      "Look in that kubelet's log for a hung unmount or container.",
    ];
  };
  const [cause, advice] = explain();
  return finding('pod.stuck-terminating', 'warning', pod, {
    title: text`${ref(pod)} should have gone ${duration(overdue)} ago: ${cause}.`,
    advice,
    cause: node && isNotReady(node) ? [] : pod.finalizers.length > 0 ? pod.finalizers : [pod.nodeName],
    causedBy: [{ objects: present([node]), ids: ['node.not-ready'] }],
  });
};

export const readinessGate: PodCheck = ({ context, pod }) => {
  if (pod.closedGate === undefined) return undefined;
  const gate = /"([^"]+)"/.exec(pod.closedGate)?.[1] ?? '';
  return pendingFinding('pod.readiness-gate', context.since(pod.readyChangedAt) > 2 * MINUTE && 'critical', pod, {
    title: text`${ref(pod)} gets no traffic: its containers are ready, but its readiness gate${gate && ` ${gate}`} is not.`,
    advice: text`Ask the gate's controller, often a load balancer's health check. Its condition says why: ${kubectl('get', pod, '-o', 'jsonpath={.status.conditions}')}`,
  });
};

/** Of two containers with plain names, the one that runs on may be more work, or a sidecar that will never end. */
export const outlastsFinished: PodCheck = ({ context, pod }) => {
  const done = finishedEarly(pod);
  const ends = pod.troubled.filter(({ name }) => done.includes(name)).map((status) => exitedAt(status) ?? 0);
  const finished = Math.max(...ends);
  if (done.length === 0 || context.isRecent(finished, OUTLASTING.doubtful)) return undefined;
  const since = `${list(done)} finished ${context.ago(finished)}`;
  if (!context.isRecent(finished, OUTLASTING.stuck))
    return finding('pod.sidecar-holds-job', 'warning', pod, {
      title: text`${ref(pod)} still runs, though ${since}.`,
      advice: 'If the rest is only a sidecar, make it a native one: an init container with restartPolicy: Always.',
    });
  context.skip(text`whether ${ref(pod)} will finish`, `${since}, and the rest may be more work or a sidecar`);
  return undefined;
};

export const sidecarHoldsJob: PodCheck = ({ context, pod }) => {
  if (!runsToCompletion(pod) || pod.phase !== 'Running') return undefined;
  const names = pod.spec.containers.filter(({ role }) => role === 'app').map(({ name }) => name);
  const exitOf = (name: string | undefined): Exit | undefined =>
    pod.troubled.find((status) => status.name === name)?.state?.terminated;
  const running = names.filter((name) => !exitOf(name));
  // Where every name looks like a sidecar's, the first container is the work.
  const work = names.every((name) => SIDECARS.test(name))
    ? names.slice(0, 1)
    : names.filter((name) => !SIDECARS.test(name));
  const main = maxBy(work, (name) => toTime(exitOf(name)?.finishedAt) ?? 0);
  const finished = toTime(exitOf(main)?.finishedAt);
  if (running.length === 0 || running.some((name) => work.includes(name)) || context.since(finished) < 5 * MINUTE)
    return undefined;
  return finding('pod.sidecar-holds-job', 'warning', pod, {
    title: text`Container ${main} of ${ref(pod)} finished ${context.ago(finished)}, but ${list(running)} keeps the ${pod.owner?.kind === 'Job' ? 'Job' : 'pod'} running.`,
    advice: 'Make that a native sidecar: an init container with restartPolicy: Always.',
  });
};

/** For a Pending pod with a node, when no other check explains it. */
export const notStarted: PodCheck = ({ context, pod, events }) => {
  if (pod.phase !== 'Pending') return undefined;
  const waited = context.since(pod.scheduledAt ?? pod.created);
  const event = latest(events, ({ reason }) => reason !== 'Scheduled' && reason !== 'FailedScheduling');
  return pendingFinding('pod.not-started', waited > 2 * MINUTE && 'warning', pod, {
    title: text`${ref(pod)} was placed on ${pod.nodeName} ${duration(waited)} ago, and has not started; no error is reported.`,
    evidence: present([event && text`Last event, ${context.ago(event.last)}: "${quoted(event.message, 300)}"`]),
    advice:
      waited > 2 * MINUTE
        ? text`See what the kubelet reports: ${kubectl('describe', pod)}`
        : 'Check again in a minute.',
  });
};
