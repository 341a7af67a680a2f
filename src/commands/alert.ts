import type { Meta } from '../cluster/objects/meta.js';
import { podsOf, workloadBehind } from '../cluster/ownership.js';
import type { Draft } from '../report/draft.js';
import { type Finding, finding } from '../report/finding.js';
import { describeRef, isSame, type ObjectRef, refOf } from '../report/ref.js';
import { isProblem } from '../report/report.js';
import { distinct, join, kindRef, type Phrase, quoted, text } from '../report/text.js';
import type { Request } from '../request/request.js';
import { ownLabels } from '../subjects/alert/labels.js';
import type { Rule } from '../subjects/alert/rule.js';
import { unchecked } from '../subjects/alert/rule.js';
import { ALERT_RULES } from '../subjects/alert/table.js';
import { present } from '../util/collections.js';
import { type Claim, checkClaim } from './alert-claim.js';
import { type AlertSubject, alertSubject, ofKind } from './alert-subject.js';
import { CommandContext, type Preset } from './context.js';
import { triage } from './triage.js';
import { why } from './why.js';

const CONDITION = "the alert's condition";

/** An ordinary answer, and how its one object stands. */
interface Diagnosed {
  draft: Draft;
  state?: Phrase;
}

async function diagnose(command: CommandContext, request: Request): Promise<Diagnosed> {
  const inner = new CommandContext(request, command.options);
  const draft = await (request.name ? why : triage)(inner);
  for (const { what, why: reason, aside } of inner.context.unchecked)
    command.context[aside ? 'skipAside' : 'skip'](what, reason);
  command.notes.push(...inner.notes);
  return { draft, state: draft.subject && inner.standingOf(draft.subject)?.state };
}

/** A known alert whose object is gone, or that is about the cluster's machinery, is not explained by a sweep. */
async function diagnoseSubject(
  command: CommandContext,
  rule: Rule | undefined,
  { object, missing, namespace }: AlertSubject,
): Promise<Diagnosed> {
  if (object) return diagnose(command, { command: 'why', ...refOf(object) });
  if (missing || (rule && !rule.kind)) return { draft: { findings: [], checked: [], healthy: '' } };
  const isHere = namespace && command.view.namespaces().includes(namespace);
  return diagnose(command, isHere ? { command: 'why', kind: 'Namespace', name: namespace } : { command: 'triage' });
}

/** Where labels name no object, the one that was asked about stands in, if the alert can be about it. */
function withAsked(
  command: CommandContext,
  rule: Rule | undefined,
  subject: AlertSubject,
  asked: ObjectRef | undefined,
): AlertSubject {
  if (subject.object || !asked || (rule && !rule.kind)) return subject;
  const object = command.view.find(asked);
  const standsIn = object && (!rule?.kind || ofKind(command, object, rule.kind).length > 0);
  // Only a pod has successors that can answer for it.
  if (subject.missing)
    return standsIn &&
      rule?.kind === 'Pod' &&
      object.namespace === subject.namespace &&
      subject.missing.name.startsWith(workloadBehind(command.view, object).name)
      ? { object }
      : subject;
  if (standsIn) return { object };
  const isNamespaced = !rule?.kind || command.view.catalog.get(rule.kind)?.namespaced;
  return {
    namespace:
      subject.namespace ?? (isNamespaced ? (asked.kind === 'Namespace' ? asked.name : asked.namespace) : undefined),
  };
}

function placeOf(
  { options }: CommandContext,
  { object, missing, namespace }: AlertSubject,
): { place: ObjectRef; forPlace: Phrase } {
  if (object) return { place: object, forPlace: text` for ${kindRef(object)}` };
  if (missing) return { place: missing, forPlace: text` for ${quoted(describeRef(missing), 200)}` };
  if (namespace)
    return { place: { kind: 'Namespace', name: namespace }, forPlace: text` in namespace ${quoted(namespace, 63)}` };
  return { place: { kind: 'Cluster', name: options.cluster.name }, forPlace: '' };
}

function holding(
  { view }: CommandContext,
  name: string,
  rule: Rule,
  { objects }: Claim,
  place: ObjectRef,
  title: Phrase,
): Finding {
  const [first = place] = objects;
  const ids = rule.causes;
  return finding('alert.holds', 'warning', first, {
    title,
    advice: rule.advice,
    affected: objects.length > 0 ? objects.map(refOf) : undefined,
    titleForMany: (all) => text`${title} It holds for ${all.length - 1} more too.`,
    cause: [name, refOf(first)],
    causedBy: [
      { objects: objects.flatMap((one: Meta) => podsOf(view, one)), ids },
      { objects, ids },
    ],
    hasRecords: first.kind === 'Pod',
  });
}

function whyAnotherMayBeMeant(
  { scope }: CommandContext,
  { labels, hasOthers }: NonNullable<Request['alert']>,
  { object }: AlertSubject,
): string | undefined {
  if (hasOthers) return 'it does not hold there, but its group has other members';
  const isUnplaced = object?.namespace && !labels.namespace && !labels.exported_namespace;
  return isUnplaced && !scope.seesAll ? 'its labels name no namespace, and you may see only some' : undefined;
}

/** Checks what an alert claims, and explains it. The answer is healthy only if the claim was tested and is false. */
export const whyAlert: Preset = async (command) => {
  const { request, context } = command;
  if (!request.alert) return why(command);
  const rule = ALERT_RULES.get(request.alert.name);
  const alert = { name: request.alert.name, labels: ownLabels(request.alert.labels, rule) };
  const labelled = alertSubject(command, alert.labels, rule);
  const asked = request.name ? await diagnose(command, request) : undefined;
  const subject = withAsked(command, rule, labelled, asked?.draft.subject);
  const [{ draft, state }, outcome] = await Promise.all([
    asked ?? diagnoseSubject(command, rule, subject),
    checkClaim(command, alert, rule, subject),
  ]);

  const doubt = outcome.state === 'cleared' && subject.object && whyAnotherMayBeMeant(command, request.alert, labelled);
  const claim = doubt ? { ...outcome, ...unchecked(doubt) } : outcome;
  const name = rule ? alert.name : quoted(alert.name, 100);
  const { place, forPlace } = placeOf(command, subject);
  const [tested] = claim.objects;
  const isAboutOne = tested && !isSame(tested, place) && (claim.state !== 'cleared' || claim.objects.length === 1);
  const where = isAboutOne ? text` for ${kindRef(tested)}` : forPlace;
  const hasProblem = draft.findings.some(isProblem);
  const answered = { ...draft, notes: distinct([...command.notes.splice(0), ...(draft.notes ?? [])]) };

  if (rule && (claim.state === 'holds' || (claim.state === 'settling' && hasProblem))) {
    const found = holding(command, alert.name, rule, claim, place, text`${name} holds${where}: ${claim.words}.`);
    return { ...answered, findings: [...draft.findings, found], checked: [...draft.checked, CONDITION] };
  }
  if (claim.state === 'cleared') {
    const title = text`${name} no longer holds${where}: ${claim.words}.`;
    const told = hasProblem ? [finding('alert.cleared', 'info', place, { title, advice: '' })] : [];
    const rest =
      state && draft.subject && isSame(draft.subject, tested ?? place)
        ? 'I found nothing else wrong with it.'
        : draft.healthy;
    return {
      ...answered,
      findings: [...draft.findings, ...told],
      checked: [...draft.checked, CONDITION],
      healthy: join(present([title, rest]), ' '),
      unsure: join(present([title, draft.unsure]), ' '),
    };
  }
  const reason =
    claim.state === 'settling' ? text`${claim.words}, but that may pass; ask again in a minute` : claim.words;
  context.skip(CONDITION, reason);
  const rest =
    state && draft.subject
      ? text`My other checks of ${kindRef(draft.subject)} found no fault: ${state}.`
      : draft.where && `My other checks found no fault in ${draft.where}.`;
  return { ...answered, unsure: join(present([text`I cannot confirm ${name}${where}: ${reason}.`, rest]), ' ') };
};
