import { NoAnswer } from '../../report/no-answer.js';
import { list } from '../../report/text.js';
import { count } from '../../report/words.js';
import { present } from '../../util/collections.js';
import { describeParseError } from '../view.js';
import type { Contents } from './contents.js';
import { documentsOf, startsLikeObjects } from './documents.js';
import { type Entry, entriesOf } from './entries.js';
import { failedLists } from './failed-lists.js';
import { KindNames } from './kind-names.js';
import { type Place, placeOf } from './layouts.js';
import { CutOff, LIMITS, megabytes, TooLarge } from './limits.js';
import { ObjectReader } from './objects.js';
import { decode, displayName, peek, readText, refuseLongText } from './read-text.js';

const DATA_FILE = /\.(json|ya?ml)$/i;
/** Names that people give to saved output. Such a file is read if it starts as that does. */
const SAVED_OUTPUT = /(\.(txt|out|dump)|\/[^/.]+)$/i;
const NO_OBJECTS =
  'it holds no Kubernetes objects; expected what `kubectl get … -o json`, `-o yaml` or `kubectl cluster-info dump` prints, or a support bundle';

/** Reads what each --from names into the contents, and says what it could not. */
export class Loader {
  readonly #contents: Contents;
  readonly #kinds: KindNames;
  readonly #progress: (text: string) => void;
  /** How many files gave objects or logs, and how much text the objects were. */
  readonly #read = { files: 0, characters: 0, hasObjects: false };
  readonly #passedOver: Pick<Entry, 'name' | 'origin'>[] = [];
  #manifests = 0;
  /** Why the latest file gave nothing. */
  #lastTrouble: string | undefined;

  constructor(contents: Contents, progress: (text: string) => void) {
    this.#contents = contents;
    this.#kinds = new KindNames(contents.view.catalog);
    this.#progress = progress;
  }

  /** Returns a note on what was left out, if anything was. */
  async load(paths: readonly string[]): Promise<string | undefined> {
    for (const path of paths) await this.#loadPath(path);
    if (this.#read.files === 0)
      throw new NoAnswer(`Cannot read ${displayName(paths.at(-1) ?? '')}: ${this.#lastTrouble ?? NO_OBJECTS}`);
    const named = this.#passedOver.filter(({ origin }) => origin === 'named').map(({ name }) => name);
    const passedOver = `${count(this.#passedOver.length, 'file')} without objects or container logs`;
    const left = present([
      !this.#read.hasObjects && `took ${count(this.#read.files, 'file')} for container logs and found no objects`,
      this.#passedOver.length > 0 && `passed over ${passedOver}${named.length > 0 ? ` (${list(named, 3)})` : ''}`,
      this.#manifests > 0 && `left out ${count(this.#manifests, 'manifest')} that no cluster has stored`,
      this.#contents.hasSecrets && 'skipped its Secrets',
    ]);
    return left.length > 0 ? `In the dump, I ${left.join(', and ')}.` : undefined;
  }

  async #loadPath(path: string): Promise<void> {
    const before = this.#read.files;
    let isBundle = true;
    this.#lastTrouble = undefined;
    try {
      for await (const entry of entriesOf(path)) {
        isBundle = entry.origin !== 'named';
        const place = placeOf(entry.path);
        await this.#loadEntry(entry, place).catch((error: unknown) => {
          if (!isBundle || error instanceof TooLarge) throw error;
          this.#lastTrouble = `${entry.name}: ${describeParseError(error)}`;
          const isUnchecked = Boolean(place.pod || (place.word && !this.#kinds.ofWord(place.word)));
          this.#lose(entry.name, describeParseError(error), isUnchecked);
        });
      }
      if (isBundle && this.#read.files === before) throw new Error(this.#lastTrouble ?? NO_OBJECTS);
    } catch (error) {
      if (!(error instanceof CutOff && this.#read.files > before))
        throw new NoAnswer(`Cannot read ${displayName(path)}: ${describeParseError(error)}`);
      this.#lose(displayName(path), error.message);
    }
  }

  async #loadEntry(entry: Entry, place: Place): Promise<void> {
    const { logs } = this.#contents;
    const isLog = place.holds === 'log' || place.holds === 'previous log';
    if (entry.isLink) {
      if (DATA_FILE.test(entry.path))
        this.#lose(entry.name, 'it is a link, which is not followed; name it with --from');
      // Troubleshoot links to logs that it also holds.
      else if (!isLog) this.#passedOver.push(entry);
    } else if (isLog && entry.origin !== 'named') {
      await logs.add(entry, place);
      this.#read.files++;
    } else if (this.#kinds.ofWord(place.word)?.kind === 'Secret') this.#contents.hasSecrets = true;
    else {
      const text = await this.#textOf(entry, place);
      if (text === undefined) this.#passedOver.push(entry);
      else if (place.holds === 'failures') this.#noteFailures(text, place);
      // Someone may have saved a dump under a name that a log could have.
      else if (isLog && !startsLikeObjects(text)) {
        logs.addText(place, text);
        this.#read.files++;
      } else await this.#loadObjects(entry, place, text);
    }
  }

  #noteFailures(text: string, place: Place): void {
    for (const { word, namespace } of failedLists(text, place)) {
      const type = this.#kinds.ofWord(word);
      if (type) this.#contents.coverage.noteFailure(type.kind, namespace);
    }
  }

  /** Nothing for a file that cannot hold objects. */
  async #textOf({ origin, path, size = 0, bytes }: Entry, { holds }: Place): Promise<string | undefined> {
    const isExpected = origin === 'named' || DATA_FILE.test(path);
    if (holds === 'nothing' || !(isExpected || SAVED_OUTPUT.test(path))) return undefined;
    const { head, all, close } = await peek(bytes());
    try {
      if (!isExpected && !startsLikeObjects(decode(head))) return undefined;
      refuseLongText(size);
      return await readText(all);
    } finally {
      await close();
    }
  }

  async #loadObjects(entry: Entry, place: Place, text: string): Promise<void> {
    const { coverage, logs, view } = this.#contents;
    const byPath = this.#kinds.ofWord(place.word);
    // A failed `kubectl get > FILE` leaves this. The other files can still be read.
    if (!/\S/.test(text) && (entry.origin === 'named' || byPath)) {
      this.#lastTrouble = entry.origin === 'named' ? 'it is empty' : `${entry.name} is empty`;
      return this.#lose(entry.name, 'it is empty');
    }
    this.#read.characters += text.length;
    if (this.#read.characters > LIMITS.objectBytes)
      throw new TooLarge(`the dump's objects are over the limit of ${megabytes(LIMITS.objectBytes)} in all`);
    // People keep dumps beside their manifests, which would pass for broken objects or replace the real ones.
    const takesManifests = entry.origin === 'named' || Boolean(place.holds);
    const reader = new ObjectReader(this.#contents, this.#kinds, byPath, takesManifests);
    let hasLogs = false;
    try {
      this.#progress(`Reading ${entry.name}`);
      const documents = documentsOf(text, (log) => {
        logs.keep(log, log.text);
        hasLogs = true;
      });
      for await (const document of documents)
        for (const _ of reader.read(document))
          this.#progress(`Reading ${entry.name}: ${count(reader.objects, 'object')}`);
    } catch (error) {
      for (const listing of reader.listings) listing.isWhole &&= Boolean(listing.type);
      // Bundles hold command output and templates under these names too. They are no loss.
      if (entry.origin === 'named' || byPath || /\b(apiVersion|metadata|selfLink)\b/.test(text)) throw error;
    } finally {
      coverage.noteFile(reader.listings, place, byPath);
      if (reader.hasRead || hasLogs) this.#read.files++;
      this.#read.hasObjects ||= reader.hasRead;
      this.#contents.hidesLabels ||= Boolean(place.hidesLabels);
    }
    this.#manifests += reader.manifests;
    if (!reader.hasRead && !hasLogs) {
      if (reader.manifests === 0) this.#passedOver.push(entry);
      else
        this.#lastTrouble ??= `${entry.name} is a manifest, not an object from a cluster; name it with --from to read it`;
    } else if (reader.strays > 0) {
      const why = `${count(reader.strays, 'entry')} without a kind left out`;
      view.flaws.set(entry.name, { object: { kind: 'File', name: entry.name }, why });
    }
  }

  /** `aside`: it is a log, or of a kind that has no checks. */
  #lose(name: string, why: string, aside = false): void {
    if (!aside) this.#contents.coverage.noteLoss();
    this.#contents.view.flaws.set(name, { object: { kind: 'File', name }, why, aside });
  }
}
