import { describe, expect, test } from 'vitest';
import { container, node, object, pod, times, ZONE } from '../../lab/objects.js';
import { Dump } from '../../src/cluster/dump/dump.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { refuseUnknownVerb } from '../../src/commands/match-text.js';
import { answerMessage } from '../../src/slack/blocks/answer.js';
import { CATALOG } from '../../src/subjects/registry.js';
import { describeChanges, digestOf } from '../../src/worker/digest.js';
import {
  ago,
  app,
  ask,
  crashing,
  deadNode,
  event,
  running,
  unready,
  unschedulable,
  withFailing,
} from '../support/dumps.js';

const causes = ({ findings }) => findings.filter(({ folded, severity }) => !folded && severity !== 'info');
const failingOn = (names: string[], objects) =>
  withFailing(objects, unready(crashing()), ({ spec }) => names.includes(spec.nodeName));
const mounting = (claimName: string) => ({ volumes: [{ name: 'v', persistentVolumeClaim: { claimName } }] });

describe('impact', () => {
  test("a dead node's answer leads with what went down with it", async () => {
    const report = await ask('why node/d', [
      node('a'),
      deadNode('d'),
      app('shop/cart', ['d', 'd']),
      app('shop/web', ['a', 'd']),
    ]);
    expect(report.summary).toMatch(/^shop\/cart is down \(0 of 2 ready\)\. d has not been ready/);
    expect(causes(report)).toMatchObject([{ id: 'node.not-ready', down: [{ kind: 'Deployment', name: 'cart' }] }]);
  });

  test('a pod on it is told as that node, from its own namespace too', async () => {
    const report = await ask('triage -n shop', [node('a'), deadNode('d'), app('shop/cart', ['d'])]);
    expect(report.problems.slice(0, 2)).toEqual(['node.not-ready', 'pod.node-not-ready']);
    expect(report.findings[1].causedBy).toBe(report.findings[0].cause);
  });

  test('ranks an outage above more failing pods', async () => {
    const report = await ask('triage', [
      node('a'),
      node('b'),
      failingOn(['a'], [...app('shop/big', ['a', 'a', 'a', 'b']), ...app('shop/small', ['a'])]),
    ]);
    expect(causes(report).map(({ impact }) => impact)).toEqual([
      'shop/small is down (0 of 1 ready).',
      'shop/big has 1 of 4 pods ready.',
    ]);
  });
});

describe('one cause', () => {
  test('names all its objects, in the text or the detail', async () => {
    const objects = [node('a', { pods: 0 }), times(7, (at) => unschedulable(`shop/web-${at}`))];
    const [short, long] = [await ask('triage', objects), await ask('triage --detail', objects)];
    expect([short.findings[0].affected.length, short.hasDetail]).toEqual([7, true]);
    expect(short.summary).toContain('and 3 more');
    for (let at = 0; at < 7; at++) expect(long.text).toContain(`Pod shop/web-${at}`);
  });

  test.each([
    ['two missing claims', [unschedulable('shop/a', mounting('x')), unschedulable('shop/b', mounting('y'))]],
    [
      'two full pools',
      ['p', 'q'].map((pool) => [
        node(pool, { pods: 0, labels: { pool } }),
        unschedulable(`shop/${pool}`, { nodeSelector: { pool } }),
      ]),
    ],
    [
      'two exit codes in one workload',
      withFailing(
        withFailing(app('shop/web', ['a', 'a']), unready(crashing(1))),
        unready(crashing(139)),
        ({ metadata }) => metadata.name.endsWith('0'),
      ),
    ],
  ])('is never made of %s', async (_, objects) => {
    expect(causes(await ask('triage', [node('a'), objects], { complete: true }))).toHaveLength(2);
  });
});

describe('a common factor', () => {
  const nodes = ['a', 'b', 'c', 'd'].map((name, at) => node(name, { labels: { [ZONE]: at < 2 ? 'z1' : 'z2' } }));
  const apps = (amount: number) => times(amount, (at) => app(`shop/app${at}`, ['a', 'b', 'c', 'd'])).flat();

  test('makes eleven failures on one node one finding, in a few lines', async () => {
    const report = await ask('triage', [nodes, failingOn(['a'], apps(11))]);
    expect(causes(report)).toMatchObject([{ id: 'node.common-factor', object: { name: 'a' } }]);
    expect(report.text.match(/↳/g)).toHaveLength(4);
    expect(report.text).toContain('and 8 more effects');
  });

  test('is the zone where several nodes share it, also when asked about one workload', async () => {
    expect((await ask('why app0', [nodes, failingOn(['a', 'b'], apps(3))])).summary).toContain('fail in zone z1');
  });

  test('is not claimed where siblings fail elsewhere, or for two workloads', async () => {
    expect((await ask('triage', [nodes, failingOn(['a', 'c'], apps(3))])).ids).not.toContain('node.common-factor');
    expect((await ask('triage', [nodes, failingOn(['a'], apps(2))])).ids).not.toContain('node.common-factor');
  });

  test('is the revision where only the new pods fail', async () => {
    const newSet = object('apps/v1', 'ReplicaSet', 'shop/web-new', {
      metadata: {
        annotations: { 'deployment.kubernetes.io/revision': '7' },
        ownerReferences: [{ kind: 'Deployment', name: 'web', controller: true }],
      },
    });
    const fresh = running('shop/web-new-x', 'a', { owner: 'ReplicaSet/web-new', status: unready(crashing()) });
    const { text } = await ask('why web', [nodes, app('shop/web', ['a', 'b']), newSet, fresh]);
    expect(text).toMatch(/Only the pods of the new revision 7 fail[\s\S]*rollout undo/);
  });
});

describe('a gap', () => {
  const starting = pod('shop/web', {
    nodeName: 'a',
    metadata: { creationTimestamp: ago(0.2) },
    status: { phase: 'Pending', startTime: ago(0.2) },
  });

  test.each([
    ['triage', [node('a')], 'kubectl get pods -A -o json'],
    ['triage', [running('shop/web', 'a')], 'kubectl get nodes -o json'],
    ['why-pending', [node('a')], 'cannot tell whether a pod'],
    ['capacity', [node('a')], 'cannot tell how many are free'],
    ['hpa', [node('a')], 'I can see no HPA'],
    ['why web', app('shop/web', ['a']).slice(0, 2), 'Pod objects'],
    ['why web', [node('a'), starting], 'ask again in a minute'],
    ['why-no-scale-down', [node('a'), running('shop/web', 'elsewhere')], 'node elsewhere'],
    ['controllers', [node('a')], 'set prometheus.url'],
  ])('makes %s unknown, which is not green, and says what is missing: %#', async (command, objects, words) => {
    const report = await ask(command, objects);
    const links = { self: 'k', ask: () => 'k', fix: () => undefined };
    const message = JSON.stringify(
      answerMessage({ asker: 'U1', question: command, cluster: 'c' }, report, links, { repeatable: true }),
    );
    expect([report.verdict, message.includes('⚪'), message.includes('✅')]).toEqual(['unknown', true, false]);
    expect(report.text).toContain(words);
    expect(report.text).not.toContain('Nothing is wrong');
  });

  test.each([
    [
      'nodes',
      [unschedulable('shop/web', { message: '0/9 nodes are available: 9 Insufficient cpu.' })],
      'pending.insufficient-resource',
    ],
    ['claims', [node('a'), unschedulable('shop/web', mounting('data'))], 'pending.volume'],
  ])("in %s leaves the scheduler's refusal a problem, and claims nothing", async (_, objects, id) => {
    const report = await ask('why-pending web', objects);
    expect(report.problems).toEqual([id]);
    expect(report.text).not.toMatch(/no nodes|does not exist/);
  });

  test('is no proof that an object does not exist', async () => {
    await expect(ask('why cronjob/x', [node('a')])).rejects.toThrow(/cannot tell whether.*kubectl get cronjobs.batch/);
    await expect(ask('why cronjob/x', [node('a')], { complete: true })).rejects.toThrow(
      'No CronJob named "x" was found',
    );
  });

  test('is what a snapshot has for the kinds that came after it', async () => {
    const { view } = await new Dump(CATALOG).load(['test/support/snapshot-1.json']);
    expect([view.whyUnseen('PodDisruptionBudget'), view.whyUnseen('CronJob')]).toEqual([
      undefined,
      expect.stringContaining('holds none'),
    ]);
  });
});

test('a node without a block is not blamed on a range that has room', async () => {
  const nodes = [node('a', { podCIDR: '10.0.0.0/24' }), node('b', { metadata: { creationTimestamp: ago(9) } })];
  const { text } = await ask('capacity', nodes, { cluster: { podRange: '10.0.0.0/14' }, complete: true });
  expect(text).toContain('has room for 1,023 more nodes, so');
  expect(text).not.toContain('used up');
});

describe('checking again', () => {
  const digest = async (...names: string[]) =>
    digestOf(
      await ask('triage', [node('a', { pods: 0 }), names.map((name) => app(`shop/${name}`, [undefined]))], {
        complete: true,
      }),
      ['*'],
    );

  test('tells of a second workload that breaks in the same way, and of one that recovers', async () => {
    const [one, two] = [await digest('web'), await digest('web', 'api')];
    expect(describeChanges(one, two, 'problem')[1]).toMatch(/^New for Deployment shop\/api:/);
    expect(describeChanges(two, one, 'problem')[1]).toMatch(/^Cleared for Deployment shop\/api:/);
  });

  test('compares with a digest that has no causes by its keys', async () => {
    const stored = { at: 0, visible: '*', problems: [{ key: 'pending.too-many-pods shop', title: 'full' }] };
    expect(describeChanges(stored, await digest('web'), 'problem')).toEqual([expect.stringMatching(/^The same cause/)]);
  });

  test('calls nothing cleared while the answer is unknown', async () => {
    expect(describeChanges(await digest('web'), await digest(), 'unknown')).toEqual([
      expect.stringMatching(/^I cannot confirm/),
    ]);
  });
});

describe('redaction', () => {
  test('masks a message whole before it is cut', async () => {
    const message = `${'x '.repeat(140)}postgres://app:${'s3cr3t'.repeat(9)}@db/shop`;
    const { text } = await ask('why web', [
      node('a'),
      running('shop/web', 'a', { status: unready(crashing(1, { message })) }),
    ]);
    expect(text).toContain('postgres://app');
    expect(text).not.toContain('s3c');
  });

  test('leaves names alone, even those that a hidden namespace shares', async () => {
    const containers = [container('password', {}, { image: 'payroll/token:1' })];
    const status = {
      phase: 'Pending',
      ...unready({ name: 'password', state: { waiting: { reason: 'ErrImagePull' } } }),
    };
    const objects = [
      node('a'),
      running('payroll/x', 'a'),
      running('shop/secret', 'a', { containers, status }),
      event('Pod', 'shop/secret', 'Failed', 'x'),
    ];
    expect((await ask('why secret', objects, { visible: ['shop'] })).summary).toContain(
      'shop/secret cannot pull payroll/token:1 for container password',
    );
  });
});

test('an order is not taken for a question, and prose is not taken for an order', () => {
  const request = parseCommand('why node/cache-1');
  for (const order of ['yeet cache-1', 'retire node cache-1', 'resize cache-1 3'])
    expect(() => refuseUnknownVerb(order, request)).toThrow('There is no command');
  for (const prose of ['cache-1', 'check cache-1', 'cache-1 is slow', 'node cache-1', ''])
    expect(refuseUnknownVerb(prose, request)).toBeUndefined();
});
