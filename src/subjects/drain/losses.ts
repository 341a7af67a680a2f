import { DO_NOT_DISRUPT } from '../../cluster/objects/karpenter.js';
import type { Node } from '../../cluster/objects/node.js';
import { type Pod, runsToCompletion } from '../../cluster/objects/pod.js';
import type { Claim } from '../../cluster/objects/storage.js';
import type { CheckContext } from '../context.js';
import { SAFE_TO_EVICT, SAFE_VOLUMES } from '../node/scale-down/blocker.js';
import { doomedClaims } from '../workload/doomed-claims.js';
import { staysOnNode } from './mover.js';
import { type Scene, willNotStop } from './scene.js';

export interface LocalData {
  pod: Pod;
  volume: string;
  /** Scratch space is in memory, or declared safe to lose. A host path stays behind on the node. */
  type: 'emptyDir' | 'scratch' | 'ephemeral' | 'hostPath';
}

/** What a drain costs, or waits for, in any order. */
export interface Losses {
  bare: Pod[];
  jobs: Pod[];
  /** Their annotations ask autoscalers not to evict them. */
  marked: Pod[];
  data: LocalData[];
  doomed: Claim[];
  /** They are overdue in stopping. */
  lingering: Pod[];
  /** Their kubelets are silent, so no eviction is ever confirmed. */
  silent: Node[];
  /** The flags without which kubectl refuses to start. */
  flags: string[];
}

function localData(pod: Pod): LocalData[] {
  const isSafe = (volume: string): boolean =>
    pod.annotations[SAFE_TO_EVICT] === 'true' || (pod.annotations[SAFE_VOLUMES] ?? '').split(',').includes(volume);
  return pod.spec.volumes.flatMap(({ name: volume, emptyDir, ephemeral, hostPath }): LocalData | [] => {
    if (emptyDir) return { pod, volume, type: emptyDir.medium || isSafe(volume) ? 'scratch' : 'emptyDir' };
    if (ephemeral) return { pod, volume, type: 'ephemeral' };
    return hostPath ? { pod, volume, type: 'hostPath' } : [];
  });
}

export function lossesOf(context: CheckContext, { view, movers, staying }: Scene, nodes: readonly Node[]): Losses {
  const removedFrom = ({ name }: Node): Pod[] => view.pods.on(name).filter((pod) => !staysOnNode(view, pod));
  // kubectl asks for its flags for a terminating pod too.
  const removed = nodes.flatMap(removedFrom);
  const pods = movers.map(({ pod }) => pod);
  const bare = movers.filter(({ replacement }) => !replacement).map(({ pod }) => pod);
  const needs = {
    '--ignore-daemonsets': staying.some(({ owner }) => owner?.kind === 'DaemonSet'),
    '--delete-emptydir-data': removed.some(({ spec }) => spec.volumes.some(({ emptyDir }) => emptyDir)),
    '--force': bare.length > 0 || removed.some(({ owner }) => !owner),
  };
  return {
    bare,
    jobs: pods.filter((pod) => pod.owner && runsToCompletion(pod) && pod.phase === 'Running'),
    marked: pods.filter(
      ({ annotations }) => annotations[SAFE_TO_EVICT] === 'false' || annotations[DO_NOT_DISRUPT] === 'true',
    ),
    data: pods.flatMap(localData),
    doomed: doomedClaims(view, pods),
    lingering: removed.filter((pod) => willNotStop(context, pod)),
    silent: nodes.filter((node) => node.conditions.Ready?.status === 'Unknown' && removedFrom(node).length > 0),
    flags: Object.entries(needs).flatMap(([flag, isNeeded]) => (isNeeded ? flag : [])),
  };
}
