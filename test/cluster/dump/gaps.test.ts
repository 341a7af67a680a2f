import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { writeScratch } from '../../../lab/bot.js';
import {
  clusterInfo,
  insights,
  listOf,
  mustGather,
  sonobuoy,
  toJson,
  toTar,
  troubleshoot,
  writeFolder,
} from '../../../lab/bundles.js';
import { service } from '../../../lab/network-objects.js';
import { namespace, node, object } from '../../../lab/objects.js';
import { ago, app, running, unschedulable } from '../../support/dumps.js';
import { askFiles, open } from '../../support/files.js';

const clock = running('kube-system/dns', 'b', { metadata: { creationTimestamp: ago(0) } });
const budget = object('policy/v1', 'PodDisruptionBudget', 'kube-system/none', {
  spec: { maxUnavailable: 1, selector: { matchLabels: { app: 'none' } } },
});
const healthy = [
  node('a'),
  node('b'),
  clock,
  budget,
  service('default/kubernetes', { selector: undefined }),
  ...app('shop/web', ['a', 'b']),
];
const listed = [...healthy, ...['default', 'kube-public', 'kube-system', 'shop'].map((name) => namespace(name))];
const stream = (files) => writeScratch('dump', Object.values(files).join(''));
const NO_LIST = 'no list of namespaces';

describe('a tool that may have stopped before the last namespace', () => {
  test('is not taken at its word in silence, and clears no drain', async () => {
    expect((await askFiles('triage', stream(clusterInfo(healthy, [])))).text).toContain(NO_LIST);
    const drain = await askFiles('can-drain a', writeFolder(mustGather(healthy, [])));
    expect([drain.verdict, drain.text]).toEqual(['unknown', expect.stringContaining(NO_LIST)]);
  });

  test('is believed if it lists the namespaces', async () => {
    const from = writeFolder(troubleshoot(listed, []));
    expect((await askFiles('triage', from)).text).not.toContain(NO_LIST);
    expect((await askFiles('can-drain a', from)).verdict).toBe('healthy');
  });

  test('does not pass for all namespaces because one that was asked for is empty', async () => {
    const from = stream(clusterInfo(healthy, [], ['default', 'kube-system', 'shop', 'staging']));
    expect((await askFiles('triage', from)).verdict).toBe('unknown');
  });
});

describe.each([
  [
    'Sonobuoy',
    (message: string) => ({
      ...sonobuoy(listed, []),
      'meta/query-time.json': toJson([
        { queryobj: 'pods', namespace: 'shop' },
        { queryobj: 'poddisruptionbudgets', namespace: 'shop', error: { ErrStatus: { message } } },
      ]),
    }),
  ],
  [
    'Troubleshoot',
    (message: string) => {
      const root = 'support-bundle/cluster-resources';
      const { [`${root}/poddisruptionbudgets/shop.json`]: _, ...rest } = troubleshoot(listed, []);
      return { ...rest, [`${root}/pod-disruption-budgets-errors.json`]: toJson({ shop: message }) };
    },
  ],
])('a list that %s failed to get', (_, layOut) => {
  const from = () => writeFolder(layOut('the server was unable to return a response in the time allotted'));

  test.each(['triage', 'triage -n shop', 'can-drain a'])('leaves %s unknown', async (command) => {
    const { verdict, text } = await askFiles(command, from());
    expect([verdict, text]).toEqual([
      'unknown',
      expect.stringMatching(/PodDisruptionBudget objects: .*failed to list/),
    ]);
  });

  test('is no gap in another namespace, after it is added, or where the kind is not served', async () => {
    const added = writeScratch('pdb.json', { ...budget, metadata: { name: 'none', namespace: 'shop' } });
    const unserved = writeFolder(layOut('the server could not find the requested resource'));
    const reports = await Promise.all([
      askFiles('triage -n kube-system', from()),
      askFiles('triage -n shop', from(), added),
      askFiles('triage -n shop', unserved),
    ]);
    expect(reports.map(({ verdict }) => verdict)).toEqual(['healthy', 'healthy', 'healthy']);
  });
});

describe('a Pending pod', () => {
  const message = "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't match Pod's node affinity/selector.";
  const selecting = (nodeSelector) => unschedulable('shop/late', { message, nodeSelector });

  test("is not told to drop its selector because Insights blanked the nodes' labels", async () => {
    const labels = { pool: 'xxxxxxxx', 'kubernetes.io/arch': 'amd64' };
    const ask = (selector) =>
      askFiles('why-pending late', writeFolder(insights([node('a', { labels }), selecting(selector)], [])));
    const blanked = await ask({ pool: 'payments' });
    expect(blanked.problems).toEqual(['pending.insufficient-resource']);
    expect(blanked.text).toContain("the nodes' label pool: the dump blanks its values");
    expect((await ask({ 'kubernetes.io/arch': 'arm64' })).problems).toEqual(['pending.node-affinity']);
  });

  test('nor because the dump lacks the node that it selects', async () => {
    const objects = [node('a'), selecting({ 'kubernetes.io/hostname': 'b' })];
    const ask = (...more) => askFiles('why-pending late', writeScratch('dump', listOf([...objects, ...more])));
    const lacking = await ask(clock);
    expect([lacking.problems, lacking.text]).toEqual([
      ['pending.insufficient-resource'],
      expect.not.stringContaining('Smallest fix'),
    ]);
    expect((await ask()).problems).toEqual(['pending.node-affinity']);
    // With as many nodes as the scheduler tried, the other pod's node is merely gone.
    expect((await ask(clock, node('c'), node('d'))).problems).toEqual(['pending.node-affinity']);
  });
});

test('pods that a dump lacks are not said to have had no failure', async () => {
  const [deployment] = app('pay/api', ['a']);
  const down = { ...deployment, metadata: { ...deployment.metadata, creationTimestamp: ago(1) }, status: {} };
  const from = [writeFolder(troubleshoot(healthy, [])), writeScratch('deploy.json', down)];
  for (const command of ['triage', 'why pay/api'])
    expect((await askFiles(command, ...from)).text).toMatch(/will come up: .*I cannot see all/);
});

describe('input that is not read is named', () => {
  test('a link to objects', async () => {
    const folder = writeFolder({ 'cluster.json': toJson(listOf(healthy)) });
    symlinkSync(writeScratch('pay.json', listOf(app('pay/api', ['a']))), `${folder}/pay.json`);
    const { verdict, text } = await askFiles('triage', folder);
    expect([verdict, text]).toEqual(['unknown', expect.stringContaining('pay.json: it is a link')]);
  });

  test('the rest of an archive that ends between two files', async () => {
    const tar = await toTar(troubleshoot(healthy, []));
    const { verdict, text } = await askFiles('triage', writeScratch('cut.tar', tar.subarray(0, -1024)));
    expect([verdict, text]).toEqual(['unknown', expect.stringContaining('ends between two files')]);
  });

  test("a saved stream at the path of a container's log", async () => {
    const text = Object.values(clusterInfo(healthy, [])).join('');
    expect((await open(writeFolder({ 'ticket/dump/cluster.log': text }))).notes).toEqual([
      'In the dump, I took 1 file for container logs and found no objects.',
    ]);
  });
});

test("Insights' events, which name no object, are listed", async () => {
  const items = ['first', 'second'].map((message) => ({
    namespace: 'shop',
    lastTimestamp: ago(2),
    reason: 'FailedUpdate',
    message,
    type: 'Warning',
  }));
  const from = writeFolder({ ...insights(healthy, []), 'events/shop.json': toJson({ items }) });
  expect((await askFiles('events -n shop', from)).lines.toSorted()).toEqual(
    items.map(({ message }) => `2 min ago  Warning FailedUpdate  Namespace shop: ${message}`),
  );
});
