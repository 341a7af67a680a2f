import { z } from 'zod';
import { answer } from '../commands/answer.js';
import { suggest } from '../commands/suggest.js';
import { takes } from '../commands/takes.js';
import { type Understood, understand } from '../commands/understand.js';
import { visibleNamespaces } from '../config/access.js';
import { clusterNamedIn } from '../config/config.js';
import { doctor } from '../doctor/doctor.js';
import { headingOf } from '../jobs/heading.js';
import type { Job } from '../jobs/job.js';
import { approvalsReport, auditReport } from '../remediation/reports.js';
import { NoAnswer } from '../report/no-answer.js';
import { describeRef } from '../report/ref.js';
import type { Report } from '../report/report.js';
import { clip, clockTime } from '../report/words.js';
import { needsCluster } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { listMessage, MOST_ROWS } from '../slack/blocks/answer.js';
import { isRefusal, persistently } from '../slack/client.js';
import { wordsOfMessage } from '../slack/incoming.js';
import { Buttons } from '../store/buttons.js';
import { hasWorker } from '../store/presence.js';
import { leaveSuggestions, readPicked } from '../store/suggestions.js';
import { type Memory, recall, timelineOf } from '../store/threads.js';
import { present } from '../util/collections.js';
import { HOUR } from '../util/time.js';
import { answerOptionsFor, visibleTo, type WorkerContext } from './context.js';
import { describeChanges, digestOf } from './digest.js';
import { linkToCard } from './remediate/card.js';
import { proposeRequested } from './remediate/propose.js';
import { replyWithReport } from './reply.js';

/** The request with what the thread knows filled in, where it could use that. */
function inherit(request: Request, { subject, request: last }: Memory): Request | undefined {
  const namespace = subject?.kind === 'Namespace' ? subject.name : (subject?.namespace ?? last.namespace);
  if (request.namespace || request.allNamespaces) return undefined;
  if (request.name) return namespace ? { ...request, namespace } : undefined;
  if (subject && takes(request.command, subject.kind)) return { ...request, ...subject };
  return namespace && ['triage', 'why-pending', 'hpa', 'events', 'changes'].includes(request.command)
    ? { ...request, namespace }
    : undefined;
}

async function serviceReport(worker: WorkerContext, job: Job, request: Request): Promise<Report> {
  const { ledger, config, redis, slack, cluster, live } = worker;
  const viewpoint = { cluster: cluster.name, visible: visibleTo(worker, job) };
  if (request.command === 'doctor')
    return doctor({ config, cluster, redis: async () => redis, slack: () => slack, api: () => live.api });
  if (request.command === 'audit') return auditReport(ledger, request, viewpoint, MOST_ROWS);
  return approvalsReport(ledger, request, viewpoint, (proposal) => linkToCard(worker, proposal));
}

async function summarise({ redis, outbox }: WorkerContext, job: Job): Promise<void> {
  const moments = await timelineOf(redis, job.place);
  if (moments.length === 0) throw new NoAnswer('I have checked nothing in this thread in the last 7 days.');
  const title = `Timeline of this thread, from ${clockTime(moments[0]?.at ?? 0)}`;
  const lines = moments.map(({ at, text }) => `${clockTime(at).slice(11, 19)} ${text}`);
  await outbox.deliver(job.id, job.place, 'final', () => listMessage(headingOf(job), title, lines));
}

export async function ask(worker: WorkerContext, job: Job<'ask'>): Promise<void> {
  let { request, since } = job.task;
  if (request.command === 'summary') return summarise(worker, job);
  const recalled = job.task.typed ? await recall(worker.redis, job.place) : undefined;
  const memory = recalled?.cluster === job.cluster ? recalled : undefined;
  if (request.command === 'again') {
    if (!memory) throw new NoAnswer('I have checked nothing in this thread yet, so there is nothing to repeat.');
    [request, since] = [memory.request, since ?? memory.digest];
  }
  if (!needsCluster(request.command))
    return replyWithReport(worker, job, request, await serviceReport(worker, job, request));
  const options = await answerOptionsFor(worker, job);
  const inherited = memory && !since ? inherit(request, memory) : undefined;
  // A name that is not in the thread's namespace may well be in another.
  const narrowed =
    inherited &&
    (await answer(inherited, options).catch((error) =>
      error instanceof NoAnswer && request.name ? undefined : Promise.reject(error),
    ));
  const report = narrowed ?? (await answer(request, options));
  if (report.fix) return proposeRequested(worker, job, narrowed ? inherited : request, report, report.fix);
  await replyWithReport(
    worker,
    job,
    narrowed ? inherited : request,
    report,
    since && describeChanges(since, digestOf(report, options.visible), report.verdict),
  );
}

const repliesSchema = z.object({ messages: z.array(z.unknown()) });

async function readParent({ slack }: WorkerContext, { place }: Job): Promise<string> {
  try {
    const replies = await persistently(() =>
      slack.call('conversations.replies', { channel: place.channel, ts: place.thread, limit: 1 }),
    );
    return wordsOfMessage(repliesSchema.parse(replies).messages[0]);
  } catch (error) {
    throw isRefusal(error)
      ? new NoAnswer(
          `I cannot read this thread's first message (${error.message}). Use the Diagnose shortcut on it instead.`,
        )
      : error;
  }
}

/** The other cluster that an alert names, if it names just one and not this one. */
async function otherCluster(
  { config, redis }: WorkerContext,
  { asker, place, cluster }: Job,
  prose: string,
): Promise<string | undefined> {
  const named = clusterNamedIn(config, prose);
  if (!named || named === cluster) return undefined;
  const isOpen = visibleNamespaces(config, { user: asker.id, channel: place.channel }, named).length > 0;
  if (isOpen && (await hasWorker(redis, named))) return named;
  throw new NoAnswer(
    `That is about cluster ${named}, which ${isOpen ? 'has no live worker' : 'the access rules do not let you ask about here'}.`,
  );
}

/** The thread's object, with the alert that it was last asked about. */
function topicOf({ subject, request }: Memory): Understood | undefined {
  const alert = request.name === subject?.name ? request.alert : undefined;
  return subject && { request: { command: 'why', ...subject, alert }, matched: subject };
}

export async function match(worker: WorkerContext, job: Job<'match'>): Promise<void> {
  const { prose, readParent: isReply } = job.task;
  const memory = isReply ? await recall(worker.redis, job.place) : undefined;
  const topic = memory?.cluster === job.cluster ? topicOf(memory) : undefined;
  const parent = isReply && !topic ? await readParent(worker, job) : undefined;
  const elsewhere = await otherCluster(worker, job, `${prose}\n${parent ?? ''}`);
  if (elsewhere) return worker.queues.add({ ...job, cluster: elsewhere });
  const options = await answerOptionsFor(worker, job);
  const { request, matched } = understand(prose, options, topic ?? parent);
  const labelled = request.alert?.labels[worker.config.alerts.clusterLabel];
  const isForeign = labelled && labelled.toLowerCase() !== job.cluster.toLowerCase();
  const preface = present([
    matched && `I matched that to ${describeRef(matched)}.`,
    isForeign &&
      `The alert is from cluster ${clip(labelled, 63)}. This answer is about ${job.cluster}, which may be another.`,
  ]);
  await replyWithReport(worker, job, request, await answer(request, options), preface);
}

export async function suggestNames(worker: WorkerContext, job: Job<'suggest'>): Promise<void> {
  // No answer is better than "nothing matches".
  if (!worker.live.loaded) return;
  const buttons = new Buttons();
  const { command } = await readPicked(worker.redis, job.asker.id);
  const suggestions = suggest(job.task.typed, command, await answerOptionsFor(worker, job)).map(
    ({ label, request }) => ({
      label,
      value: buttons.idFor({ cluster: job.cluster, request }),
    }),
  );
  await buttons.save(worker.redis, HOUR);
  await leaveSuggestions(worker.redis, job.id, suggestions);
}
