import { parseDuration } from '../cluster/quantity.js';
import { NoAnswer } from '../report/no-answer.js';
import { clip } from '../report/words.js';
import type { Request } from '../request/request.js';
import { MINUTE } from '../util/time.js';
import { readCount } from './change-words.js';

const NAME = /^[a-z0-9]([a-z0-9._:-]{0,251}[a-z0-9])?$/;

export function checkName(what: string, name: string | undefined): string {
  if (!name) throw new NoAnswer(`A ${what} is missing.`);
  if (!NAME.test(name)) throw new NoAnswer(`"${clip(name, 60)}" is not a valid ${what}.`);
  return name;
}

export function readSince(word = ''): number {
  const since = parseDuration(word);
  if (!since || since < MINUTE) throw new NoAnswer('--since takes a minute or more, as in 30m, 2h or 1d.');
  return since;
}

export function readFlags(words: string[]): { flags: Omit<Request, 'command'>; rest: string[] } {
  const flags: Omit<Request, 'command'> = {};
  const rest: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const [, flag, attached] = /^-+([^=]+)(?:=(.*))?$/.exec(word) ?? [];
    const value = (): string | undefined => attached || words[++at];
    if (flag === undefined) rest.push(word);
    else if (flag === 'n' || flag === 'namespace') flags.namespace = checkName('namespace name', value());
    else if (flag === 'a' || flag === 'all-namespaces') flags.allNamespaces = true;
    else if (flag === 'cluster') flags.cluster = checkName('cluster name', value());
    else if (flag === 'c' || flag === 'container') flags.container = checkName('container name', value());
    else if (flag === 'since') flags.since = readSince(value());
    else if (flag === 'to' || flag === 'to-revision') flags.revision = readCount('--to', value());
    else if (flag === 'replicas') flags.replicas = readCount('--replicas', value());
    else if (flag === 'detail') flags.detail = true;
    else if (flag === 'l' || flag === 'selector') throw new NoAnswer('-l goes with can-drain.');
    else if (flag === 'max-pods') {
      flags.maxPods = Number(value());
      if (!Number.isInteger(flags.maxPods) || flags.maxPods < 1 || flags.maxPods > 10_000)
        throw new NoAnswer('--max-pods takes a whole number from 1 to 10000.');
    } else if (/^-n/.test(word)) flags.namespace = checkName('namespace name', word.slice(2));
    else
      throw new NoAnswer(
        `Unknown flag ${clip(word, 40)}. The flags are -n, -A, -c, -l, --cluster, --detail, --since, --to and --max-pods.`,
      );
  }
  return { flags, rest };
}
