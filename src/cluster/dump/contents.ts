import { NoAnswer } from '../../report/no-answer.js';
import { getOrMake, present } from '../../util/collections.js';
import type { Catalog } from '../kinds.js';
import { toTime } from '../objects/meta.js';
import { groupOf } from '../resource.js';
import type { ReadScope } from '../source.js';
import { ClusterView } from '../view.js';
import { Clock, tidy } from './clock.js';
import { Coverage, type Listing } from './coverage.js';
import { Logs } from './logs.js';
import { identityOf, isOf, type RawObject } from './raw-object.js';
import type { SnapshotHeader } from './snapshot-header.js';
import { inCurrentVersion } from './versions.js';

/** All that has been read from a dump's files. */
export class Contents {
  readonly view: ClusterView;
  readonly coverage: Coverage;
  readonly clock = new Clock();
  readonly logs = new Logs();
  /** Everything but pods and Secrets as it was written: by kind, namespace, and name with its API group. */
  readonly raw = new Map<string, Map<string, Map<string, RawObject>>>();
  /** The API groups in those keys. */
  readonly #groups = new Set<string>();
  /** Why a snapshot lacks a kind that the view does not hold. */
  readonly #unread = new Map<string, string>();
  /** The time in a snapshot's header. */
  takenAt = 0;
  hasSecrets = false;
  /** Its nodes come from a tool that blanks the values of some labels. */
  hidesLabels = false;

  constructor(catalog: Catalog) {
    this.view = new ClusterView(catalog);
    this.view.partial = true;
    this.coverage = new Coverage(this.view);
  }

  /** Says whether it is an object of a cluster. Tools describe their own settings with a kind too, but no name. */
  put(written: RawObject, listing: Listing): boolean {
    if (written.kind === 'Secret') {
      this.hasSecrets = true;
      return true;
    }
    const newest = tidy(written);
    const raw = inCurrentVersion(written);
    const { kind } = raw;
    const { name, namespace = '' } = identityOf(raw);
    const known = this.view.catalog.get(kind);
    const resource = known && isOf(known, raw) ? known : undefined;
    if (!resource && !name && kind !== 'Event') return false;
    this.clock.note(raw, newest, Boolean(resource) || kind === 'Lease');
    if (resource) {
      const stored = this.view.put(resource, raw);
      getOrMake(listing.found, kind, () => new Set()).add(resource.namespaced ? (stored.namespace ?? '') : '');
      listing.hasApiService ||= kind === 'Service' && name === 'kubernetes' && stored.namespace === 'default';
    } else {
      this.view.otherNamespaces.add(namespace);
      if (kind === 'Event') getOrMake(listing.found, kind, () => new Set()).add(namespace);
    }
    if (kind !== 'Pod') this.#keep(raw, namespace, name ?? '');
    return true;
  }

  addSnapshotHeader({ takenAt, kinds, unread }: SnapshotHeader): void {
    this.takenAt = Math.max(this.takenAt, toTime(takenAt) ?? 0);
    for (const kind of kinds) this.coverage.noteWhole(kind);
    for (const [kind, reason] of Object.entries(unread))
      (this.view.holds(kind) ? this.view.unread : this.#unread).set(kind, reason);
    if (kinds.length > 0) this.view.partial = false;
  }

  find(kind: string, { namespace, name }: ReadScope): RawObject[] {
    const table = this.raw.get(kind);
    const refusal = this.#unread.get(kind);
    if (refusal && !table) throw new NoAnswer(refusal);
    const scoped = namespace ? present([table?.get(namespace)]) : [...(table?.values() ?? [])];
    return scoped.flatMap((objects) =>
      name ? present([...this.#groups].map((group) => objects.get(`${name} ${group}`))) : [...objects.values()],
    );
  }

  /** Overlapping files must not count an object twice. The later wins, but for a snapshot's second, reduced copy of a ConfigMap. */
  #keep(raw: RawObject, namespace: string, name: string): void {
    const objects = getOrMake(
      getOrMake(this.raw, raw.kind, () => new Map()),
      namespace,
      () => new Map(),
    );
    const group = groupOf(raw.apiVersion ?? '');
    const key = `${name} ${group}`;
    this.#groups.add(group);
    if (raw.kind !== 'ConfigMap' || !objects.has(key)) objects.set(key, raw);
  }
}
