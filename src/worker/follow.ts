import type { AnswerOptions } from '../commands/context.js';
import type { FollowTask, Progress, Target } from '../jobs/follow-task.js';
import type { CallerJob, Job } from '../jobs/job.js';
import { NoAnswer } from '../report/no-answer.js';
import type { Request } from '../request/request.js';
import { simpleMessage } from '../slack/blocks/elements.js';
import { tellPrivately } from '../slack/privately.js';
import { Follows, type Interest } from '../store/follows.js';
import type { Place } from '../store/records.js';
import { groupBy, unique } from '../util/collections.js';
import { MINUTE } from '../util/time.js';
import { answerOptionsFor, answerOrRefusal, type WorkerContext } from './context.js';
import { digestOf } from './digest.js';
import { causesOf, type Decision, decide, startingFrom } from './follow/decide.js';
import { type Answered, blindLook, lookAt, type Sight } from './follow/look.js';
import { checkOtherAlerts } from './follow/other-alerts.js';
import { endingOf, startFollowing, unendedId } from './follow/start.js';
import { aimedAt, namesOf, targetOf } from './follow/target.js';
import * as wording from './follow/wording.js';
import { replyWithNotice, replyWithReport } from './reply.js';

/** How late a look may be before another follow can take its place. */
const GRACE = 10 * MINUTE;

type FollowJob = (Job<'follow'> | CallerJob<'follow'>) & { place: Place };

/** One look's work. */
interface Round {
  worker: WorkerContext;
  job: FollowJob;
  follows: Follows;
  target: Target;
}

/** Tells whoever clicked what comes of it. */
async function acknowledge({ slack, outbox }: WorkerContext, job: FollowJob, text: string): Promise<void> {
  if ('asker' in job && job.task.round === 0 && (await outbox.claim(`${job.id}-ack`)))
    await tellPrivately(slack, job.asker.id, job.place, simpleMessage(text));
}

/** A button or a job of an earlier release does not say what its answer was about, so that is asked again. */
async function findTarget(worker: WorkerContext, job: FollowJob, { source }: AnswerOptions): Promise<Target> {
  const { since, request } = job.task;
  if (since.about) return targetOf(source.view, since.about);
  const { kind, group, namespace, name } = request;
  const result = await answerOrRefusal(worker, job, request);
  const now = result instanceof NoAnswer ? undefined : digestOf(result, []).about;
  const subject = kind && name ? { kind, group, namespace, name } : now?.subject;
  return targetOf(source.view, { subject, workloads: now?.workloads ?? [] });
}

/** Each question once, alerts first: the answer that is posted should speak of the alert. */
function questionsOf(interests: readonly Interest[]): Request[] {
  const alike = groupBy(interests, ({ request }) => JSON.stringify(request));
  return [...alike.values()].map(([{ request }]) => request).sort((a, b) => Number(!a.alert) - Number(!b.alert));
}

/** Under an alert, an all-clear is read as the whole thread's, so it is given only if no other alert there may hold. */
async function tellCleared({ worker, job, target }: Round, sight: Sight, shown: Answered): Promise<void> {
  const settings = worker.config.follow;
  const others = await checkOtherAlerts(worker, job, sight);
  if (others.open === 0)
    return replyWithReport(worker, job, shown.request, shown.report, wording.allClear(target, sight, settings, others));
  const next = 'caller' in job && others.broken[0] && { ...others.broken[0], caller: job.caller };
  // By its first look this follow has left, and no longer leads.
  if (next)
    await startFollowing(worker, { ...next, id: await unendedId(worker, next.id), place: job.place }, settings.every);
  return replyWithNotice(worker, job, wording.partlyCleared(target, sight, settings, others, Boolean(next)));
}

async function tell(
  { worker, job, follows, target }: Round,
  decision: Decision,
  sight: Sight,
  progress: Progress,
): Promise<void> {
  const { origin, request, since } = job.task;
  const settings = worker.config.follow;
  if (decision.step === 'wait') return;
  if (decision.step === 'cause changed') {
    const causes = causesOf(decision.causes);
    const shown = sight.answers.find(({ report }) => report.findings.some(({ cause }) => causes.includes(cause)));
    if (!shown || !(await follows.announce('cause', causes, since.at))) return;
    const telling = { ...job, id: `${origin}-cause-${progress.tellings}` };
    return replyWithReport(
      worker,
      telling,
      shown.request,
      shown.report,
      wording.causeChanged(since, decision.causes, sight),
    );
  }
  const after = decision.step === 'cleared' ? progress.unwellAt : job.createdAt;
  const ending = { ...job, id: endingOf(origin) };
  const [shown] = sight.answers;
  if (!(await follows.announce(decision.step, namesOf(target, request), after))) return;
  if (decision.step === 'cleared' && shown) return tellCleared({ worker, job: ending, follows, target }, sight, shown);
  if (decision.step === 'gone') return replyWithNotice(worker, ending, wording.gone(sight));
  if (decision.step === 'unconfirmed')
    return replyWithNotice(worker, ending, wording.unconfirmed(target, sight, settings));
  return replyWithNotice(worker, ending, wording.gaveUp(sight, settings));
}

function queueNext({ queues, config }: WorkerContext, job: FollowJob, changes: Partial<FollowTask>): Promise<void> {
  const round = job.task.round + 1;
  return queues.add(
    { ...job, id: `${job.task.origin}-${round}`, task: { ...job.task, ...changes, round } },
    config.follow.every,
  );
}

async function lookOnce(worker: WorkerContext, job: FollowJob, options: AnswerOptions): Promise<void> {
  const { redis, outbox, config } = worker;
  const { task } = job;
  const { since, origin } = task;
  const target = task.target ?? (await findTarget(worker, job, options));
  const request = aimedAt(target, task.request);
  const names = namesOf(target, request);
  const visible = options.visible.join();
  // People with different access see different things, so neither can follow for the other.
  const what = JSON.stringify([target.subject ? names : namesOf({ workloads: [] }, request), visible]);
  const follows = new Follows(redis, job.place, job.cluster, origin);
  if (await outbox.isDone(endingOf(origin))) return follows.leave(what);
  const interest = { request, causes: causesOf(since.problems), until: task.until };
  const interests = await follows.join(what, interest, config.follow.every + GRACE);
  if (!interests) return acknowledge(worker, job, 'I am following that already.');

  const sight = await lookAt(target, questionsOf(interests), options);
  if (!task.progress && sight.state === 'well' && (await follows.wasAnnounced('cleared', names, since.at))) {
    await acknowledge(worker, job, 'I have posted the all-clear for that already, and it is still well.');
    return follows.leave(what);
  }
  await acknowledge(worker, job, wording.promise(config.follow));
  // Someone with other access than the first asker starts from what they can see themselves.
  const before =
    task.progress ?? startingFrom(since.visible === visible ? since : { ...since, problems: sight.problems });
  const told = unique([...before.told, ...interests.flatMap(({ causes }) => causes)]);
  const until = Math.max(...interests.map((one) => one.until));
  const [decision, progress] = decide({ ...before, told }, sight, { steadyFor: config.follow.steadyFor, until });
  await tell({ worker, job, follows, target }, decision, sight, progress);
  if (decision.step === 'wait' || decision.step === 'cause changed') await queueNext(worker, job, { target, progress });
  else await follows.leave(what);
}

/** One look at what a thread follows. It may post, and queues the next look unless that was the end. */
export async function follow(worker: WorkerContext, given: Job<'follow'> | CallerJob<'follow'>): Promise<void> {
  const { place, task } = given;
  if (!place) return;
  const job = { ...given, place, task: { ...task, origin: task.round === 0 ? given.id : task.origin } };
  const ending = { ...job, id: endingOf(job.task.origin) };
  const settings = worker.config.follow;
  if (!worker.live.loaded) {
    await acknowledge(worker, job, wording.promise(settings));
    if (Date.now() < task.until) return queueNext(worker, job, {});
    return replyWithNotice(worker, ending, wording.gaveUp(blindLook('I cannot read the cluster.'), settings));
  }
  const options = await answerOptionsFor(worker, job).catch((error) =>
    error instanceof NoAnswer ? error : Promise.reject(error),
  );
  if (options instanceof NoAnswer)
    return replyWithNotice(worker, ending, `I have stopped following this. ${options.message}`);
  return lookOnce(worker, job, options);
}
