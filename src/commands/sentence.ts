import { type ClusterCommand, readsCluster } from '../request/commands.js';
import { kindCalled } from '../subjects/registry.js';

/** Words that make a sentence of a command, and that name nothing. */
const EVERYDAY = new Set(
  `is isnt are arent was were has hasnt have does doesnt did do wont cant will can could not no keep keeps still so
  the my our this that it its there they them me you please in of on with for at about again now just always today
  recently why whys who what whats how show tell check look going getting being been happened happening
  broke broken changed change wrong up down slow stuck pending failing failed crashing crashlooping restarting
  flapping dying working running starting scheduled scaling ready healthy ok unschedulable anything everything`.split(
    /\s+/,
  ),
);

/** What a sentence asks for. The first that fits wins. */
const MEANINGS: [RegExp, ClusterCommand][] = [
  [/\b(who|what) (\w+ )?(broke|changed)\b|\b(whats|anything) changed?\b|\bchanges\b/, 'changes'],
  [/(^| )logs?( |$)/, 'logs'],
  [/(^| )events( |$)/, 'events'],
  [/(^| )(pending|unschedulable|not (being |getting )?scheduled)( |$)/, 'why-pending'],
  [/(^| )hpa( |$)/, 'hpa'],
];

/** Longer text is a pasted message, whose words are no request. */
const MOST_WORDS = 20;

/** Whether these words, without flags, are a person's own rather than a command and its operands. */
export function isSentence([first = '', ...rest]: readonly string[]): boolean {
  if (!readsCluster(first)) return rest.length > 0 && [first, ...rest].some((word) => EVERYDAY.has(word));
  // In `why deploy down`, "down" is a name.
  const isKindAndName = rest.length === 2 && kindCalled(rest[0] ?? '');
  return first !== 'reach' && rest.length > 1 && !isKindAndName && rest.some((word) => EVERYDAY.has(word));
}

export function commandMeant(words: readonly string[]): ClusterCommand {
  const [first = ''] = words;
  if (readsCluster(first) && first !== 'why') return first;
  return (words.length <= MOST_WORDS && MEANINGS.find(([pattern]) => pattern.test(words.join(' ')))?.[1]) || 'why';
}

/** The words that may be names. */
export function unusualWords(words: readonly string[]): string[] {
  return words.filter((word) => !EVERYDAY.has(word) && !readsCluster(word) && !kindCalled(word));
}

/** The words as `VERB NAME`, or nothing where they begin as a question does. */
export function asOrder(words: readonly string[]): string {
  const [first = ''] = words;
  if (EVERYDAY.has(first) || readsCluster(first)) return '';
  return words.filter((word) => !/^(the|my|our|now|please)$/.test(word)).join(' ');
}
