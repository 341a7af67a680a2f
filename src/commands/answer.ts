import { whyHidden } from '../config/access.js';
import { conclude } from '../engine/conclude.js';
import type { Draft } from '../report/draft.js';
import { NoAnswer } from '../report/no-answer.js';
import type { Report } from '../report/report.js';
import { list } from '../report/text.js';
import { type ChangeCommand, type ClusterCommand, isDiagnosis, needsCluster } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { yieldToEventLoop } from '../util/event-loop.js';
import { changes, withChanges } from './changes.js';
import { type AnswerOptions, CommandContext, type Preset } from './context.js';
import { namesakesOf, nearest } from './lookup.js';
import { settleFirstWord } from './other-kinds.js';
import { choiceOf, wrongKind } from './takes.js';
import { withUsage } from './usage.js';

/** Loaded on first use, so that the terminal program pays only for the command that it runs. */
const PRESETS: Record<ClusterCommand | ChangeCommand, () => Promise<Preset>> = {
  'why-pending': async () => (await import('./why-pending.js')).whyPending,
  capacity: async () => (await import('./capacity.js')).capacity,
  hpa: async () => (await import('./hpa.js')).hpa,
  'why-no-scale-down': async () => (await import('./scale-down.js')).whyNoScaleDown,
  'can-drain': async () => (await import('./can-drain.js')).canDrain,
  controllers: async () => (await import('./controllers.js')).controllers,
  why: async () => (await import('./why.js')).why,
  triage: async () => (await import('./triage.js')).triage,
  reach: async () => (await import('./reach.js')).reach,
  changes: async () => changes,
  logs: async () => (await import('./logs.js')).logs,
  events: async () => (await import('./events.js')).events,
  rollback: async () => (await import('./request-change.js')).rollback,
  restart: async () => (await import('./request-change.js')).restart,
  scale: async () => (await import('./request-change.js')).scale,
  uncordon: async () => (await import('./request-change.js')).uncordon,
};

const loadAlerts = async (): Promise<Preset> => (await import('./alert.js')).whyAlert;

export async function loadAllCommands(): Promise<void> {
  await Promise.all([...Object.values(PRESETS), loadAlerts].map((load) => load()));
}

function checkNamespace(command: CommandContext): void {
  const { request, scope, view, options } = command;
  const { namespace } = scope;
  if (!namespace) return;
  if (!scope.maySee(namespace)) throw new NoAnswer(whyHidden(namespace, options.visible));
  if (request.name) return;
  const known = view.namespaces().filter((one) => scope.maySee(one));
  if (known.includes(namespace) || view.unread.has('Namespace')) return;
  const near = nearest(
    namespace,
    known.map((one) => ({ name: one })),
  ).map((one) => one.name);
  const problem = options.source.api
    ? `There is no namespace "${namespace}".`
    : `The dump holds nothing in namespace "${namespace}".`;
  const namesakes = namesakesOf(command, namespace);
  if (namesakes.length > 0) throw wrongKind(problem, namesakes);
  const choices = near.map((one) => choiceOf({ ...request, namespace: one }));
  throw new NoAnswer(`${problem}${near.length > 0 ? ` Nearest: ${list(near)}.` : ''}`, choices);
}

/** What a diagnosis gains after its checks: usage, the change before it, and then the fixes that rest on both. */
async function explained(command: CommandContext, found: Draft): Promise<Draft> {
  const draft = await withChanges(command, await withUsage(command, found));
  return draft.findings.length > 0 ? (await import('../fixes/offers/index.js')).withOffers(command, draft) : draft;
}

/** Request in, report out: censored for the asker, with credentials masked. Throws NoAnswer. */
export async function answer(asked: Request, options: AnswerOptions): Promise<Report> {
  await yieldToEventLoop();
  if (!needsCluster(asked.command)) throw new NoAnswer(`${asked.command} works only in a Slack thread.`);
  if (asked.sentence)
    return answer((await import('./understand.js')).understand(asked.sentence, options).request, options);
  const command = new CommandContext(await settleFirstWord(asked, options), options);
  checkNamespace(command);
  const preset = await (asked.alert ? loadAlerts : PRESETS[asked.command])();
  const found = await preset(command);
  // What a drain would break has not happened, so no change or usage explains it.
  const hasHappened = isDiagnosis(asked.command) && asked.command !== 'can-drain';
  const draft = hasHappened ? await explained(command, found) : found;
  const notes = [...command.notes, ...(draft.notes ?? []), ...(options.source.notes ?? [])];
  return conclude(command, { ...draft, notes }, asked.detail);
}
