import { describe, expect, test } from 'vitest';
import {
  apartFrom,
  daemonSet,
  HOST,
  node,
  object,
  ownedBy,
  pdb,
  spreadOver,
  times,
  workload,
  ZONE,
} from '../../lab/objects.js';
import { ago, app, ask, deadNode, running, unready, withFailing } from '../support/dumps.js';
import { statefulSet } from '../support/stateful-sets.js';

const nodes = (...names: string[]) => names.map((name) => node(name));
const zoned = (name: string, more = {}) => node(name, { labels: { [ZONE]: name[0] }, ...more });
const drain = (objects, asked = 'a', options = {}) =>
  ask(`can-drain ${asked}`, objects, { complete: true, ...options });
const service = (id: string) =>
  object('v1', 'Service', id, { spec: { selector: { app: id.split('/')[1] }, ports: [{ port: 80 }] } });

/** A budget with the status that its controller would write. */
function budget(id: string, spec: object, [expectedPods, currentHealthy, desiredHealthy]: number[], more = {}) {
  const disruptionsAllowed = Math.max(0, currentHealthy - desiredHealthy);
  return pdb(id, id.split('/')[1].split('-')[0], spec, {
    expectedPods,
    currentHealthy,
    desiredHealthy,
    disruptionsAllowed,
    ...more,
  });
}

function onVolume(name: string, at: string, key: string, value: string) {
  const required = { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] };
  return [
    app(`shop/${name}`, [at], { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: name } }] }),
    object('v1', 'PersistentVolumeClaim', `shop/${name}`, { spec: { volumeName: name }, status: { phase: 'Bound' } }),
    object('v1', 'PersistentVolume', name, { spec: { nodeAffinity: { required } } }),
  ];
}

const web = app('shop/web', ['a', 'b']);

test('a drain that harms nothing gets a yes, and the command with the flags that kubectl needs', async () => {
  const report = await drain([
    nodes('a', 'b'),
    app('shop/web', ['a', 'b'], { volumes: [{ name: 'tmp', emptyDir: { medium: 'Memory' } }] }),
    service('shop/web'),
    budget('shop/web', { minAvailable: 1 }, [2, 2, 1]),
    daemonSet('ops/agent'),
    running('ops/agent-a', 'a', { owner: 'DaemonSet/agent', cpu: '3900m' }),
    running('ops/etcd-a', 'a', { annotations: { 'kubernetes.io/config.mirror': 'x' } }),
    running('shop/done', 'a', { status: { phase: 'Succeeded' } }),
  ]);
  expect(report.verdict).toBe('healthy');
  expect(report.text).toContain('1 pod would move');
  expect(report.text).toContain('1 DaemonSet pod and 1 static pod (ops/etcd-a)');
  expect(report.text).toContain('kubectl drain a --ignore-daemonsets --delete-emptydir-data\n');
});

describe('budgets', () => {
  const sick = (objects, index = 0) =>
    withFailing(objects, unready(), ({ metadata }) => metadata.name.endsWith(`-${index}`));
  const starting = withFailing(web, { phase: 'Pending', ...unready() }, ({ spec }) => spec.nodeName === 'a');
  const all = { minAvailable: 2 };
  const stale = {
    ...budget('shop/web', { minAvailable: 1 }, [2, 2, 1], { observedGeneration: 1 }),
    metadata: { namespace: 'shop', name: 'web', generation: 2 },
  };
  const failed = {
    conditions: [{ type: 'DisruptionAllowed', status: 'False', reason: 'SyncFailed', message: 'no scale' }],
  };

  test.each([
    ['none to spare', [web, budget('shop/web', all, [2, 2, 2])], /for ever: it has no pod to spare/],
    [
      'two budgets',
      [web, ['web', 'web-too'].map((name) => budget(`shop/${name}`, { minAvailable: 1 }, [2, 2, 1]))],
      /for ever: .*several PDBs/,
    ],
    ['a sibling is unready', [sick(web, 1), budget('shop/web', { minAvailable: 1 }, [2, 1, 1])], /for now: too few/],
    ['a stale status', [web, stale], /for now: its controller has not processed/],
    [
      'pods that cannot be counted',
      [web, budget('shop/web', { maxUnavailable: 1 }, [0, 0, 0], failed)],
      /for ever: .*no scale/,
    ],
    [
      'its only pod is unready',
      [sick(app('shop/web', ['a'])), budget('shop/web', { maxUnavailable: 1 }, [1, 0, 0])],
      /AlwaysAllow/,
    ],
  ])('refuse: %s', async (_, objects, words) => {
    const report = await drain([nodes('a', 'b'), objects]);
    expect(report.problems).toEqual(['drain.pdb']);
    expect(report.text).toMatch(words);
  });

  test.each([
    ['an unready pod while the budget is met', [sick(web), budget('shop/web', { minAvailable: 1 }, [2, 1, 1])]],
    [
      'an unready pod under AlwaysAllow',
      [sick(web), budget('shop/web', { ...all, unhealthyPodEvictionPolicy: 'AlwaysAllow' }, [2, 1, 2])],
    ],
    ['a Pending pod', [starting, budget('shop/web', all, [2, 1, 2])]],
    ['a budget whose pods are elsewhere', [app('shop/web', ['b', 'b']), budget('shop/web', all, [2, 2, 2])]],
    ['one pod at a time', [app('shop/web', ['a', 'a', 'a']), budget('shop/web', { maxUnavailable: 1 }, [3, 3, 2])]],
  ])('let go: %s', async (_, objects) => {
    expect((await drain([nodes('a', 'b'), objects])).verdict).toBe('healthy');
  });

  test('a replacement without room turns a wait into for ever', async () => {
    const report = await drain([
      nodes('a', 'b'),
      app('shop/web', ['a', 'a', 'b'], { cpu: '2100m' }),
      budget('shop/web', { maxUnavailable: 1 }, [3, 3, 2]),
    ]);
    expect(report.findings.map(({ id, folded }) => [id, folded])).toEqual([
      ['drain.no-room', undefined],
      ['drain.pdb', true],
    ]);
    expect(report.text).toMatch(/refuse to evict 1 pod, for ever: it waits for a replacement/);
    expect(report.drain.add).toMatchObject([{ like: 'a', count: 2 }]);
  });
});

describe('room', () => {
  test('pods are placed together, and the chosen nodes take none', async () => {
    const objects = [
      ['a', 'b'].map((name) => node(name, { labels: { pool: 'old' } })),
      node('c'),
      app('shop/web', ['a', 'b', 'c'], { cpu: '1500m' }),
    ];
    expect((await drain(objects)).verdict).toBe('healthy');
    const report = await drain(objects, '-l pool=old');
    expect(report.text).toContain('1 of the 2 evicted pods of shop/web');
    expect(report.summary).toContain('Add 1 node like');
  });

  test('a new node carries its DaemonSet pods, and Pending pods take their share of it', async () => {
    const agents = [
      daemonSet('ops/agent'),
      ['a', 'b'].map((name) => running(`ops/agent-${name}`, name, { owner: 'DaemonSet/agent', cpu: '1' })),
    ];
    const full = [nodes('a', 'b'), agents, app('shop/web', ['a', 'a', 'b', 'b'], { cpu: '1500m' })];
    expect((await drain(full)).drain.add).toMatchObject([{ count: 1 }]);
    expect((await drain([full, app('shop/late', [undefined], { cpu: '1' })])).drain.add).toMatchObject([{ count: 2 }]);
  });

  test('where only some orders fit, it says so', async () => {
    // The small pod on b leaves the large one nowhere; on c, both fit.
    const report = await drain([
      node('a'),
      node('b', { cpu: '3' }),
      node('c', { cpu: '1' }),
      node('d', { cpu: '0' }),
      app('shop/large', ['a', 'd'], { cpu: '2500m' }),
      app('shop/small', ['a', 'd'], { cpu: '1' }),
    ]);
    expect(report.problems).toEqual(['drain.tight']);
    expect(report.text).toMatch(/shop\/large may find no room: it depends on the order/);
  });

  test('anti-affinity wants a node, however much room there is', async () => {
    const report = await drain([nodes('a', 'b'), app('shop/web', ['a', 'b'], { affinity: apartFrom('web') })]);
    expect(report.problems).toEqual(['drain.no-room']);
    expect(report.text).toContain('anti-affinity keeps them apart');
  });

  test('an evicted pod no longer keeps its replacement out of the zone', async () => {
    const objects = [
      ['a1', 'a2', 'b1'].map((name) => zoned(name)),
      app('shop/web', ['a1', 'b1'], { affinity: apartFrom('web', ZONE) }),
    ];
    expect((await drain(objects, 'a1')).verdict).toBe('healthy');
  });

  test.each([
    ['Ignore', ['drain.no-room']],
    ['Honor', []],
  ])('a cordoned zone counts for a spread with nodeTaintsPolicy %s', async (nodeTaintsPolicy, problems) => {
    const topologySpreadConstraints = [spreadOver('web', ZONE, { nodeTaintsPolicy })];
    const report = await drain(
      [
        ['a1', 'b1', 'c1'].map((name) => zoned(name)),
        app('shop/web', ['a1', 'b1', 'c1'], { topologySpreadConstraints }),
      ],
      `-l ${ZONE}=a`,
    );
    expect(report.problems).toEqual(problems);
  });

  test('a zonal volume is helped only by a node in its zone, and a local one by none', async () => {
    const cluster = ['a1', 'b1'].map((name) => zoned(name));
    const zonal = await drain([cluster, onVolume('db', 'a1', ZONE, 'a'), service('shop/db')], `-l ${ZONE}=a`);
    expect(zonal.problems).toEqual(['drain.no-room', 'drain.outage', 'drain.service-outage']);
    expect(zonal.text).toContain('Only a new node in zone a helps');
    const local = await drain([cluster, onVolume('db', 'a1', HOST, 'a1')], 'a1');
    expect(local.text).toContain('Adding nodes would not help. Its volume cannot follow it');
    expect(local.drain.add).toEqual([]);
  });

  test.each([
    [{ priority: 100 }, 0, ['drain.preempts']],
    [{}, -10, []],
    [{ priority: 100, preemptionPolicy: 'Never' }, 0, ['drain.no-room']],
  ])('a pod with %j against priority %i', async (spec, priority, problems) => {
    const report = await drain([
      nodes('a', 'b'),
      app('shop/web', ['a', 'b'], { cpu: '1500m', ...spec }),
      app('shop/batch', ['b'], { cpu: '2', priority }),
    ]);
    expect(report.problems).toEqual(problems);
  });

  test('a pod that tolerates the cordon may come back, and one whose template names the node does', async () => {
    const tolerant = await drain([
      nodes('a', 'b'),
      app('shop/web', ['a', 'b'], { tolerations: [{ operator: 'Exists' }] }),
    ]);
    expect([tolerant.ids, tolerant.problems]).toEqual([['drain.returns'], []]);
    expect((await drain([nodes('a', 'b'), app('shop/web', ['a'], { nodeName: 'a' })])).problems).toContain(
      'drain.returns',
    );
  });

  test.each([
    [undefined, ['drain.no-room', 'drain.quorum']],
    ['Parallel', ['drain.quorum']],
  ])('a StatefulSet with policy %s and an unready first pod', async (podManagementPolicy, problems) => {
    const set = workload('StatefulSet', 'shop/db', { replicas: 3 });
    const pods = ['b', 'b', 'a'].map((at, index) =>
      running(`shop/db-${index}`, at, { owner: 'StatefulSet/db', status: index === 0 ? unready() : {} }),
    );
    const report = await drain([nodes('a', 'b'), { ...set, spec: { ...set.spec, podManagementPolicy } }, pods]);
    expect(report.problems).toEqual(problems);
  });
});

describe('what breaks', () => {
  test('a workload and its Service whose ready pods are all drained', async () => {
    const report = await drain([nodes('a', 'b'), app('shop/web', ['a', 'a']), service('shop/web')]);
    expect(report.problems).toEqual(['drain.outage', 'drain.service-outage']);
  });

  test('not a Service that another workload serves too', async () => {
    const canary = app('shop/canary', ['b'], { pods: { labels: { app: 'web' } } });
    expect((await drain([nodes('a', 'b'), app('shop/web', ['a']), canary, service('shop/web')])).problems).toEqual([
      'drain.outage',
    ]);
  });

  test('a webhook that must approve its own pods', async () => {
    const webhooks = [
      {
        name: 'policy.example',
        clientConfig: { service: { namespace: 'ops', name: 'policy' } },
        rules: [{ apiGroups: [''], operations: ['CREATE'], resources: ['pods'] }],
      },
    ];
    const hook = object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'policy', { webhooks });
    const report = await drain([nodes('a', 'b'), app('ops/policy', ['a']), service('ops/policy'), hook]);
    expect(report.findings[0]).toMatchObject({
      severity: 'critical',
      title: expect.stringContaining('policy.example'),
    });
  });

  const elsewhere = { 'cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes': 'cache' };
  const cache = { volumes: [{ name: 'cache', emptyDir: {} }] };
  test.each([
    ['a bare pod', running('shop/debug', 'a'), ['drain.bare-pod']],
    ['the pod of a deleted DaemonSet', running('ops/old-a', 'a', { owner: 'DaemonSet/old' }), ['drain.bare-pod']],
    [
      "an operator's pod",
      running('shop/db-1', 'a', { metadata: { ownerReferences: ownedBy('Cluster', 'db', 'db.example/v1') } }),
      ['drain.outage'],
    ],
    ['an emptyDir', app('shop/web', ['a', 'b'], cache), ['drain.local-data']],
    ['an emptyDir that is declared safe', app('shop/web', ['a', 'b'], { ...cache, annotations: elsewhere }), []],
    ['a running Job', running('shop/export-x', 'a', { owner: 'Job/export' }), ['drain.job']],
    ["a workflow's step", running('shop/etl-1', 'a', { owner: 'Workflow/etl', restartPolicy: 'Never' }), ['drain.job']],
    [
      'a pod that will not stop',
      running('shop/old', 'a', { metadata: { deletionTimestamp: ago(30) } }),
      ['drain.stuck'],
    ],
    ['a pod that is stopping', running('shop/old', 'a', { metadata: { deletionTimestamp: ago(0) } }), []],
  ])('%s', async (_, objects, problems) => {
    expect((await drain([nodes('a', 'b'), objects])).problems).toEqual(problems);
  });

  test.each([
    ['karpenter.sh/do-not-disrupt', 'true', 'false'],
    ['cluster-autoscaler.kubernetes.io/safe-to-evict', 'false', 'true'],
  ])('a pod with %s is named', async (key, keep, free) => {
    const ids = async (value: string) =>
      (await drain([nodes('a', 'b'), app('shop/api', ['a', 'b'], { pods: { annotations: { [key]: value } } })])).ids;
    expect([await ids(keep), await ids(free)]).toEqual([['drain.do-not-evict'], []]);
  });

  test('loosening the budget of a lone pod is said to mean downtime', async () => {
    const advice = async (on: string[]) => {
      const all = on.length;
      return (
        await drain([nodes('a', 'b'), app('shop/db', on), budget('shop/db', { minAvailable: all }, [all, all, all])])
      ).findings[0].advice;
    };
    expect(await advice(['a'])).toMatch(/^Run more than 1 replica.*downtime/);
    expect(await advice(['a', 'b'])).toMatch(/^Loosen shop\/db/);
  });

  test('a drain under way that waits for a stale budget is told why', async () => {
    const stale = budget('shop/api', { minAvailable: 1 }, [2, 2, 1], { observedGeneration: 1 });
    stale.metadata.generation = 2;
    const cordoned = { ...node('a'), spec: { unschedulable: true } };
    const { summary } = await ask('why node/a', [cordoned, node('b'), app('shop/api', ['a', 'b']), stale]);
    expect(summary).toContain('the latest change of PDB shop/api is not processed yet');
  });

  test('a node that does not answer', async () => {
    expect((await drain([deadNode('a'), node('b'), web])).problems).toEqual(['drain.stuck']);
  });
});

describe('what it cannot see', () => {
  test('a hidden namespace counts, and is not named', async () => {
    const objects = [
      nodes('a', 'b'),
      web,
      app('vault/keys', ['a'], { cpu: '3950m', volumes: [{ name: 'sealed', emptyDir: {} }] }),
      service('vault/keys'),
      budget('vault/keys', { minAvailable: 1 }, [1, 1, 1]),
      running('vault/probe', 'a'),
    ];
    const report = await drain(objects, 'a --detail', { visible: ['shop'] });
    expect(report.problems).toEqual(expect.arrayContaining(['drain.pdb', 'drain.bare-pod', 'drain.local-data']));
    expect(JSON.stringify(report)).not.toMatch(/vault|keys|sealed|3950|3\.95/);
  });

  test.each([
    ['another scheduler', app('shop/web', ['a', 'b'], { schedulerName: 'volcano' }), {}, 'volcano'],
    ['devices', app('shop/web', ['a', 'b'], { resourceClaims: [{ name: 'gpu' }] }), {}, 'devices'],
    ['a dump without PDBs', web, { complete: false }, 'PodDisruptionBudget objects'],
    ['a dump of one namespace', web, { complete: false }, 'the pods of other namespaces'],
  ])('no all-clear with %s', async (_, objects, options, words) => {
    const report = await drain([nodes('a', 'b'), objects], 'a', options);
    expect(report.verdict).toBe('unknown');
    expect(report.text).toContain(words);
    expect(report.text).not.toContain('kubectl drain');
  });

  test('no answer without pods', async () => {
    await expect(ask('can-drain a', nodes('a', 'b'))).rejects.toThrow('without the pods');
  });
});

test('many workloads without room are told in a few findings', async () => {
  const many = times(30, (index) => app(`shop/app${index}`, ['a', 'b'], { affinity: apartFrom(`app${index}`) }));
  const report = await drain([nodes('a', 'b'), many]);
  expect(report.findings.length).toBeLessThan(10);
  expect(report.findings.flatMap(({ affected }) => affected)).toHaveLength(30);
});

describe('a StatefulSet', () => {
  test.each([
    ['loses its majority', statefulSet(['a', 'a', 'b']), ['drain.quorum']],
    ['has a member down already', statefulSet(['a', 'b', 'b'], { unreadyAt: 2 }), ['drain.quorum']],
    ['keeps its majority', statefulSet(['a', 'b', 'b']), []],
    ['has only two members', statefulSet(['a', 'b']), []],
    ['is paced by a PDB', [statefulSet(['a', 'a', 'b']), budget('shop/db', { maxUnavailable: 1 }, [3, 3, 2])], []],
  ])('that %s', async (_, objects, problems) => {
    expect((await drain([nodes('a', 'b'), objects])).problems).toEqual(problems);
  });

  test('whose claim was deleted is told of its data first', async () => {
    const report = await drain([nodes('a', 'b'), statefulSet(['a', 'b', 'b'], { deletedAt: 0 })]);
    expect(report.findings[0]).toMatchObject({ id: 'drain.claim-deleted', object: { name: 'data-db-0' } });
    expect((await drain([nodes('a', 'b'), statefulSet(['a', 'b', 'b'], { deletedAt: 1 })])).problems).toEqual([]);
  });
});
