import { ago } from '../../support/dumps.js';
import {
  behaviours,
  daemon,
  guard,
  KEEP,
  kept,
  notReady,
  said,
  single,
  starting,
  terminating,
  web,
} from '../../support/karpenter-scale-down.js';
import { nodePool } from '../../support/node-autoscalers.js';

// Each group names the tests in kubernetes-sigs/karpenter v1.14.1, under pkg/, whose behaviours it covers.

const finished = { status: { phase: 'Succeeded' } };
const mirror = { owner: 'Node/a', annotations: { 'kubernetes.io/config.mirror': 'x' } };
const unready = { status: notReady };
behaviours('controllers/disruption/suite_test.go: candidates', [
  ['a node without a NodeClaim', 'disabled', { a: { claim: false } }, { b: { claim: false } }],
  ['a node that is not initialized', 'disabled', { a: starting }, {}],
  [
    'a node that is still starting',
    'cooldown',
    { a: { ...starting, metadata: { creationTimestamp: ago(2) } } },
    { a: { metadata: { creationTimestamp: ago(2) } } },
  ],
  [
    'a node whose NodePool is gone',
    'disabled',
    { a: { pool: 'other' } },
    { a: { pool: 'other' }, more: nodePool('other') },
  ],
  [
    'a nominated node',
    'cooldown',
    said('Node is nominated for a pending pod', 1, 'DisruptionBlocked'),
    said('Node is nominated for a pending pod', 10, 'DisruptionBlocked'),
  ],
  ['do-not-disrupt on the node', 'do-not-disrupt', { a: { metadata: kept() } }, { a: { metadata: kept('false') } }],
  [
    'do-not-disrupt on a pod',
    'do-not-disrupt',
    { pods: single(kept()) },
    { pods: single({ ...kept(), ...terminating }) },
  ],
  [
    'do-not-disrupt on a DaemonSet pod',
    'do-not-disrupt',
    { pods: single({ ...daemon, ...kept() }) },
    { pods: single({ ...kept(), ...finished }) },
  ],
  [
    'do-not-disrupt on a mirror pod',
    'do-not-disrupt',
    { pods: single({ ...mirror, annotations: { ...mirror.annotations, [KEEP]: 'true' } }) },
    { pods: single(mirror) },
  ],
  [
    'do-not-disrupt, whatever the terminationGracePeriod',
    'do-not-disrupt',
    { a: { claim: { spec: { terminationGracePeriod: '5m' } } }, pods: single(kept()) },
    { a: { claim: { spec: { terminationGracePeriod: '5m' } } } },
  ],
  [
    'a PDB, whatever the terminationGracePeriod',
    'pdb',
    { a: { claim: { spec: { terminationGracePeriod: '5m' } } }, more: guard(0) },
    { more: guard(1) },
  ],
  [
    'two PDBs',
    'pdb',
    { more: [guard(1), guard(1, {}, 'shop/second')] },
    { more: [guard(1), guard(0, {}, 'other/second')] },
  ],
  [
    'a PDB on a DaemonSet pod, but not on a mirror pod',
    'pdb',
    { pods: single(daemon), more: guard(0) },
    { pods: single(mirror), more: guard(0) },
  ],
  [
    'a PDB on a running pod, but not on a finished one',
    'pdb',
    { pods: single(), more: guard(0) },
    { pods: single(finished), more: guard(0) },
  ],
  [
    'a PDB on a running pod, but not on a terminating one',
    'pdb',
    { pods: single(), more: guard(0) },
    { pods: single(terminating), more: guard(0) },
  ],
]);

behaviours('utils/pdb/suite_test.go', [
  [
    'an unready pod, unless AlwaysAllow',
    'pdb',
    { pods: single(unready), more: guard(0) },
    { pods: single(unready), more: guard(0, { unhealthyPodEvictionPolicy: 'AlwaysAllow' }) },
  ],
  [
    'a ready pod under AlwaysAllow',
    'pdb',
    { more: guard(0, { unhealthyPodEvictionPolicy: 'AlwaysAllow' }) },
    { pods: web({}, ['a', 'a', 'a']), more: guard(1) },
  ],
  [
    'a pod that is evicted, but not one that tolerates the taint',
    'pdb',
    { pods: single(), more: guard(0) },
    { pods: single({ tolerations: [{ operator: 'Exists' }] }), more: guard(0) },
  ],
]);
