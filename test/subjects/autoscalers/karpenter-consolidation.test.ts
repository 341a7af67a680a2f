import { apartFrom, daemonSet, HOST, node, spreadOver, times, ZONE } from '../../../lab/objects.js';
import { ago, app, unschedulable } from '../../support/dumps.js';
import {
  after,
  anyType,
  behaviours,
  daemon,
  disrupted,
  kept,
  said,
  single,
  starting,
  stuck,
  terminating,
  web,
  zone,
} from '../../support/karpenter-scale-down.js';
import { CAPACITY, karpenter, karpenterNode, nodePool, oneOf, TYPE } from '../../support/node-autoscalers.js';

// Each group names the tests in kubernetes-sigs/karpenter v1.14.1, under pkg/, whose behaviours it covers.

const whenEmpty = (pods, more = []) => ({ pool: { consolidationPolicy: 'WhenEmpty' }, pods, more });
const filler = single({ priority: -(2 ** 25) });
const costing = (cost: number) =>
  single({ annotations: { 'controller.kubernetes.io/pod-deletion-cost': String(cost) } });

behaviours('controllers/disruption/emptiness_test.go', [
  [
    'a pod, but not a DaemonSet pod',
    'disabled',
    whenEmpty(web()),
    whenEmpty([daemonSet('shop/agent'), single(daemon)]),
  ],
  [
    "a StatefulSet's terminating pod, but not a Deployment's",
    'disabled',
    whenEmpty(single({ owner: 'StatefulSet/db', ...terminating })),
    whenEmpty(single({ owner: 'ReplicaSet/web', ...terminating })),
  ],
  [
    'a pod of low priority, unless it costs nothing to evict',
    'disabled',
    whenEmpty(single({ priority: -1000 })),
    whenEmpty(filler),
  ],
  [
    'a pod with a deletion cost, unless that cancels its own',
    'disabled',
    whenEmpty(costing(-100)),
    whenEmpty(costing(-(2 ** 27))),
  ],
  [
    'a pod that costs nothing, before 1.14',
    'disabled',
    whenEmpty(filler, karpenter('1.13.0')),
    whenEmpty(filler, karpenter('1.14.0')),
  ],
  ['a pod without room, unless it costs nothing', 'no-place-to-move', { b: false }, { b: false, pods: filler }],
  [
    'a NodeClaim that is not Consolidatable',
    'cooldown',
    { pods: [], a: { claim: { states: { Consolidatable: 'False' } } } },
    { pods: [], a: { claim: { states: { Drifted: 'True' } } } },
  ],
  ['a static NodePool', 'disabled', { pods: [], pool: { replicas: 2 } }, { pods: [] }],
  [
    'buffer pods, on an empty node only',
    'unconsolidatable',
    { pods: [], ...said('Node "a" has buffer pods') },
    said('Node "a" has buffer pods'),
  ],
  [
    'a Pending pod that fits nowhere else',
    'no-place-to-move',
    { a: { cpu: '16' }, pods: unschedulable('shop/big', { cpu: '10' }) },
    { a: { cpu: '16' }, pods: unschedulable('shop/big', { cpu: '100' }) },
  ],
]);

behaviours('controllers/nodeclaim/disruption/consolidation_test.go', [
  [
    'pods that changed lately',
    'cooldown',
    after('5m', { a: { claim: { changed: 4 } } }),
    after('5m', { a: { claim: { changed: 5 } } }),
  ],
  [
    'a node initialized lately, without a pod event',
    'cooldown',
    after('5m', { a: { claim: { changed: null, since: 1 } } }),
    after('5m', { a: { claim: { changed: null, since: 6 } } }),
  ],
  [
    'Never, even for an empty node',
    'disabled',
    after('Never', { pods: [] }),
    after('0s', { pods: [], a: { claim: { changed: 0 } } }),
  ],
]);

const startedAgo = (minutes: number, value: string) => single({ ...kept(value), status: { startTime: ago(minutes) } });
const spot = { labels: { [CAPACITY]: 'spot' } };
const gates = (value: boolean) =>
  karpenter('1.14.1', { FEATURE_GATES: `NodeRepair=false,SpotToSpotConsolidation=${value}` });

behaviours('controllers/disruption/consolidation_test.go: deleting', [
  ['do-not-disrupt for a time', 'do-not-disrupt', { pods: startedAgo(10, '30m') }, { pods: startedAgo(31, '30m') }],
  [
    'do-not-disrupt for a time, from 1.12',
    'do-not-disrupt',
    { pods: startedAgo(10, '30m'), more: karpenter('1.12.0') },
    { pods: startedAgo(10, '30m'), more: karpenter('1.11.0') },
  ],
  [
    'do-not-disrupt in hours, but not in days',
    'do-not-disrupt',
    { pods: startedAgo(10, '24h') },
    { pods: startedAgo(10, '1d') },
  ],
  ['do-not-disrupt with a valid value only', 'do-not-disrupt', { pods: single(kept()) }, { pods: single(kept('yes')) }],
  ...[CAPACITY, ZONE].map((key) => [
    `no label ${key}, unless empty`,
    'unconsolidatable',
    { a: { labels: { [key]: undefined } } },
    { a: { labels: { [key]: undefined } }, pods: [] },
  ]),
  ['no room, where any node may give it', 'no-place-to-move', { b: false }, { b: false, more: node('own') }],
  [
    'no room for a bare pod, which is otherwise evicted',
    'no-place-to-move',
    { pods: single({ cpu: '3' }), b: { cpu: '2' } },
    { pods: single({ cpu: '3' }) },
  ],
  [
    'room only on a node that is not initialized',
    'no-place-to-move',
    { b: starting },
    { b: starting, more: karpenterNode('c') },
  ],
  ['room only on a node that is going', 'no-place-to-move', { b: { claim: terminating } }, { b: { metadata: kept() } }],
  [
    'room only on a node within consolidateAfter',
    'no-place-to-move',
    after('30m', { b: { claim: { changed: 1 } } }),
    after('30m', { b: { claim: { changed: 31 } } }),
  ],
  [
    'the same, from 1.14',
    'no-place-to-move',
    after('30m', { b: { claim: { changed: 1 } }, more: karpenter('1.14.0') }),
    after('30m', { b: { claim: { changed: 1 } }, more: karpenter('1.13.0') }),
  ],
  [
    'the same, unless that is Never',
    'no-place-to-move',
    { b: { pool: 'other', claim: { changed: 1 } }, more: nodePool('other', { consolidateAfter: '1h' }) },
    { b: { pool: 'other', claim: { changed: 1 } }, more: nodePool('other', { consolidateAfter: 'Never' }) },
  ],
  [
    'room that the pods of a going node will take',
    'no-place-to-move',
    { pods: web({ cpu: '2' }), more: [karpenterNode('c', disrupted), app('shop/db', ['c'], { cpu: '3' })] },
    { pods: web({ cpu: '2' }), more: [karpenterNode('c', disrupted), app('shop/db', ['c'], { cpu: '1' })] },
  ],
  [
    'a node launched for the pods of a going node',
    'no-place-to-move',
    { b: disrupted, pods: web({}, ['b']) },
    { b: disrupted, pods: [] },
  ],
  [
    'required anti-affinity',
    'no-place-to-move',
    { pods: web({ affinity: apartFrom('web') }, ['a', 'b']) },
    { pods: web({ affinity: apartFrom('web') }, ['a', 'b']), more: karpenterNode('c') },
  ],
  [
    'zonal spread',
    'no-place-to-move',
    { b: zone('z2'), pods: web({ topologySpreadConstraints: [spreadOver('web')] }, ['a', 'b']) },
    {
      b: zone('z2'),
      pods: web({ topologySpreadConstraints: [spreadOver('web')] }, ['a', 'b']),
      more: karpenterNode('c'),
    },
  ],
  ['Karpenter scaled to zero', 'disabled', { more: karpenter('1.14.1', {}, { replicas: 0 }) }, { more: karpenter() }],
]);

behaviours('controllers/disruption/consolidation_test.go: replacing', [
  ['other instance types', 'unknown', stuck(anyType), { pool: anyType }],
  [
    'the same type as spot',
    'unknown',
    stuck({ requirements: [oneOf(TYPE, 'm5.xlarge'), oneOf(CAPACITY, 'spot', 'on-demand')] }),
    {},
  ],
  [
    'the same type reserved',
    'unknown',
    stuck({ requirements: [oneOf(TYPE, 'm5.xlarge'), oneOf(CAPACITY, 'reserved')] }, { a: spot }),
    { a: spot },
  ],
  [
    'another NodePool',
    'unknown',
    stuck({}, { more: nodePool('other', anyType) }),
    { more: nodePool('other', anyType) },
  ],
  [
    'another NodePool that does not suit the pod',
    'no-place-to-move',
    stuck({}, { more: nodePool('other', { ...anyType, taints: [{ key: 'gpu', effect: 'NoSchedule' }] }) }),
    {},
  ],
  [
    'another NodePool at its limits',
    'no-place-to-move',
    stuck({}, { more: nodePool('other', { ...anyType, limits: { cpu: '0' } }) }),
    {},
  ],
  ["limits that the node's own share frees", 'unknown', stuck({ ...anyType, limits: { cpu: '4' } }), {}],
  [
    'a pod that selects its type',
    'no-place-to-move',
    stuck({ requirements: [oneOf(CAPACITY, 'on-demand')] }, { pods: web({ nodeSelector: { [TYPE]: 'm5.xlarge' } }) }),
    { pods: web({ nodeSelector: { [TYPE]: 'm5.xlarge' } }) },
  ],
  [
    'a pod that selects its host',
    'no-place-to-move',
    { pool: anyType, pods: web({ nodeSelector: { [HOST]: 'a' } }) },
    { pool: anyType },
  ],
  [
    'spot for spot, switched off',
    'no-place-to-move',
    stuck(anyType, { a: spot, more: gates(false) }),
    { a: spot, more: gates(false) },
  ],
  [
    'spot for spot, switched on',
    'unknown',
    stuck(anyType, { a: spot, more: gates(true) }),
    { a: spot, more: gates(true) },
  ],
  [
    'spot for spot, with under 15 types',
    'no-place-to-move',
    stuck({ requirements: [oneOf(TYPE, 'm5.large', 'm5.xlarge')] }, { a: spot, more: gates(true) }),
    { a: spot },
  ],
  ...[
    "Can't replace with a cheaper node",
    "Can't remove without creating 2 candidates",
    "SpotToSpotConsolidation is disabled, can't replace a spot node with a spot node",
    'SpotToSpotConsolidation requires 15 cheaper instance type options than the current candidate to consolidate, got 3',
    'Filtering by price: minValues requirement is not met',
    'Instance Type "m5.xlarge" not found',
    'Not all pods would schedule, shop/web => incompatible requirements',
  ].map((message) => [`its word: ${message}`, 'unconsolidatable', stuck(anyType, said(message)), said(message, 45)]),
]);

const balanced = (onA: number, others = {}, options = {}) => ({
  pool: { consolidationPolicy: 'Balanced' },
  b: others,
  pods: web(
    options,
    times(onA, () => 'a'),
  ),
  more: ['c', 'd'].map((name) => karpenterNode(name, others)),
});
const larger = { labels: { [TYPE]: 'm5.4xlarge' } };

behaviours('controllers/disruption/balanced_test.go, balanced_scoring_test.go and balanced_integration_test.go', [
  ['a score under a half', 'unconsolidatable', balanced(3), balanced(2)],
  ['pods of high priority', 'unconsolidatable', balanced(1, {}, { priority: 1e9 }), balanced(1)],
  ['nodes of other prices, unless empty', 'unknown', balanced(1, larger), balanced(0, larger)],
  [
    'a score under a half at any prices',
    'unconsolidatable',
    { ...balanced(20), b: larger },
    { ...balanced(20), pool: {} },
  ],
  [
    'a budget of none',
    'budget',
    { ...balanced(1), pool: { consolidationPolicy: 'Balanced', budgets: [{ nodes: '0%' }] } },
    balanced(1),
  ],
]);
