import { describe, expect, test } from 'vitest';
import { cronJob, node, times } from '../../lab/objects.js';
import { ago, ask, event, job, running } from '../support/dumps.js';

/** Times are minutes before noon, and the default schedule is hourly. */
function cron(last: number, succeeded: number | undefined, { active = [], edited, age = 99_000, ...spec } = {}) {
  const made = cronJob('shop/c', {
    metadata: { creationTimestamp: ago(age), managedFields: edited && [{ time: ago(edited) }] },
    status: {
      lastScheduleTime: ago(last),
      lastSuccessfulTime: succeeded && ago(succeeded),
      active: active.map((_, at) => ({ name: `c-${at}` })),
    },
    ...spec,
  });
  const runs = active.map((started, at) => [
    job(`shop/c-${at}`, { owner: 'c', started }),
    running(`shop/c-${at}-a`, 'a', { owner: `Job/c-${at}`, restartPolicy: 'Never' }),
  ]);
  return [made, ...runs.flat()];
}
const done = (started: number, ended: number) => job(`shop/done-${started}`, { owner: 'c', started, ended });
const replacing = { schedule: '*/5 * * * *', concurrencyPolicy: 'Replace', active: [0] };
const hourly = (amount: number) => ({ active: times(amount, (at) => at * 60) });
const atNine = { schedule: '0 9 * * *', startingDeadlineSeconds: 200 };
const forbidding = { concurrencyPolicy: 'Forbid', startingDeadlineSeconds: 60 };
const refusal = { ...event('CronJob', 'shop/c', 'FailedCreate', 'a webhook denied it'), type: 'Warning' };

async function both(objects) {
  const all = [node('a'), objects];
  return Promise.all(['why cj/c', 'triage'].map((command) => ask(command, all, { complete: true })));
}

test.each([
  ['each run is replaced', 'no-success', 'killed by the next', cron(0, 7000, replacing), cron(0, 7, replacing)],
  [
    'no run has ever succeeded',
    'no-success',
    'no run has succeeded yet',
    cron(0, undefined, replacing),
    cron(0, undefined, { ...replacing, age: 16 }),
  ],
  ['runs pile up', 'no-success', '8 Jobs are running', cron(0, 500, hourly(8)), cron(0, 70, hourly(2))],
  [
    'runs pile up across an edit',
    'no-success',
    '8 Jobs are running',
    cron(0, 500, { ...hourly(8), edited: 3 }),
    [cron(0, 200, hourly(4)), done(480, 200)],
  ],
  [
    'a run is missed after an edit of the schedule',
    'missed',
    'a run was due 3 h ago',
    cron(540, 539, { ...atNine, edited: 300 }),
    cron(540, 539, { ...atNine, edited: 5 }),
  ],
  [
    'no deadline excuses a run from before the edit',
    'missed',
    'controller runs',
    cron(540, 539, { schedule: '0 9 * * *', edited: 5 }),
    cron(540, 539, { schedule: '0 9 * * *', edited: 1 }),
  ],
  [
    'an edit left the schedule alone',
    'missed',
    'If it was resumed or rescheduled',
    cron(1620, 1619, { ...atNine, edited: 5 }),
    cron(180, 179, { ...atNine, edited: 5 }),
  ],
  [
    'a run is missed after a long one',
    'missed',
    'a run was due 60 min ago',
    [cron(180, 110, forbidding), done(180, 110)],
    [cron(120, 50, forbidding), done(120, 50)],
  ],
  ['the long run is cleaned away', 'missed', 'controller runs', cron(120, 110, forbidding), cron(120, 50, forbidding)],
  [
    'no deadline excuses the run after a long one',
    'missed',
    'controller runs',
    cron(120, 50, { concurrencyPolicy: 'Forbid' }),
    cron(120, 1, { concurrencyPolicy: 'Forbid' }),
  ],
  [
    'a run by hand held nothing up',
    'missed',
    'controller runs',
    [cron(120, 20, forbidding), done(120, 115), done(25, 20)],
    [cron(120, 20, forbidding), done(120, 20)],
  ],
])('%s', async (_, id, words, broken, healthy) => {
  for (const report of await both(broken)) {
    expect(report.problems).toEqual([`cronjob.${id}`]);
    expect(report.text).toContain(words);
  }
  for (const report of await both(healthy)) expect(report.problems).toEqual([]);
  expect((await both(healthy))[1].verdict).toBe('healthy');
});

test.each([
  ['the schedule was edited after that', cron(540, 539, { ...atNine, edited: 5 })],
  ['the run before it lasted until 50 min ago', cron(120, 50, forbidding)],
])('a skip by design is a note: %s', async (words, objects) => {
  const [why] = await both(objects);
  expect([why.verdict, why.ids]).toEqual(['healthy', ['cronjob.skipped']]);
  expect(why.text).toContain(words);
});

test.each([
  ['resumed or rescheduled only lately', cron(0, 7000, { ...replacing, edited: 2 })],
  ['resumed or rescheduled only lately', cron(0, 7000, hourly(1))],
  ['does not fit that schedule', cron(540, 539, atNine)],
  ['another time zone', cron(1200, 1199, { schedule: '0 11 * * *' })],
])('what the record cannot settle is unknown: %s', async (words, objects) => {
  for (const report of await both(objects)) {
    expect(report.verdict).toBe('unknown');
    expect(report.text).toContain(words);
  }
});

test.each([
  ['two runs are absent', cron(1980, 1979, atNine)],
  ['the controller was refused', [cron(540, 539, atNine), refusal]],
])('an odd last run is no excuse once %s', async (_, objects) => {
  for (const report of await both(objects)) expect(report.problems).toEqual(['cronjob.missed']);
});

describe('a run that takes far longer than its successes', () => {
  const DAY = 1440;
  /** The last run was on Friday at noon, two days ago. */
  const weekly = (more = {}) => cron(2 * DAY, 9 * DAY - 5, { schedule: '0 12 * * 5', active: [2 * DAY], ...more });
  const quick = done(9 * DAY, 9 * DAY - 5);
  const withJob = (parts: object) => weekly().map((one) => (one.kind === 'Job' ? { ...one, ...parts } : one));

  test.each(['Allow', 'Forbid', 'Replace'])('is a warning under %s', async (concurrencyPolicy) => {
    for (const report of await both([weekly({ concurrencyPolicy }), quick])) {
      expect(report.problems).toEqual(['cronjob.long-run']);
      expect(report.text).toContain('Job shop/c-0 has run for 2 days, and its successful runs took up to 5 min');
      expect(report.text).toContain('kubectl logs job/c-0 -n shop');
    }
  });

  test('is a warning though later runs succeed', async () => {
    for (const report of await both([cron(0, 55, { active: [600] }), done(60, 55), done(0, 0)]))
      expect(report.problems).toEqual(['cronjob.long-run']);
  });

  test('is told once where it holds up the next', async () => {
    for (const report of await both([cron(300, 355, { ...forbidding, active: [300] }), done(360, 355)]))
      expect(report.problems).toEqual(['cronjob.held']);
  });

  const resumed = { type: 'Suspended', status: 'False', lastTransitionTime: ago(3) };
  test.each([
    ['nothing to compare with', weekly()],
    ['an earlier run as long', [weekly(), quick, done(16 * DAY, 14.5 * DAY)]],
    ['little time in all', [cron(30, 89, { schedule: '30 * * * *', active: [30] }), done(90, 89)]],
    ['a suspended Job', [withJob({ spec: { suspend: true } }), quick]],
    ['a Job that was just resumed', [withJob({ status: { conditions: [resumed] } }), quick]],
  ])('is not blamed with %s', async (_, objects) => {
    for (const report of await both(objects)) expect(report.problems).toEqual([]);
  });
});
