import { expect, test } from 'vitest';
import { node, object } from '../../lab/objects.js';
import { CATALOG } from '../../src/subjects/registry.js';
import { ago, ask, running } from '../support/dumps.js';

const condition = (type: string, status: string, reason = '', message = '') => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: ago(30),
});
const ready = condition('Ready', 'True');
const certificate = (...conditions: object[]) =>
  object('cert-manager.io/v1', 'Certificate', 'ops/x', {
    status: { notAfter: ago(-24 * 60), conditions: [ready, ...conditions] },
  });
const application = (status: object, age = 9000) =>
  object('argoproj.io/v1alpha1', 'Application', 'ops/x', { metadata: { creationTimestamp: ago(age) }, status });
const health = (status: string, minutes?: number) => ({
  health: { status, lastTransitionTime: minutes && ago(minutes) },
});
const syncing = (minutes: number) => ({
  ...health('Healthy'),
  operationState: { phase: 'Running', startedAt: ago(minutes) },
});

async function both(one: { kind: string }) {
  const objects = [node('a'), running('ops/p', 'a'), one];
  return { why: await ask(`why ${one.kind}/x`, objects), triage: await ask('triage', objects) };
}

test.each([
  ['Issuing', 'False', 'Failed', 'True', 'Renewing'],
  ['LastBackupSucceeded', 'False', 'LastBackupFailed', 'False', 'BackupStarted'],
  ['ContinuousArchiving', 'False', 'ContinuousArchivingFailing', 'True', 'ContinuousArchivingSuccess'],
  ['Fallback', 'True', 'FallbackExists', 'False', 'NoFallbackFound'],
  ['Active', 'False', 'TimedOut', 'False', 'ScalerNotActive'],
  ['Progressing', 'False', 'ProgressDeadlineExceeded', 'False', 'AsExpected'],
  ['Reconciling', 'True', 'ReconcileError', 'True', 'Progressing'],
  ['Paused', 'True', 'TooManyErrors', 'False', 'NoErrors'],
  ['Throttled', 'True', 'QuotaExceeded', 'False', 'QuotaNotExceeded'],
  ['Switched', 'False', 'FailoverFailed', 'True', 'FailoverComplete'],
  ['Degraded', 'True', 'SyncError', 'False', 'SyncError'],
  ['MetricsReady', 'False', 'ConnectionRefused', 'False', 'Disabled'],
])('beside Ready=True, %s=%s (%s) is a problem, and =%s (%s) is none', async (type, status, reason, ...benign) => {
  for (const report of Object.values(await both(certificate(condition(type, status, reason, 'its own words'))))) {
    expect(report.findings).toMatchObject([{ id: 'resource.failing', severity: 'warning' }]);
    expect(report.text).toContain(`${type}=${status} (${reason}): "its own words"`);
    expect(report.text).toContain('It expires in 24 h.');
  }
  for (const report of Object.values(await both(certificate(condition(type, ...benign)))))
    expect([report.verdict, report.ids]).toEqual(['healthy', []]);
});

test.each([
  ['health Progressing (for 2 days)', 'problem', 'problem', application(health('Progressing', 3000))],
  ['health Progressing (for 12 min)', 'unknown', 'healthy', application(health('Progressing', 12))],
  ['whether Application ops/x works', 'unknown', 'unknown', application(health('Progressing'))],
  ['health Progressing', 'unknown', 'healthy', application(health('Progressing'), 2)],
  ['last operation Running (for 5 h)', 'problem', 'problem', application(syncing(300))],
  ['last operation Running', 'unknown', 'healthy', application(syncing(1))],
  ['health Unknown', 'unknown', 'unknown', application(health('Unknown', 300))],
  ['health Suspended', 'unknown', 'healthy', application(health('Suspended', 300))],
  ['sync Unknown', 'unknown', 'unknown', application({ ...health('Healthy'), sync: { status: 'Unknown' } })],
  ['is OutOfSync', 'healthy', 'healthy', application({ ...health('Healthy'), sync: { status: 'OutOfSync' } })],
  ['BackupReady=False (Odd)', 'unknown', 'healthy', certificate(condition('BackupReady', 'False', 'Odd'))],
])('both say "%s": why is %s, and triage %s', async (words, ofWhy, ofTriage, one) => {
  const { why, triage } = await both(one);
  expect([why.verdict, triage.verdict]).toEqual([ofWhy, ofTriage]);
  for (const report of [why, triage]) expect(report.text).toContain(words);
});

test.each([
  ['a synced Application', application({ ...health('Healthy', 3000), sync: { status: 'Synced' } })],
  ['a kind that writes no status', object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'ops/x')],
])('triage says nothing of %s', async (_, one) => {
  const { triage } = await both(one);
  expect([triage.verdict, triage.ids]).toEqual(['healthy', []]);
});

const DAY = 1440;
const dated = (left: number, overdue: number | undefined, conditions = [ready]) =>
  object('cert-manager.io/v1', 'Certificate', 'ops/x', {
    status: { notAfter: ago(-left), renewalTime: overdue && ago(overdue), conditions },
  });
const renewing = [ready, condition('Issuing', 'True', 'Renewing')];

test.each([
  [
    'resource.expired',
    'critical',
    /expired 2 days ago, at 2026-02-27 12:00:00 UTC.*due 32 days ago.*No renewal is under way/s,
    dated(-2 * DAY, 32 * DAY),
  ],
  ['resource.expired', 'critical', /expired 5 min ago/, dated(-5, undefined)],
  [
    'resource.failing',
    'critical',
    /Ready=False.*It expired 3 h ago/s,
    dated(-180, DAY, [condition('Ready', 'False', 'Expired')]),
  ],
  [
    'resource.renewal-overdue',
    'warning',
    /expires in 8 h, at 2026-03-01 20:00:00 UTC.*20 days overdue.*newest request/s,
    dated(480, 20 * DAY, renewing),
  ],
  ['resource.renewal-overdue', 'warning', /2 days overdue.*No renewal is under way/s, dated(28 * DAY, 2 * DAY)],
  ['resource.renewal-overdue', 'warning', /expires in 5 min.*15 min overdue/, dated(5, 15)],
])('the dates of a certificate: %s, %s, %s', async (id, severity, words, one) => {
  for (const report of Object.values(await both(one))) {
    expect(report.findings).toMatchObject([{ id, severity }]);
    expect(report.text).toMatch(words);
  }
});

test.each([
  ['is short-lived, and not due', dated(40, -20)],
  ['is short-lived, and only just due', dated(17, 3, renewing)],
  ['has a month left, and is due since the morning', dated(30 * DAY, 180, renewing)],
  ['names no time for its renewal', dated(60, undefined)],
])('a certificate that %s is healthy', async (_, one) => {
  for (const report of Object.values(await both(one))) expect([report.verdict, report.ids]).toEqual(['healthy', []]);
});

test("a snapshot keeps a certificate's dates", () => {
  const { parse, trim } = CATALOG.get('Certificate');
  const one = dated(60, 30);
  expect(parse(trim(one))).toMatchObject({ expires: Date.parse(ago(-60)), renews: Date.parse(ago(30)) });
  expect(() => trim({ ...one, status: undefined })).not.toThrow();
});
