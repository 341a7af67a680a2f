import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { container, cronJob, node, times } from '../../lab/objects.js';
import { liveMarkup, messageFault } from '../../lab/slack/validate.js';
import { buttonsOf, textOf } from '../../lab/slack/workspace.js';
import { ApiClient } from '../../src/cluster/api.js';
import { LiveCluster } from '../../src/cluster/live.js';
import { answer } from '../../src/commands/answer.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { formatRequest } from '../../src/engine/format-request.js';
import { answerMessage } from '../../src/slack/blocks/answer.js';
import {
  ago,
  app,
  crashing,
  deadNode,
  event,
  job,
  optionsOf,
  running,
  unready,
  withFailing,
} from '../support/dumps.js';

const containers = [container('app'), container('proxy')];
const web = (nodes = ['a', 'a']) => app('shop/web', nodes, { containers });
const failing = (objects, index: number, ...statuses: object[]) =>
  withFailing(objects, unready(...statuses), ({ metadata }) => metadata.name.endsWith(`-${index}`));
const broken = failing(web(), 1, crashing());
const warning = (...parts: Parameters<typeof event>) => ({ ...event(...parts), type: 'Warning' });
const KEY = '-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAhunter2\nAoIBAQChunter2\n-----END RSA PRIVATE KEY-----';

/** By default, a log says which one it is. */
async function ask(command: string, objects, { log = undefined, source = {}, ...options } = {}) {
  const all = optionsOf([node('a'), objects], { complete: true, ...options });
  all.source.logOf = async ({ pod, container, previous, lines }) =>
    log?.split('\n').slice(-lines).join('\n') ?? `${pod.name} ${container} ${previous ? 'previous' : 'latest'}`;
  Object.assign(all.source, source);
  return answer(parseCommand(command), all);
}

/** A source whose logs come through the real client, from a server of this test's own. */
async function served(listener: RequestListener, timeout: number) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const api = new ApiClient({ url: new URL(`http://127.0.0.1:${server.address().port}`) });
  return {
    logOf: (request) => LiveCluster.prototype.logOf.call({ api }, { ...request, timeout }),
  };
}

describe('logs', () => {
  const ended = { name: 'app', state: crashing().lastState };
  const evicted = running('shop/web-7d9f8-old', 'a', {
    containers,
    owner: 'ReplicaSet/web-7d9f8',
    metadata: { creationTimestamp: ago(9000) },
    status: { phase: 'Failed', reason: 'Evicted', startTime: ago(9000), conditions: [], containerStatuses: [ended] },
  });
  const recovered = { ...crashing(), ready: true, restartCount: 1, state: { running: { startedAt: ago(300) } } };
  const twoFaults = failing(failing(web(), 0, crashing()), 1, { ...crashing(), name: 'proxy' });
  const nightly = [
    cronJob('shop/web'),
    job('shop/run', { owner: 'web', ended: 5, outcome: 'Failed' }),
    running('shop/run-x', 'a', { owner: 'Job/run', status: { phase: 'Failed', ...unready(ended) } }),
  ];

  test.each([
    ['logs web', 'web-7d9f8-0 app latest', web(['a'])],
    ['logs deploy/web', 'web-7d9f8-1 app previous', broken],
    ['logs web-7d9f8-0', 'web-7d9f8-0 app latest', broken],
    ['logs web -c proxy', 'web-7d9f8-1 proxy latest', broken],
    ['logs web -c proxy', 'web-7d9f8-1 proxy previous', twoFaults],
    ['logs web -c app', 'web-7d9f8-0 app previous', twoFaults],
    ['logs web', 'web-7d9f8-0 app latest', failing(web(['a']), 0, recovered)],
    ['logs web', 'web-7d9f8-0 app latest', [web(['a']), evicted]],
    ['logs web-7d9f8-old', 'web-7d9f8-old app latest', [web(['a']), evicted]],
    ['logs web', 'web-7d9f8-1 app latest', [deadNode('b'), failing(web(['b', 'a']), 0, crashing())]],
    ['logs cj/web', 'run-x app latest', nightly],
  ])('%s reads %s: %#', async (command, line, objects) => {
    const report = await ask(command, objects);
    expect(report).toMatchObject({ lines: [line], verdict: 'unknown', findings: [] });
    expect(report.summary).toContain(`in its ${line.split(' ')[2]} run`);
  });

  test.each([
    ['logs', web(), {}, /needs a pod or a workload/],
    ['logs web -c db', web(), {}, /no container db. It has: app, proxy/],
    ['logs web', web([undefined]), {}, /no pod on a node.*why/],
    ['logs web', web(), { cluster: { logs: false } }, /switched off/],
    ['logs web', web(), { visible: ['ops'] }, /No pod or workload named/],
    ['logs web -n shop', web(), { visible: ['ops'] }, /shop/],
  ])('%s has no answer: %#', async (command, objects, options, cause) => {
    await expect(ask(command, objects, options)).rejects.toThrow(cause);
  });

  test.each([
    ['logs web', 0, 'Nothing was written', 0, false],
    ['logs web', 40, 'All 40 lines', 40, false],
    ['logs web', 5000, 'The last 40 lines', 40, true],
    ['logs web --detail', 5000, 'The last 1,000 lines', 1000, false],
  ])('%s of %i lines: %s', async (command, written, words, shown, hasDetail) => {
    const lines = times(written, (at) => `line ${at}`);
    const report = await ask(command, web(), { log: lines.join('\n') });
    expect(report).toMatchObject({ lines: lines.slice(written - shown), hasDetail });
    expect(report.summary).toContain(words);
  });

  test.each([
    'password=hunter2',
    'dial postgres://app:hunter2@db/shop',
    '\u001b[31mapi_key\u001b[0m: hunter2',
    `${KEY}${'\nfiller'.repeat(38)}`,
  ])('masks %#', async (log) => {
    const report = await ask('logs web', web(), { log: `${log}\nplain words` });
    expect(JSON.stringify(report)).not.toContain('hunter2');
    expect(report.lines.at(-1)).toBe('plain words');
  });

  test("hides another namespace's objects", async () => {
    const objects = [web(), running('vault/keys', 'a')];
    const log = 'cannot get vault/keys';
    expect((await ask('logs web', objects, { log, visible: ['shop'] })).lines.join()).not.toContain('vault');
    expect((await ask('logs web', objects, { log })).lines).toEqual([log]);
  });

  test.each([
    ['slow', () => {}, /did not send it within/],
    [
      'forbidden',
      (_, response) => response.writeHead(403).end(JSON.stringify({ message: 'cannot get resource "pods/log"' })),
      /pods\/log/,
    ],
    ['gone', (_, response) => response.end('unable to retrieve container logs for x'), /no longer has the log/],
  ])('a log that is %s is said to be, and holds up no diagnosis', async (how, listener, cause) => {
    const source = await served(listener, how === 'slow' ? 10 : 100_000);
    await expect(ask('logs web', broken, { source })).rejects.toThrow(cause);
    const { findings, unchecked } = await ask('why web', broken, { source });
    expect([findings[0].id, unchecked[0].what]).toEqual(['pod.crash-loop', 'container logs']);
  });
});

describe('events', () => {
  const history = [
    event('Deployment', 'shop/web', 'ScalingReplicaSet', 'scaled up', { last: 9 }),
    event('ReplicaSet', 'shop/web-7d9f8', 'SuccessfulCreate', 'created a pod', { last: 8 }),
    warning('Pod', 'shop/web-7d9f8-0', 'Unhealthy', 'a probe failed once', { last: 7 }),
    warning('Pod', 'shop/web-7d9f8-1', 'BackOff', 'backing off', { last: 2, count: 12 }),
    warning('Pod', 'vault/keys', 'Sealed', 'it is sealed', { last: 1 }),
  ];
  const objects = [broken, running('vault/keys', 'a'), history];

  test.each([
    ['events web', ['*'], ['ScalingReplicaSet', 'SuccessfulCreate', 'Unhealthy', 'BackOff']],
    ['events web-7d9f8-1', ['*'], ['BackOff']],
    ['events', ['*'], ['Unhealthy', 'BackOff', 'Sealed']],
    ['events', ['shop'], ['Unhealthy', 'BackOff']],
    ['events -n vault', ['*'], ['Sealed']],
    ['events ns/vault', ['*'], ['Sealed']],
    ['events node/a', ['shop'], ['Unhealthy', 'BackOff']],
  ])('%s, for one who sees %s', async (command, visible, reasons) => {
    const { lines, verdict } = await ask(command, objects, { visible });
    expect([verdict, lines]).toEqual(['unknown', reasons.map((reason) => expect.stringContaining(reason))]);
  });

  test.each(['events -n vault', 'events ns/vault', 'events keys', 'events pod/vault/keys'])(
    '%s is refused to one who may not see it',
    async (command) => {
      await expect(ask(command, objects, { visible: ['shop'] })).rejects.toThrow();
    },
  );

  test.each(['events', 'events web'])('%s does not take a failed read for none', async (command) => {
    const source = { eventsOf: () => Promise.reject(new Error('events is forbidden')) };
    await expect(ask(command, objects, { source })).rejects.toThrow(/could not read the events.*forbidden/);
  });

  test('a dump without events does not show that there were none', async () => {
    expect((await ask('events web', web(), { complete: false })).summary).toContain('The dump');
  });

  test('says what is cut', async () => {
    const many = times(20, (at) => warning('Pod', 'shop/web-7d9f8-0', 'Odd', `number ${at}`, { last: 30 - at }));
    const report = await ask('events', [web(), many]);
    expect([report.lines.length, report.hasDetail]).toEqual([15, true]);
    expect(report.summary).toContain('The newest 15 of 20');
    expect(report.lines.at(-1)).toContain('number 19');
  });

  test("a failing pod's events are read before those of its many sound siblings", async () => {
    const crowd = failing(web(times(50, () => 'a')), 49, crashing());
    const report = await ask('events web', [crowd, warning('Pod', 'shop/web-7d9f8-49', 'BackOff', 'backing off')]);
    expect(report.lines).toEqual([expect.stringContaining('BackOff')]);
    expect(report.unchecked[0].what).toContain('more objects');
  });

  test.each([
    ['Failed', 'token=hunter2 was refused'],
    ['Failed', `bad key:\n${KEY}`],
    ['Failed', 'bad values:\npassword: |\n  hunter2\nuser: app'],
    ['Failed', 'bad values:\n- name: DB_PASSWORD\n  value: hunter2'],
    ['password=hunter2', 'a controller may write any reason'],
  ])('masks %#, on one line', async (reason, message) => {
    const { lines } = await ask('events', [web(), warning('Pod', 'shop/web-7d9f8-0', reason, message)]);
    expect(lines).toHaveLength(1);
    expect(lines[0]).not.toMatch(/hunter2|\n/);
  });
});

describe('in Slack', () => {
  const links = { ask: formatRequest, fix: () => undefined, self: 'self' };
  const post = (report) => answerMessage({ asker: 'U0A', question: 'q', cluster: 'test' }, report, links);
  const buttons = (message) => Object.fromEntries(buttonsOf(message).map(({ text, value }) => [text.text, value]));

  test("a failing pod's buttons ask for its own records", async () => {
    const objects = [broken, warning('Pod', 'shop/web-7d9f8-1', 'BackOff', 'backing off')];
    const report = await ask('why web', objects);
    const { logs, events } = report.findings[0].records;
    expect(buttons(post(report))).toMatchObject({ Logs: logs, Events: events });
    expect(textOf(post(await ask(logs, objects)))).toContain('web-7d9f8-1 app previous');
    expect(textOf(post(await ask(events, objects)))).toContain('backing off');
    expect(buttons(post(await ask('why web', web())))).toEqual({});
  });

  test.each([
    ['an empty log', '', []],
    ['blank lines', 'a\n\n\nb', []],
    ['markup', '<!channel> <@U1> ``` <https://example.test|click>', []],
    ['long lines', times(40, (at) => `${at} ${'word '.repeat(200)}`).join('\n'), ['Full detail']],
  ])('%s makes a valid message', async (_, log, labels) => {
    const message = post(await ask('logs web', web(), { log }));
    expect([messageFault(message), liveMarkup(message)].flat().filter(Boolean)).toEqual(['<@U0A>']);
    expect(Object.keys(buttons(message))).toEqual(labels);
    expect(textOf(message)).not.toContain('✅');
  });
});

test('a snapshot that was refused the events does not say that there are none', async () => {
  const { source, ...options } = optionsOf([running('shop/web', 'a')]);
  source.add([], { formatVersion: 1, takenAt: ago(0), unread: { Event: 'events is forbidden' }, kinds: [] });
  await expect(answer(parseCommand('events'), { source, ...options })).rejects.toThrow('events is forbidden');
});
