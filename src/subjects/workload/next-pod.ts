import { hasEnded, type Pod, pods } from '../../cluster/objects/pod.js';
import type { PodSpec } from '../../cluster/objects/pod-spec.js';
import type { Workload } from '../../cluster/objects/workload.js';
import { podsOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';

export function livePodsOf(view: ClusterView, workload: Workload): Pod[] {
  return podsOf(view, workload).filter((pod) => !hasEnded(pod));
}

/** Of a StatefulSet's pod. */
export function ordinalOf({ name }: Pod): number {
  return Number(name.slice(name.lastIndexOf('-') + 1));
}

/** A StatefulSet's live pods: the first `count` by ordinal, and the rest. */
export function splitByOrdinal(view: ClusterView, workload: Workload, count: number): [Pod[], Pod[]] {
  const sorted = livePodsOf(view, workload).sort((a, b) => ordinalOf(a) - ordinalOf(b));
  return [sorted.slice(0, count), sorted.slice(count)];
}

export function withSpec(pod: Pod, spec: PodSpec): Pod {
  return { ...pod, spec, requests: spec.requests, nodeName: undefined, nominatedNode: undefined };
}

/** The pod that the workload would make next, less the volumes that a StatefulSet claims for each. */
export function nextPodOf(view: ClusterView, workload: Workload): Pod {
  const { name, namespace, template, updated, wanted, ownClaims } = workload;
  // A live pod has the defaults and the sidecars that admission adds.
  const [live] = updated >= wanted ? livePodsOf(view, workload) : [];
  const spec = live?.spec ?? template.spec;
  const blank = pods.parse({ metadata: { name, namespace, labels: template.labels }, spec: {} });
  const volumes = spec.volumes.filter((volume) => !ownClaims?.names.includes(volume.name));
  return withSpec(live ?? blank, { ...spec, volumes });
}
