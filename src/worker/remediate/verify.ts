import { isTransient } from '../../cluster/api-error.js';
import { isWorkloadKind, WORKLOADS } from '../../cluster/objects/workload.js';
import type { AnswerOptions } from '../../commands/context.js';
import { type Progress, progressOf } from '../../fixes/progress.js';
import { Refusal } from '../../fixes/refusal.js';
import type { Job } from '../../jobs/job.js';
import { ACTIONS } from '../../remediation/actions/registry.js';
import { readUnchanged } from '../../remediation/drift.js';
import { leaveEvent } from '../../remediation/event.js';
import type { Proposal } from '../../remediation/proposal.js';
import { messageOf, NoAnswer } from '../../report/no-answer.js';
import { isSame } from '../../report/ref.js';
import { isProblem, type Report } from '../../report/report.js';
import { isChange } from '../../request/commands.js';
import type { Request } from '../../request/request.js';
import { noteMoment } from '../../store/threads.js';
import { present, unique } from '../../util/collections.js';
import { SECOND } from '../../util/time.js';
import { answerOptionsFor, type WorkerContext } from '../context.js';
import { blindLook, lookAt, type Sight } from '../follow/look.js';
import { aimedAt, targetOf } from '../follow/target.js';
import { replyWithNotice, replyWithReport } from '../reply.js';
import { redrawCard, threadOfCard } from './card.js';
import { judge, movementOf } from './outcome.js';

/** An all-clear waits far longer. This only keeps a pod that is ready for a moment from passing for a cure. */
const LONGEST_STEADY = 30 * SECOND;
const LONGEST_PAUSE = 10 * SECOND;

/** The id of the message that tells the outcome, if the proposal has made a write of its own. */
function outcomeId({ id, state, undo, fix }: Proposal): string | undefined {
  const isOwn = state === 'undone' ? ACTIONS[fix.action].undo === 'restore' : state === 'applied' && !undo;
  return isOwn ? `${id}-${state}` : undefined;
}

export async function startVerifying({ outbox, queues }: WorkerContext, job: Job, proposal: Proposal): Promise<void> {
  const id = outcomeId(proposal);
  if (!id || (await outbox.isDone(id))) return;
  // An address in another channel would take the outcome there.
  const isHere = job.place.channel === proposal.place.channel;
  const place = { ...proposal.place, responseUrl: (isHere && job.place.responseUrl) || proposal.place.responseUrl };
  const task = { type: 'verify' as const, proposal: proposal.id, round: 0 };
  await queues.add({ ...job, id: `${id}-0-verify`, asker: proposal.requester, place, createdAt: Date.now(), task });
}

/** The question behind the fix, about what outlives its pods. A sweep or a command gives way to the changed object. */
function look({ request, fix: { target } }: Proposal, options: AnswerOptions): Promise<Sight> {
  const isAboutIt = request.command !== 'triage' && !isChange(request.command);
  const question: Request = isAboutIt ? request : { command: 'why', ...target };
  const { kind, group, namespace, name } = question;
  const subject = kind && name ? { kind, group, namespace, name } : undefined;
  const aim = targetOf(options.source.view, { subject, workloads: isWorkloadKind(target.kind) ? [target] : [] });
  return lookAt(aim, [aimedAt(aim, question)], options);
}

/** Ids only: the audit is read by people who may see less than the requester. */
function auditWords(reports: readonly Report[]): string {
  if (reports.length === 0) return 'The check gave no answer.';
  const ids = unique(reports.flatMap(({ findings }) => findings.filter(isProblem).map(({ id }) => id)));
  const isWell = reports.every(({ verdict }) => verdict === 'healthy');
  return `The check finds: ${ids.join(', ') || (isWell ? 'nothing' : 'nothing, but it could not check everything')}.`;
}

async function tell(worker: WorkerContext, reply: Job, proposal: Proposal, facts: string, sight: Sight): Promise<void> {
  const { ledger, outbox, redis } = worker;
  const { answers, refusals } = sight;
  if (await outbox.claim(`${reply.id}-audit`))
    await ledger.note(proposal, {
      step: 'verified',
      detail: `${facts} ${auditWords(answers.map(({ report }) => report))}`,
    });
  const worst = ['problem', 'unknown'].flatMap((verdict) =>
    answers.filter(({ report }) => report.verdict === verdict),
  )[0];
  if (worst) {
    const lead =
      worst.report.verdict === 'problem' ? 'There is still a problem:' : 'I cannot confirm that all is well:';
    return replyWithReport(worker, reply, worst.request, worst.report, [facts, lead]);
  }
  // A plain notice, so that a thread which is followed gets one all-clear, once it has stayed well.
  const [well] = refusals.length > 0 ? [] : answers;
  // The facts have said how a changed workload stands.
  const { target } = proposal.fix;
  const isSaid = isWorkloadKind(target.kind) && well?.report.subject && isSame(well.report.subject, target);
  const words = present([
    facts,
    well && 'The check finds no problem now.',
    !isSaid && well?.report.summary,
    ...refusals.slice(0, 1),
  ]).join(' ');
  await noteMoment(redis, reply.place, `${reply.id}-report`, words);
  await replyWithNotice(worker, reply, words);
}

async function readBack(
  { live }: WorkerContext,
  proposal: Proposal,
): Promise<{ words: string; holds: boolean; progress?: Progress }> {
  const { state, fix } = proposal;
  const made = state === 'undone' ? 'Undone' : 'Applied';
  try {
    const target = await readUnchanged(live.api, proposal, state === 'undone' ? 'before' : 'after');
    const { kind } = fix.target;
    await live.caughtUp(kind, target.metadata.resourceVersion);
    const change = ACTIONS[fix.action].subresource ? 'replicas' : 'template';
    const progress = isWorkloadKind(kind) ? progressOf(live.view, WORKLOADS[kind].parse(target), change) : undefined;
    return { words: `${made}, and read back from the cluster.`, holds: true, progress };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { words: `${made}, but ${error.message}.`, holds: false };
  }
}

/** One look at what a write has done. It tells the outcome in the thread, or queues the next look. */
export async function onVerify(worker: WorkerContext, job: Job<'verify'>): Promise<void> {
  const { config, live, ledger, outbox, queues } = worker;
  const { round, calm } = job.task;
  const proposal = await ledger.get(job.task.proposal);
  const id = proposal && outcomeId(proposal);
  if (!proposal || !id) return;
  const leaveItsEvent = (): Promise<unknown> =>
    leaveEvent(live.api, proposal).catch((error) =>
      isTransient(error) ? Promise.reject(error) : `No Kubernetes Event was left. ${messageOf(error)}`,
    );
  if (!(await outbox.isDone(id))) {
    if (round === 0) await leaveItsEvent();
    const { words, holds, progress } = await readBack(worker, proposal);
    const sight = await answerOptionsFor(worker, job).then(
      (options) => look(proposal, options),
      (error) => (error instanceof NoAnswer ? blindLook(error.message) : Promise.reject(error)),
    );
    const watch = { since: job.createdAt, steady: Math.min(config.follow.steadyFor, LONGEST_STEADY), calm };
    const movement = movementOf(live.view, proposal.fix.target, sight, job.createdAt);
    const [isDue, next] = judge(watch, progress, sight, movement);
    if (!isDue && holds && ACTIONS[proposal.fix.action].takesTime) {
      const task = { ...job.task, round: round + 1, calm: next };
      return queues.add({ ...job, id: `${id}-${round + 1}-verify`, task }, Math.min(LONGEST_PAUSE, 300 * (round + 1)));
    }
    const eventTrouble = await leaveItsEvent();
    const { thread } = await threadOfCard(worker, proposal);
    const task = { type: 'propose' as const, request: proposal.request, fix: proposal.fix };
    const facts = present([words, progress?.words, typeof eventTrouble === 'string' && eventTrouble]).join(' ');
    await tell(worker, { ...job, id, place: { ...job.place, thread }, task }, proposal, facts, sight);
  }
  if (proposal.watching) await redrawCard(worker, await ledger.amend(proposal, { watching: undefined }));
}
