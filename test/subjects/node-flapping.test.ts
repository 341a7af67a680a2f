import { expect, test, vi } from 'vitest';
import { node, times } from '../../lab/objects.js';
import { answer } from '../../src/commands/answer.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { ago, ask, event, optionsOf } from '../support/dumps.js';

const DAY = 1440;
const ready = (minutes: number, { name = 'a', age = 200 * DAY, status = 'True' } = {}) =>
  node(name, {
    metadata: { creationTimestamp: ago(age) },
    conditions: [{ type: 'Ready', status, lastTransitionTime: ago(minutes) }],
  });
const lost = (count: number, first: number, last: number, source = 'kubelet') =>
  event('Node', 'a', 'NodeNotReady', 'Node a status is now: NodeNotReady', { count, first, last, source });
const oom = (pid: number) => ({ ...event('Node', 'a', 'SystemOOM', `victim pid: ${pid}`), type: 'Warning' });
const both = (objects) =>
  Promise.all(['why node/a', 'triage'].map((command) => ask(command, [node('b'), objects], { complete: true })));

test.each([
  ['6 times in 40 min, last 3 min ago', [ready(2), lost(6, 40, 3), lost(4, 40, 3, 'node-controller')]],
  ['3 times in 45 min', [ready(2), lost(1, 45, 45), lost(1, 20, 20), lost(1, 3, 3)]],
  ['20 times in 10 h', [ready(20), lost(20, 600, 21)]],
  ['SystemOOM, 2 times', [ready(2), lost(6, 40, 3), oom(1), oom(2)]],
])('a node that keeps losing readiness is a warning: %s', async (words, objects) => {
  const [why, triage] = await both(objects);
  expect([why.problems, triage.problems]).toEqual([['node.flapping'], ['node.flapping']]);
  expect(why.text).toContain(words);
});

test('one that is down just now leads with that', async () => {
  const [why] = await both([ready(1, { status: 'False' }), lost(6, 40, 1)]);
  expect(why.problems).toEqual(['node.not-ready', 'node.flapping']);
});

test.each([
  ['has just joined', [ready(1, { age: 4 }), lost(3, 4, 2)]],
  ['has the name of one that flapped', [ready(2, { age: 12 }), lost(9, 55, 20), lost(1, 3, 3)]],
  ['rebooted once', [ready(2), lost(1, 12, 12, 'node-controller'), lost(3, 4, 3)]],
  ['reboots every month', [ready(2), lost(4, 90 * DAY, 4, 'node-controller')]],
  ['has settled', [ready(40), lost(6, 58, 41)]],
])('a node that %s is healthy', async (_, objects) => {
  for (const report of await both(objects)) expect(report.verdict).toBe('healthy');
});

test('many losses that cannot be dated are no all-clear', async () => {
  for (const report of await both([ready(2), lost(15, 90 * DAY, 3)])) expect(report.verdict).toBe('unknown');
});

test('without events, the answer says that it could not count', async () => {
  for (const report of await both(ready(2))) expect(report.text).toContain('I saw no events of theirs');
});

test('a sweep reads the events only of a node whose readiness changed since it joined', async () => {
  const steady = times(1000, (at) => ready(DAY, { name: `steady-${at}` }));
  const options = optionsOf([steady, ready(19, { name: 'new', age: 20 }), ready(2)], { complete: true });
  const reads = vi.spyOn(options.source, 'eventsOf');
  await answer(parseCommand('triage'), options);
  expect(reads.mock.calls.filter(([{ kind }]) => kind === 'Node').map(([{ name }]) => name)).toEqual(['a']);
});
