import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { HANDS_OFF } from '../../lab/kubelet.js';
import { CONFIG, startLab } from '../../lab/lab.js';
import { deployment, pod, runningStatus, workload } from '../../lab/objects.js';
import { until } from '../../lab/processes.js';
import { ensureNamespace, inPool, poolNode } from '../../lab/scenarios.js';
import { BOT, textOf } from '../../lab/slack/workspace.js';
import { Queues } from '../../src/jobs/queues.js';

let lab;
let slack;

beforeAll(async () => {
  lab = await startLab();
  slack = lab.slack;
  await ensureNamespace(lab, 'shop');
  await lab.kube.create(poolNode('main-1', 'main'));
  await lab.startBot({ config: { ...CONFIG, follow: { every: '100ms', steadyFor: '600ms' } } });
});
afterEach(() => expect(slack.violations).toEqual([]));
afterAll(() => lab?.stop());

const placed = (app: string, unlike?: string) =>
  until(`a placed pod of ${app}`, async () =>
    (await lab.pods('shop', app)).find(({ spec, metadata }) => spec.nodeName && metadata.uid !== unlike),
  ).then((found) => ({ apiVersion: 'v1', kind: 'Pod', ...found }));

const run = (one) => lab.kube.patch(one, { status: runningStatus(one.spec) }, '/status');

function crash(one) {
  const status = runningStatus(one.spec);
  const at = status.startTime;
  const container = {
    ...status.containerStatuses[0],
    ready: false,
    started: false,
    restartCount: 5,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, reason: 'Error', startedAt: at, finishedAt: at } },
  };
  const conditions = [{ type: 'Ready', status: 'False' }];
  return lab.kube.patch(one, { status: { ...status, conditions, containerStatuses: [container] } }, '/status');
}

const problem = (command: string, pattern: RegExp) => slack.askUntil(`${command} -n shop`, pattern);

async function followed(command: string, pattern: RegExp) {
  const answer = await problem(command, pattern);
  await slack.reply(() => slack.click(answer, 'answer.follow'), /I will check/);
  return answer.ts;
}

const looks = () => new Queues(lab.redis.client).of('lab').getJobs(['delayed', 'waiting', 'active', 'prioritized']);
const roundIn = async (thread: string) =>
  (await looks()).find((job) => job?.data.task.type === 'follow' && job.data.place.thread === thread)?.data.task.round;
const posts = (thread: string) =>
  slack.messages.filter(({ thread_ts, user, onlyFor }) => thread_ts === thread && user === BOT && !onlyFor).map(textOf);

/** Lets it look for longer than an all-clear takes. */
async function keepsLooking(thread: string) {
  const from = await until('a look', () => roundIn(thread));
  await until('more looks', async () => (await roundIn(thread)) > from + 9);
}

async function ended(thread: string, pattern = /It has cleared/) {
  await until(`${pattern}`, () => posts(thread).some((text) => pattern.test(text)));
  await until('the last look', async () => (await roundIn(thread)) === undefined);
  return posts(thread);
}

test("deleting a crashing StatefulSet's pod clears nothing until its successor is ready", async () => {
  await lab.kube.create(workload('StatefulSet', 'shop/db', { labels: HANDS_OFF, ...inPool('main') }));
  const first = await placed('db');
  await crash(first);
  const thread = await followed('why sts/db', /code 1/);
  await lab.kube.remove(first);
  const second = await placed('db', first.metadata.uid);
  await keepsLooking(thread);
  expect(posts(thread)).toEqual([]);
  await run(second);
  expect(await ended(thread)).toEqual([expect.stringContaining('StatefulSet shop/db has been ready and steady')]);
});

test('a Pending pod that is scheduled and crashes has a new cause, and its workload is followed on', async () => {
  await lab.kube.create(deployment('shop/web', { labels: HANDS_OFF, ...inPool('web') }));
  const { metadata } = await lab.refused('shop', 'web');
  const thread = await followed(`why-pending ${metadata.name}`, /selector/);
  await lab.kube.create(poolNode('web-1', 'web'));
  const first = await placed('web');
  await slack.reply(() => crash(first), /The cause has changed/);
  await lab.kube.remove(first);
  await run(await placed('web', first.metadata.uid));
  expect(await ended(thread)).toEqual([
    expect.stringMatching(/New: .*code 1/),
    expect.stringContaining('Deployment shop/web has been ready'),
  ]);
});

test('a bare pod that is made again gets one all-clear, however many answers were followed', async () => {
  const bare = (pool: string) => pod('shop/bare', { labels: { app: 'bare' }, ...inPool(pool) });
  await lab.kube.create(bare('none'));
  const thread = await followed('why-pending bare', /selector/);
  const second = await slack.reply(() => slack.say('@kubetriage why pod/bare', { thread }));
  await slack.reply(() => slack.click(second, 'answer.follow'), /following that already/);
  await lab.kube.remove(bare('none'));
  await keepsLooking(thread);
  await lab.kube.create(bare('main'));
  expect((await ended(thread)).slice(1)).toEqual([expect.stringContaining('It has cleared')]);
  await slack.reply(() => slack.click(second, 'answer.follow'), /all-clear for that already/);
});

test('a workload that is scaled to 0 has not cleared, also for a program and in a job of an earlier release', async () => {
  const idle = deployment('shop/idle', inPool('none'));
  await lab.kube.create(idle);
  const { ts: thread, channel } = await problem('why deploy/idle', /selector/);
  const request = { command: 'why', kind: 'Deployment', namespace: 'shop', name: 'idle' };
  const since = { at: Date.now(), problems: [] };
  const task = { type: 'follow', request, since, round: 1, origin: 'old', until: Date.now() + 600_000 };
  const job = {
    v: 1,
    id: 'old-1',
    cluster: 'lab',
    createdAt: Date.now(),
    caller: 'a program',
    place: { channel, thread },
    task,
  };
  await new Queues(lab.redis.client).add(job);
  await lab.kube.patch(idle, { spec: { replicas: 0 } });
  expect(await ended(thread, /stopped/)).toEqual([expect.stringContaining('Deployment shop/idle was scaled to 0.')]);
});

test('the wait between a fix and the bind is no new cause', async () => {
  await lab.kube.create(deployment('shop/api', inPool('api')));
  await lab.refused('shop', 'api');
  const thread = await followed('why deploy/api', /selector/);
  await lab.scheduler.stop();
  await lab.kube.create(poolNode('api-1', 'api'));
  await problem('why deploy/api', /fits on/);
  await keepsLooking(thread);
  lab.scheduler.start();
  expect(await ended(thread)).toEqual([expect.stringContaining('It has cleared')]);
});
