export const DRAIN_FINDINGS = {
  'drain.pdb': 'A PodDisruptionBudget would refuse an eviction, for now or for ever, or would pace the drain.',
  'drain.stuck': 'A pod would not finish stopping, and the drain would wait for it.',
  'drain.no-room': 'The replacement of an evicted pod would find no node.',
  'drain.tight': "Whether a replacement finds a node depends on the order of evictions and the scheduler's choices.",
  'drain.preempts': 'A replacement would take the room of pods of lower priority.',
  'drain.returns': 'A replacement may be put back on a drained node.',
  'drain.outage': 'A workload would have no ready pod.',
  'drain.service-outage': 'A Service would have no ready pod.',
  'drain.quorum': 'A StatefulSet would be left without a majority of ready pods.',
  'drain.claim-deleted': 'A pod is all that keeps a deleted claim, and its data, from going.',
  'drain.bare-pod': 'A pod has no controller, so nothing would replace it.',
  'drain.local-data': 'A pod keeps data on the node, which its replacement would not have.',
  'drain.job': "A Job's running pod, or another that runs to completion, would be stopped.",
  'drain.do-not-evict': 'A pod is annotated against eviction by autoscalers, which a drain ignores.',
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof DRAIN_FINDINGS> {}
}
