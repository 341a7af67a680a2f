import { expectsAnswer, headingOf } from '../jobs/heading.js';
import { jobSchema } from '../jobs/job.js';
import type { Services } from '../jobs/services.js';
import { SECOND } from '../report/words.js';
import { noticeMessage } from '../slack/blocks/answer.js';
import { tellPrivately } from '../slack/privately.js';
import { hasWorker } from '../store/presence.js';

/** Long enough for a worker to be restarted. */
const PATIENCE = 30 * SECOND;

/** Tells the people whose commands were accepted just before a cluster lost its last worker. */
export async function answerOrphans({ redis, queues, outbox, slack }: Services, cluster: string): Promise<void> {
  if (await hasWorker(redis, cluster)) return;
  for (const queued of await queues.of(cluster).getJobs(['waiting', 'active'], 0, 500)) {
    const job = jobSchema.safeParse(queued?.data).data;
    if (!job || Date.now() - job.createdAt < PATIENCE) continue;
    const lost = `Cluster ${cluster} has lost its last worker`;
    if (expectsAnswer(job))
      await outbox.deliver(job.id, job.place, 'final', () =>
        noticeMessage(headingOf(job), `${lost}, so this was not answered. Ask again once one is back.`),
      );
    else if (
      (job.task.type === 'decide' || job.task.type === 'propose') &&
      (await outbox.claim(`${job.id}-orphaned`))
    ) {
      await tellPrivately(
        slack,
        job.asker.id,
        job.place,
        noticeMessage(headingOf(job), `${lost}. Your click stays queued until one is back.`),
      );
    }
  }
}
