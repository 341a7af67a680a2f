import { distance } from 'fastest-levenshtein';
import { isKind, type Kind } from '../cluster/kinds.js';
import type { Meta } from '../cluster/objects/meta.js';
import type { Node } from '../cluster/objects/node.js';
import { namespaces } from '../cluster/objects/policy.js';
import { isWorkloadKind, TOP_WORKLOADS } from '../cluster/objects/workload.js';
import type { ClusterView } from '../cluster/view.js';
import { type Choice, NoAnswer } from '../report/no-answer.js';
import { describeRef, type ObjectRef } from '../report/ref.js';
import { kindRef, list, text } from '../report/text.js';
import type { Request } from '../request/request.js';
import { SUBJECTS } from '../subjects/registry.js';
import { present } from '../util/collections.js';
import type { CommandContext } from './context.js';
import { choiceOf, wrongKind } from './takes.js';

const MOST_CHOICES = 10;

/** Kubernetes generates suffixes without vowels, which keeps a mistyped word from passing for one. */
const GENERATED = '[b-df-hj-np-tv-xz2-9]';
const POD_NAMES: [Kind, RegExp][] = [
  ['Deployment', new RegExp(`^(.+)-(?:[0-9a-f]|${GENERATED}){4,10}-${GENERATED}{5}$`)],
  ['DaemonSet', new RegExp(`^(.+)-${GENERATED}{5}$`)],
  ['Job', new RegExp(`^(.+)-${GENERATED}{5}$`)],
  ['StatefulSet', /^(.+)-\d+$/],
];

/** The workloads that a pod of this name would have belonged to. */
export function formerOwners(view: ClusterView, podName: string): Meta[] {
  return POD_NAMES.flatMap(([kind, pattern]) => view.named(kind, pattern.exec(podName)?.[1] ?? ''));
}

export function namedObjects(view: ClusterView, kind: string, name: string, namespace?: string): Meta[] {
  const exact: Meta[] = view.holds(kind) ? view.named(kind, name, namespace) : [];
  if (exact.length > 0) return exact;
  // A dump may hold what is in a namespace, and not the namespace itself.
  if (kind === 'Namespace' && view.namespaces().includes(name)) return [namespaces.parse({ metadata: { name } })];
  // People shorten ip-10-0-1-2.ec2.internal to its first part.
  return kind === 'Node' ? view.nodes.filter((node) => node.name.startsWith(`${name}.`)) : [];
}

export function choicesOf({ request }: CommandContext, objects: readonly ObjectRef[]): Choice[] {
  return objects.slice(0, MOST_CHOICES).map((object) => ({
    label: describeRef(object),
    request: {
      ...request,
      orNamespace: undefined,
      kind: object.kind,
      group: object.group,
      name: object.name,
      namespace: object.namespace,
      allNamespaces: undefined,
    },
  }));
}

export function nearest<Named extends { name: string }>(name: string, candidates: readonly Named[]): Named[] {
  const most = Math.max(2, Math.floor(name.length / 3));
  const score = (other: string): number => {
    if (other.startsWith(name)) return other === name ? 0 : 1.5;
    return other.includes(name)
      ? 2
      : Math.abs(other.length - name.length) > most
        ? Number.POSITIVE_INFINITY
        : distance(name, other);
  };
  const near: [Named, number][] = [];
  for (const candidate of candidates) {
    const apart = score(candidate.name);
    if (apart <= most) near.push([candidate, apart]);
  }
  return near
    .sort((a, b) => a[1] - b[1])
    .slice(0, 5)
    .map(([candidate]) => candidate);
}

/** Whatever has this name, of any kind and in any namespace that the asker may see. */
export function namesakesOf({ view, scope }: CommandContext, name: string): Meta[] {
  const named = SUBJECTS.flatMap(({ resource }) => namedObjects(view, resource.kind, name));
  return withoutCompanions(named.filter((object) => scope.mayName(object)));
}

function notFound(command: CommandContext, kinds: readonly string[], what: string): NoAnswer {
  const { view, request } = command;
  const { name = '' } = request;
  const flaw = [...view.flaws.values()].find(({ object }) => object.name === name && command.scope.covers(object));
  if (flaw) return new NoAnswer(`${describeRef(flaw.object)} cannot be read: it was ${flaw.why}.`);
  const visible = kinds
    .filter((kind) => kind !== 'ReplicaSet')
    .flatMap((kind): Meta[] => (view.holds(kind) ? view.all(kind) : []));
  const near = nearest(
    name,
    visible.filter((object) => command.scope.mayName(object)),
  );
  const miss = describeMiss(command, kinds, `${what} named "${name}"`);
  const namesakes = namesakesOf(command, name).filter(({ kind }) => !kinds.includes(kind));
  if (namesakes.length > 0 && near[0]?.name !== name) return wrongKind(miss, namesakes);
  const hint = near.length > 0 ? ` Nearest: ${list(near.map(describeRef))}.` : '';
  return new NoAnswer(`${miss}${hint}`, choicesOf(command, near));
}

/** Says that something does not exist only where every kind that it could be was seen. */
function describeMiss(
  { view, scope, options, request }: CommandContext,
  kinds: readonly string[],
  what: string,
): string {
  const where =
    kinds.length > 0 && kinds.every((kind) => !view.catalog.get(kind)?.namespaced) ? '' : ` in ${scope.name}`;
  const [only, ...others] = kinds;
  const unseen = only && others.length === 0 && view.whyUnseen(only, scope.namespace);
  if (unseen) return `I cannot tell whether there is a ${what}${where}: ${unseen}`;
  if (view.partial) return `The dump holds no ${what}${scope.namespace || !scope.seesAll ? where : ''}.`;
  const unread = kinds.filter((kind) => view.whyUnseen(kind, scope.namespace));
  return present([
    `No ${what} was found${where}.`,
    unread[0] && `I could not look at ${list(unread, 3)} objects: ${view.whyUnseen(unread[0])}`,
    request.command === 'why' &&
      !request.kind &&
      options.source.api &&
      'For a kind that triage does not cover, write KIND/NAME.',
  ]).join(' ');
}

export function theOne<Found extends ObjectRef>(
  command: CommandContext,
  found: readonly Found[],
  kinds: readonly string[],
  what: string,
): Found {
  const [first] = found;
  if (!first) throw notFound(command, kinds, what);
  if (found.length === 1) return first;
  throw new NoAnswer(
    `"${command.request.name}" could mean ${list(found.map(describeRef), MOST_CHOICES)}. Which one?`,
    choicesOf(command, found),
  );
}

/** Objects often share a name with the workload that they serve, and asking about that name means the workload. */
function withoutCompanions(named: readonly Meta[]): Meta[] {
  const isMain = ({ kind }: Meta): boolean => kind === 'Pod' || kind === 'CronJob' || isWorkloadKind(kind);
  const isCompanion = (object: Meta): boolean =>
    !isMain(object) &&
    named.some(
      (other) =>
        isMain(other) &&
        (object.namespace === other.namespace ||
          (!object.namespace && object.kind !== 'Node' && object.kind !== 'Namespace')),
    );
  return named.filter((object) => !isCompanion(object));
}

export function notTaken({ command, kind, group, name, namespace }: Request, what: string): NoAnswer {
  const choice = choiceOf({ command: 'why', kind, group, name, namespace });
  return new NoAnswer(`${command} takes ${what}, not a ${kind}. Try: ${choice.label}`, [choice]);
}

/** The objects, among those that the asker may see, that the request could name. */
export function lookUpAll(command: CommandContext, accepted: readonly string[], what: string): Meta[] {
  const { view, request, scope } = command;
  const { kind, name = '' } = request;
  if (kind && !accepted.includes(kind)) throw notTaken(request, `a ${what}`);
  const kinds = kind ? [kind] : accepted;
  const named = kinds
    .flatMap((one) => namedObjects(view, one, name, scope.namespace))
    .filter((object) => scope.covers(object));
  if (named.length > 0 || !kinds.includes('Pod')) return withoutCompanions(named);
  const workloads = TOP_WORKLOADS.flatMap((one): Meta[] => view.named(one, name, scope.namespace));
  const owners = [...workloads, ...formerOwners(view, name)].filter((object) => scope.covers(object));
  if (owners[0])
    command.notes.push(
      text`${view.partial ? 'The dump holds' : 'There is'} no pod ${name} now, so this is about ${kindRef(owners[0])}.`,
    );
  return owners;
}

export function lookUp(command: CommandContext, accepted: readonly string[], what: string): Meta {
  const { kind } = command.request;
  return theOne(command, lookUpAll(command, accepted, what), kind ? [kind] : accepted, kind ?? what);
}

/** The node that the request names, if it names one. Without any nodes there is no answer. */
export function askedNode(command: CommandContext): Node | undefined {
  const unseen = command.view.whyUnseen('Node');
  if (unseen) throw new NoAnswer(`I cannot answer that without the nodes: ${unseen}`);
  const found = command.request.name ? lookUp(command, ['Node'], 'node') : undefined;
  return isKind(found, 'Node') ? found : undefined;
}
