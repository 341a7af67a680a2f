import type { Pod } from '../../cluster/objects/pod.js';
import type { PodSpec } from '../../cluster/objects/pod-spec.js';
import { replicaSetsOf, revisionHashOf, siblingsOf, workloadOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import type { Finding, FindingId } from '../../report/finding.js';

/** The findings that a pod template can cause, unless one says otherwise. */
const OF_THE_TEMPLATE: ReadonlySet<FindingId> = new Set([
  'pending.insufficient-resource',
  'pending.taint',
  'pending.node-affinity',
  'pending.host-port',
  'pending.pod-affinity',
  'pending.pod-anti-affinity',
  'pending.topology-spread',
  'pending.volume',
  'pending.resource-claim',
  'pending.no-scheduler',
  'pod.image-pull',
  'pod.config-missing',
  'pod.mount',
  'pod.init-container',
  'pod.crash-loop',
  'pod.oom-killed',
  'pod.probe',
  'pod.quantity',
  'pod.readiness-gate',
  'pod.restarts',
  'pod.unexplained',
  'workload.quota',
  'workload.admission',
  'workload.rollout-stalled',
] as const);

/** Only then can going back to an earlier revision help. A fault of the node, network or registry hits any new pod. */
export function mayComeFromTemplate({ id, ofTemplate }: Finding): boolean {
  return ofTemplate ?? OF_THE_TEMPLATE.has(id);
}

/** What the workload's pods were like before this pod's revision, where a ReplicaSet or a sibling shows that. */
export function formerSpec(view: ClusterView, pod: Pod): PodSpec | undefined {
  const earlier = replicaSetsOf(view, workloadOf(view, pod)).filter(({ name }) => name !== pod.owner?.name);
  const set = earlier.find(({ ready }) => ready > 0) ?? earlier[0];
  return set?.template.spec ?? siblingsOf(view, pod).find((one) => revisionHashOf(one) !== revisionHashOf(pod))?.spec;
}

export function addsVolume(view: ClusterView, pod: Pod): boolean {
  const before = formerSpec(view, pod);
  // The template, since admission adds volumes of its own to a pod.
  const volumes = view.workload(workloadOf(view, pod))?.template.spec.volumes ?? [];
  return before !== undefined && volumes.some(({ name }) => !before.volumes.some((old) => old.name === name));
}
