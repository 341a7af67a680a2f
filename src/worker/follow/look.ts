import { hash } from 'node:crypto';
import { podsOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import { answer } from '../../commands/answer.js';
import type { AnswerOptions } from '../../commands/context.js';
import { distinctRefs } from '../../engine/link.js';
import { Scope } from '../../engine/scope.js';
import type { Target } from '../../jobs/follow-task.js';
import type { FindingId } from '../../report/finding.js';
import { NoAnswer } from '../../report/no-answer.js';
import { isSame, type ObjectRef } from '../../report/ref.js';
import { isProblem, type Report, type ReportedFinding } from '../../report/report.js';
import type { Request } from '../../request/request.js';
import { present } from '../../util/collections.js';
import { digestOf } from '../digest.js';
import type { Look } from './decide.js';
import { isGone, type Standing, standingOf } from './standing.js';

/** Further workloads are judged by their pods, and by the question that found them. */
const MOST_DIAGNOSED = 10;

/** The steps between a fix and a running pod. An alert holds all through them, and is itself no cause. */
const ON_THE_WAY: readonly FindingId[] = ['pending.fits-now', 'pending.preempting', 'alert.holds'];

export interface Answered {
  request: Request;
  report: Report;
}

/** A look, with what a message about it needs. */
export interface Sight extends Look {
  answers: Answered[];
  refusals: string[];
  standings: Standing[];
}

function isPassing({ id, transient }: ReportedFinding): boolean {
  return Boolean(transient) || ON_THE_WAY.includes(id);
}

function isAbout({ kind, name, namespace }: Request, object: ObjectRef): boolean {
  return isSame({ kind: kind ?? '', group: object.group, name: name ?? '', namespace }, object);
}

/** An operator's own kind may not be readable, so its pods speak for it. */
function throughPods(view: ClusterView, request: Request, workloads: readonly ObjectRef[]): Request {
  const foreign = workloads.find((one) => !view.holds(one.kind) && isAbout(request, one));
  const pods = foreign ? podsOf(view, foreign) : [];
  const pod = pods.find(({ ready }) => !ready) ?? pods[0];
  return pod ? { ...request, kind: 'Pod', group: undefined, name: pod.name } : request;
}

/** The thread's questions, and `why` for each workload that none of them covers in full. */
function questionsFor(asked: readonly Request[], { workloads }: Target): Request[] {
  const isCovered = (workload: ObjectRef): boolean =>
    asked.some((one) => one.command === 'triage' || (one.command === 'why' && !one.alert && isAbout(one, workload)));
  const rest = workloads.filter((one) => !isCovered(one)).slice(0, MOST_DIAGNOSED);
  return [...asked, ...rest.map((workload): Request => ({ command: 'why', ...workload }))];
}

function stateOf(
  { subject, workloads }: Target,
  { answers, refusals, standings, problems }: Omit<Sight, 'state'>,
): Look['state'] {
  const gone = standings.filter(isGone).map(({ object }) => object);
  const hasGone = (object: ObjectRef): boolean => gone.some((one) => isSame(one, object));
  // Making it again is how a bare pod is fixed.
  if (subject && hasGone(subject)) return subject.kind === 'Pod' || refusals.length > 0 ? 'unsettled' : 'gone';
  if (problems.length > 0) return 'broken';
  // A whole scope always has some pod on its way.
  const matters = (found: ReportedFinding): boolean =>
    Boolean(subject) || isProblem(found) || found.workloads.some((one) => workloads.some((own) => isSame(own, one)));
  const isUnsettled = ({ request, report }: Answered): boolean =>
    Boolean(report.stale) ||
    report.findings.some((found) => isPassing(found) && matters(found)) ||
    (report.verdict !== 'healthy' && !request.alert);
  if (refusals.length > 0 || answers.some(isUnsettled) || standings.some(({ state }) => state === 'not ready'))
    return 'unsettled';
  if (workloads.length > 0 && workloads.every(hasGone)) return 'gone';
  return answers.every(({ report }) => report.verdict === 'healthy') ? 'well' : 'unconfirmed';
}

/** Asks the thread's questions again, and reads how the target's pods stand. */
export async function lookAt(target: Target, asked: readonly Request[], options: AnswerOptions): Promise<Sight> {
  const { source, visible } = options;
  const { view } = source;
  const scope = new Scope(view, visible, undefined);
  const objects = distinctRefs(present([target.subject, ...target.workloads])).filter((one) => scope.mayName(one));
  const standings = objects.map((object) => standingOf(view, object));
  const [answers, refusals]: [Answered[], string[]] = [[], present([source.staleness()])];
  for (const question of questionsFor(asked, target)) {
    if (standings.some((one) => isGone(one) && isAbout(question, one.object))) continue;
    const request = throughPods(view, question, target.workloads);
    try {
      answers.push({ request, report: await answer(request, options) });
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      refusals.push(error.message);
    }
  }
  const problems = answers.flatMap(({ report }) =>
    report.stale
      ? []
      : digestOf({ ...report, findings: report.findings.filter((found) => !isPassing(found)) }, visible).problems,
  );
  const mark = hash('sha1', JSON.stringify(standings));
  const sight = { at: Date.now(), problems, mark, answers, refusals, standings };
  return { ...sight, state: stateOf(target, sight) };
}

export function blindLook(why: string): Sight {
  return { at: Date.now(), state: 'unsettled', problems: [], mark: '', answers: [], refusals: [why], standings: [] };
}
