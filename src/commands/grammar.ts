import { closest, distance } from 'fastest-levenshtein';
import { type Choice, NoAnswer } from '../report/no-answer.js';
import { clip } from '../report/words.js';
import { COMMANDS, type Command, readsCluster } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { readFlags } from './flags.js';
import { takeSelector } from './label-selector.js';
import { withOperands } from './operands.js';
import { commandMeant, isSentence } from './sentence.js';

/** The text is no command, and resembles none. It may still name something: "checkout is slow". */
export class NotACommand extends NoAnswer {}

const PHRASES: [RegExp, string][] = [
  [/^why pending(?= |$)/, 'why-pending'],
  [/^why[ -]no[ -]scale[ -]?down(?= |$)/, 'why-no-scale-down'],
  [/^why is (?!(?:it|this|that) )(.+) pending(?= |$)/, 'why-pending $1'],
  [/^(?:can(?: i| we)?|(?:is it )?(?:safe|ok) to) drain(?= |$)/, 'can-drain'],
  [/^kubectl (-n[ =]?\S+|--namespace[ =]\S+) (.+)/, 'kubectl $2 $1'],
  [/^(?:(?:please|pls|can|could|would|will|you|just|kubectl) )*(?:roll[ -]?back|rollout undo)(?= |$)/, 'rollback'],
  [/^(?:(?:please|pls|can|could|would|will|you|just|kubectl) )*(?:rollout )?(restart|scale|uncordon)(?= |$)/, '$1'],
  [/^check again$/, 'again'],
  [/^-*h(elp)?$/, 'help'],
];

/** Undoes what keyboards, phones and pasting do to a command. */
function plain(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/(^|\s)[—―]/g, '$1--')
    .replace(/[\p{Pd}−]/gu, '-')
    .replace(/[`"'“”„‘’«»*~]/g, '');
}

/** Kubernetes names are all lower case. */
export function tidyWords(text: string): string[] {
  const words = plain(text)
    .toLowerCase()
    .split(/\s+/)
    .map((word) => word.replace(/^[_(]{1,3}|[_)?!.,;:]{1,6}$/g, ''));
  return words.filter(Boolean);
}

/** Whether there is nothing here but flags. */
export function namesNoCommand(words: readonly string[]): boolean {
  const [first = '-'] = words;
  return first.startsWith('-') && readSentence(words.join(' ')).words.length === 0;
}

/** Things that people tell a bot to do, and that this one does not. None may be taken for a question. */
const MISSING_VERBS =
  /^(annotate|apply|bounce|cordon|create|delete|deploy|drain|edit|evict|exec|kill|label|patch|pause|reboot|redeploy|remove|resume|revert|rollout|scale-?(up|out|in)|start|stop|taint|undo|upgrade)$/;

const IN_ITS_PLACE: [RegExp, string][] = [
  [/^drain$/, 'can-drain NODE'],
  [/^(bounce|reboot|redeploy)$/, 'restart WORKLOAD'],
  [/^(revert|undo)$/, 'rollback WORKLOAD'],
  [/^(scale|start|stop)/, 'scale WORKLOAD N'],
];

/** The person's own words with one put right. They may hold a second mistake. */
function choicesFrom(corrected: string): Choice[] {
  try {
    return [{ label: corrected, request: parseCommand(corrected) }];
  } catch (error) {
    if (error instanceof NoAnswer) return [];
    throw error;
  }
}

function unknownCommand(word: string, words: string[]): NoAnswer {
  const known = Object.keys(COMMANDS);
  const isPartOf = (command: string): boolean => command.replaceAll('-', '').includes(word.replace(/[-_]/g, ''));
  const nearest = known.find((command) => word.length > 4 && isPartOf(command)) ?? closest(word.slice(0, 40), known);
  const isNear =
    isPartOf(nearest) ||
    distance(word.slice(0, 40), nearest) <= (nearest.length > 8 ? 3 : nearest.length > 4 ? 2 : 1) ||
    [...word].sort().join() === [...nearest].sort().join();
  const problem = `There is no command "${clip(word, 40)}".`;
  if (MISSING_VERBS.test(word))
    return new NoAnswer(
      `${problem} I change something only through a proposal that a second person approves. Nothing was done. Try: ${IN_ITS_PLACE.find(([verbs]) => verbs.test(word))?.[1] ?? 'help'}`,
    );
  if (!isNear) return new NotACommand(`${problem} Try: help`);
  const command = clip(words.map((other) => (other === word ? nearest : other)).join(' '), 300);
  return new NoAnswer(`${problem} Did you mean: ${command}`, choicesFrom(command));
}

const COURTESY = /^((please|pls|can|could|would|will|you|just) )+/;

/** Any text as a question: its words, and the command and flags that it seems to mean. */
export function readSentence(text: string): { request: Request; words: string[]; isSentence: boolean } {
  const all = tidyWords(text);
  let read: ReturnType<typeof readFlags> = { flags: {}, rest: all };
  try {
    read = readFlags(all);
  } catch (error) {
    // In prose, a dash need not begin a flag.
    if (!(error instanceof NoAnswer)) throw error;
  }
  const { flags, rest: words } = read;
  return { request: { ...flags, command: commandMeant(words) }, words, isSentence: isSentence(words) };
}

function asSentence(text: string, words: string[]): Request | undefined {
  const [verb = ''] = words.join(' ').replace(COURTESY, '').split(' ');
  if (MISSING_VERBS.test(verb)) throw unknownCommand(verb, words);
  const [first = ''] = words;
  if (Object.hasOwn(COMMANDS, first) && !readsCluster(first)) return undefined;
  const { request, isSentence: isOne } = readSentence(words.join(' '));
  // A mistyped flag after a command is an error, as ever.
  if (isOne && readsCluster(first)) readFlags(words);
  return isOne ? { ...request, sentence: text } : undefined;
}

function commandWords(text: string): string[] {
  const joined = PHRASES.reduce(
    (result, [phrase, command]) => result.replace(phrase, command),
    tidyWords(text).join(' '),
  );
  return joined.split(' ').filter(Boolean);
}

/** One grammar for the slash command, mentions and the terminal. Throws NoAnswer, and nothing else. */
export function parseCommand(text: string): Request {
  const { selector, rest } = commandWords(text).includes('can-drain') ? takeSelector(plain(text)) : { rest: text };
  if (!selector) return parseWords(text);
  const request = parseWords(rest);
  if (request.command !== 'can-drain') throw new NoAnswer('-l goes with can-drain.');
  if (request.name || request.sentence)
    throw new NoAnswer('can-drain takes a node or -l, not both. Put commas between the parts of a selector.');
  return { ...request, selector };
}

function parseWords(text: string): Request {
  const words = commandWords(text);
  const [first = 'help'] = words;
  const sentence = asSentence(text, words);
  if (sentence) return sentence;
  if (!first.startsWith('-') && !Object.hasOwn(COMMANDS, first)) throw unknownCommand(first, words);
  const { flags, rest } = readFlags(words);
  const [command = 'help', ...operands] = rest;
  if (!Object.hasOwn(COMMANDS, command)) throw unknownCommand(command, words);
  return command === 'help' ? { command } : withOperands({ command: command as Command, ...flags }, operands);
}
