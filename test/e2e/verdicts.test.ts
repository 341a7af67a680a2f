import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startApiProxy } from '../../lab/api-proxy.js';
import { startChartedLab } from '../../lab/chart.js';
import { cronJob, deployment, node, object, pdb } from '../../lab/objects.js';
import { until } from '../../lab/processes.js';
import { program } from '../../lab/programs.js';
import { ensureNamespace, failingResource, inPool, poolNode, tightQuota } from '../../lab/scenarios.js';
import { ONCALL, textOf } from '../../lab/slack/workspace.js';
import { Queues } from '../../src/jobs/queues.js';
import { readResult } from '../../src/store/results.js';
import { askFiles } from '../support/files.js';

let lab;
let proxy;
const answerTo = async (text: string) => textOf(await lab.slack.ask(text));
const whenItSays = (command: string, pattern: RegExp) =>
  lab.slack.askUntil(command, pattern, { channel: 'CPOLL' }).then(textOf);

beforeAll(async () => {
  lab = await startChartedLab();
  proxy = await startApiProxy(lab.plane, lab.token);
  await ensureNamespace(lab, 'shop');
  await lab.kube.create(node('a'), deployment('shop/web'));
  await lab.running('shop', 'web', 1);
  await failingResource(
    lab,
    'helm.toolkit.fluxcd.io/v2beta2',
    'HelmRelease',
    'default/mesh',
    'UpgradeFailed',
    'timed out',
  );
  await failingResource(lab, 'example.test/v1', 'Herd', 'default/north', 'Hungry', 'no hay; password=hunter2');
  await lab.useBot({ kubeconfig: proxy.kubeconfig });
});
afterEach(() => {
  proxy.hung = false;
  expect(lab.slack.violations).toEqual([]);
});
afterAll(() => {
  proxy?.stop();
  return lab?.stop();
});

test('a hung connection turns a green answer unknown, with the age of the index', async () => {
  await whenItSays('why deploy/web', /✅ Nothing is wrong/);
  proxy.hung = true;
  const text = await whenItSays('why deploy/web', /Stale/);
  expect(text).toMatch(/as of \d+ (s|min) ago[\s\S]*⚪ I cannot confirm/);
  proxy.hung = false;
  await whenItSays('why deploy/web', /✅ Nothing is wrong/);
});

test.each(['herd/north', 'herds.example.test north', 'herd/north -n default'])('discovery finds %s', async (name) => {
  expect((await lab.diagnose(`why ${name}`)).summary).toContain(
    'Herd default/north reports Ready=False (Hungry): "no hay; password=[masked]"',
  );
});

test('a built-in kind without checks is unknown, and a kind that the bot may not read names the rule', async () => {
  await lab.kube.create(object('v1', 'ConfigMap', 'shop/settings'));
  expect((await lab.diagnose('why cm/settings')).verdict).toBe('unknown');
  expect(await answerTo('why herd/north')).toContain('resources: ["herds"], verbs: ["list"]} is missing');
});

test("the chart's rights let triage cover an operator, in the version that the cluster serves", async () => {
  expect(await answerTo('triage -n default')).toContain('HelmRelease default/mesh reports Ready=False (UpgradeFailed)');
});

test('with fewer rights, triage works, and names what is installed but unreadable', async () => {
  const rules = [
    { apiGroups: ['', 'apps', 'batch', 'autoscaling', 'policy', 'storage.k8s.io'], resources: ['*'], verbs: ['list'] },
  ];
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'old' };
  await lab.kube.create(
    object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'old', { rules }),
    object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'old', {
      roleRef,
      subjects: [{ kind: 'User', name: 'nobody' }],
    }),
  );
  const kubeconfig = lab.plane.kubeconfigFor({ token: lab.plane.tokens.nobody });
  const report = await until('the rights', () => lab.diagnose('triage -n shop', {}, kubeconfig));
  const unread = report.unchecked.map(({ what }) => what).join();
  expect(report.verdict).toBe('unknown');
  expect(unread).toMatch(/HelmRelease/);
  expect(unread).toMatch(/Ingress/);
  expect(unread).not.toMatch(/Certificate|HTTPRoute/);
  expect((await lab.diagnose('why deploy/web', {}, kubeconfig)).verdict).toBe('healthy');
});

test('with rights in one namespace, its answers are given, and what lies outside is named', async () => {
  const rbac = 'rbac.authorization.k8s.io';
  await ensureNamespace(lab, 'tenant');
  await lab.kube.create(
    deployment('tenant/api'),
    object(`${rbac}/v1`, 'Role', 'tenant/reader', {
      rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }],
    }),
    object(`${rbac}/v1`, 'RoleBinding', 'tenant/reader', {
      roleRef: { apiGroup: rbac, kind: 'Role', name: 'reader' },
      subjects: [{ kind: 'User', name: 'tenant' }],
    }),
  );
  const kubeconfig = lab.plane.kubeconfigFor({ token: lab.plane.tokens.admin, as: 'tenant' });
  await lab.running('tenant', 'api', 1);
  const report = await until('an all-clear', async () => {
    const found = await lab.diagnose('triage -n tenant', {}, kubeconfig);
    return found.verdict === 'healthy' && found;
  });
  expect(report.summary).toContain('1 pod');
  expect(report.unchecked.map(({ what }) => what).join()).toMatch(/Node/);
  await expect(lab.diagnose('triage -n default', {}, kubeconfig)).rejects.toThrow(/Forbidden.*"pods"/);
});

test('from cold, one pod takes no list of a whole kind, and gets the answer of the warm index', async () => {
  const [{ metadata }] = await lab.pods('shop', 'web');
  const command = `why pod/${metadata.name} -n shop`;
  const fromTerminal = () =>
    lab.plane.requestsByBot().filter(({ verb, user }) => verb === 'list' && user.username === 'kubetriage');
  const before = fromTerminal().length;
  const { summary } = await lab.diagnose(command);
  const lists = await until('the audit log', () => {
    const uris = fromTerminal()
      .slice(before)
      .map(({ requestURI }) => requestURI);
    return uris.some((uri) => uri.includes(metadata.name)) && uris;
  });
  expect(lists.filter((uri) => /v1\/(pods|nodes|deployments)\?limit=500$/.test(uri))).toEqual([]);
  expect(await answerTo(command)).toContain(summary.split(': ').at(-1));
});

test("the real kubectl's cluster-info dump is read, as a stream and as a folder", async () => {
  const kubeconfig = lab.plane.kubeconfigFor({ token: lab.plane.tokens.admin });
  const dump = (...flags: string[]) =>
    promisify(execFile)(program('kubectl'), ['cluster-info', 'dump', '-A', '--kubeconfig', kubeconfig, ...flags], {
      env: { HOME: lab.plane.folder },
      maxBuffer: 2 ** 28,
    });
  const folder = lab.plane.file('cluster-info');
  const [{ stdout }] = await Promise.all([dump(), dump('-o', 'yaml', '--output-directory', folder)]);
  for (const from of [lab.plane.file('cluster-info.txt', stdout), folder])
    expect((await askFiles('why deploy/web -n shop', from)).summary).toBe(
      'Nothing is wrong with Deployment shop/web: 1 of 1 pod ready.',
    );
});

test('the pod that a quota is said to refuse is refused by the real one', async () => {
  await tightQuota(lab);
  await whenItSays('why quota/compute', /no room for the next pod of billing\/invoices/);
  await lab.kube.patch(deployment('billing/invoices'), {
    spec: { template: { metadata: { annotations: { a: 'b' } } } },
  });
  const report = await until('the refusal', async () => {
    const found = await lab.diagnose('why deploy/invoices');
    return found.findings.some(({ id }) => id === 'workload.quota') && found;
  });
  const ids = report.findings.map(({ id }) => id).filter((id) => id !== 'change.preceded');
  expect(ids).toEqual(['quota.next-pod', 'workload.quota']);
});

test('the eviction that a drain is said to wait for is refused by the real API', async () => {
  await ensureNamespace(lab, 'db');
  await lab.kube.create(
    poolNode('db-1', 'db'),
    deployment('db/pg', inPool('db')),
    pdb('db/pg', 'pg', { minAvailable: 1 }),
  );
  const [{ metadata }] = await lab.running('db', 'pg', 1);
  await lab.kube.patch(node('db-1'), { spec: { unschedulable: true } });
  await whenItSays('why node/db-1', /drain cannot finish: PDB db\/pg can never allow/);
  const eviction = object('policy/v1', 'Eviction', `db/${metadata.name}`);
  await expect(
    lab.kube.request('POST', `/api/v1/namespaces/db/pods/${metadata.name}/eviction`, eviction),
  ).rejects.toMatchObject({ status: 429 });
});

test('a CronJob that the real controller has just been given is healthy', async () => {
  await lab.kube.create(cronJob('shop/report', { schedule: '0 3 1 1 *' }));
  expect(await whenItSays('why report', /Nothing is wrong with CronJob/)).toContain('the next run is due in');
});

test('a job needs no person, and no channel', async () => {
  const queues = new Queues(lab.redis.client);
  const job = {
    v: 1,
    cluster: 'lab',
    caller: 'a script',
    createdAt: Date.now(),
    task: { type: 'ask', request: { command: 'why', kind: 'Deployment', name: 'web' } },
  };
  await queues.add({ ...job, id: 'k-bare' });
  expect((await until('the result', () => readResult(lab.redis.client, 'k-bare'))).report.subject.name).toBe('web');
  const posted = await lab.slack.reply(() => queues.add({ ...job, id: 'k-channel', place: { channel: ONCALL } }));
  expect(textOf(posted)).toContain('a script asked');
  await queues.of('lab').close();
});
