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
