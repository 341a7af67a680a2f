import type { Requirement } from '../cluster/selector.js';
import { NoAnswer } from '../report/no-answer.js';
import { clip } from '../report/words.js';

const WORD = '[A-Za-z0-9](?:[\\w.-]*[A-Za-z0-9])?';
const KEY = `(?:${WORD}/)?${WORD}`;
const VALUE = new RegExp(`^(?:${WORD})?$`);
const ABSENT = `!\\s*(?<absent>${KEY})`;
const COMPARED = `\\s*(?<sign>==?|!=)(?:\\s*(?<value>${WORD}))?|\\s*(?<bound>[<>])\\s*(?<limit>\\d+)`;
const AMONG = '\\s+(?<among>in|notin)\\s*\\((?<values>[^()]*)\\)';
const REQUIREMENT = new RegExp(`^\\s*(?:${ABSENT}|(?<key>${KEY})(?:${COMPARED}|${AMONG})?)(?<comma>\\s*,)?`, 'i');
/** What may follow a selector: the end of a sentence, and then a flag or a plain word. */
const AFTER = /^[_)?!.]{0,6}(?:\s*$|\s+-|\s+(?!(?:not)?in\b)[\w./-]+[?!]*(?:\s|$))/i;
const FLAG = /(?<=^|\s)(?:-+selector(?=[=\s]|$)|-l)=?/i;

function requirementOf(parts: Record<string, string | undefined>): Requirement {
  const { absent, key = '', sign, value = '', bound, limit = '', among, values = '' } = parts;
  if (absent) return { key: absent, operator: 'DoesNotExist', values: [] };
  if (sign) return { key, operator: sign === '!=' ? 'NotIn' : 'In', values: [value] };
  if (bound) return { key, operator: bound === '>' ? 'Gt' : 'Lt', values: [limit] };
  if (!among) return { key, operator: 'Exists', values: [] };
  const operator = among.toLowerCase() === 'in' ? 'In' : 'NotIn';
  return { key, operator, values: values.split(',').map((one) => one.trim()) };
}

/** Reads kubectl's selector syntax from the start of the text. Throws NoAnswer. */
export function readSelector(text: string): { requirements: Requirement[]; rest: string } {
  const invalid = new NoAnswer(
    `${/^\s*(-|$)/.test(text) ? 'The selector is missing' : `"${clip(text.trim(), 80)}" is not a label selector`}. Write it as for kubectl, with commas between its parts: pool=blue,zone in (a,b),!spot`,
  );
  const requirements: Requirement[] = [];
  let rest = text;
  for (let more = true; more; ) {
    const match = REQUIREMENT.exec(rest);
    if (!match?.groups) throw invalid;
    requirements.push(requirementOf(match.groups));
    rest = rest.slice(match[0].length);
    more = match.groups.comma !== undefined;
  }
  if (!AFTER.test(rest) || !requirements.every(({ values }) => values.every((value) => VALUE.test(value))))
    throw invalid;
  return { requirements, rest };
}

function spell({ key, operator, values }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (operator === 'Gt' || operator === 'Lt') return `${key}${operator === 'Gt' ? '>' : '<'}${values[0]}`;
  if (values.length > 1) return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
}

export function spellSelector(requirements: readonly Requirement[]): string {
  return requirements.map(spell).join(',');
}

/** Lifts `-l SELECTOR` out of a command before the rest is lower-cased, since labels have a case. */
export function takeSelector(text: string): { selector?: string; rest: string } {
  const flag = FLAG.exec(text);
  if (!flag) return { rest: text };
  const { requirements, rest } = readSelector(text.slice(flag.index + flag[0].length));
  if (FLAG.test(rest)) throw new NoAnswer('Give -l once, with commas between its parts.');
  return { selector: spellSelector(requirements), rest: `${text.slice(0, flag.index)} ${rest}` };
}
