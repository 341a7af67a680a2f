import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inTime, LATE } from '../../lab/in-time.js';
import { container, hpa, node, object } from '../../lab/objects.js';
import { listenOnLoopback, until } from '../../lab/processes.js';
import { memoryLeak, startPrometheus } from '../../lab/prometheus.js';
import { startRedis } from '../../lab/redis.js';
import { SlackSimulator } from '../../lab/slack/simulator.js';
import { refusedBlocks } from '../../lab/slack/validate.js';
import { ONCALL, textOf } from '../../lab/slack/workspace.js';
import { answerMessage } from '../../src/slack/blocks/answer.js';
import { Slack } from '../../src/slack/client.js';
import { Outbox } from '../../src/slack/outbox.js';
import { CheckContext } from '../../src/subjects/context.js';
import { Reader } from '../../src/subjects/reader.js';
import { throttlingOfPods } from '../../src/subjects/usage/throttling.js';
import { ago, app, ask, crashing, event, NOW, optionsOf, running, unready } from '../support/dumps.js';

const [MI, GI] = [1024 ** 2, 1024 ** 3];
const HOSTILE = ['a"} or vector(1) #\\', 'slo.|.*'];
const series = (name: string, labels: object, value) => ({ name, labels: { namespace: 'shop', ...labels }, value });
const counter = (perSecond: number) => (minutes: number) => (minutes + 400) * 60 * perSecond;
const throttled = (pod: string, share: number, more = {}) => [
  series('container_cpu_cfs_periods_total', { pod, container: 'app', id: pod, ...more }, counter(10)),
  series('container_cpu_cfs_throttled_periods_total', { pod, container: 'app', id: pod, ...more }, counter(10 * share)),
];
const disk = (name: string, free, more = {}) => [
  series('kubelet_volume_stats_capacity_bytes', { persistentvolumeclaim: name, ...more }, () => 100 * GI),
  series('kubelet_volume_stats_available_bytes', { persistentvolumeclaim: name, ...more }, (at) => free(at) * GI),
];
const memory = (pod: string, value, more = {}) =>
  series('container_memory_working_set_bytes', { pod, container: 'app', id: pod, ...more }, (at) => value(at) * MI);

const containers = [
  container(
    'app',
    {},
    { resources: { limits: { memory: '512Mi', cpu: '200m' } }, readinessProbe: { httpGet: { port: 80 } } },
  ),
];
const podCalled = (name: string, status = {}) => [node('a'), running(`shop/${name}`, 'a', { containers, status })];
const killed = podCalled('leaky', unready(crashing(137, { reason: 'OOMKilled', startedAt: ago(41) })));
const claim = (name: string) =>
  object('v1', 'PersistentVolumeClaim', `shop/${name}`, { spec: { volumeName: 'pv' }, status: { phase: 'Bound' } });

let prometheus;
const askAt = (url: string, command: string, objects, settings = {}) =>
  ask(command, objects, { cluster: { prometheus: { url, ...settings } } });
const askWith = (command: string, objects, settings = {}) =>
  inTime(() => askAt(prometheus.url, command, objects, settings));

beforeAll(async () => {
  const leak = memoryLeak({ namespace: 'shop', pod: 'leaky' });
  prometheus = await startPrometheus({
    now: NOW,
    series: [
      ...leak,
      ...leak.map((one) => ({ ...one, labels: { ...one.labels, job: 'second-scrape' } })),
      memory('leaky', () => 900, { container: 'POD' }),
      memory('growing', (at) => 400 + at / 2),
      memory('jvm', () => 500),
      ...throttled('jvm', 0.02),
      ...throttled('slow', 0.8),
      ...throttled('slow', 0.8, { job: 'second-scrape' }),
      ...HOSTILE.flatMap((name) => throttled(name, 0.4)),
      ...disk('filling', (at) => 20 - at / 12),
      ...disk('files', () => 60),
      series('kubelet_volume_stats_inodes', { persistentvolumeclaim: 'files' }, () => 1e6),
      series('kubelet_volume_stats_inodes_free', { persistentvolumeclaim: 'files' }, (at) => 60_000 - 1000 * at),
      ...disk('twin', () => 2, { cluster: 'prod' }),
      ...disk('twin', () => 70, { cluster: 'test' }),
      series('kube_horizontalpodautoscaler_status_current_replicas', { horizontalpodautoscaler: 'api' }, (at) =>
        at < -20 ? 1 : 2,
      ),
      series('container_cpu_usage_seconds_total', { pod: 'api-7d9f8-0', container: 'app' }, counter(0.14)),
      series('container_cpu_usage_seconds_total', { pod: 'api-7d9f8-0' }, counter(0.14)),
      series('container_cpu_usage_seconds_total', { pod: 'api-gateway-5c6d7-0', container: 'app' }, counter(3)),
    ],
  });
});
afterAll(() => prometheus?.stop());

test('a leak changes the advice of an OOM kill, and is seen before the first', async () => {
  const report = await askWith('why pod/leaky', killed);
  expect(report.text).toMatch(/climbs by 5[67]\dMi an hour.*in 3 runs.*only delays.*used +▁.*█.*limit +512Mi/s);
  expect((await askWith('why pod/growing', podCalled('growing'))).summary).toMatch(/30Mi an hour.*about 4 h/);
  expect(await askWith('why pod/jvm', podCalled('jvm'))).toMatchObject({ ids: [], unchecked: [], charts: undefined });
});

test('throttling explains a probe that times out, and no other failure', async () => {
  const objects = podCalled('slow', unready({ name: 'app', state: { running: { startedAt: ago(600) } } }));
  const failing = (how: string) => [objects, event('Pod', 'shop/slow', 'Unhealthy', `Readiness probe failed: ${how}`)];
  expect((await askWith('why pod/slow', failing('context deadline exceeded'))).text).toMatch(
    /80% of its periods.*200m to 400m/s,
  );
  expect((await askWith('why pod/slow', failing('statuscode: 500'))).text).not.toContain('periods');
  expect((await askWith('why pod/slow', podCalled('slow'))).problems).toEqual(['usage.cpu-throttled']);
});

test("a volume's space and inodes, in the right cluster", async () => {
  expect((await askWith('why pvc/filling', [claim('filling')])).summary).toMatch(/80% full.*5Gi an hour.*about 4 h/);
  expect((await askWith('why pvc/files', [claim('files')])).summary).toMatch(/94% of its inodes.*about 60 min/);
  expect((await askWith('why pvc/twin', [claim('twin')])).text).toContain('in several clusters');
  const chosen = await askWith('why pvc/twin', [claim('twin')], { selector: 'job="manager",cluster="test"' });
  expect(chosen.text).toContain('is 30% full');
  expect((await askWith('why pvc/other', [claim('other')])).text).toContain('has no recent kubelet_volume_stats');
});

test("an HPA's metric against its replicas", async () => {
  const currentMetrics = [{ type: 'Resource', resource: { name: 'cpu', current: { averageUtilization: 140 } } }];
  const conditions = [{ type: 'ScalingLimited', status: 'True', reason: 'TooManyReplicas' }];
  const status = { currentReplicas: 2, desiredReplicas: 2, currentMetrics, conditions };
  const report = await askWith('hpa api', [
    node('a'),
    app('shop/api', ['a', 'a']),
    hpa('shop/api', { max: 2, status }),
  ]);
  expect(report.text).toMatch(/cpu was at 200% of its target, with 1 to 2 replicas.*maximum for 20 min/s);
  expect(report.charts).toHaveLength(2);
});

test('a hostile name matches only itself', async () => {
  const { source, cluster } = optionsOf([], { cluster: { prometheus: { url: prometheus.url } } });
  for (const names of [HOSTILE, ...HOSTILE.map((name) => [name])]) {
    const pods = names.map((name) => ({ kind: 'Pod', namespace: 'shop', name }));
    const found = await until('an answer in time', () =>
      throttlingOfPods(new Reader(source, new CheckContext(source.view, NOW, cluster), {}), pods).then(
        (all) => all?.length > 0 && all,
      ),
    );
    expect(found.map(({ pod }) => pod).sort()).toEqual(names);
  }
});

test.each([
  ['never answers', () => {}, 'did not answer within 1.5 s'],
  ['fails', (reply) => reply.writeHead(503).end(), 'it answered 503'],
  ['is no Prometheus', (reply) => reply.end('<html>'), 'Prometheus failed'],
])('a server that %s costs only the usage', async (_, respond, why) => {
  let requests = 0;
  const server = createServer((_, reply) => {
    requests++;
    respond(reply);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  await askAt(url, 'why-pending', [node('a'), app('shop/web', [undefined])]);
  expect(requests).toBe(0);
  const asking = () => askAt(url, 'why pod/leaky', killed);
  const report = await (LATE.test(why) ? asking() : inTime(asking));
  expect(report.problems).toEqual(['pod.oom-killed']);
  expect(report.unchecked).toContainEqual({
    what: 'the memory history of shop/leaky',
    why: expect.stringContaining(why),
  });
  expect((await askAt(url, 'why pod/growing', podCalled('growing'))).verdict).toBe('unknown');
});

test('Slack gets a chart, or once a sparkline if it refuses that', async () => {
  const [slack, redis] = await Promise.all([SlackSimulator.start(), startRedis()]);
  onTestFinished(async () => {
    refusedBlocks.clear();
    slack.stop();
    await redis.stop();
  });
  const outbox = new Outbox(
    redis.client,
    new Slack({ SLACK_BOT_TOKEN: slack.botToken, SLACK_API_URL: `${slack.url}/api/` }),
  );
  const links = { ask: () => 'x', fix: () => 'x', self: 'x' };
  const message = answerMessage(
    { asker: 'U1', question: 'why', cluster: 'lab' },
    await askWith('why pod/leaky', killed),
    links,
  );
  // A message that has not changed is not sent again.
  let version = 0;
  const deliver = (id: string) =>
    outbox.deliver(id, { channel: ONCALL }, 'living', () => ({ ...message, text: `version ${version++}` }));
  await deliver('updated');
  expect(slack.messages[0].blocks.map(({ type }) => type)).toContain('data_visualization');
  expect(slack.violations).toEqual([]);
  refusedBlocks.add('data_visualization');
  for (const id of ['updated', 'posted', 'updated', 'posted']) await deliver(id);
  expect(slack.messages.map(textOf)).toEqual(Array(2).fill(expect.stringMatching(/only delays.*used +▁/s)));
  expect(slack.violations).toHaveLength(2);
});
