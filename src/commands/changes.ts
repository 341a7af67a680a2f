import type { Meta } from '../cluster/objects/meta.js';
import { TRACKED_KINDS } from '../cluster/objects/trail.js';
import { workloadBehind } from '../cluster/ownership.js';
import { Scope } from '../engine/scope.js';
import { type Draft, shownOnly } from '../report/draft.js';
import { type Finding, finding } from '../report/finding.js';
import { NoAnswer } from '../report/no-answer.js';
import { keyOf, type ObjectRef, refOf } from '../report/ref.js';
import { type Change, isProblem } from '../report/report.js';
import { kindRef, list, type Phrase, text } from '../report/text.js';
import { count, duration } from '../report/words.js';
import { changeBefore } from '../subjects/change/before-failure.js';
import { MOST_PER_OBJECT, type ObjectChange, type Span } from '../subjects/change/change.js';
import { type ChangeQuestion, gatherChanges } from '../subjects/change/gather.js';
import { dependenciesOf, surroundingsOf } from '../subjects/change/surroundings.js';
import { changeLine, describeChange, timeOfDay } from '../subjects/change/wording.js';
import { groupBy, present } from '../util/collections.js';
import { HOUR, SECOND } from '../util/time.js';
import type { CommandContext, Preset } from './context.js';

const SHORT = { rows: 15, perObject: 3, differences: 4 };
const DETAIL = { rows: 300, perObject: MOST_PER_OBJECT, differences: 20 };
const MOST_EXPLAINED = 3;

type Coverage = Pick<ChangeQuestion, 'objects' | 'concerns' | 'events'> & { where: Phrase };

function everythingIn(command: CommandContext, scope: Scope): Coverage {
  const { view } = command;
  // Of the nodes, a namespace's question takes those that its pods run on.
  const hosts = new Set(scope.namespace ? scope.all('Pod').map(({ nodeName }) => nodeName) : []);
  const concerns = (object: ObjectRef): boolean =>
    scope.covers(object) &&
    (object.kind !== 'Node' || !scope.namespace || hosts.has(object.name) || !view.find(object));
  const objects = TRACKED_KINDS.flatMap((kind): Meta[] => (view.holds(kind) ? scope.all(kind) : [])).filter(concerns);
  return { objects, concerns, events: { namespace: scope.namespace }, where: `in ${scope.name}` };
}

function around(command: CommandContext, target: Meta): Coverage {
  const { view, scope } = command;
  const family = target.kind === 'Node' ? [target] : command.family(target);
  const distinct = [...groupBy(family, (one) => keyOf(workloadBehind(view, one))).values()].map(([first]) => first);
  const related = distinct.flatMap((one) => [...dependenciesOf(view, one), ...surroundingsOf(view, one)]);
  const refs = new Map([target, ...related].filter((one) => scope.mayName(one)).map((one) => [keyOf(one), one]));
  if (refs.size === 1 && !TRACKED_KINDS.includes(target.kind))
    throw new NoAnswer(`I do not follow changes of ${target.kind} objects. For everything in scope, try: changes`);
  return {
    objects: present([...refs.values()].map((one) => view.find(one))),
    concerns: (object) => refs.has(keyOf(object)),
    events: target.namespace ? { namespace: target.namespace } : undefined,
    where: text`to ${kindRef(target)}${refs.size > 1 ? ' or what goes with it' : ''}`,
  };
}

function reported(change: ObjectChange): Change<Phrase> {
  const { at, object, type, by } = change;
  return { at: new Date(at).toISOString(), object, type, what: describeChange(change, DETAIL.differences), by };
}

function describeGaps({ options, context }: CommandContext, span: Span, gaps: readonly Span[]): string {
  const times = gaps.map(({ from, to }) => `from ${timeOfDay(from, context.now)} to ${timeOfDay(to, context.now)}`);
  const isWhole = gaps[0]?.from === span.from && gaps[0].to === span.to;
  const lack = options.changeLog
    ? `I have no record ${isWhole ? 'of that time' : list(times, 3, 'or')}`
    : `There is no recorded history ${options.source.api ? 'in a terminal' : 'in a dump'}`;
  return `${lack}, so ${isWhole ? 'this is' : 'changes then are'} derived from revisions, managedFields, creation times and events. That misses deletions, and all but each manager's last edit.`;
}

function noteBlindSpots({ view, context, scope }: CommandContext, { objects }: Coverage, isDerived: boolean): void {
  const needed = isDerived ? [...TRACKED_KINDS, 'ReplicaSet'] : TRACKED_KINDS;
  const absent = needed.filter((kind) => view.absent.has(kind) && !view.catalog.get(kind)?.optional);
  if (absent.length > 0) context.skipAside(`changes of ${list(absent, absent.length)} objects`, 'the dump holds none');
  for (const kind of needed) {
    const why = view.holds(kind)
      ? view.whyRefused(kind, scope.namespace)
      : 'reading them is switched off in the config file';
    if (why) context.skipAside(`changes of ${kind} objects`, why);
  }
  if (isDerived && !objects.some(({ trail }) => trail?.writes.length) && objects.some(({ kind }) => kind !== 'Node'))
    context.skipAside(
      'edits, and who made them',
      'the objects have no managedFields; kubectl get keeps them with --show-managed-fields',
    );
}

export const changes: Preset = async (command) => {
  const { request, context, reader, view, options } = command;
  const target = request.name ? await (await import('./why.js')).findTarget(command) : undefined;
  const scope = target?.kind === 'Namespace' ? new Scope(view, options.visible, target.name) : command.scope;
  const coverage = target && target.kind !== 'Namespace' ? around(command, target) : everythingIn(command, scope);
  const since = request.since ?? HOUR;
  const span = { from: context.now - since, to: context.now };
  const { changes: all, gaps } = await gatherChanges(reader, { ...coverage, span, patience: 2 * SECOND });
  noteBlindSpots(command, coverage, gaps.length > 0);
  const most = request.detail ? DETAIL : SHORT;
  const alike = [...groupBy(all, ({ object, type }) => `${keyOf(object)} ${type}`).values()];
  const kept = new Set(alike.flatMap((some) => some.slice(0, most.perObject)));
  const shown = all.filter((one) => kept.has(one)).slice(0, most.rows);
  const busy = alike.filter((some) => some.length >= MOST_PER_OBJECT).map(([{ object }]) => kindRef(object));
  const what = text`${coverage.where} in the last ${duration(since)}`;
  const doubt = gaps.length > 0 || context.unchecked.length > 0 ? ', but I could not see everything' : '';
  const summary =
    all.length === 0
      ? text`I see no change ${what}${doubt}.`
      : text`${shown.length < all.length ? `${shown.length} of ` : ''}${count(all.length, 'change')} ${what}, newest first.`;
  return {
    ...shownOnly(summary),
    lines: shown.map((one) => changeLine(one, context.now, most.differences)),
    changes: all.slice(0, DETAIL.rows).map(reported),
    notes: present<Phrase>([
      gaps.length > 0 && describeGaps(command, span, gaps),
      busy.length > 0 && text`Only the newest ${MOST_PER_OBJECT} changes of a type are kept for ${list(busy, 3)}.`,
      all.length === 0 && 'I do not follow Secrets, RBAC, storage or custom resources.',
    ]),
    hasDetail:
      !request.detail && (shown.length < all.length || shown.some((one) => one.differences.length > most.differences)),
    subject: target && refOf(target),
  };
};

/** Adds what changed just before the problems began. */
export async function withChanges(command: CommandContext, draft: Draft): Promise<Draft> {
  if (!draft.findings.some(isProblem)) return draft;
  const { scope } = command;
  const reader = command.reader.aside();
  const leading = command
    .causesOf(draft.findings)
    .filter(({ members: [lead] }) => isProblem(lead))
    .slice(0, MOST_EXPLAINED);
  const explained = new Map<Finding, { change: ObjectChange; line: Phrase }>();
  const explain = async ({ members: [lead], affected }: (typeof leading)[number]): Promise<void> => {
    const before = await changeBefore(reader, { ...lead, affected }, (one) => scope.mayName(one));
    if (before) explained.set(lead, before);
  };
  await Promise.all(leading.map(explain));
  if (explained.size === 0) return draft;
  const findings = draft.findings.map((found) => {
    const before = explained.get(found);
    if (!before) return found;
    const { change, line } = before;
    const facet = finding('change.preceded', 'info', change.object, { title: line, advice: '' });
    return {
      ...found,
      evidence: [line, ...found.evidence],
      precededBy: change,
      facets: [...(found.facets ?? []), facet],
    };
  });
  const told = groupBy(explained.values(), ({ change }) => `${keyOf(change.object)} ${change.at}`).values();
  const newestFirst = [...told].map(([{ change }]) => change).sort((a, b) => b.at - a.at);
  return { ...draft, findings, changes: newestFirst.map(reported) };
}
