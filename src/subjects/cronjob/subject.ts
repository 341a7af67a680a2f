import { endOf, type Workload } from '../../cluster/objects/workload.js';
import { jobsOf } from '../../cluster/ownership.js';
import { ref, text } from '../../report/text.js';
import { duration } from '../../report/words.js';
import type { CheckContext } from '../context.js';
import type { Reader } from '../reader.js';
import { type CheckInput, hasNoProblem, type Standing, type Subject, when } from '../subject.js';
import { isSuperseded } from '../workload/job.js';
import { type CronJobEvidence, describeLastSuccess, held, isLate, lastRunFailed, missed, suspended } from './checks.js';
import { CRONJOB_FINDINGS } from './findings.js';
import { longRun } from './long-run.js';
import { noSuccess } from './no-success.js';
import { type CronJob, cronJobs } from './object.js';
import { type Timetable, timetableOf } from './schedule.js';

function readTimetable(context: CheckContext, cronJob: CronJob, jobs: readonly Workload[]): Timetable {
  try {
    return timetableOf(cronJob, jobs, context.now);
  } catch {
    context.skip(
      text`the schedule of CronJob ${ref(cronJob)}`,
      `"${cronJob.schedule}" is not a schedule that I can read`,
    );
    return { due: undefined, owed: undefined, excuse: undefined, isOffSchedule: false };
  }
}

async function gather(cronJob: CronJob, reader: Reader): Promise<CronJobEvidence> {
  const { context } = reader;
  const jobs = jobsOf(context.view, cronJob).toSorted((a, b) => (b.created ?? 0) - (a.created ?? 0));
  const timetable = readTimetable(context, cronJob, jobs);
  const events = isLate(context, timetable.owed) && !cronJob.suspend ? await reader.events(cronJob) : [];
  return { ...timetable, cronJob, jobs, events };
}

function standing({ context, cronJob, owed }: CheckInput<CronJobEvidence>): Standing {
  if (cronJob.suspend)
    return { state: 'it is suspended', doubt: { what: 'whether that is on purpose', why: 'only its owners know' } };
  const next = owed && owed > context.now ? `; the next run is due in ${duration(owed - context.now)}` : '';
  return { state: `${describeLastSuccess(context, cronJob)}${next}` };
}

export const cronJobSubject: Subject<CronJob, CronJobEvidence> = {
  resource: cronJobs,
  shortNames: ['cronjob', 'cj'],
  noun: 'CronJob',
  needs: [],
  findings: CRONJOB_FINDINGS,
  suspect: () => true,
  gather,
  checks: [suspended, held, missed, lastRunFailed, when(hasNoProblem, noSuccess), longRun],
  related: (cronJob, { view }) => jobsOf(view, cronJob).filter((job) => !endOf(job) || !isSuperseded(view, job)),
  standing,
};
