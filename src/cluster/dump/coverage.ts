import { getOrMake, unique } from '../../util/collections.js';
import type { ClusterView } from '../view.js';
import type { Type } from './kind-names.js';
import type { Place } from './layouts.js';
import { isOf } from './raw-object.js';

/** What one document held. */
export interface Listing {
  /** The kind of its items, where the list names it. */
  type?: Type;
  isList: boolean;
  /** It was read to its end, and is not one page of several. */
  isWhole: boolean;
  /** The namespaces of its objects, by kind. */
  found: Map<string, Set<string>>;
  /** It has the Service that every cluster has. */
  hasApiService?: boolean;
}

interface Reach {
  namespaces: Set<string>;
  isWhole: boolean;
  /** A tool chose what to take, so what lies outside the namespaces is known to be left out. */
  isChosen: boolean;
  /** The tool writes no file for a namespace that has none. */
  omitsEmpty: boolean;
}

/** What `kubectl cluster-info dump` prints for each namespace, in this order. */
const CLUSTER_INFO_RUN = 'Event ReplicationController Service DaemonSet Deployment ReplicaSet Pod'.split(' ');

/** Every cluster has it and nobody asks for it by name, so a tool that took it meant to take every namespace. */
const UNASKED_NAMESPACE = 'kube-public';

function namespacesIn(listings: readonly Listing[], kind?: string): string[] {
  const sets = listings.flatMap(({ found }) => (kind ? [found.get(kind) ?? []] : [...found.values()]));
  return unique(sets.flatMap((names) => [...names]));
}

/** Where a dump lists each kind in full, so that the lack of an object is a fact. */
export class Coverage {
  readonly #view: ClusterView;
  readonly #reach = new Map<string, Reach>();
  /** Those of a tool that omits empty lists. */
  readonly #visited = new Set<string>();
  readonly #failed = new Map<string, Set<string>>();
  /** Some of the dump is lost, and with it perhaps whole namespaces. */
  #hasLoss = false;

  constructor(view: ClusterView) {
    this.#view = view;
  }

  noteLoss(): void {
    this.#hasLoss = true;
  }

  noteFailure(kind: string, namespace = ''): void {
    getOrMake(this.#failed, kind, () => new Set()).add(namespace);
  }

  noteWhole(kind: string): void {
    this.#of(kind).isWhole = true;
  }

  noteFile(listings: readonly Listing[], place: Place = {}, byPath?: Type): void {
    const { holds, namespace = '' } = place;
    if (holds === 'list, if any') this.#visited.add(namespace);
    const loose: Listing[] = [];
    let last = '';
    let run: { namespace: string; from: number } | undefined;
    for (const [at, listing] of listings.entries()) {
      const { type, isList, isWhole, found } = listing;
      if (type?.kind === CLUSTER_INFO_RUN[0] && listings[at + 1]?.type?.kind === CLUSTER_INFO_RUN[1]) {
        // Empty lists name no namespace. All namespaces come in alphabetical order.
        const unnamed = last <= UNASKED_NAMESPACE ? UNASKED_NAMESPACE : last;
        const [only = unnamed, other] = namespacesIn(listings.slice(at, at + CLUSTER_INFO_RUN.length));
        run = other ? undefined : { namespace: only, from: at };
        last = only;
      }
      const isPlaced =
        isList &&
        (holds === 'list' || holds === 'list, if any' || (holds === 'typed list' && type)) &&
        namespacesIn([listing]).every((one) => one === namespace || !one);
      if (!isWhole || holds === 'sample') for (const kind of found.keys()) this.#of(kind).isChosen = true;
      else if (run && type && type.kind === CLUSTER_INFO_RUN[at - run.from]) this.#noteList(type, run.namespace);
      else if (isPlaced) this.#noteList(type ?? byPath, namespace, holds === 'list, if any');
      else loose.push(listing);
    }
    this.#noteLoose(loose);
  }

  /** Tells the view. */
  settle(): void {
    const view = this.#view;
    const listed = [...this.#reach.values()].flatMap(({ namespaces }) => [...namespaces]);
    const all = unique([UNASKED_NAMESPACE, 'default', 'kube-system', ...view.namespaces(), ...listed]).filter(Boolean);
    // A tool that goes from namespace to namespace may have stopped at any of them.
    const knowsNamespaces = this.#reach.get('Namespace')?.isWhole;
    view.absent.clear();
    view.extents.clear();
    view.failedLists.clear();
    for (const kind of view.catalog.keys()) {
      const reach = this.#reach.get(kind);
      if (reach?.isWhole) continue;
      const failed = new Set([...(this.#failed.get(kind) ?? [])].filter((one) => !reach?.namespaces.has(one)));
      if (failed.size > 0) view.failedLists.set(kind, failed);
      const omitted = reach?.omitsEmpty && !this.#hasLoss ? [...this.#visited].filter((one) => !failed.has(one)) : [];
      const namespaces = new Set([...(reach?.namespaces ?? []), ...omitted]);
      const isChosen = reach?.isChosen ?? false;
      if (!view.has(kind) && !(isChosen && namespaces.size > 0)) view.absent.add(kind);
      else if (this.#hasLoss || !all.every((one) => namespaces.has(one)))
        view.extents.set(kind, { namespaces, isChosen });
      else if (!knowsNamespaces) view.extents.set(kind, { namespaces, isChosen: false });
    }
  }

  #noteList(type: Type | undefined, namespace: string, omitsEmpty = false): void {
    const resource = type && this.#view.catalog.get(type.kind);
    if (!resource || !(isOf(resource, type) || type.apiVersion?.startsWith('extensions/'))) return;
    const reach = this.#of(resource.kind);
    reach.isChosen = true;
    reach.omitsEmpty ||= omitsEmpty;
    reach.isWhole ||= !resource.namespaced;
    if (namespace) reach.namespaces.add(namespace);
  }

  /** What `kubectl get` printed does not say what was asked for. */
  #noteLoose(listings: readonly Listing[]): void {
    for (const kind of unique(listings.flatMap(({ found }) => [...found.keys()]))) {
      const namespaces = namespacesIn(listings, kind);
      const reach = this.#of(kind);
      for (const namespace of namespaces) reach.namespaces.add(namespace);
      // Only a list of all namespaces has two of them, or the Service that every cluster has.
      reach.isWhole ||=
        namespaces.length > 1 ||
        namespaces[0] === '' ||
        (kind === 'Service' && listings.some(({ hasApiService }) => hasApiService));
    }
  }

  #of(kind: string): Reach {
    return getOrMake(this.#reach, kind, () => ({
      namespaces: new Set(),
      isWhole: false,
      isChosen: false,
      omitsEmpty: false,
    }));
  }
}
