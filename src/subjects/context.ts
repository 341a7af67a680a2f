import type { Kind } from '../cluster/kinds.js';
import type { ClusterView } from '../cluster/view.js';
import type { ClusterConfig } from '../config/config.js';
import { type Ceilings, DEFAULT_REMEDIATION } from '../config/config.js';
import type { Unchecked } from '../report/report.js';
import { type Phrase, partsOf, revealing, text } from '../report/text.js';
import { duration } from '../report/words.js';
import { getOrMake } from '../util/collections.js';
/** What every check is given: the cluster, the clock, and a place to say what it could not check. */
export class CheckContext {
  readonly view: ClusterView;
  readonly now: number;
  readonly settings: ClusterConfig;
  /** The ceilings that a suggested fix must keep within. */
  readonly ceilings: Ceilings;
  readonly #unchecked = new Map<string, Unchecked<Phrase>>();
  readonly #computed = new Map<unknown, unknown>();

  constructor(
    view: ClusterView,
    now: number,
    settings: ClusterConfig,
    ceilings: Ceilings = DEFAULT_REMEDIATION.ceilings,
  ) {
    this.ceilings = ceilings;
    this.view = view;
    this.now = now;
    this.settings = settings;
  }

  get unchecked(): Unchecked<Phrase>[] {
    return [...this.#unchecked.values()];
  }

  /** Something that the answer needed and could not see. The answer can no longer be healthy. */
  skip(what: Phrase, why: Phrase): void {
    this.#unchecked.set(JSON.stringify(partsOf(what)), { what, why });
  }

  /** Something that was not looked at, and that the verdict does not rest on. */
  skipAside(what: Phrase, why: Phrase): void {
    getOrMake(this.#unchecked, JSON.stringify(partsOf(what)), () => ({ what, why, aside: true }));
  }

  /** Whether the lack of an object of this kind is a fact, in one namespace or in all. If not, that is a gap in the answer. */
  knows(kind: Kind, namespace?: string): boolean {
    const why = this.view.whyUnseen(kind, namespace);
    if (why) this.skip(`${this.view.extents.has(kind) ? 'other ' : ''}${kind} objects`, why);
    return !why;
  }

  /** The same, where a wrong guess at what `kubectl get` was asked for would blame a missing object. */
  knowsIn(kind: Kind, namespace: string | undefined): boolean {
    if (!this.knows(kind, namespace)) return false;
    const isCovered = this.view.covers(kind, namespace);
    if (!isCovered)
      this.skip(
        text`${kind} objects in ${revealing({ namespace, name: '' }, namespace ?? '')}`,
        'the dump holds none of that namespace',
      );
    return isCovered;
  }

  /** For a claim about every namespace. What `kubectl get` printed for one looks just like a cluster that has only one. */
  knowsEverywhere(kind: 'Pod' | 'PodDisruptionBudget'): boolean {
    if (!this.knows(kind)) return false;
    if (!this.view.covers(kind, undefined))
      this.skipAside(
        `${kind} objects of other namespaces`,
        `${this.view.describeExtent(kind)}, and I take it that there are no more; if there are, ${this.view.howToAdd(kind)}`,
      );
    return true;
  }

  /** `compute`, once for each answer. */
  once<Value>(compute: (context: CheckContext) => Value): Value {
    return getOrMake(this.#computed, compute, () => compute(this)) as Value;
  }

  /** Zero when the time is unknown. */
  since(time: number | undefined): number {
    return time === undefined ? 0 : this.now - time;
  }

  /** Whether a state began less than `span` ago. One with no known start is not excused. */
  isRecent(time: number | undefined, span: number): boolean {
    return time !== undefined && this.now - time < span;
  }

  ago(time: number | undefined): string {
    return time === undefined ? 'at an unknown time' : `${duration(this.since(time))} ago`;
  }
}
