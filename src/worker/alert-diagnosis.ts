import { formatRequest } from '../engine/format-request.js';
import type { CallerJob, Job } from '../jobs/job.js';
import { maskCredentials } from '../report/mask.js';
import { messageOf, NoAnswer } from '../report/no-answer.js';
import { isProblem, type Report } from '../report/report.js';
import type { Request } from '../request/request.js';
import { answerMessage, noticeMessage } from '../slack/blocks/answer.js';
import type { Message } from '../slack/blocks/elements.js';
import type { Alert } from '../store/alert-groups.js';
import { Buttons } from '../store/buttons.js';
import { alertName } from './alert-members.js';
import { answerOrRefusal, type WorkerContext } from './context.js';
import { linksFor } from './reply.js';

export interface Diagnosis {
  alert: Alert;
  /** With the object that was found, so that asking again finds the same. */
  request: Request;
  result: Report | NoAnswer;
  /** The lead cause, if there is a problem. */
  cause?: string;
}

const HIDDEN = 'The access rules do not let this channel see what the alert is about, so it was not diagnosed.';

export function requestFor(alert: Alert): Request {
  return { command: 'why', alert: { name: alertName(alert), labels: alert.labels } };
}

export function isHealthy({ result }: Diagnosis): boolean {
  return !(result instanceof NoAnswer) && result.verdict === 'healthy';
}

/** Never fails: an alert is posted whatever became of its diagnosis. */
export async function diagnose(
  worker: WorkerContext,
  job: Job | CallerJob,
  alert: Alert,
  request: Request = requestFor(alert),
): Promise<Diagnosis> {
  if (alert.hidden) return { alert, request, result: new NoAnswer(HIDDEN) };
  const result = await answerOrRefusal(worker, job, request).catch((error) => {
    worker.telemetry.log.error(
      { id: job.id, reason: error instanceof Error ? error.stack : messageOf(error) },
      'failed',
    );
    return new NoAnswer(
      `It failed inside kubetriage: ${maskCredentials(messageOf(error))}. The log has more under the id ${job.id}.`,
    );
  });
  if (result instanceof NoAnswer) return { alert, request, result };
  const lead = result.findings.find(isProblem);
  return { alert, request: { ...request, ...result.subject }, result, cause: lead && (lead.causedBy ?? lead.cause) };
}

/** Problems first. A healthy answer is last, so that it never heads alerts that could not be checked. */
export function gravestFirst(diagnoses: readonly Diagnosis[]): Diagnosis[] {
  const rank = ({ result }: Diagnosis): number =>
    ['problem', 'unknown', 'none', 'healthy'].indexOf(result instanceof NoAnswer ? 'none' : result.verdict);
  return diagnoses.toSorted((a, b) => rank(a) - rank(b));
}

/** The answer as a message, with its buttons saved. */
export async function messageFor(worker: WorkerContext, job: CallerJob, diagnosis: Diagnosis): Promise<Message> {
  const { alert, request, result } = diagnosis;
  const { caller, cluster } = job;
  const question = request.name ? formatRequest(request) : `about ${alert.hidden ? 'an alert' : alertName(alert)}`;
  const heading = { asker: { caller }, cluster, question };
  if (result instanceof NoAnswer)
    return noticeMessage(heading, `⚪ I have no diagnosis for this alert. ${result.message}`);
  const buttons = new Buttons();
  const links = linksFor(worker, buttons, job, request, result);
  const message = answerMessage(heading, result, links, { repeatable: true });
  await buttons.save(worker.redis);
  return message;
}
