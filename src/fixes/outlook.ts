import type { Pod } from '../cluster/objects/pod.js';
import type { Workload } from '../cluster/objects/workload.js';
import { scaledCount } from '../cluster/quantity.js';
import { kubectl } from '../report/kubectl.js';
import { describeRef } from '../report/ref.js';
import { list, type Phrase, ref, text } from '../report/text.js';
import { count } from '../report/words.js';
import type { CheckContext } from '../subjects/context.js';
import { describeDoom, doomedClaims } from '../subjects/workload/doomed-claims.js';
import { livePodsOf, nextPodOf, splitByOrdinal } from '../subjects/workload/next-pod.js';
import { describeRoom, roomFor } from '../subjects/workload/room.js';
import { isServing, readyPods } from '../subjects/workload/serving.js';
import { present } from '../util/collections.js';
import { Refusal } from './refusal.js';
import { strandedSuccessor } from './replacement.js';

/** How a change of the pod template would roll out. */
export interface Outlook {
  effect: Phrase;
  risks: Phrase[];
  /** It cannot finish by itself. */
  stalls: boolean;
  /** It stops a ready pod that would not come back, or not with its data. */
  harms: boolean;
}

/** How many pods the controller lets be unready at once. */
function mostUnavailable({ kind, wanted, strategy }: Workload): number {
  const { maxUnavailable, maxSurge } = strategy.rollingUpdate ?? {};
  if (strategy.type === 'Recreate') return wanted;
  if (kind === 'StatefulSet') return Math.max(1, scaledCount(maxUnavailable ?? 1, wanted, Math.floor));
  const isDaemon = kind === 'DaemonSet';
  const surge = scaledCount(maxSurge ?? (isDaemon ? 0 : '25%'), wanted, Math.ceil);
  const down = scaledCount(maxUnavailable ?? (isDaemon ? 1 : '25%'), wanted, isDaemon ? Math.ceil : Math.floor);
  return down === 0 && surge === 0 ? 1 : down;
}

/** Why a changed template would replace no pod. */
export function whyHeld({ paused, strategy, wanted }: Workload): string | undefined {
  if (paused) return 'it is paused';
  if (strategy.type === 'OnDelete') return 'its update strategy is OnDelete';
  if (wanted === 0) return 'it has no pods';
  const partition = strategy.rollingUpdate?.partition ?? 0;
  return partition >= wanted ? `its partition of ${partition} holds every pod back` : undefined;
}

/** kubectl refuses this too: the change would lie in wait for whoever resumes it. */
export function refusePaused(workload: Workload): void {
  if (workload.paused) throw new Refusal(`${describeRef(workload)} is paused; resume it first`);
}

/** A claim in its template that only one node, or only one pod, can mount. */
export function soleClaimOf(
  { view }: CheckContext,
  { template, namespace }: Workload,
): { ref: Phrase; isForOnePod: boolean } | undefined {
  const claim = template.spec.volumes
    .map(({ persistentVolumeClaim }) =>
      view.get('PersistentVolumeClaim', persistentVolumeClaim?.claimName ?? '', namespace),
    )
    .find((one) => one?.accessModes.every((mode) => mode.startsWith('ReadWriteOnce')));
  return claim && { ref: text`${ref(claim)}`, isForOnePod: claim.accessModes.includes('ReadWriteOncePod') };
}

/** With no pod to spare, a Deployment's rollout begins with one more pod, and waits for it. */
function surgeRisk(
  context: CheckContext,
  workload: Workload,
  model: Pod,
): { risk: Phrase; stalls: boolean } | undefined {
  const first = 'it must start one more pod first';
  // A pod that is not ready may go first. It leaves its share of the quota, and its room if it has a node.
  const unready = livePodsOf(context.view, workload).filter((pod) => !pod.ready);
  const room = unready.some((pod) => pod.nodeName) ? undefined : roomFor(context, model, 1);
  if (room?.quota && unready.length === 0)
    return { risk: text`The rollout would stall: ${first}. ${describeRoom(room)}`, stalls: true };
  if (room?.nodes && room.nodes.placed < room.nodes.tried)
    return { risk: `The rollout would wait for a new node: ${first}, and that fits on none of today's.`, stalls: true };
  const claim = soleClaimOf(context, workload);
  return (
    claim && {
      risk: claim.isForOnePod
        ? text`The rollout would stall: ${first}, and only one pod can mount claim ${claim.ref}.`
        : text`The rollout stalls if the new pod lands on another node: only one node can mount claim ${claim.ref}.`,
      stalls: claim.isForOnePod,
    }
  );
}

function stuckPodRisk({ view }: CheckContext, workload: Workload): Phrase | undefined {
  const stuck = workload.startsInOrder ? livePodsOf(view, workload).filter((pod) => !isServing(view, pod)) : [];
  const [first] = stuck;
  return (
    first &&
    text`This alone is not enough: a StatefulSet replaces no pod while ${list(stuck.map(ref), 3)} ${stuck.length > 1 ? 'are' : 'is'} not ready. Afterwards, run ${kubectl('delete', first)}`
  );
}

/** `kept` pods run the new template already, and are not replaced. */
export function outlookOf(
  context: CheckContext,
  workload: Workload,
  { model = nextPodOf(context.view, workload), kept = [] }: { model?: Pod; kept?: readonly Pod[] } = {},
): Outlook {
  const { wanted, strategy } = workload;
  const held = whyHeld(workload);
  if (held) return { effect: `No pod is replaced now, because ${held}.`, risks: [], stalls: false, harms: false };
  const partition = strategy.rollingUpdate?.partition ?? 0;
  const replaced = wanted - Math.min(wanted, Math.max(partition, kept.length));
  const ready = readyPods(context.view, workload);
  const stopping = Math.min(replaced, mostUnavailable(workload));
  // A Parallel StatefulSet goes by ordinal, and does not count the pods that are down already.
  const isHeedless = workload.kind === 'StatefulSet' && !workload.startsInOrder;
  const staying = Math.min(ready, Math.max(kept.length, (isHeedless ? ready : wanted) - stopping));
  const [, unheld] = splitByOrdinal(context.view, workload, partition);
  const leaving = replaced > 0 ? unheld.filter((pod) => !kept.includes(pod)) : [];
  const startsFirst = workload.kind === 'Deployment' && mostUnavailable(workload) === 0;
  const surge = replaced > 0 && startsFirst ? surgeRisk(context, workload, model) : undefined;
  const doom = describeDoom(doomedClaims(context.view, leaving));
  // The model has a deleted claim in every pod's way, though a StatefulSet makes it anew.
  const stranded = startsFirst || doom ? undefined : strandedSuccessor(context, workload, leaving, model);
  const meanwhile =
    ready === 0
      ? 'None is ready now.'
      : staying === 0
        ? 'None stays ready meanwhile.'
        : `At least ${staying} of ${wanted} stay${staying === 1 ? 's' : ''} ready meanwhile.`;
  const risks = present<Phrase>([
    doom,
    stranded,
    ready > 0 &&
      staying === 0 &&
      `It is down until a new pod is ready: ${strategy.type === 'Recreate' ? 'its strategy is Recreate' : wanted === 1 ? 'its only pod stops first' : 'its maxUnavailable lets every pod stop'}.`,
    stuckPodRisk(context, workload),
    surge?.risk,
    partition > 0 && `Its partition leaves the first ${count(partition, 'pod')} as they are.`,
  ]);
  const effect = replaced > 0 ? `It replaces ${count(replaced, 'pod')}. ${meanwhile}` : 'No ready pod is replaced.';
  return {
    effect,
    risks,
    stalls: Boolean(surge?.stalls),
    harms: Boolean(doom ?? (stranded && leaving.some((pod) => pod.ready))),
  };
}
