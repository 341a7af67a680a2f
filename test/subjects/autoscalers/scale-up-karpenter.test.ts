import { HOST, nodeTerms, object, ZONE } from '../../../lab/objects.js';
import { ago, event } from '../../support/dumps.js';
import { CAPACITY, conditions, karpenter, nodePool, oneOf, TYPE } from '../../support/node-autoscalers.js';
import { behaviours, elsewhere, failure, forBuilds, gpu, nomination, withPool } from '../../support/scale-up.js';

// Source: kubernetes-sigs/karpenter v1.14.1.

const claim = (states: object) =>
  object('karpenter.sh/v1', 'NodeClaim', 'general-x', { status: { conditions: conditions(states) } });
const LIMITS = 'all available instance types exceed limits for nodepool (NodePool=general)';
const inZone = (name: string) => ({ requirements: [oneOf(ZONE, name)] });
const dedicated = { taints: [{ key: 'dedicated', effect: 'NoSchedule' }] };
const CORES = 'karpenter.k8s.aws/instance-cpu';
const bound = (operator: string, value: string) => ({ key: CORES, operator, values: [value] });
const NO_POOL = 'no NodePool suits the pod';

behaviours('controllers/provisioning/suite_test.go and scheduling/suite_test.go', [
  [
    'a NodePool at its limits',
    'is at its limits, with 4 of at most 4 CPU',
    withPool({ limits: { cpu: '4' } }),
    withPool({ limits: { cpu: '100' } }),
  ],
  [
    'its own count of what is used',
    '99 of at most 100 CPU',
    ...['99', '50'].map((cpu) => withPool({ limits: { cpu: '100' }, status: { resources: { cpu } } })),
  ],
  [
    'a limit on nodes',
    '1 of at most 1 nodes',
    withPool({ limits: { nodes: '1' } }),
    withPool({ limits: { nodes: '2' } }),
  ],
  [
    'a limit on GPUs, for a pod that wants one',
    'at its limits',
    withPool({ limits: { 'nvidia.com/gpu': '0' } }, gpu),
    withPool({ limits: { 'nvidia.com/gpu': '0' } }),
  ],
  [
    'near its limits, by its word',
    /near its limits, with 4 of at most 7 CPU, and no instance type fits/,
    withPool({ limits: { cpu: '7' } }, {}, failure(LIMITS)),
    withPool({ limits: { cpu: '7' } }),
  ],
  [
    'near its limits, by the size of its nodes',
    'may be unable',
    withPool({ limits: { cpu: '7' } }),
    withPool({ limits: { cpu: '8' } }),
  ],
  [
    'a full NodePool, unless another is open',
    'limits',
    withPool({ limits: { cpu: '4' } }),
    withPool({ limits: { cpu: '4' } }, {}, nodePool('other')),
  ],
  [
    'a full NodePool that would not suit the pod',
    'limits',
    withPool({ limits: { cpu: '4' } }, {}, failure(LIMITS)),
    withPool({ limits: { cpu: '4' } }, forBuilds(), failure(LIMITS)),
  ],
  [
    'a NodePool that is not ready',
    'is not ready: "no subnets found"',
    ...['False', 'True'].map((state) =>
      withPool({ status: { conditions: conditions({ Ready: state, NodeClassReady: [state, 'no subnets found'] }) } }),
    ),
  ],
  ['a NodePool being deleted', 'is being deleted', withPool({ metadata: { deletionTimestamp: ago(1) } }), withPool()],
  ['a static NodePool', 'fixed number of replicas', withPool({ replicas: 1 }), withPool()],
  [
    'a taint',
    'does not tolerate',
    withPool(dedicated),
    withPool(dedicated, { tolerations: [{ key: 'dedicated', operator: 'Exists' }] }),
  ],
  [
    'a taint, unless it is a preference',
    NO_POOL,
    withPool(dedicated),
    withPool({ taints: [{ key: 'dedicated', effect: 'PreferNoSchedule' }] }),
  ],
  [
    'a label that no NodePool sets',
    'does not set the label pool',
    withPool({}, forBuilds()),
    withPool({ labels: { pool: 'builds' } }, forBuilds()),
  ],
  [
    'the same, unless it comes with the machine',
    NO_POOL,
    withPool({}, { nodeSelector: { [HOST]: 'gone' } }),
    withPool({}, { nodeSelector: { [TYPE]: 'c7g.large' } }),
  ],
  [
    'the same, unless the pod only avoids it',
    NO_POOL,
    ...['Exists', 'DoesNotExist'].map((operator) => withPool({}, { affinity: nodeTerms([{ key: 'pool', operator }]) })),
  ],
  [
    'requirements that clash',
    `has ${CAPACITY}=spot, and the pod needs ${CAPACITY}=on-demand`,
    ...[['spot'], ['spot', 'on-demand']].map((types) =>
      withPool({ requirements: [oneOf(CAPACITY, ...types)] }, { nodeSelector: { [CAPACITY]: 'on-demand' } }),
    ),
  ],
  [
    'a beta label',
    NO_POOL,
    ...['z2', 'z1'].map((name) =>
      withPool(inZone('z1'), { nodeSelector: { 'failure-domain.beta.kubernetes.io/zone': name } }),
    ),
  ],
  [
    'bounds that leave no value',
    NO_POOL,
    ...['Lt', 'Lte'].map((operator) =>
      withPool({ requirements: [bound(operator, '9')] }, { affinity: nodeTerms([bound('Gt', '8')]) }),
    ),
  ],
  [
    'node affinity, unless a later term suits',
    NO_POOL,
    withPool(inZone('z1'), { affinity: nodeTerms([oneOf(ZONE, 'z2')]) }),
    withPool(inZone('z1'), { affinity: nodeTerms([oneOf(ZONE, 'z2')], [oneOf(ZONE, 'z1')]) }),
  ],
  [
    'a pod that keeps off Karpenter',
    NO_POOL,
    withPool({}, { affinity: nodeTerms([{ key: 'karpenter.sh/nodepool', operator: 'DoesNotExist' }]) }),
    withPool(),
  ],
  [
    "a volume outside the NodePool's zones",
    NO_POOL,
    ...['z1', 'z2'].map((name) =>
      withPool(inZone(name), elsewhere.mount, elsewhere.objects, failure('incompatible volume requirements')),
    ),
  ],
  [
    'a NodePool that contradicts itself',
    'leave no instance type',
    withPool({ ...inZone('z1'), labels: { [ZONE]: 'z2' } }),
    withPool({ ...inZone('z1'), labels: { [ZONE]: 'z1' } }),
  ],
  [
    'Karpenter scaled to zero',
    'scaled to zero',
    withPool({}, {}, karpenter('1.14.1', {}, { replicas: 0 })),
    withPool({}, {}, karpenter()),
  ],
  [
    'a node on its way',
    'is adding a node',
    withPool({}, {}, nomination()),
    withPool({}, {}, nomination(undefined, { first: 20 })),
  ],
  [
    'a node that never joins',
    'is not Registered',
    ...['Unknown', 'True'].map((Registered) =>
      withPool({}, {}, nomination(undefined, { first: 20 }), claim({ Launched: 'True', Registered })),
    ),
  ],
  [
    'a launch that the cloud refuses',
    'a cloud quota',
    ...['VcpuLimitExceeded', 'waiting'].map((message) =>
      withPool({}, {}, nomination(), claim({ Launched: ['Unknown', message] })),
    ),
  ],
  [
    'a node that only Karpenter thinks would do',
    'expects the pod to fit on a',
    withPool({}, {}, nomination('node/a')),
    withPool({}, {}, nomination('nodeclaim/general-a, node/a')),
  ],
]);

behaviours(
  'controllers/provisioning/scheduling/nodeclaim.go: its errors',
  [
    ['no instance type has the required offering', 'none is on offer'],
    [
      'no instance type which met the scheduling requirements and had enough resources, had a required offering',
      'none is on offer',
    ],
    ['no instance type has enough resources', 'large enough'],
    ['no instance type had enough resources or had a required offering', 'large enough'],
    [
      'no instance type which met the scheduling requirements and the required offering had the required resources',
      'large enough',
    ],
    ['no instance type met all requirements', 'meets the requirements of both'],
    ['no instance type met the scheduling requirements or had a required offering', 'meets the requirements of both'],
    ['nodepool requirements filtered out all available instance types', 'leave no instance type'],
    ['minValues requirement is not met for label(s)', 'Lower minValues'],
    ['unsatisfiable topology constraint for topology spread', 'spread or affinity'],
    [
      'one or more instance types with compatible reserved offerings are available, but could not be reserved',
      'reservations',
    ],
    [`${LIMITS}; did not tolerate taint; no instance type has enough resources`, 'large enough'],
  ].map(([message, words]) => [
    message,
    words,
    withPool({}, {}, failure(message)),
    withPool({}, {}, event('Pod', 'shop/web', 'FailedScheduling', message, { source: 'default-scheduler' })),
  ]),
);
