import { distance } from 'fastest-levenshtein';
import { isKind, type Kind } from '../cluster/kinds.js';
import type { Hpa } from '../cluster/objects/hpa.js';
import type { Meta } from '../cluster/objects/meta.js';
import type { ClusterView } from '../cluster/view.js';
import { type Choice, NoAnswer } from '../report/no-answer.js';
import { describeRef, type ObjectRef } from '../report/report.js';
import { list } from '../report/words.js';
import type { Question } from './question.js';
import { formatRequest } from './request.js';

export const TOP_WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job'] as const;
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

export function namedObjects(view: ClusterView, kind: Kind, name: string): Meta[] {
  const exact: Meta[] = view.named(kind, name);
  // People shorten ip-10-0-1-2.ec2.internal to its first part.
  return exact.length === 0 && kind === 'Node' ? view.nodes.filter((node) => node.name.startsWith(`${name}.`)) : exact;
}

export function choicesOf({ request }: Question, objects: readonly ObjectRef[]): Choice[] {
  return objects.slice(0, MOST_CHOICES).map((object) => ({
    label: describeRef(object),
    command: formatRequest({
      ...request,
      orNamespace: undefined,
      kind: object.kind,
      name: object.name,
      namespace: object.namespace,
      allNamespaces: false,
    }),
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

function notFound(question: Question, kinds: readonly Kind[], what: string): NoAnswer {
  const { view, request } = question;
  const { name = '' } = request;
  const flaw = [...view.flaws.values()].find(({ object }) => object.name === name && question.inScope(object));
  if (flaw) return new NoAnswer(`${describeRef(flaw.object)} cannot be read: it was ${flaw.why}.`);
  const unread = kinds.map((kind) => view.unread.get(kind)).find(Boolean);
  const candidates = kinds.filter((kind) => kind !== 'ReplicaSet').flatMap((kind): Meta[] => view.all(kind));
  const near = nearest(
    name,
    candidates.filter((object) => question.maySee(object.kind === 'Namespace' ? object.name : object.namespace)),
  );
  const where = kinds.every((kind) => kind === 'Node') ? '' : ` in ${question.scopeName}`;
  const hint = near.length > 0 ? ` Nearest: ${list(near.map(describeRef))}.` : '';
  return new NoAnswer(
    `No ${what} named "${name}" was found${where}.${hint}${unread ? ` ${unread}` : ''}`,
    choicesOf(question, near),
  );
}

export function theOne<Found extends ObjectRef>(
  question: Question,
  found: readonly Found[],
  kinds: readonly Kind[],
  what: string,
): Found {
  const [first] = found;
  if (!first) throw notFound(question, kinds, what);
  if (found.length === 1) return first;
  throw new NoAnswer(
    `"${question.request.name}" could mean ${list(found.map(describeRef), MOST_CHOICES)}. Which one?`,
    choicesOf(question, found),
  );
}

/** The one object, among those that the asker may see, that the request names. */
export function lookUp(question: Question, accepted: readonly Kind[], what: string): Meta {
  const { view, request } = question;
  const { kind, name = '' } = request;
  if (kind && !accepted.includes(kind as Kind))
    throw new NoAnswer(
      `${request.command} takes a ${what}, not a ${kind}. Try: ${formatRequest({ ...request, command: 'why' })}`,
    );
  const kinds = kind && isKind(kind) ? [kind] : accepted;
  const named = kinds.flatMap((one) => namedObjects(view, one, name)).filter((object) => question.inScope(object));
  // Asking about a workload covers its HPA.
  const isCovered = (object: Meta): boolean =>
    object.kind === 'HorizontalPodAutoscaler' &&
    named.some((other) => describeRef(other) === describeRef((object as Hpa).target));
  if (named.length > 0 || !kinds.includes('Pod'))
    return theOne(
      question,
      named.filter((object) => !isCovered(object)),
      kinds,
      kind ?? what,
    );
  const workloads = TOP_WORKLOADS.flatMap((one): Meta[] => view.named(one, name));
  const owners = [...workloads, ...formerOwners(view, name)].filter((object) => question.inScope(object));
  const owner = theOne(question, owners, kinds, kind ?? what);
  question.notes.push(`There is no pod ${name} now, so this is about ${describeRef(owner)}.`);
  return owner;
}
