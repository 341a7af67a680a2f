import { z } from 'zod';
import { messageOf } from '../report/no-answer.js';
import { keyOf, type ObjectRef, refOf } from '../report/ref.js';
import { count } from '../report/words.js';
import { byName, getOrMake, present } from '../util/collections.js';
import { type Catalog, isKind, type Kind, type ObjectOf } from './kinds.js';
import type { Meta } from './objects/meta.js';
import type { Node } from './objects/node.js';
import type { Pod } from './objects/pod.js';
import { trailOf } from './objects/trail.js';
import { isWorkloadKind, type Workload } from './objects/workload.js';
import { PodIndex } from './pod-index.js';
import type { Endpoint } from './resource.js';
import { qualifiedPlural, type Resource } from './resource.js';

export interface Flaw {
  object: ObjectRef;
  why: string;
  /** No check would have read it. */
  aside?: boolean;
}

const identitySchema = z.object({ metadata: z.object({ name: z.string(), namespace: z.string().optional() }) });

export function identify({ kind, namespaced }: Endpoint, raw: unknown): ObjectRef {
  const { name = '(unnamed)', namespace = 'default' } = identitySchema.safeParse(raw).data?.metadata ?? {};
  return refOf({ kind, name, namespace: namespaced ? namespace : undefined });
}

export function describeParseError(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? `${issue.path.join('.')}: ${issue.message}` : messageOf(error);
}

function flawsOf(object: Meta): readonly string[] {
  if (isKind(object, 'Pod')) return object.spec.flaws;
  return 'flaws' in object ? (object.flaws as string[]) : [];
}

/** The cluster as checks see it. The live index and the dump reader both fill it through `put`. */
export class ClusterView {
  /** Objects that could be read only in part, or not at all. */
  readonly flaws = new Map<string, Flaw>();
  /** Kinds that could not be listed, with the reason. */
  readonly unread = new Map<string, string>();
  /** Kinds of which a dump holds nothing, perhaps only because nobody asked for them. */
  readonly absent = new Set<string>();
  /** Kinds that a dump lists only in some namespaces. `isChosen`: it is known that a tool left the rest out. */
  readonly extents = new Map<string, { namespaces: ReadonlySet<string>; isChosen: boolean }>();
  /** Where the tool that wrote a dump failed to list a kind: in these namespaces, or with '' in all. */
  readonly failedLists = new Map<string, ReadonlySet<string>>();
  /** Node labels whose values a dump has blanked. */
  readonly hiddenLabels = new Set<string>();
  /** True for a dump that kubectl wrote, which may hold only some objects of a kind. */
  partial = false;
  /** Namespaces in which a dump has objects of other kinds. */
  readonly otherNamespaces = new Set<string>();
  readonly catalog: Catalog;
  /** Told of each object that is added, replaced or removed. */
  onUpdate: ((kind: string, old: Meta | undefined, next: Meta | undefined) => void) | undefined;
  readonly #pods = new PodIndex();
  readonly #tables = new Map<string, Map<string, Map<string, Meta>>>();
  readonly #derived = new Map<string, Map<unknown, unknown>>();

  constructor(catalog: Catalog) {
    this.catalog = catalog;
  }

  get pods(): PodIndex {
    return this.#pods;
  }

  holds(kind: string): kind is Kind {
    return this.catalog.has(kind);
  }

  /** Why nothing can be concluded from the lack of an object of this kind, in one namespace or in all, and how to change that. */
  whyUnseen(kind: string, namespace?: string): string | undefined {
    const held = this.absent.has(kind) ? 'none' : this.#partHeld(kind, namespace);
    return this.whyRefused(kind, namespace) ?? (held && `the dump holds ${held}; ${this.howToAdd(kind)}`);
  }

  /** Why a kind could not be listed, in one namespace or in all. */
  whyRefused(kind: string, namespace?: string): string | undefined {
    const failed = this.failedLists.get(kind);
    const hasFailed = failed && (!namespace || failed.has(namespace) || failed.has(''));
    const failure = hasFailed ? `the tool that wrote the dump failed to list them; ${this.howToAdd(kind)}` : undefined;
    return this.unread.get(kind) ?? failure;
  }

  /** How to complete a dump that lacks objects of one of the view's kinds. */
  howToAdd(kind: string): string {
    const resource = this.catalog.get(kind);
    return `add the output of: kubectl get ${resource ? qualifiedPlural(resource) : kind}${resource?.namespaced ? ' -A' : ''} -o json`;
  }

  /** For a kind that a dump lists in namespaces which may be all that there are. */
  describeExtent(kind: string): string {
    return this.extents.get(kind)?.namespaces.size === 1
      ? 'the dump holds those of one'
      : 'the dump has no list of namespaces to show that it holds them all';
  }

  #partHeld(kind: string, namespace = ''): string | undefined {
    const extent = this.extents.get(kind);
    if (!extent?.isChosen || extent.namespaces.has(namespace)) return undefined;
    return extent.namespaces.size > 0 ? `only those of ${count(extent.namespaces.size, 'namespace')}` : 'only some';
  }

  find({ kind, group, name, namespace }: ObjectRef): Meta | undefined {
    return !group && this.holds(kind) ? this.get(kind, name, namespace) : undefined;
  }

  get<K extends Kind>(kind: K, name: string, namespace = ''): ObjectOf<K> | undefined {
    this.lookingAt(kind, namespace, name);
    return this.#tables.get(kind)?.get(namespace)?.get(name) as ObjectOf<K> | undefined;
  }

  all<K extends Kind>(kind: K, namespace?: string): ObjectOf<K>[] {
    this.lookingAt(kind, namespace);
    return this.stored(kind, namespace) as ObjectOf<K>[];
  }

  /** The objects of that name, in one namespace or in any. A cluster-wide object is in each. */
  named<K extends Kind>(kind: K, name: string, namespace?: string): ObjectOf<K>[] {
    if (namespace && this.catalog.get(kind)?.namespaced) return present([this.get(kind, name, namespace)]);
    this.lookingAt(kind, undefined, name);
    const found = [...(this.#tables.get(kind)?.values() ?? [])].map((objects) => objects.get(name));
    return present(found) as ObjectOf<K>[];
  }

  has(kind: string): boolean {
    return Boolean(this.#tables.get(kind)?.size);
  }

  /** Every namespace that exists or holds an object. */
  namespaces(): string[] {
    const held = [...this.#tables.values()].flatMap((table) => [...table.keys()]);
    return [...new Set([...this.all('Namespace').map(({ name }) => name), ...held, ...this.otherNamespaces])].filter(
      Boolean,
    );
  }

  /** Whether having none of a kind in a namespace is a fact. A dump may join lists of different scopes. */
  covers(kind: Kind, namespace: string | undefined): boolean {
    return !this.whyUnseen(kind, namespace) && (this.extents.get(kind)?.namespaces.has(namespace ?? '') ?? true);
  }

  /** `derive` of all objects of a kind, computed again only after one of them changed. With `namespace`, only its share of the value may be used. */
  derived<K extends Kind, Value>(kind: K, derive: (objects: ObjectOf<K>[]) => Value, namespace?: string): Value {
    this.lookingAt(kind, namespace);
    const cache = getOrMake(this.#derived, kind, () => new Map());
    return getOrMake(cache, derive, () => derive(this.stored(kind) as ObjectOf<K>[])) as Value;
  }

  get nodes(): readonly Node[] {
    return this.derived('Node', sortedByName);
  }

  workload({ kind, name, namespace }: ObjectRef): Workload | undefined {
    return isWorkloadKind(kind) ? this.get(kind, name, namespace) : undefined;
  }

  put(resource: Resource<Meta>, raw: unknown): ObjectRef {
    const { kind } = resource;
    let object: Meta;
    try {
      object = resource.parse(raw);
    } catch (error) {
      const ref = identify(resource, raw);
      // It is unreadable, not deleted, so nobody is told.
      this.#store(kind, ref, undefined);
      this.flaws.set(keyOf(ref), { object: ref, why: `left out, because ${describeParseError(error)}` });
      return ref;
    }
    const trail = trailOf(kind, raw);
    if (trail) object.trail = trail;
    const old = this.#store(kind, object, object);
    this.onUpdate?.(kind, old, object);
    const flaws = flawsOf(object);
    if (flaws.length > 0) this.flaws.set(keyOf(object), { object: refOf(object), why: flaws.join('; ') });
    return object;
  }

  remove(kind: string, ref: ObjectRef): void {
    const old = this.#store(kind, ref, undefined);
    if (old) this.onUpdate?.(kind, old, undefined);
  }

  /** Every method that gives objects first says here which ones its result depends on. */
  protected lookingAt(_kind: string, _namespace?: string, _name?: string): void {}

  protected stored(kind: string, namespace?: string): Meta[] {
    const table = this.#tables.get(kind);
    const found: Meta[] = [];
    for (const objects of namespace === undefined ? (table?.values() ?? []) : [table?.get(namespace)]) {
      for (const object of objects?.values() ?? []) found.push(object);
    }
    return found;
  }

  /** Makes these the objects of a kind, in this order. Their flaws stay. */
  protected refill(kind: string, objects: readonly Meta[]): void {
    const flaws = [...this.flaws];
    for (const object of this.stored(kind)) this.#store(kind, object, undefined);
    for (const object of objects) this.#store(kind, object, object);
    for (const [key, flaw] of flaws) this.flaws.set(key, flaw);
  }

  /** Returns what was there before. */
  #store(kind: string, ref: ObjectRef, next: Meta | undefined): Meta | undefined {
    const table = getOrMake(this.#tables, kind, () => new Map());
    const objects = getOrMake(table, ref.namespace ?? '', () => new Map());
    const old = objects.get(ref.name);
    if (kind === 'Pod') this.#pods.replace(old as Pod | undefined, next as Pod | undefined);
    if (next) objects.set(ref.name, next);
    else objects.delete(ref.name);
    if (objects.size === 0) table.delete(ref.namespace ?? '');
    if (this.flaws.size > 0) this.flaws.delete(keyOf(ref));
    this.#derived.delete(kind);
    return old;
  }
}

function sortedByName(nodes: Node[]): Node[] {
  return nodes.sort(byName);
}
