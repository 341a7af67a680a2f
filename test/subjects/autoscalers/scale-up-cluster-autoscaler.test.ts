import { autoscaler, node, ZONE } from '../../../lab/objects.js';
import { ago, app } from '../../support/dumps.js';
import { boundVolume, group, groupNode, statusOf } from '../../support/node-autoscalers.js';
import {
  asked,
  behaviours,
  builds,
  busy,
  elsewhere,
  forBuilds,
  full,
  gpu,
  noStorage,
  open,
  refusal,
  requesting,
  SELECTOR,
  storage,
  withGroups,
} from '../../support/scale-up.js';

// Source: kubernetes/autoscaler at cluster-autoscaler-1.36.1.

const MAX = '1 max node group size reached';
const backoff = (errorMessage = '') => ({ scaleUp: { status: 'Backoff', backoffInfo: { errorMessage } } });
const huge = { cpu: '64' };

behaviours('core/scaleup/orchestrator/orchestrator_test.go', [
  [
    'a group at its maximum, only if it would fit',
    "Raise that group's maximum",
    withGroups([full], {}, refusal(MAX)),
    withGroups([full], huge, refusal(MAX)),
  ],
  ['the same from the status alone', 'group workers is at its maximum', withGroups([full]), withGroups([full], huge)],
  [
    'the same from the event alone',
    "Raise that group's maximum",
    { objects: [node('a'), busy, refusal(MAX)] },
    { pod: huge, objects: [node('a'), busy, refusal(MAX)] },
  ],
  [
    'a full group that the pod does not select',
    "Raise that group's maximum",
    withGroups([full], {}, refusal(MAX)),
    withGroups([full], forBuilds(), refusal(MAX)),
  ],
  [
    'a full group, unless another could grow',
    'at its maximum',
    ...[1, 2].map((max) =>
      withGroups([full, group('batch', 1, { max })], {}, groupNode('b', 'batch'), app('shop/job', ['b'], { cpu: '3' })),
    ),
  ],
  [
    'a group in backoff',
    'group workers is backing off',
    withGroups([group('workers', 1, backoff())]),
    withGroups([open]),
  ],
  [
    'a group in backoff that would not fit',
    'backing off',
    ...[{}, huge].map((pod) =>
      withGroups([group('workers', 1, backoff())], pod, refusal('1 in backoff after failed scale-up')),
    ),
  ],
  ...[
    ['We currently do not have sufficient m5.xlarge capacity', 'the cloud has no such machines'],
    ['VcpuLimitExceeded', 'a cloud quota is used up'],
    ['IP_SPACE_EXHAUSTED', 'the address range is used up'],
  ].map(([error, words]) => [
    `a backoff after "${error}"`,
    words,
    withGroups([group('workers', 1, backoff(error))]),
    withGroups([group('workers', 1, backoff('timeout'))]),
  ]),
  [
    'an unhealthy group',
    /too many of its nodes are unready.*\n.*and 0 ready/,
    withGroups([group('workers', 1, { health: 'Unhealthy', ready: 0 })], {}, refusal('1 not ready for scale-up')),
    withGroups([open]),
  ],
  ...[
    '1 max cluster cpu limit reached',
    '1 exceeded quota: "cluster-wide", resources: memory',
    'max total nodes in cluster reached',
  ].map((reasons) => [
    reasons,
    'overall limit',
    withGroups([open], {}, refusal(reasons)),
    withGroups([open], huge, refusal(reasons)),
  ]),
  [
    '--max-nodes-total',
    '--max-nodes-total is',
    ...[1, 2].map((most) => withGroups([open], {}, autoscaler([`--max-nodes-total=${most}`]))),
  ],
  [
    'no group helps',
    'no node that it can add',
    withGroups([open], huge, refusal('1 Insufficient cpu')),
    withGroups([open], {}, asked()),
  ],
  [
    'a node on its way',
    'is adding a node',
    withGroups([open], {}, asked()),
    withGroups([open], {}, asked({ first: 20 })),
  ],
  [
    'a node that is overdue',
    'none has taken the pod',
    withGroups([open], {}, asked({ first: 20 })),
    withGroups([open], {}, asked({ first: 20 }), autoscaler(['--max-node-provision-time=30m'])),
  ],
  [
    'a scale-up that has since failed',
    'backing off',
    withGroups([group('workers', 1, backoff())], {}, asked()),
    withGroups([open, group('other', 0, backoff())], {}, asked()),
  ],
]);

const delayed = (value: string) => ({
  metadata: {
    creationTimestamp: ago(5),
    annotations: { 'cluster-autoscaler.kubernetes.io/pod-scale-up-delay': value },
  },
});

behaviours('core/podlistprocessor and core/static_autoscaler_test.go', [
  [
    'a priority below the cutoff',
    'below its cutoff of -10',
    withGroups([open], { priority: -11 }),
    withGroups([open], { priority: -10 }),
  ],
  [
    'a cutoff that is set',
    'below its cutoff of 5',
    withGroups([open], {}, autoscaler(['--expendable-pods-priority-cutoff=5'])),
    { pod: { priority: -11 }, objects: [node('a'), busy] },
  ],
  [
    'a young pod',
    'only once it is 10 min old',
    ...['10m', '1m'].map((delay) => withGroups([open], {}, autoscaler([`--new-pod-scale-up-delay=${delay}`]))),
  ],
  ["a pod's own delay", 'Wait 15 min', withGroups([open], delayed('20m')), withGroups([open], delayed('soon'))],
  [
    'a DaemonSet pod, which gets no node',
    'maximum',
    withGroups([full]),
    withGroups([full], { owner: 'DaemonSet/agent' }),
  ],
  [
    'a pod whose claim is missing, which no node helps',
    'maximum',
    withGroups([full]),
    withGroups([full], boundVolume('gone', ZONE, 'z1').mount),
  ],
  [
    'an unhealthy cluster',
    'has halted',
    { objects: [groupNode('a'), busy, statusOf([open], { health: 'Unhealthy' })] },
    withGroups([open]),
  ],
  [
    'an autoscaler scaled to zero',
    'scaled to zero',
    ...[0, 1].map((replicas) => withGroups([open], {}, autoscaler([], '1.36.1', { replicas }))),
  ],
  [
    'an autoscaler gone silent',
    'seems to have stopped',
    ...[60, 1].map((minutes) => ({ objects: [groupNode('a'), busy, statusOf([open], { time: ago(minutes) })] })),
  ],
]);

behaviours('cloudprovider/aws/README.md: groups at zero', [
  [
    'a template without a resource',
    'node-template/resources/ephemeral-storage',
    withGroups([open, builds], storage, noStorage),
    withGroups([open], requesting({ 'ephemeral-storage': '10Gi' }), refusal('1 Insufficient ephemeral-storage')),
  ],
  [
    'a template without GPUs',
    /group gpu-pool is at zero.*1 nvidia.com\/gpu/,
    withGroups([open, builds, group('gpu-pool', 0)], gpu, refusal('3 Insufficient nvidia.com/gpu')),
    withGroups([open], gpu, refusal('1 Insufficient nvidia.com/gpu')),
  ],
  [
    'a template without a label',
    'node-template/label/pool',
    withGroups([open, builds], forBuilds(), refusal(`2 ${SELECTOR}`)),
    withGroups([open], forBuilds(), refusal(`1 ${SELECTOR}`)),
  ],
  [
    "a template without a volume's zone",
    'zone label',
    ...[[open, builds], [open]].map((groups) =>
      withGroups(groups, elsewhere.mount, elsewhere.objects, refusal('2 node(s) had volume node affinity conflict')),
    ),
  ],
  [
    'machines too small, which is no fault of the template',
    'larger machine type',
    withGroups([open, builds], forBuilds(huge), refusal(`1 Insufficient cpu, 1 ${SELECTOR}`)),
    withGroups([open, builds], storage, noStorage),
  ],
  [
    'a group at zero in backoff',
    'group eks-builds-77be is backing off',
    withGroups([open, group('eks-builds-77be', 0, backoff())], forBuilds()),
    withGroups([open, group('eks-builds-77be', 0, backoff())]),
  ],
  [
    'a group with a maximum of zero',
    'has 0 of at most 0',
    withGroups([open, group('builds', 0, { max: 0 })], forBuilds(), refusal(`${MAX}, 1 ${SELECTOR}`)),
    withGroups([open, builds], forBuilds()),
  ],
  [
    '--scale-up-from-zero=false',
    'scale-up-from-zero',
    withGroups([open, builds], forBuilds(), autoscaler(['--scale-up-from-zero=false'])),
    withGroups([open, builds], forBuilds(), autoscaler()),
  ],
]);
