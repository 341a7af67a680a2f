export const NODE_FINDINGS = {
  'capacity.pod-slots': 'Nodes are out of pod slots, or nearly.',
  'capacity.system-pods': 'System and DaemonSet pods fill a node, or nearly.',
  'capacity.node-cidr': "A node's address block is too small for its pod limit.",
  'capacity.range-exhausted': "The cluster's pod range has room for few more nodes, or none.",
  'capacity.daemonset-gap': 'No variant of a DaemonSet family covers a node.',
  'scale-down.pdb': 'A PodDisruptionBudget allows no eviction.',
  'scale-down.system-pod': 'A kube-system pod without a PodDisruptionBudget holds the node.',
  'scale-down.not-replicated': 'A pod has no controller that the autoscaler knows.',
  'scale-down.local-storage': 'A pod keeps data on the node.',
  'scale-down.not-safe-to-evict': 'A pod is marked as not safe to evict.',
  'scale-down.no-place-to-move': 'A pod fits on no other node.',
  'scale-down.utilization': "The node's requests are above the autoscaler's threshold.",
  'scale-down.disabled': 'Scale-down is switched off for the node, its pool or the cluster.',
  'scale-down.min-size': "The node's group is at its minimum size.",
  'scale-down.cooldown': 'The autoscaler is waiting out a delay.',
  'scale-down.do-not-disrupt': 'A Karpenter do-not-disrupt annotation holds the node.',
  'scale-down.budget': "The NodePool's disruption budget allows nothing now.",
  'scale-down.unconsolidatable': 'Karpenter reports that it cannot consolidate the node.',
  'node.not-ready': 'The node, or its network, is not ready.',
  'node.flapping': 'The node keeps losing readiness.',
  'node.pressure': 'The node is short of memory, disk or process ids.',
  'node.slow-eviction': 'When the pods of a failed node will go, and what holds them.',
  'node.common-factor': 'Pods fail on one node, zone or architecture, while their siblings elsewhere are well.',
  'node.condition': 'Another condition of the node reports a fault.',
  'drain.blocked': 'The node is cordoned, and its pods cannot be evicted.',
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof NODE_FINDINGS> {}
}
