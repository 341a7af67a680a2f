import { endOf, type Workload } from '../../cluster/objects/workload.js';
import { podsOf } from '../../cluster/ownership.js';
import { finding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { isProblem } from '../../report/report.js';
import { capitalised, ref, text } from '../../report/text.js';
import { duration } from '../../report/words.js';
import { maxBy, present } from '../../util/collections.js';
import { HOUR } from '../../util/time.js';
import type { Check } from '../subject.js';
import { type CronJobEvidence, describeLastSuccess, longestSuccess } from './checks.js';

const MANY_TIMES = 5;
const PATIENCE = HOUR;

/** A run that hangs never fails, and may be days from holding up the next. */
export const longRun: Check<CronJobEvidence> = ({ context, cronJob, jobs, found }) => {
  const usual = longestSuccess(jobs);
  const isTold = found.some((one) => isProblem(one) && ['cronjob.held', 'cronjob.no-success'].includes(one.id));
  if (usual === 0 || isTold) return undefined;
  // Time spent suspended, as in a queue, is not running.
  const lengthOf = ({ conditions, created }: Workload): number => context.since(conditions.Suspended?.since ?? created);
  const overdue = jobs.filter(
    (job) => !endOf(job) && !job.suspended && !job.deleted && lengthOf(job) > Math.max(PATIENCE, MANY_TIMES * usual),
  );
  const job = maxBy(overdue, lengthOf);
  if (!job) return undefined;
  return finding('cronjob.long-run', 'warning', cronJob, {
    title: text`A run of CronJob ${ref(cronJob)} seems stuck: Job ${ref(job)} has run for ${duration(lengthOf(job))}, and its successful runs took up to ${duration(usual)}.`,
    evidence: present([
      `${capitalised(describeLastSuccess(context, cronJob))}.`,
      overdue.length > 1 && `${overdue.length} of its Jobs are running far longer than usual.`,
    ]),
    advice: text`Read its log, and delete the Job only if it makes no progress: ${kubectl('logs', job, '--tail=20', '--timestamps')}`,
    culprit: job,
    causedBy: [{ objects: podsOf(context.view, job) }, { objects: [job] }],
  });
};
