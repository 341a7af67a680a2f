import { expectsAnswer, headingOf } from '../jobs/heading.js';
import type { AnyJob, CallerJob, Job } from '../jobs/job.js';
import { maskCredentials } from '../report/mask.js';
import { messageOf, NoAnswer } from '../report/no-answer.js';
import { duration } from '../report/words.js';
import { isChange } from '../request/commands.js';
import { noticeMessage } from '../slack/blocks/answer.js';
import { isRefusal, SlackFailure } from '../slack/client.js';
import { MINUTE, SECOND } from '../util/time.js';
import { onAlert } from './alert.js';
import { onAlertUpdate } from './alert-head.js';
import { ask, match, suggestNames } from './ask.js';
import { answerCaller } from './caller.js';
import type { WorkerContext } from './context.js';
import { follow } from './follow.js';
import { onOverheard } from './overheard.js';
import { onDecide, onSettle } from './remediate/advance.js';
import { onInspect, onPropose } from './remediate/propose.js';
import { onVerify } from './remediate/verify.js';
import { replyWithNotice } from './reply.js';

const SLOW = SECOND;
/** After this, whoever asked has moved on, and an answer would pass for a fresh one. */
const TOO_LATE = 10 * MINUTE;

const HANDLERS: { [Type in Job['task']['type']]: (worker: WorkerContext, job: Job<Type>) => Promise<void> } = {
  ask,
  match,
  follow,
  suggest: suggestNames,
  propose: onPropose,
  decide: onDecide,
  settle: onSettle,
  verify: onVerify,
  inspect: onInspect,
};

const CALLER_HANDLERS: Record<CallerJob['task']['type'], (worker: WorkerContext, job: never) => Promise<void>> = {
  ask: answerCaller,
  alert: onAlert,
  'alert-update': onAlertUpdate,
  overheard: onOverheard,
  follow,
};

function dispatch(worker: WorkerContext, job: AnyJob): Promise<void> {
  const handler = 'caller' in job ? CALLER_HANDLERS[job.task.type] : HANDLERS[job.task.type];
  return (handler as (worker: WorkerContext, job: AnyJob) => Promise<void>)(worker, job);
}

/** Ends in one message: the answer, or one clear error. Throws only where trying again can help. */
async function answerOnce(worker: WorkerContext, job: Job): Promise<void> {
  const { outbox, telemetry } = worker;
  if (await outbox.isDone(job.id)) return;
  const waited = Date.now() - job.createdAt;
  const working = (): unknown =>
    outbox.deliver(job.id, job.place, 'interim', () => noticeMessage(headingOf(job), 'Working on it…')).catch(() => {});
  // A backlog is no reason to double the number of calls to Slack, so only this worker's own time counts.
  // A card must be a new message, since an edit notifies nobody.
  const endsInCard = job.task.type === 'ask' && isChange(job.task.request.command);
  const timer = endsInCard ? undefined : setTimeout(working, SLOW);
  try {
    if (waited > TOO_LATE)
      throw new NoAnswer(
        `This waited ${duration(waited)} in the queue, so it was not run. Ask again if it still matters.`,
      );
    await dispatch(worker, job);
  } catch (error) {
    if (error instanceof SlackFailure && !isRefusal(error)) throw error;
    const expected = error instanceof NoAnswer;
    if (!expected)
      telemetry.log.error({ id: job.id, reason: error instanceof Error ? error.stack : messageOf(error) }, 'failed');
    const text = expected
      ? error.message
      : `That failed inside kubetriage: ${maskCredentials(messageOf(error))}. The log has more under the id ${job.id}.`;
    await replyWithNotice(worker, job, text, expected ? error.choices : []);
  } finally {
    clearTimeout(timer);
  }
  const seconds = (Date.now() - job.createdAt) / SECOND;
  telemetry.answerSeconds.observe({ cluster: job.cluster }, seconds);
  telemetry.log.info({ id: job.id, seconds }, 'answered');
}

export async function handle(worker: WorkerContext, job: AnyJob): Promise<void> {
  const isLimited = worker.slack.isLimited(job.place?.channel ?? '');
  const release = worker.slots.take(job, isLimited);
  if (!release) return worker.queues.postpone(job, worker.slots.pauseFor(job, isLimited));
  try {
    await ('asker' in job && expectsAnswer(job) ? answerOnce(worker, job) : dispatch(worker, job));
  } catch (error) {
    const hopeless = isRefusal(error) || (error instanceof NoAnswer && !('status' in error));
    worker.telemetry.log.warn({ id: job.id, reason: messageOf(error) }, hopeless ? 'dropped' : 'will retry');
    if (!hopeless) throw error;
  } finally {
    release();
  }
}
