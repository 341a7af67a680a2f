export const CRONJOB_FINDINGS = {
  'cronjob.suspended': 'The CronJob is suspended.',
  'cronjob.missed': 'The CronJob has not started a run that was due.',
  'cronjob.skipped': 'The CronJob left out a run, by design or after a change of its schedule.',
  'cronjob.no-success': 'Several runs of the CronJob were due, and none has succeeded.',
  'cronjob.held': 'A Job that is still running keeps the next from starting.',
  'cronjob.long-run': 'A run of the CronJob has taken many times as long as its successful runs.',
  'cronjob.last-run-failed': "The CronJob's newest finished run failed.",
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof CRONJOB_FINDINGS> {}
}
