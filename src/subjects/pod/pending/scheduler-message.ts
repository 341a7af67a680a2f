import type { Pod } from '../../../cluster/objects/pod.js';
import { type Finding, pendingFinding } from '../../../report/finding.js';
import { type Phrase, quoted, ref, text } from '../../../report/text.js';
import { duration } from '../../../report/words.js';
import { blindSpotsOf } from '../../../scheduling/blind-spots.js';
import type { Verdict } from '../../../scheduling/fit.js';
import type { Cause } from '../../../scheduling/obstacle.js';
import { MINUTE } from '../../../util/time.js';
import type { CheckContext } from '../../context.js';

const PHRASES: [RegExp, Cause][] = [
  [/Too many pods/, 'too-many-pods'],
  [/Insufficient /, 'insufficient-resource'],
  [/untolerated taint|had taint/, 'taint'],
  [/were unschedulable/, 'cordoned'],
  [/Pod's node affinity\/selector/, 'node-affinity'],
  [/free ports/, 'host-port'],
  [/match pod affinity rules/, 'pod-affinity'],
  [/pods? anti-affinity rules/, 'pod-anti-affinity'],
  [/topology spread/, 'topology-spread'],
  [/volume|available disk/i, 'volume'],
  [/cannot allocate all claims|resourceclaim/i, 'resource-claim'],
];

const NO_REASON = /^\d+\/\d+ nodes are available$|didn't satisfy plugin/;

/** What follows "preemption:" is about victims, and the remark on claims is noise. */
export function schedulerMessage({ refusal }: Pod): string | undefined {
  return refusal?.message.split(/\s*(?:no new claims to deallocate,\s*)?preemption:/)[0]?.trim() || undefined;
}

/** How many nodes the cluster had when the scheduler refused the pod. */
export function nodesTried(pod: Pod): number {
  return Number(/^0\/(\d+) nodes/.exec(schedulerMessage(pod) ?? '')?.[1]);
}

/** The scheduler's own line, where it names a reason that the model does not find. */
export function disagreement(context: CheckContext, pod: Pod, verdicts: readonly Verdict[]): Phrase[] {
  const message = schedulerMessage(pod);
  if (!message) return [];
  // Its reasons are listed with a count each. One that no phrase matches comes from a filter that is not modelled.
  const reasons = message.split(/[,:] (?=\d+ )/).filter((reason) => !NO_REASON.test(reason));
  const named = reasons.map((reason) => PHRASES.find(([pattern]) => pattern.test(reason))?.[1]);
  const isOurs = (cause: Cause | undefined): boolean =>
    verdicts.some(({ obstacles }) => obstacles.some((obstacle) => obstacle.cause === cause));
  if (named.length > 0 && named.every(isOurs)) return [];
  return [
    text`The scheduler saw it differently (it first refused ${context.ago(pod.refusal?.since)}): "${quoted(message)}"`,
  ];
}

/** The scheduler's own word for a pod that the model cannot judge, since `unseen` could not be seen. */
export function refusedUnseen(
  context: CheckContext,
  pod: Pod,
  unseen: Phrase,
  evidence: Phrase[],
  likely?: Cause,
): Finding {
  const message = schedulerMessage(pod);
  const cause = message ? PHRASES.find(([pattern]) => pattern.test(message))?.[1] : likely;
  const id = cause
    ? (`pending.${cause}` as const)
    : message?.includes('no nodes available')
      ? 'pending.no-nodes'
      : 'pending.unexplained';
  const state = pod.refusal ? 'is unschedulable' : `has had no node for ${duration(context.since(pod.created))}`;
  return pendingFinding(id, (pod.refusal !== undefined || context.since(pod.created) > MINUTE) && 'critical', pod, {
    title: text`${ref(pod)} ${state}, and I could not see ${unseen}.${message ? text` The scheduler says: "${quoted(message)}"` : ''}`,
    evidence,
    advice: 'Give me what is listed as not checked, and I can say why.',
  });
}

/** For a pod that waits although it passes every filter, and that has something which the model does not know. */
export function beyondModel(context: CheckContext, pod: Pod): Finding | undefined {
  const [unknown] = blindSpotsOf(pod);
  if (!unknown) return undefined;
  const message = schedulerMessage(pod);
  return pendingFinding('pending.unexplained', !context.isRecent(pod.created, MINUTE) && 'critical', pod, {
    title: text`${ref(pod)} has had no node for ${duration(context.since(pod.created))}. It passes the filters that I know, but I cannot check ${unknown.what}.`,
    evidence: [
      message
        ? text`The scheduler says: "${quoted(message)}"`
        : 'No scheduler has left a mark on it: either that holds it back, or kube-scheduler is down.',
    ],
    advice: 'If other new pods get nodes, look there first.',
  });
}
