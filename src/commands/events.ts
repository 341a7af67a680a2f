import type { Meta } from '../cluster/objects/meta.js';
import type { ClusterEvent } from '../cluster/objects/on-demand.js';
import { replicaSetsOf } from '../cluster/ownership.js';
import { shownOnly } from '../report/draft.js';
import { maskCredentials } from '../report/mask.js';
import { NoAnswer } from '../report/no-answer.js';
import { refOf } from '../report/ref.js';
import { kindRef, quoted, type Text, text } from '../report/text.js';
import { toWords } from '../report/wording.js';
import { count, number } from '../report/words.js';
import { unique } from '../util/collections.js';
import { mapReads } from '../util/slices.js';
import type { CommandContext, Preset } from './context.js';
import { findTarget } from './why.js';

const ROWS = { short: 15, detail: 300 };
const MOST_OBJECTS = 30;

async function eventsAbout(command: CommandContext, target: Meta): Promise<ClusterEvent[]> {
  const { view, reader, context } = command;
  const members = command.family(target);
  // Those in trouble come first, in case there are too many to read.
  const family = unique([
    target,
    ...replicaSetsOf(view, target).slice(0, 2),
    ...(await command.suspects(members)),
    ...members,
  ]);
  if (family.length > MOST_OBJECTS)
    context.skipAside(`the events of ${count(family.length - MOST_OBJECTS, 'more object')}`, 'ask about one of them');
  return (await mapReads(family.slice(0, MOST_OBJECTS), (object) => reader.events(object))).flat();
}

async function warningsIn({ reader, scope }: CommandContext, namespace: string | undefined): Promise<ClusterEvent[]> {
  const all = await reader.need('events', () => reader.source.eventsOf({ namespace, warnings: true }));
  return (all ?? []).filter(({ about: { kind = '', name = '', namespace: home } }) =>
    scope.mayName({ kind, name, namespace: home }),
  );
}

/** Masked before its lines are joined, since they show where a secret's value ends. */
function onOneLine(message: string): Text {
  return quoted(maskCredentials(message).trim().replace(/\r?\n/g, ' '), 300);
}

export const events: Preset = async (command) => {
  const { request, context, scope, view } = command;
  const target = request.name ? await findTarget(command) : undefined;
  const isSweep = !target || target.kind === 'Namespace';
  const all = isSweep ? await warningsIn(command, target?.name ?? scope.namespace) : await eventsAbout(command, target);
  const failure = context.unchecked.find(({ aside }) => !aside);
  if (failure) throw new NoAnswer(`I could not read the events: ${toWords(failure.why)}`);
  const shown = all.toSorted((a, b) => b.last - a.last).slice(0, ROWS[request.detail ? 'detail' : 'short']);
  const what = text`${count(all.length, isSweep ? 'Warning event' : 'event')} ${target ? text`${isSweep ? 'in' : 'about'} ${kindRef(target)}` : `in ${scope.name}`}`;
  const summary =
    all.length === 0
      ? text`I see ${what}. ${view.partial ? 'The dump may lack them; add the output of: kubectl get events -A -o json' : 'Kubernetes keeps them for about an hour.'}`
      : text`${shown.length < all.length ? `The newest ${shown.length} of ` : ''}${what}, oldest first.`;
  return {
    ...shownOnly(summary),
    lines: shown
      .reverse()
      .map(
        ({ about: { kind = '', name = '', namespace }, last, isWarning, reason, message, count: times }) =>
          text`${context.ago(last)}${times > 1 ? ` (×${number(times)})` : ''}  ${isWarning ? 'Warning ' : ''}${quoted(reason, 128)}  ${kindRef(kind ? { kind, name, namespace } : { kind: 'Namespace', name: namespace ?? '' })}: ${onOneLine(message)}`,
      ),
    hasDetail: shown.length < all.length,
    subject: target && refOf(target),
  };
};
