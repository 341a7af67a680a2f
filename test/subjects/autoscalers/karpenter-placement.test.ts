import { HOST, nodeTerms, REQUIRED, spreadOver, ZONE } from '../../../lab/objects.js';
import { app } from '../../support/dumps.js';
import {
  anyType,
  behaviours,
  disk,
  localDisk,
  PREFERRED,
  rather,
  ratherApart,
  single,
  term,
  web,
  zone,
} from '../../support/karpenter-scale-down.js';
import { CAPACITY, karpenter, karpenterNode, oneOf, TYPE } from '../../support/node-autoscalers.js';

// Each group names the tests in kubernetes-sigs/karpenter v1.14.1, under pkg/, whose behaviours it covers.

const ratherIn = (...zones: string[]) =>
  web({
    affinity: {
      nodeAffinity: {
        [PREFERRED]: zones.map((name, index) => ({
          weight: 100 - index,
          preference: { matchExpressions: [oneOf(ZONE, name)] },
        })),
      },
    },
  });
const zones = (...names: string[]) => ({
  requirements: [oneOf(TYPE, 'm5.xlarge'), oneOf(CAPACITY, 'on-demand'), oneOf(ZONE, ...names)],
});
const spread = (key: string, more = {}, nodes = ['a', 'b']) =>
  web({ topologySpreadConstraints: [spreadOver('web', key, more)] }, nodes);
const ignoring = karpenter('1.14.1', { PREFERENCE_POLICY: 'Ignore' });
const soft = { taints: [{ key: 'spare', effect: 'PreferNoSchedule' }] };
const withDevice = single({ resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }] });

behaviours('controllers/provisioning/scheduling: preferences, topology and volumes', [
  [
    'preferred anti-affinity, unless ignored',
    'no-place-to-move',
    { pods: ratherApart() },
    { pods: ratherApart(), more: ignoring },
  ],
  [
    'preferred anti-affinity, with other types to choose',
    'unknown',
    { pods: ratherApart(), pool: anyType },
    { pods: ratherApart(), pool: anyType, more: karpenterNode('c') },
  ],
  [
    'preferred anti-affinity, while a zone is free',
    'no-place-to-move',
    { pods: ratherApart(ZONE), pool: zones('z1', 'z2') },
    { pods: ratherApart(ZONE), pool: zones('z1') },
  ],
  [
    'preferred pod affinity that a new node could meet',
    'no-place-to-move',
    {
      b: zone('z2'),
      pods: web(rather('podAffinity', 'db', ZONE)),
      more: [karpenterNode('c'), app('shop/db', ['c'], { cpu: '4' })],
    },
    {
      b: zone('z2'),
      pods: web(rather('podAffinity', 'db', HOST)),
      more: [karpenterNode('c'), app('shop/db', ['c'], { cpu: '4' })],
    },
  ],
  [
    'preferred node affinity that a new node could meet',
    'no-place-to-move',
    { pods: ratherIn('z2'), pool: zones('z1', 'z2') },
    { pods: ratherIn('z2'), pool: zones('z1') },
  ],
  [
    'only the weightiest node preference',
    'no-place-to-move',
    { pods: ratherIn('z2', 'z1'), pool: zones('z1', 'z2') },
    { pods: ratherIn('z1', 'z2'), pool: zones('z1', 'z2') },
  ],
  [
    'the first required term that a new node could meet',
    'no-place-to-move',
    { pods: web({ affinity: nodeTerms([oneOf(ZONE, 'z2')], [oneOf(ZONE, 'z1')]) }), pool: zones('z1', 'z2') },
    { pods: web({ affinity: nodeTerms([oneOf(ZONE, 'z2')], [oneOf(ZONE, 'z1')]) }), pool: zones('z1') },
  ],
  [
    'ScheduleAnyway spread, unless ignored',
    'no-place-to-move',
    { pods: spread(HOST, { whenUnsatisfiable: 'ScheduleAnyway' }) },
    { pods: spread(HOST, { whenUnsatisfiable: 'ScheduleAnyway' }), more: ignoring },
  ],
  [
    'spread over hosts, where a new host has none',
    'no-place-to-move',
    { pods: spread(HOST) },
    { pods: spread(HOST, { maxSkew: 2 }) },
  ],
  [
    "spread over a NodePool's zones, with or without nodes",
    'no-place-to-move',
    { pods: spread(ZONE), pool: zones('z1', 'z2') },
    { pods: spread(ZONE), pool: zones('z1') },
  ],
  ['a PreferNoSchedule taint, unless a NodePool has one', 'no-place-to-move', { b: soft }, { b: soft, pool: soft }],
  [
    'a volume in one zone',
    'no-place-to-move',
    { b: zone('z2'), pods: web(disk.mount), more: disk.objects },
    { pods: web(disk.mount), more: disk.objects },
  ],
  [
    'a volume on one host, unless it is local',
    'no-place-to-move',
    { pods: web(disk.mount), more: localDisk({}).objects },
    { pods: web(disk.mount), more: localDisk({ local: { path: '/data' } }).objects },
  ],
  ['a resource claim', 'no-place-to-move', { pods: withDevice }, { pods: single() }],
  [
    'a resource claim, where it simulates them',
    'unknown',
    { pods: withDevice, more: karpenter('1.14.1', { IGNORE_DRA_REQUESTS: 'false' }) },
    { pods: single() },
  ],
  [
    'a pod that must follow another to a node with room for both',
    'no-place-to-move',
    ...['1', '4'].map((cpu) => ({
      b: { cpu },
      pods: [web({ cpu: '1', affinity: { podAffinity: { [REQUIRED]: [term('db', HOST)] } } }), app('shop/db', ['a'])],
    })),
  ],
]);
