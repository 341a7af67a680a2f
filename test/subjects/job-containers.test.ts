import { expect, test } from 'vitest';
import { container, node } from '../../lab/objects.js';
import { ago, ask, job, running, unready } from '../support/dumps.js';

const ended = (name: string, minutes = 20, exitCode = 0) => ({
  name,
  state: { terminated: { exitCode, startedAt: ago(29), finishedAt: ago(minutes) } },
});
const working = (name: string, ready = true) => ({ name, ready, state: { running: { startedAt: ago(29) } } });
const batch = (statuses: { name: string }[], more = {}) => [
  node('a'),
  job('shop/report'),
  running('shop/report-x', 'a', {
    owner: 'Job/report',
    restartPolicy: 'Never',
    containers: statuses.map(({ name }) => container(name)),
    status: unready(...statuses),
    ...more,
  }),
];

test.each([
  ['one container has finished, and another works', batch([ended('fetch'), working('render')])],
  ['the same under OnFailure', batch([working('render'), ended('fetch')], { restartPolicy: 'OnFailure' })],
  ['a sidecar runs beside work that is left', batch([ended('fetch'), working('render'), working('istio-proxy')])],
  ['the last of the work has only just ended', batch([ended('fetch'), ended('render', 1), working('istio-proxy')])],
])('healthy: %s', async (_, objects) => {
  for (const command of ['triage', 'why job/report', 'why pod/report-x'])
    expect((await ask(command, objects, { complete: true })).verdict).toBe('healthy');
});

test.each([
  ['pod.failed', 'exit code 1', batch([ended('fetch', 20, 1), working('render')])],
  ['pod.probe', 'Container render', batch([ended('fetch'), working('render', false)])],
  ['pod.sidecar-holds-job', 'keeps the Job running', batch([ended('fetch'), working('istio-proxy')])],
  ['pod.sidecar-holds-job', 'keeps the pod running', batch([ended('fetch'), working('envoy')], { owner: undefined })],
  ['pod.sidecar-holds-job', 'keeps the Job running', batch([working('cloud-sql-proxy'), ended('cloudsql-export')])],
  ['pod.sidecar-holds-job', 'still runs, though', batch([ended('report', 600), working('helper')])],
  ['pod.unexplained', 'none of its containers says why', batch([working('fetch'), working('render')])],
])('%s: %s', async (id, words, objects) => {
  const report = await ask('why pod/report-x', objects, { complete: true });
  expect(report.problems).toEqual([id]);
  expect(report.text).toContain(words);
});

test('a container that long outlasts a finished one may be a sidecar, so nothing is cleared', async () => {
  const objects = batch([ended('report', 45), working('helper')]);
  for (const command of ['triage', 'why job/report'])
    expect(await ask(command, objects, { complete: true })).toMatchObject({
      verdict: 'unknown',
      text: expect.stringContaining('report finished 45 min ago'),
    });
});
