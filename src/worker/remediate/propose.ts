import { ApiError, isTransient } from '../../cluster/api-error.js';
import { Refusal } from '../../fixes/refusal.js';
import type { Job } from '../../jobs/job.js';
import { ACTIONS } from '../../remediation/actions/registry.js';
import type { Subject } from '../../remediation/ledger.js';
import { whyOutsider, whyReadOnly } from '../../remediation/policy.js';
import type { Wanted } from '../../remediation/proposal.js';
import { propose } from '../../remediation/propose.js';
import { readTarget } from '../../remediation/target.js';
import { messageOf, NoAnswer } from '../../report/no-answer.js';
import type { Fix, Report } from '../../report/report.js';
import type { Request } from '../../request/request.js';
import { linkList, rich, simpleMessage } from '../../slack/blocks/elements.js';
import { tellPrivately } from '../../slack/privately.js';
import { leaveToday } from '../../store/today.js';
import { hashOf } from '../../util/hash.js';
import { SECOND } from '../../util/time.js';
import type { WorkerContext } from '../context.js';
import { replyWithReport } from '../reply.js';
import { linkToCard, showCard } from './card.js';
import { remediationContext } from './context.js';
import { queueSettle } from './settle.js';

/** For how long a cluster that does not answer is tried, while someone waits for a card. */
const PATIENCE = 20 * SECOND;

function nothingChanged(why: string): string {
  return `Nothing was changed: ${why.replace(/\.$/, '')}.`;
}

export function isFinal(job: Job, error: unknown): boolean {
  return (
    error instanceof Refusal ||
    (error instanceof ApiError && (!isTransient(error) || Date.now() - job.createdAt > PATIENCE))
  );
}

/** Audits a refused click, and tells whoever clicked. */
export async function refuse(
  { ledger, outbox, slack }: WorkerContext,
  job: Job,
  subject: Subject | undefined,
  attempt: string,
  why: string,
): Promise<void> {
  if (await outbox.isDone(job.id)) return;
  await ledger.note(subject, { step: 'refused', by: job.asker, detail: `${attempt}: ${why}` });
  await tellPrivately(slack, job.asker.id, job.place, simpleMessage(nothingChanged(why)));
  await outbox.markDone(job.id);
}

/** Posts the card, or points to the one that asks for the same already. Throws a Refusal. */
export async function postProposal(worker: WorkerContext, job: Job, wanted: Wanted): Promise<void> {
  const proposal = await propose(remediationContext(worker), wanted);
  if (proposal.id === wanted.id) {
    await queueSettle(worker, job, proposal);
    return showCard(worker, proposal, wanted.place.responseUrl);
  }
  if (!(await worker.outbox.claim(`${job.id}-twin`))) return;
  const url = await linkToCard(worker, proposal);
  const { text, blocks } = simpleMessage('That change waits for approval here already, so I made no second card.');
  const link = url ? [rich(...linkList([{ label: proposal.fix.label, url }]))] : [];
  await tellPrivately(worker.slack, job.asker.id, job.place, { text, blocks: [...blocks, ...link] });
}

export async function onPropose(worker: WorkerContext, job: Job<'propose'>): Promise<void> {
  const { id, cluster, place, asker, task } = job;
  const { request, fix, edited: chosen, undoes } = task;
  try {
    await postProposal(worker, job, { id, cluster, place, requester: asker, request, fix, chosen, undoes });
  } catch (error) {
    if (!isFinal(job, error)) throw error;
    await refuse(worker, job, { cluster, fix }, 'propose', messageOf(error));
  }
}

/** The end of `rollback`, `restart`, `scale` or `uncordon`. Where the bot may not write, it gives the kubectl command. */
export async function proposeRequested(
  worker: WorkerContext,
  job: Job,
  request: Request,
  report: Report,
  fix: Fix,
): Promise<void> {
  const { config, ledger, outbox } = worker;
  const { cluster, place, asker } = job;
  const readOnly = whyReadOnly(config, fix);
  if (readOnly) return replyWithReport(worker, job, request, report, [`I cannot propose this: ${readOnly}.`]);
  // A mention's job is named after its message, and a button's value should say nothing.
  const wanted = { id: `k${hashOf(job.id)}`, cluster, place, requester: asker, request, fix, chosen: true };
  try {
    await postProposal(worker, job, wanted);
    await outbox.markDone(job.id);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof ApiError)) throw error;
    await ledger.note({ cluster, fix }, { step: 'refused', by: asker, detail: `propose: ${error.message}` });
    throw new NoAnswer(nothingChanged(error.message));
  }
}

/** Leaves nothing if the object cannot be read: by the next try the form is open. */
export async function onInspect(worker: WorkerContext, job: Job<'inspect'>): Promise<void> {
  const { config, directory, live, redis } = worker;
  const { fix } = job.task;
  if (whyOutsider(config, directory, job.asker, { ...job, fix }) ?? whyReadOnly(config, fix)) return;
  try {
    const target = await readTarget(live.api, fix.target);
    if (target)
      await leaveToday(redis, job.id, await ACTIONS[fix.action].fields({ api: live.api, intent: fix, target }));
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof ApiError)) throw error;
  }
}
