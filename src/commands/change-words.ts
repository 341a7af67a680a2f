import { NoAnswer } from '../report/no-answer.js';
import type { ChangeCommand } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { kindCalled } from '../subjects/registry.js';

type Figures = Pick<Request, 'revision' | 'replicas'>;

export function readCount(what: string, word = ''): number {
  if (!/^\d{1,9}$/.test(word)) throw new NoAnswer(`${what} takes a whole number.`);
  return Number(word);
}

/** The words that people put around the name, as in "scale the web deployment up to 5 replicas". */
const FILLER = /^(the|my|our|it|this|that|now|please|pls|to|revision|rev|replicas?)$/;
const DIRECTION = /^(up|down|out|back|by)$/;
const PODS = /^pods?$/;

/** What is left names the object, with its kind first. */
function withoutFiller(words: readonly string[]): string[] {
  const rest = words.filter((word) => !FILLER.test(word) && !DIRECTION.test(word));
  if (PODS.test(rest.at(-1) ?? '')) rest.pop();
  const [first = '', second = ''] = rest;
  return rest.length === 2 && kindCalled(second) && !kindCalled(first) ? [second, first] : rest;
}

/** Takes the revision or the number of replicas, and any filler, out of the operands. */
export function takeFigure(command: ChangeCommand, operands: string[], flags: Figures): Figures {
  const key = command === 'scale' ? 'replicas' : command === 'rollback' ? 'revision' : undefined;
  const at = key ? operands.findLastIndex((word) => /^\d+$/.test(word)) : -1;
  const figure = at >= 0 ? readCount(command, operands.splice(at, 1)[0]) : undefined;
  // "scale up web 2" could mean by two, or to two.
  if (figure !== undefined && operands.some((word) => DIRECTION.test(word)) && !operands.slice(0, at).includes('to'))
    throw new NoAnswer(`Give the number to end with, as in: ${command} web to ${figure}`);
  operands.splice(0, operands.length, ...withoutFiller(operands));
  if (key && figure !== undefined && flags[key] !== undefined && flags[key] !== figure)
    throw new NoAnswer(`Two numbers were given: ${figure} and ${flags[key]}.`);
  const value = key && (figure ?? flags[key]);
  if (command === 'scale' && value === undefined)
    throw new NoAnswer('scale takes a number of replicas, as in: scale web 5');
  return key && value !== undefined ? { [key]: value } : {};
}
