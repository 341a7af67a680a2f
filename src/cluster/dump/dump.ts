import { z } from 'zod';
import type { ObjectRef } from '../../report/ref.js';
import { clockTime, count } from '../../report/words.js';
import { groupBy, present } from '../../util/collections.js';
import type { Served } from '../discovery.js';
import type { Catalog } from '../kinds.js';
import { type ClusterEvent, events } from '../objects/on-demand.js';
import { groupOf, namespaced, type Resource } from '../resource.js';
import { labelsSchema } from '../selector.js';
import type { ClusterSource, EventScope, LogRequest, ReadScope, Scale } from '../source.js';
import type { ClusterView } from '../view.js';
import { Contents } from './contents.js';
import type { Listing } from './coverage.js';
import { Loader } from './loader.js';
import { identityOf, isOf, type RawObject } from './raw-object.js';
import type { SnapshotHeader } from './snapshot-header.js';

/** A dump has no discovery. These are kubectl's short names for the built-in kinds outside the registry. */
const SHORT_NAMES: Record<string, string> = {
  Endpoints: 'ep',
  ConfigMap: 'cm',
  ServiceAccount: 'sa',
  LimitRange: 'limits',
  StorageClass: 'sc',
  PriorityClass: 'pc',
  CustomResourceDefinition: 'crd',
  CertificateSigningRequest: 'csr',
};

const scalableSchema = z.object({
  spec: z.object({
    replicas: z.number().default(1),
    selector: z.object({ matchLabels: labelsSchema }).optional().catch(undefined),
  }),
  status: z.object({ selector: z.string().optional().catch(undefined) }).optional(),
});

/** A cluster as files tell it. */
export class Dump implements ClusterSource {
  readonly view: ClusterView;
  notes: readonly string[] = [];
  readonly #contents: Contents;
  #events: Map<string | undefined, ClusterEvent[]> | undefined;
  #now = 0;

  constructor(catalog: Catalog) {
    this.#contents = new Contents(catalog);
    this.view = this.#contents.view;
  }

  async load(paths: readonly string[], progress: (text: string) => void = () => {}): Promise<this> {
    return this.#settle(await new Loader(this.#contents, progress).load(paths));
  }

  /** Takes objects as one List of them would give them. */
  add(objects: readonly RawObject[], snapshot?: SnapshotHeader): this {
    const listing: Listing = { isList: true, isWhole: true, found: new Map() };
    for (const raw of objects) this.#contents.put(raw, listing);
    this.#contents.coverage.noteFile([listing]);
    if (snapshot) this.#contents.addSnapshotHeader(snapshot);
    return this.#settle();
  }

  now(): number {
    return this.#now;
  }

  staleness(): undefined {
    return undefined;
  }

  async served(): Promise<Served> {
    const kinds = [...this.#contents.raw.keys()].flatMap((kind) =>
      [...groupBy(this.#contents.find(kind, {}), ({ apiVersion = 'v1' }) => groupOf(apiVersion)).values()].map(
        ([first]) => ({
          ...namespaced(first.apiVersion ?? 'v1', kind),
          namespaced: Boolean(identityOf(first).namespace),
          shortNames: present([SHORT_NAMES[kind]]),
        }),
      ),
    );
    return { kinds, silent: [] };
  }

  async read<Parsed>(resource: Resource<Parsed>, scope: ReadScope): Promise<Parsed[]> {
    return this.#contents
      .find(resource.kind, scope)
      .filter((raw) => isOf(resource, raw))
      .map((raw) => resource.parse(raw));
  }

  async eventsOf({ kind, name, namespace, warnings }: EventScope): Promise<ClusterEvent[]> {
    this.#events ??= groupBy(this.#parseEvents(), ({ about }) => about.kind);
    return (kind ? (this.#events.get(kind) ?? []) : [...this.#events.values()].flat()).filter(
      ({ about, isWarning }) =>
        (!name || about.name === name) &&
        (!namespace || (about.namespace ?? namespace) === namespace) &&
        (!warnings || isWarning),
    );
  }

  logOf(request: LogRequest): Promise<string> {
    return this.#contents.logs.read(request, this.view);
  }

  async scaleOf(target: ObjectRef): Promise<Scale | undefined> {
    if (!this.#contents.raw.has(target.kind)) throw new Error(`the dump holds no ${target.kind}`);
    const [raw] = this.#contents.find(target.kind, target);
    if (!raw) return undefined;
    const { spec, status } = scalableSchema.parse(raw);
    const pairs = Object.entries(spec.selector?.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
    return { replicas: spec.replicas, selector: status?.selector ?? (pairs.join(',') || undefined) };
  }

  #settle(note?: string): this {
    const { coverage, clock, takenAt, hidesLabels } = this.#contents;
    coverage.settle();
    for (const { labels } of hidesLabels ? this.view.nodes : [])
      for (const [key, value] of Object.entries(labels)) if (/^x+$/.test(value)) this.view.hiddenLabels.add(key);
    const { now, ahead } = takenAt ? { now: takenAt, ahead: 0 } : clock.read();
    this.#now = now;
    this.notes = present([
      note,
      ahead > 0 && `I take the dump's time to be ${clockTime(now)}, despite ${count(ahead, 'object')} dated later.`,
    ]);
    return this;
  }

  #parseEvents(): ClusterEvent[] {
    return this.#contents.find('Event', {}).flatMap((raw) => {
      try {
        return isOf(events, raw) ? events.parse(raw) : [];
      } catch {
        const flaw = { object: { kind: 'Event', name: 'entries' }, why: 'some are malformed and left out' };
        this.view.flaws.set('Event', flaw);
        return [];
      }
    });
  }
}
