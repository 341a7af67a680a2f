import { afterAll, expect, onTestFinished, test } from 'vitest';
import { cli, writeScratch } from '../../lab/bot.js';
import { writeFiles } from '../../lab/node/shell.js';
import { node, pod, runningStatus } from '../../lab/objects.js';
import { scratchFolder } from '../../lab/processes.js';
import { MOST_CHARACTERS } from '../../src/mcp/bound.js';
import { DIAGNOSES, RECORDS } from '../../src/request/commands.js';
import { startMcp } from '../support/mcp.js';

const FROM = ['--from', 'examples/incidents.json'];
const { client, tools, call, ask } = await startMcp(FROM);
afterAll(() => client.close());

async function started(args: string[], options = {}) {
  const mcp = await startMcp(args, { options });
  onTestFinished(() => mcp.client.close());
  return mcp;
}

test('each command that reads a cluster is a tool of that name, marked read-only, and nothing else is', () => {
  expect(tools.map(({ name }) => name)).toEqual(Object.keys({ ...DIAGNOSES, ...RECORDS }));
  for (const tool of tools)
    expect(tool).toMatchObject({
      annotations: { readOnlyHint: true, destructiveHint: false },
      inputSchema: { additionalProperties: false },
      outputSchema: { required: expect.arrayContaining(['verdict', 'findings', 'unchecked']) },
    });
});

test.each([
  ['why-pending web-1 -n shop', { name: 'web-1', namespace: 'shop' }],
  ['capacity tiny-1 --max-pods 20 --detail', { name: 'tiny-1', maxPods: 20, detail: true }],
  ['hpa checkout', { name: 'checkout' }],
  ['why https://store.example.com/cart?a=1', { name: 'https://store.example.com/cart?a=1' }],
  ['can-drain -l kubernetes.io/hostname=cache-1', { selector: 'kubernetes.io/hostname in (cache-1)' }],
  ['reach shop/web-1 deploy/checkout:80', { from: 'shop/web-1', to: 'deploy/checkout:80' }],
  ['changes --since 2h', { since: '2h' }],
])('it answers as `%s` does', async (command, given) => {
  const words = command.split(' ');
  const { stdout, stderr } = await cli([...words, ...FROM, '-o', 'json']);
  expect(stderr).toBe('');
  const { placements: _, ...report } = JSON.parse(stdout);
  const { structuredContent, content } = await call(words[0], given);
  expect(structuredContent).toEqual({ ...report, source: 'the dump examples/incidents.json' });
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
});

test('calls that come together each get their own answer', async () => {
  const names = ['triage', 'why-pending', 'capacity', 'hpa', 'why-no-scale-down', 'events'];
  const together = await Promise.all(names.map((name) => ask(name)));
  for (const [at, name] of names.entries()) expect(await ask(name)).toEqual(together[at]);
  expect(together[0].verdict).toBe('problem');
});

test.each([
  ['why-pending', { name: 'web-2' }, /Nearest: Pod shop\/web-1/],
  ['triage', { namespace: 'shpo' }, /nothing in namespace "shpo"/],
  ['triage', { ns: 'shop' }, /Unrecognized key.*ns/],
  ['why', {}, /name/],
  ['why', { name: 'pending' }, /named "pending"/],
  ['why', { name: 'web-1 -n shop' }, /one word/],
  ['hpa', { name: '--detail' }, /one word/],
  ['can-drain', { selector: 'pool=blue --detail' }, /more than a label selector/],
  ['can-drain', { name: 'cache-1', selector: 'pool=blue' }, /not both/],
  ['changes', { since: 'yesterday' }, /a minute or more/],
  ['capacity', { maxPods: 0 }, /maxPods/],
])('%s with %j is refused with the cause', async (name, given, cause) => {
  expect(await call(name, given)).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(cause) }] });
});

test("a client of the protocol's 2026 revision is served too", async () => {
  const modern = await started(FROM, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  expect(await modern.ask('hpa', { name: 'checkout' })).toEqual(await ask('hpa', { name: 'checkout' }));
});

test('a long log is masked and keeps its end, and a large incident keeps its verdict', async () => {
  const web = pod('shop/web', { nodeName: 'n1' });
  const stuck = Array.from({ length: 300 }, (_, at) => pod(`batch/job-${at}`, { nodeSelector: { pool: `p${at}` } }));
  const items = [node('n1'), { ...web, status: runningStatus(web.spec) }, ...stuck];
  const logs = scratchFolder();
  const noise = Array.from({ length: 990 }, (_, at) => `request ${at} ${'served '.repeat(30)}\n`).join('');
  writeFiles(logs, { 'shop/web/logs.txt': `${noise}dialling postgres://app:tangerine-42@db:5432/shop\n` });
  const mcp = await started(['--from', writeScratch('dump.json', { kind: 'List', items }), '--from', logs]);

  const log = await mcp.call('logs', { name: 'web', container: 'app', detail: true });
  expect(JSON.stringify(log)).not.toContain('tangerine');
  const { lines, omitted } = log.structuredContent;
  expect([lines.at(-1), lines.length + omitted.lines]).toEqual([expect.stringMatching(/^dialling.*masked/), 991]);

  const incident = await mcp.call('why-pending', { detail: true });
  expect(incident.structuredContent).toMatchObject({ verdict: 'problem', omitted: expect.any(Object) });
  for (const { content } of [log, incident]) expect(content[0].text.length).toBeLessThanOrEqual(MOST_CHARACTERS);
});

test('it prints nothing of its own, and ends when its input does', async () => {
  expect(await cli(['mcp', ...FROM])).toEqual({ code: 0, stdout: '', stderr: '' });
});
