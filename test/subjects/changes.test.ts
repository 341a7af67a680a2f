import { describe, expect, test } from 'vitest';
import { container, hpa, node, object, ownedBy, workload } from '../../lab/objects.js';
import { ClusterView } from '../../src/cluster/view.js';
import { answer } from '../../src/commands/answer.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { toWords } from '../../src/report/wording.js';
import { changesBetween } from '../../src/subjects/change/observe.js';
import { describeChange } from '../../src/subjects/change/wording.js';
import { CATALOG } from '../../src/subjects/registry.js';
import { ago, ask, crashing, event, NOW, optionsOf, running, unschedulable } from '../support/dumps.js';

const at = (minutes: number) => Date.parse(ago(minutes));
const wrote = (manager: string, minutes: number, field = 'template', more = {}) => ({
  manager,
  time: ago(minutes),
  fieldsV1: { 'f:spec': { [`f:${field}`]: {} } },
  ...more,
});
const app = (more = {}) => ({ containers: [container('app', { cpu: '100m' }, more)] });
const web = (more = {}, rest = {}) => workload('Deployment', 'shop/web', { ...app(more), ...rest });
const probe = (port: number) => ({ readinessProbe: { httpGet: { port } } });
const env = (values: object) => ({ env: Object.entries(values).map(([name, value]) => ({ name, value })) });
const service = (spec = {}, metadata = {}) =>
  object('v1', 'Service', 'shop/web', { metadata, spec: { selector: { app: 'web' }, ports: [{ port: 80 }], ...spec } });
const configMap = (data: object, metadata = {}) => object('v1', 'ConfigMap', 'shop/settings', { metadata, data });
const quota = (pods: number, used = 0) =>
  object('v1', 'ResourceQuota', 'shop/all', {
    spec: { hard: { pods } },
    status: { hard: { pods }, used: { pods: used } },
  });
const policy = (ingress: object[]) => object('networking.k8s.io/v1', 'NetworkPolicy', 'shop/in', { spec: { ingress } });
const ingress = (name: string) =>
  object('networking.k8s.io/v1', 'Ingress', 'shop/web', {
    spec: {
      rules: [{ host: 'shop.test', http: { paths: [{ backend: { service: { name, port: { number: 80 } } } }] } }],
    },
  });

function observed(...states) {
  const [old, next] = states.map((raw) => {
    const view = new ClusterView(CATALOG);
    return raw && view.find(view.put(CATALOG.get(raw.kind), raw));
  });
  return changesBetween(old, next, NOW);
}

describe('between two states', () => {
  const template = (what: string) => [`new pod template: ${what}`];
  test.each([
    [web(), web({ image: 'web:2' }), template('image of app example.test/app:1 → web:2')],
    [web(probe(8080)), web(probe(9090)), template('readiness probe port of app 8080 → 9090')],
    [web(), web(probe(9090)), template('readiness probe of app added')],
    [web(), web({ resources: { requests: { cpu: '2' } } }), template('requests.cpu of app 100m → 2')],
    [web({ args: ['a'] }), web({ args: ['b'] }), template('args of app changed')],
    [
      web(env({ A: '1', B: '1', D: '1' })),
      web(env({ A: '2', C: '1', D: '1' })),
      template('env A of app changed; env C of app added; env B of app removed'),
    ],
    [web(), web({}, { volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] }), template('volume tls added')],
    [
      web(),
      web({}, { annotations: { 'kubectl.kubernetes.io/restartedAt': ago(0) } }),
      template('restarted (rollout restart)'),
    ],
    [web(), web({}, { containers: [...app().containers, container('proxy')] }), template('container proxy added')],
    [web(), web({}, { replicas: 4 }), ['scaled from 1 to 4']],
    [web(), web({}, { status: { readyReplicas: 1 } }), []],
    [service(), service({ selector: { app: 'wbe' } }), ['selector app=web → app=wbe']],
    [service(), service({ ports: [{ port: 80, targetPort: 81 }] }), ['targetPort 80 → 81']],
    [service(), service({ sessionAffinity: 'ClientIP' }), ['sessionAffinity added']],
    [ingress('web'), ingress('api'), ['route shop.test/ web:80 → api:80']],
    [policy([{}]), policy([]), ['ingress anyone on any port → nothing allowed']],
    [quota(10), quota(5), ['limit pods 10 → 5']],
    [quota(10), quota(10, 3), []],
    [hpa('shop/web'), hpa('shop/web', { max: 3 }), ['maxReplicas 10 → 3']],
    [hpa('shop/web'), hpa('shop/web', { status: { desiredReplicas: 3 } }), []],
    [configMap({ a: '1', b: '1' }), configMap({ a: '2', b: '1' }), ['key a changed']],
    [configMap({}), configMap({}, { annotations: { leader: 'b' } }), []],
    [node('n'), node('n', { unschedulable: true }), ['cordoned']],
    [node('n', { unschedulable: true }), node('n'), ['uncordoned']],
    [undefined, node('n'), ['joined']],
    [node('n'), undefined, ['left the cluster']],
    [service({}, { uid: 'a' }), service({}, { uid: 'b' }), ['deleted', 'created']],
  ])('%#: %2$j', (old, next, expected) => {
    expect(observed(old, next).map((change) => toWords(describeChange(change, 9)))).toEqual(expected);
  });

  test('the editor is named, and not who wrote the status or an earlier edit', () => {
    const earlier = [wrote('helm', 50), wrote('controller', 0, 'template', { subresource: 'status' })];
    const [old, next] = [earlier, [...earlier, wrote('kubectl-set', 1)]].map((managedFields) => ({
      metadata: { managedFields },
    }));
    expect(observed(web({}, old), web({ image: 'b' }, next))).toMatchObject([{ by: 'kubectl-set', at: at(1) }]);
    expect(observed(web(probe(1), old), web({}, old))).toMatchObject([{ by: undefined, at: NOW }]);
  });
});

function replicaSet(revision: number, minutes: number, more = {}, history = undefined) {
  const annotations = {
    'deployment.kubernetes.io/revision': String(revision),
    'deployment.kubernetes.io/revision-history': history,
  };
  const metadata = { annotations, creationTimestamp: ago(minutes), ownerReferences: ownedBy('Deployment', 'web') };
  return workload('ReplicaSet', `shop/web-r${revision}`, {
    ...app(more),
    metadata,
    labels: { app: 'web' },
    replicas: 0,
  });
}
const rollout = (minutes: number, before: object = probe(8080), after: object = probe(9090)) => [
  web(after, { metadata: { creationTimestamp: ago(900), managedFields: [wrote('helm', minutes)] } }),
  replicaSet(1, 900, before),
  replicaSet(2, minutes, after),
];
const lines = async (command: string, objects, options = {}) => (await ask(command, objects, options)).lines;
const withLog = (command: string, objects, changeLog) =>
  answer(parseCommand(command), { ...optionsOf(objects, { complete: true }), changeLog });
const ROLLOUT = '11:50 UTC  Deployment shop/web: revision 2: readiness probe port of app 8080 → 9090, by helm';

describe('changes', () => {
  test('derives a rollout, and says that it did', async () => {
    const report = await ask('changes', rollout(10));
    expect(report.lines).toEqual([ROLLOUT]);
    expect(report.changes).toMatchObject([{ at: ago(10), type: 'rollout', by: 'helm' }]);
    expect(report.text).toContain('no recorded history in a dump');
  });

  test('keeps to --since and to the access rules, and claims nothing about what it cannot see', async () => {
    expect((await ask('changes --since 5m', rollout(10))).summary).toContain('but I could not see everything');
    expect(JSON.stringify(await ask('changes', rollout(10), { visible: ['other'] }))).not.toContain('shop');
  });

  test('dates a rollback by its write, not by the ReplicaSet that it reuses', async () => {
    const [deployment] = rollout(10);
    expect(
      await lines('changes', [deployment, replicaSet(2, 40, probe(2)), replicaSet(3, 900, probe(1), '1')]),
    ).toEqual([
      'about 11:50 UTC  Deployment shop/web: revision 3 (a rollback to 1): readiness probe port of app 2 → 1, by helm',
      '11:20 UTC  Deployment shop/web: revision 2: readiness probe port of app 1 → 2',
    ]);
  });

  test("reads a StatefulSet's revisions", async () => {
    const revision = (number: number, minutes: number) =>
      object('apps/v1', 'ControllerRevision', `shop/db-${number}`, {
        metadata: { creationTimestamp: ago(minutes), ownerReferences: ownedBy('StatefulSet', 'db') },
        revision: number,
        data: { spec: { template: { spec: app({ image: `db:${number}` }) } } },
      });
    expect(await lines('changes', [workload('StatefulSet', 'shop/db'), revision(1, 900), revision(2, 5)])).toEqual([
      '11:55 UTC  StatefulSet shop/db: revision 2: image of app db:1 → db:2',
    ]);
  });

  test('derives cordons and scaling, and leaves out the scaling that a rollout does', async () => {
    const taints = [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule', timeAdded: ago(3) }];
    const scaled = (message: string, last: number) =>
      event('Deployment', 'shop/web', 'ScalingReplicaSet', message, { last });
    const objects = [
      rollout(10),
      node('n', { unschedulable: true, taints }),
      scaled('Scaled up replica set web-r2 from 0 to 1', 10),
      scaled('Scaled down replica set web-r1 from 1 to 0', 9),
      scaled('Scaled up replica set web-r2 from 1 to 4', 2),
    ];
    expect(await lines('changes', objects)).toEqual([
      '11:58 UTC  Deployment shop/web: scaled from 1 to 4',
      '11:57 UTC  Node n: cordoned',
      ROLLOUT,
    ]);
  });

  test('with a name, covers what the object uses and nothing else', async () => {
    const written = { managedFields: [{ manager: 'kubectl-edit', time: ago(4), fieldsV1: { 'f:data': {} } }] };
    const uses = web({ envFrom: [{ configMapRef: { name: 'settings' } }] });
    expect(await lines('changes deploy/web', [uses, configMap({}, written)])).toEqual([
      '11:56 UTC  ConfigMap shop/settings: edited (fields unknown), by kubectl-edit',
    ]);
    expect(await lines('changes deploy/web', [web(), configMap({}, written)])).toEqual([]);
  });

  test('derives only for a gap in the record, and names the gap', async () => {
    const covering = (from: number) => async () => ({ changes: [], covered: [{ from: at(from), to: NOW }] });
    expect((await withLog('changes', rollout(10), covering(90))).summary).toBe(
      'I see no change in the cluster in the last 60 min.',
    );
    const report = await withLog('changes', rollout(10), covering(5));
    expect(report.lines).toEqual([ROLLOUT]);
    expect(report.notes[0]).toContain('no record from 11:00 UTC to 11:55 UTC');
  });

  test('tells once what a lagging worker found again', async () => {
    const [cordon] = observed(node('n'), node('n', { unschedulable: true }));
    const changes = [
      { ...cordon, at: at(9) },
      { ...cordon, at: at(2), unseenSince: at(10) },
    ];
    expect((await withLog('changes', [], async () => ({ changes, covered: [] }))).lines).toEqual([
      '11:51 UTC  Node n: cordoned',
    ]);
  });

  test('no value leaks into the index, a change or an answer', async () => {
    const [before, after] = ['plum-one', 'plum-two'].map((value) => ({
      ...env({ COLOUR: value }),
      command: ['run', value],
      livenessProbe: { exec: { command: [value] } },
    }));
    const objects = [...rollout(10, before, after), configMap({ colour: 'plum-one' })];
    const { view } = optionsOf(objects).source;
    const everything = JSON.stringify([
      await ask('changes --detail', objects),
      observed(web(before), web(after)),
      observed(configMap({ colour: 'plum-one' }), configMap({ colour: 'plum-two' })),
      ['Deployment', 'ReplicaSet', 'ConfigMap'].map((kind) => view.all(kind)),
    ]);
    expect(everything).toContain('env COLOUR of app changed; command of app changed; liveness probe of app changed');
    expect(everything).not.toContain('plum');
  });
});

describe('in a diagnosis', () => {
  const failing = (created: number, unreadyFor: number, status = {}) => [
    node('n'),
    running('shop/web-r2-a', 'n', {
      ...app(probe(9090)),
      owner: 'ReplicaSet/web-r2',
      labels: { app: 'web' },
      metadata: { creationTimestamp: ago(created) },
      status: {
        conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(unreadyFor) }],
        containerStatuses: [{ name: 'app', state: { running: { startedAt: ago(created) } } }],
        ...status,
      },
    }),
  ];
  const told = ({ findings }) =>
    findings.flatMap(({ evidence }) => evidence).filter((line) => /^(about )?\d\d:\d\d/.test(line));

  test.each([
    [
      'just before',
      rollout(10),
      failing(10, 8),
      [`${ROLLOUT}, 2 min before the first failure. Timing alone is no proof.`],
    ],
    ['long before', rollout(200), failing(200, 8), []],
    ['after', rollout(10), failing(50, 40), []],
    ['before only the latest of many crashes', rollout(3), failing(600, 1, { containerStatuses: [crashing()] }), []],
  ])('a change %s', async (_, changed, pods, expected) => {
    const report = await ask('why deploy/web', [changed, pods]);
    expect(report.verdict).toBe('problem');
    expect(told(report)).toEqual(expected);
    expect(report.findings.filter(({ id }) => id === 'change.preceded')).toMatchObject(
      expected.map((title) => ({ title, severity: 'info', folded: true, object: { kind: 'Deployment', name: 'web' } })),
    );
  });

  test('says when only the new revision is Pending', async () => {
    const pods = [
      running('shop/web-r1-a', 'n', { owner: 'ReplicaSet/web-r1' }),
      unschedulable('shop/web-r2-a', { owner: 'ReplicaSet/web-r2', cpu: '99' }),
    ];
    expect(told(await ask('why-pending', [rollout(10), node('n'), pods]))).toEqual([
      `${ROLLOUT}, 5 min before the first failure. Only the pods of the new revision are Pending.`,
    ]);
  });

  test('a silent Redis neither stops the answer nor becomes a gap in it', async () => {
    const report = await withLog('why deploy/web', [rollout(10), failing(10, 8)], () => new Promise(() => {}));
    expect(told(report)).toHaveLength(1);
    expect(JSON.stringify(report.unchecked)).not.toContain('Redis');
  });

  test('a healthy answer reads no record', async () => {
    let reads = 0;
    const report = await withLog('why node/n', [node('n')], async () => ({ changes: [], covered: [], reads: reads++ }));
    expect([report.verdict, reads]).toEqual(['healthy', 0]);
  });
});
