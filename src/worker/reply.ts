import { matchesPattern } from '../config/access.js';
import { formatRequest } from '../engine/format-request.js';
import { expectsAnswer, headingOf } from '../jobs/heading.js';
import type { CallerJob, Job } from '../jobs/job.js';
import { send } from '../jobs/send.js';
import { whyReadOnly } from '../remediation/policy.js';
import type { Choice } from '../report/no-answer.js';
import type { Fix, Report } from '../report/report.js';
import { renderText } from '../report/terminal.js';
import { isDiagnosis } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { answerMessage, type Heading, type Links, noticeMessage } from '../slack/blocks/answer.js';
import type { Message } from '../slack/blocks/elements.js';
import { isRefusal } from '../slack/client.js';
import { uploadText } from '../slack/upload.js';
import { Buttons } from '../store/buttons.js';
import { describePerson, type Place } from '../store/records.js';
import { noteMoment, remember } from '../store/threads.js';
import { type Origin, visibleTo, type WorkerContext } from './context.js';
import { digestOf } from './digest.js';

/** A job with somewhere to answer. */
type Addressed = Job | (CallerJob & { place: Place });

function headingFor(job: Addressed): Heading {
  if ('asker' in job) return headingOf(job);
  const question = 'request' in job.task ? formatRequest(job.task.request) : '';
  return { asker: { caller: job.caller }, cluster: job.cluster, question };
}

function post(worker: WorkerContext, job: Addressed, message: Message): Promise<string | undefined> {
  return 'asker' in job ? send(worker, job, message) : worker.outbox.deliver(job.id, job.place, 'final', () => message);
}

export function linksFor(
  worker: WorkerContext,
  buttons: Buttons,
  job: Origin & { cluster: string },
  request: Request,
  report: Report,
): Links {
  const { cluster } = job;
  const visible = visibleTo(worker, job);
  const mayPropose = (fix: Fix): boolean =>
    !whyReadOnly(worker.config, fix) && matchesPattern(visible, fix.target.namespace ?? '');
  // A fix from a sweep is renewed and verified by a question about its own finding.
  const questionFor = (fix: Fix): Request => {
    const found = request.command === 'triage' && report.findings.find(({ fixes }) => fixes.includes(fix));
    return found ? { command: 'why', ...found.object } : request;
  };
  return {
    self: buttons.idFor({ cluster, request, digest: digestOf(report, visible) }),
    ask: (asked) => buttons.idFor({ cluster, request: asked }),
    fix: (fix) => (mayPropose(fix) ? buttons.idFor({ cluster, request: questionFor(fix), fix }) : undefined),
  };
}

/** Returns false where the bot may not share a file. */
async function attachDetail(
  { outbox, slack }: WorkerContext,
  { id, place }: Addressed,
  request: Request,
  report: Report,
): Promise<boolean> {
  if (await outbox.isDone(`${id}-file`)) return true;
  try {
    await uploadText(slack, place, `${request.command}.txt`, renderText(report, true));
    await outbox.markDone(`${id}-file`);
    return true;
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
}

/** Posts a report as the job's one answer, and lets its thread remember it. */
export async function replyWithReport(
  worker: WorkerContext,
  job: Addressed,
  asked: Request,
  report: Report,
  preface: string[] = [],
): Promise<void> {
  const { redis } = worker;
  const { cluster, place, id } = job;
  // Asking again must find the same object, not offer a choice.
  const request: Request = {
    ...asked,
    ...(report.subject && { ...report.subject, orNamespace: undefined }),
    cluster: undefined,
    detail: undefined,
  };
  const heading = { ...headingFor(job), question: formatRequest({ ...asked, cluster: undefined }) };
  if (asked.detail && (await attachDetail(worker, job, request, report))) {
    await post(worker, job, noticeMessage(heading, `${report.summary} The full detail is in the file.`));
    return;
  }
  const digest = digestOf(report, visibleTo(worker, job));
  const buttons = new Buttons();
  const links = linksFor(worker, buttons, job, request, report);
  const repeatable = isDiagnosis(request.command);
  const remarks = asked.detail
    ? ['I cannot share a file here; invite me to the channel for the full detail.', ...preface]
    : preface;
  const message = answerMessage(heading, report, links, { preface: remarks, repeatable });
  const record = async (thread: string | undefined): Promise<unknown> => {
    if (!repeatable || !thread) return;
    const who = 'asker' in job && expectsAnswer(job) && job.asker.name ? `${describePerson(job.asker)} ran` : 'Checked';
    const outcome = job.task.type === 'follow' ? `${preface[0]} ${report.summary}` : report.summary;
    const inThread = { ...place, thread };
    return Promise.all([
      remember(redis, inThread, { cluster, request, subject: report.subject, digest }),
      noteMoment(redis, inThread, `${id}-report`, `${who} ${heading.question}: ${outcome}`),
    ]);
  };
  await Promise.all([buttons.save(redis), record(place.thread)]);
  const ts = await post(worker, job, message);
  if (!place.thread) await record(ts);
}

export async function replyWithNotice(
  worker: WorkerContext,
  job: Addressed,
  text: string,
  choices: readonly Choice[] = [],
): Promise<void> {
  const buttons = new Buttons();
  const message = noticeMessage(headingFor(job), text, choices, {
    ask: (request) => buttons.idFor({ cluster: job.cluster, request }),
  });
  await buttons.save(worker.redis);
  await post(worker, job, message);
}
