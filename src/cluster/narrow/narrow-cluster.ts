import { setFlagsFromString } from 'node:v8';
import { messageOf, NoAnswer } from '../../report/no-answer.js';
import { getOrMake, present, unique } from '../../util/collections.js';
import type { ApiClient } from '../api.js';
import { hasStatus } from '../api-error.js';
import { ApiSource, fieldIs } from '../api-source.js';
import { isNotInstalled, type Served, servedAs } from '../discovery.js';
import type { Catalog } from '../kinds.js';
import type { Meta } from '../objects/meta.js';
import { PAGE_PATIENCE, type Progress } from '../reflector.js';
import type { Endpoint, Resource } from '../resource.js';
import type { ClusterSource, LogRequest, ReadScope } from '../source.js';
import { NarrowView } from './narrow-view.js';
import { COST, costOf, isWhole, merged, type Part } from './part.js';

/** Each round costs a trip to the server and a run of the checks. Past this many, reading everything is quicker. */
const MOST_ROUNDS = 20;

/** A live cluster for one question, of which only the parts that the answer looks at are listed. */
export class NarrowCluster extends ApiSource implements ClusterSource {
  readonly view: NarrowView;
  readonly #progress: Progress | undefined;
  /** Reads beyond the view, so that no round repeats one. */
  readonly #reads = new Map<unknown, Map<string, Promise<unknown>>>();
  /** Why pods or nodes could not be listed, if not for lack of rights. */
  #failure: unknown;
  /** The kinds of which some list has worked. */
  readonly #listed = new Set<string>();
  #podsRefusal: unknown;

  constructor(catalog: Catalog, api: ApiClient, home = api.homeNamespace, progress?: Progress) {
    super(api);
    this.view = new NarrowView(catalog, home);
    this.#progress = progress;
    // Listing makes far more garbage than it keeps. Left alone, V8 lets the heap grow to four times what is live.
    setFlagsFromString('--heap-growing-percent=100');
  }

  staleness(): undefined {
    return undefined;
  }

  /**
   * Runs `work` until it has looked at nothing that the view lacks, and lists in between what it did lack.
   * That run cannot tell the view from a whole one. Also gives the kinds that it could not list everywhere it looked.
   */
  async complete<Result>(work: () => Promise<Result>): Promise<{ result: Result; refused: string[] }> {
    for (let round = 1; ; round++) {
      this.view.takeLooks();
      const attempt = work();
      await attempt.catch(() => {});
      // Pods that are refused in one place may be allowed at home.
      if (this.#seesNoPods()) this.view.whyRefused('Pod');
      const { lacking, refused } = this.view.takeLooks();
      const [first, ...later] = lacking;
      if (!first) {
        if (this.#seesNoPods())
          throw new NoAnswer(`${messageOf(this.#podsRefusal)} If you have rights in some namespace, name it with -n.`);
        return { result: await attempt, refused };
      }
      await this.load(round === MOST_ROUNDS ? [...lacking, ...this.everything()] : this.#worthReading(first, later));
    }
  }

  everything(): Part[] {
    return [...this.view.catalog.keys()].map((kind) => ({ kind }));
  }

  /** Throws where no answer could be trusted: the server gives nothing, or fails on pods or nodes. */
  async load(parts: readonly Part[]): Promise<void> {
    const needed = this.#merged(parts.filter((part) => this.view.lacks(part)));
    const listed = await Promise.all(needed.map((part) => this.#list(part)));
    if (this.#failure) throw this.#failure;
    const [error] = present(listed);
    if (error && this.#listed.size === 0 && !hasStatus(error, 403)) throw error;
    for (const kind of unique(needed.filter((part) => !isWhole(part)).map((part) => part.kind))) this.view.sort(kind);
  }

  override served(groups?: readonly string[]): Promise<Served> {
    return this.#once('kinds', groups, () => super.served(groups));
  }

  override async read<Parsed>(resource: Resource<Parsed>, scope: ReadScope, fields?: string): Promise<Parsed[]> {
    const key = [scope.namespace, scope.name, fields];
    return [...(await this.#once(resource, key, () => super.read(resource, scope, fields)))];
  }

  override logOf(request: LogRequest): Promise<string> {
    const { pod, container, previous, lines } = request;
    return this.#once('log', [pod.namespace, pod.name, container, previous, lines], () => super.logOf(request));
  }

  #once<Result>(sort: unknown, key: unknown, read: () => Promise<Result>): Promise<Result> {
    const reads = getOrMake(this.#reads, sort, () => new Map());
    return getOrMake(reads, JSON.stringify(key ?? null), read) as Promise<Result>;
  }

  #seesNoPods(): boolean {
    return Boolean(this.#podsRefusal) && !this.#listed.has('Pod');
  }

  #merged(parts: readonly Part[]): Part[] {
    return merged(parts, (kind) => !this.view.unread.has(kind));
  }

  /** Only the first lack is certain: after it the checks ran on too little. So the costly ones among the rest wait. */
  #worthReading(first: Part, later: readonly Part[]): Part[] {
    const hasSmall = later.some((part) => costOf(part) < COST.kind);
    const most = Math.min(costOf(first), hasSmall ? COST.somePods : COST.everyPod);
    const parts = this.#merged([first, ...later.filter((part) => costOf(part) <= most)]);
    return parts.filter((part) => part.kind === first.kind || costOf(part) < COST.everyPod);
  }

  /** Gives the error, if there was one. */
  async #list(part: Part): Promise<unknown> {
    const { kind } = part;
    const resource = this.view.catalog.get(kind);
    if (!resource) return undefined;
    try {
      const endpoint = resource.anyVersion
        ? await this.#once('version', kind, () => servedAs(this.api, resource))
        : resource;
      if (endpoint) await this.#fill(resource, endpoint, part);
      this.view.noteHeld(endpoint ? part : { kind });
      return undefined;
    } catch (error) {
      if (await isNotInstalled(this.api, resource, error)) return this.view.noteHeld({ kind });
      if ((kind === 'Pod' || kind === 'Node') && !hasStatus(error, 403)) this.#failure = error;
      if (kind === 'Pod') this.#podsRefusal ??= error;
      this.view.noteRefused(part, messageOf(error));
      return error;
    }
  }

  async #fill(resource: Resource<Meta>, endpoint: Endpoint, part: Part): Promise<void> {
    const { kind, namespace, name, node, isProbe } = part;
    const fields = present([name && fieldIs('metadata.name', name), node && fieldIs('spec.nodeName', node)]);
    const query = { fieldSelector: fields.join() || undefined, ...(isProbe && { limit: '1' }) };
    let loaded = 0;
    for await (const { items, metadata } of this.api.pages(endpoint, namespace, { query, timeout: PAGE_PATIENCE })) {
      if (loaded === 0 && isWhole(part)) this.view.clear(kind);
      for (const raw of items) this.view.put(resource, raw);
      loaded += items.length;
      this.#listed.add(kind);
      if (isProbe && loaded > 0) return;
      this.#progress?.(kind, loaded, metadata.remainingItemCount ?? 0);
    }
  }
}
