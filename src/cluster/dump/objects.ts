import type { Contents } from './contents.js';
import type { Listing } from './coverage.js';
import type { Document } from './documents.js';
import type { KindNames, Type } from './kind-names.js';
import { type Fields, fieldsOf, identityOf, isFields, isManifest, type RawObject, textOf } from './raw-object.js';
import { parseSnapshotHeader } from './snapshot-header.js';

const INTERNAL_FORM = "an old kubectl wrote it in its internal form, not in the API's; dump again with a current one";

function isList(value: unknown): value is Fields {
  if (!isFields(value) || !(Array.isArray(value.items) || value.items === null)) return false;
  return textOf(value.kind)?.endsWith('List') ?? true;
}

/** Insights keeps neither an event's name nor its object. */
function withIdentity(entry: Fields): Fields {
  const { metadata, namespace, lastTimestamp, reason, message } = entry;
  if (metadata || !(namespace && lastTimestamp && reason)) return entry;
  return { ...entry, metadata: { namespace, name: `${lastTimestamp} ${message}` }, involvedObject: { namespace } };
}

/** Takes the objects out of one file's documents. */
export class ObjectReader {
  readonly listings: Listing[] = [];
  objects = 0;
  /** How many entries were no Kubernetes object. */
  strays = 0;
  /** How many documents were left out as manifests. */
  manifests = 0;
  readonly #contents: Contents;
  readonly #kinds: KindNames;
  readonly #byPath: Type | undefined;
  readonly #takesManifests: boolean;

  constructor(contents: Contents, kinds: KindNames, byPath: Type | undefined, takesManifests: boolean) {
    this.#takesManifests = takesManifests;
    this.#contents = contents;
    this.#kinds = kinds;
    this.#byPath = byPath;
  }

  /** Whether it has told anything about a cluster, if only that there is none of some kind. */
  get hasRead(): boolean {
    return this.objects > 0 || (this.strays === 0 && this.listings.some(({ isList }) => isList));
  }

  /** Pauses after each batch of a long list. */
  *read({ value, items = [] }: Document): Generator<void> {
    if (value === null || value === undefined) return;
    const list = isList(value) ? value : undefined;
    if (!list && isFields(value)) {
      if (textOf(value.selfLink) && 'Items' in value) throw new Error(INTERNAL_FORM);
      if (!this.#takesManifests && value.kind && identityOf(value).name && isManifest(value)) {
        this.manifests++;
        return;
      }
    }
    const snapshot = list?.kubetriage ? parseSnapshotHeader(list.kubetriage) : undefined;
    const type = list && this.#typeOfItems(list);
    const listing: Listing = {
      type,
      isList: Boolean(list || (Array.isArray(value) && this.#byPath)),
      isWhole: false,
      found: new Map(),
    };
    this.listings.push(listing);
    this.#collect(value, listing);
    for (const batch of items) {
      this.#collect(batch, listing, type);
      yield;
    }
    listing.isWhole = !fieldsOf(list?.metadata).continue;
    if (snapshot) this.#contents.addSnapshotHeader(snapshot);
  }

  /** The API's own lists, such as PodList, name the kind once for all items. */
  #typeOfItems(list: Fields): Type | undefined {
    const kind = textOf(list.kind)?.replace(/List$/, '');
    return kind ? { kind, apiVersion: textOf(list.apiVersion) } : this.#kinds.ofLink(list);
  }

  #collect(entry: unknown, listing: Listing, byList?: Type): void {
    if (entry === null) return;
    if (Array.isArray(entry)) for (const item of entry) this.#collect(item, listing, byList);
    else if (isList(entry)) this.#collect(entry.items, listing, this.#typeOfItems(entry));
    else {
      const object = this.#withKind(withIdentity(fieldsOf(entry)), byList);
      if (object && this.#contents.put(object, listing)) this.objects++;
      else this.strays++;
    }
  }

  #withKind(entry: Fields, byList: Type | undefined): RawObject | undefined {
    const kind = textOf(entry.kind);
    const guessed = (): Type | undefined =>
      identityOf(entry).name ? (this.#kinds.ofLink(entry) ?? this.#byPath ?? this.#kinds.ofShape(entry)) : undefined;
    const type = kind ? { kind, apiVersion: byList?.apiVersion } : (byList ?? guessed());
    return type && Object.assign(entry, { kind: type.kind, apiVersion: textOf(entry.apiVersion) || type.apiVersion });
  }
}
