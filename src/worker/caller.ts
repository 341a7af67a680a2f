import { formatRequest } from '../engine/format-request.js';
import type { CallerJob } from '../jobs/job.js';
import { NoAnswer } from '../report/no-answer.js';
import { answerMessage, noticeMessage } from '../slack/blocks/answer.js';
import { Buttons } from '../store/buttons.js';
import { leaveResult } from '../store/results.js';
import { answerOrRefusal, type WorkerContext } from './context.js';
import { linksFor } from './reply.js';
/** Answers a program. It sees what the access rules grant to its channel, or to everyone. */
export async function answerCaller(worker: WorkerContext, job: CallerJob<'ask'>): Promise<void> {
  const { redis, outbox } = worker;
  const { id, cluster, caller, place } = job;
  const { request } = job.task;
  const result = await answerOrRefusal(worker, job, request);
  if (!place) return leaveResult(redis, id, result);
  const heading = { asker: { caller }, cluster, question: formatRequest(request) };
  const buttons = new Buttons();
  const message =
    result instanceof NoAnswer
      ? noticeMessage(heading, result.message)
      : answerMessage(heading, result, linksFor(worker, buttons, job, request, result), { repeatable: true });
  await buttons.save(redis);
  await outbox.deliver(id, place, 'final', () => message);
}
