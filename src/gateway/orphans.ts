import { expectsAnswer, headingOf } from '../jobs/heading.js';
import { type Job, jobSchema } from '../jobs/job.js';
import { send } from '../jobs/send.js';
import type { Services } from '../jobs/services.js';
import { noticeMessage } from '../slack/blocks/answer.js';
import type { Message } from '../slack/blocks/elements.js';
import { tellPrivately } from '../slack/privately.js';
import { bestIndex, hasWorker } from '../store/presence.js';
import { present } from '../util/collections.js';
import { SECOND } from '../util/time.js';

/** Long enough for a worker to be restarted. */
const PATIENCE = 30 * SECOND;

async function jobsOfPeople({ queues }: Services, cluster: string): Promise<Job[]> {
  const queued = await queues.of(cluster).getJobs(['waiting', 'prioritized', 'active', 'delayed']);
  return present(queued.map((entry) => jobSchema.safeParse(entry?.data).data)).filter((job) => 'asker' in job);
}

/** No worker takes a job while it loads, so none can say that it is on its way. The answer replaces this. */
export async function explainWait(services: Services, cluster: string): Promise<void> {
  const { redis, outbox } = services;
  if ((await bestIndex(redis, cluster)) !== 'loading') return;
  const text = `Working on it… The worker is still loading cluster ${cluster}.`;
  const tell = async (job: Job): Promise<unknown> =>
    (await outbox.claim(`${job.id}-waiting`)) &&
    outbox.deliver(job.id, job.place, 'interim', () => noticeMessage(headingOf(job), text));
  // One at a time, as a burst of posts would hold up the acks. The next sweep overtakes one that hangs.
  for (const job of (await jobsOfPeople(services, cluster)).filter(expectsAnswer)) await tell(job).catch(() => {});
}

/** Tells the people whose commands were accepted just before a cluster lost its last worker. */
export async function answerOrphans(services: Services, cluster: string): Promise<void> {
  const { redis, outbox, slack } = services;
  if (await hasWorker(redis, cluster)) return;
  const lost = `Cluster ${cluster} has lost its last worker`;
  const tell = async (job: Job): Promise<void> => {
    const notice = (text: string): Message => noticeMessage(headingOf(job), text);
    if (expectsAnswer(job))
      await send(services, job, notice(`${lost}, so this was not answered. Ask again once one is back.`));
    else if (
      (job.task.type === 'decide' || job.task.type === 'propose') &&
      (await outbox.claim(`${job.id}-orphaned`))
    ) {
      await tellPrivately(
        slack,
        job.asker.id,
        job.place,
        notice(`${lost}. Your click stays queued until one is back.`),
      );
    }
  };
  const jobs = await jobsOfPeople(services, cluster);
  // One that fails is tried again by the next sweep, and does not hold up the others.
  await Promise.allSettled(jobs.filter(({ createdAt }) => Date.now() - createdAt >= PATIENCE).map(tell));
}
