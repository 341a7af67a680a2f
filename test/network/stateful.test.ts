import { describe, expect, test } from 'vitest';
import { service } from '../../lab/network-objects.js';
import { container, workload } from '../../lab/objects.js';
import { crashing, running, unready } from '../support/dumps.js';
import { askCluster } from '../support/traffic.js';
import { caller, slice } from './objects.js';

const db = (status = {}, spec = {}) => [
  workload('StatefulSet', 'shop/db', {
    status: { readyReplicas: 'conditions' in status ? 0 : 1, updatedReplicas: 1 },
    ...spec,
  }),
  running('shop/db-0', 'a', { labels: { app: 'db' }, owner: 'StatefulSet/db', status, ...spec }),
];
const peers = service('shop/db', { clusterIP: 'None', publishNotReadyAddresses: true });
const member = (ordinal: number) => `db-${ordinal}.db.shop.svc.cluster.local:80`;
const published = (isServing: boolean) => ({
  ...slice('db', true),
  endpoints: [{ conditions: { ready: true, serving: isServing } }],
});

describe('a Service that publishes pods that are not ready', () => {
  test.each([
    ['its slices', [published(false)]],
    ['its pods', []],
  ])('fails its callers when %s show that none serves', async (_, slices) => {
    const { problems } = await askCluster('why deploy/front', [
      db(unready(crashing())),
      peers,
      slices,
      caller(member(0)),
    ]);
    expect(problems[0]).toBe('pod.crash-loop');
    expect(problems).toContain('dependency.no-endpoint');
  });

  test('is healthy when one serves', async () => {
    expect((await askCluster('why deploy/front', [db(), peers, published(true), caller(member(0))])).verdict).toBe(
      'healthy',
    );
  });

  test('is not blamed while its own pods find each other', async () => {
    const seeded = { containers: [container('app', {}, { env: [{ name: 'SEED_HOST', value: member(0) }] })] };
    const { ids } = await askCluster('why svc/db', [db(unready(), seeded), peers, published(false)]);
    expect(ids.filter((id) => /^(service|dependency)/.test(id))).toEqual([]);
  });
});

describe("an address of a StatefulSet's pod", () => {
  test('is a problem when that ordinal is gone', async () => {
    const { problems, text } = await askCluster('why deploy/front', [db(), peers, caller(member(2))]);
    expect(problems).toEqual(['dependency.no-endpoint']);
    expect(text).toMatch(/db-2\.db.*no such pod: StatefulSet shop\/db has 1 replica/);
  });

  test('is healthy in a list that also names one that exists', async () => {
    const seeds = caller([2, 1, 0].map(member).join());
    expect((await askCluster('why deploy/front', [db(), peers, seeds])).verdict).toBe('healthy');
  });
});

describe('a Service that selects no pod of a database', () => {
  const [set, pod] = db();
  const primary = [set, { ...pod, metadata: { ...pod.metadata, labels: { app: 'db', role: 'primary' } } }];
  const replicas = service('shop/db-repl', { selector: { app: 'db', role: 'replica' } });
  const pooler = service('shop/db-pool', { selector: { app: 'db', part: 'pooler' } });
  const byHand = [
    service('shop/db', { selector: undefined }),
    { ...slice('db', true), endpoints: [{ addresses: [pod.status.podIP] }] },
  ];

  test.each([
    ['no pod has its role', [replicas]],
    ["another selects the pods' own labels", [pooler, service('shop/db', { selector: { role: 'primary' } })]],
    ['another lists their addresses', [pooler, byHand]],
  ])('is no problem where %s', async (_, objects) => {
    expect((await askCluster('triage', [primary, objects])).verdict).toBe('healthy');
  });

  test('is a problem where nothing else reaches them', async () => {
    expect((await askCluster('triage', [primary, pooler])).problems).toEqual(['service.selector']);
  });

  test('is a problem where the role is called, and its selector is left alone', async () => {
    const { problems, text } = await askCluster('triage', [primary, replicas, caller('db-repl:80')]);
    expect(problems[0]).toBe('service.selector');
    expect(text).toMatch(/have role=primary[\s\S]*leave the selector/);
  });
});
