import { stripVTControlCharacters } from 'node:util';
import type { ContainerStatus, Pod } from '../../../cluster/objects/pod.js';
import { kubectl } from '../../../report/kubectl.js';
import { maskCredentials } from '../../../report/mask.js';
import { join, type Phrase, quoted } from '../../../report/text.js';
import { lastExit } from '../containers/runs.js';
import type { ContainerEvidence } from '../evidence.js';
import {
  isEpilogue,
  isError,
  isFrame,
  isGrave,
  isProgress,
  isRetry,
  isRoutine,
  isShutdown,
  LONGEST_LINE,
} from './sorts.js';

/** How far before the line that tells most a program's last words may begin, not counting stack frames. */
const MOST_LAST_WORDS = 15;
/** Such as a hint or a usage line. */
const MOST_AFTERWORDS = 2;
const MOST_SHOWN = 8;
const SPRING_FAILURE = 'APPLICATION FAILED TO START';

/** The termination message stands in where there is no log. */
export function linesOf({ log, status }: Pick<ContainerEvidence, 'log' | 'status'>): string[] {
  const lines = log?.length ? log : maskCredentials(lastExit(status)?.message ?? '').split('\n');
  return lines.map((line) => stripVTControlCharacters(line.slice(0, LONGEST_LINE)).trimEnd());
}

/** Where an error set off an orderly shutdown, whose routine lines may be many, the index of that error. */
function shutdownCause(lines: readonly string[]): number | undefined {
  const at = lines.findLastIndex((line) => !isRoutine(line) && !isEpilogue(line));
  const [line = '', last = ''] = [lines[at], lines.at(-1)];
  const isFinal = isGrave(line) || (isError(line) && isShutdown(line));
  return isFinal && isShutdown(last) && isShutdown(`${line} ${lines[at + 1]}`) ? at : undefined;
}

/** The end of a log without its stack frames. */
export function lastWordsOf(evidence: Pick<ContainerEvidence, 'log' | 'status'>): string[] {
  const all = linesOf(evidence);
  const words = all.filter((line, at) => !isFrame(line, all[at - 1]));
  // A log of nothing but frames is still not an empty one.
  const lines = words.length > 0 ? words : all.filter(Boolean);
  return lines.slice(Math.max(0, (shutdownCause(lines) ?? lines.length - 1) + 1 - MOST_LAST_WORDS));
}

/** The index of the line most likely to say why a program ended. What it outlived is never that line. */
function tellingIndex(lines: readonly string[]): number {
  // Spring Boot puts the reason under a banner.
  const heading = lines.lastIndexOf('Description:');
  if (lines[heading - 2] === SPRING_FAILURE && lines[heading + 1]) return heading + 1;
  const cause = shutdownCause(lines);
  if (cause !== undefined) return cause;
  const last = lines.length - 1;
  const progress = lines.findLastIndex(isProgress);
  const latest = (test: (line: string) => boolean): number =>
    lines.findLastIndex((line, at) => at > progress && !isEpilogue(line) && test(line));
  const isFinal = (line: string): boolean => !isRoutine(line) && !isRetry(line);
  const grave = latest((line) => isFinal(line) && isGrave(line));
  const error = latest((line) => isFinal(line) && isError(line));
  return [grave, error, latest(() => true)].find((at) => at >= 0) ?? last;
}

/** A JSON line spends its first hundred characters on the time and the like, so its message and error are quoted. */
function gistOf(line: string): string {
  if (!line.startsWith('{')) return line;
  const [message, error] = [/"(?:msg|message)": ?"((?:[^"\\]|\\.)+)"/, /"(?:err|error)": ?"((?:[^"\\]|\\.)+)"/].map(
    (pattern) => pattern.exec(line)?.[1],
  );
  return message && error ? `${message}: ${error}` : line;
}

export function tellingLine(lines: readonly string[]): string | undefined {
  const at = tellingIndex(lines);
  // .NET gives a message's level and source a line of their own.
  const isHeading = /^(crit|fail): \S+$/.test(lines[at] ?? '');
  return lines[at] && gistOf(((isHeading && lines[at + 1]) || lines[at]).trim());
}

/** Whether the program itself says that it cannot go on. */
export function endsFatally(lines: readonly string[]): boolean {
  return lines.includes(SPRING_FAILURE) || isGrave(lines[tellingIndex(lines)] ?? '');
}

/** A warning, or an error after which the program went on writing, may be quoted but proves nothing. */
function mayHaveEndedIt(lines: readonly string[], at: number): boolean {
  const line = lines[at] ?? '';
  if (isRoutine(line)) return isRetry(line);
  const later = lines.slice(at + 1).filter((one) => /^\S/.test(one) && !isShutdown(one) && !isEpilogue(one));
  return isGrave(line) || lines[at - 1] === 'Description:' || later.length <= MOST_AFTERWORDS;
}

/**
 * The message that ended a program, with its indented lines, and then each exception that wraps it.
 * A line that merely stands next to it is another message, and no evidence of the cause.
 */
export function finalMessages(lines: readonly string[]): string[] {
  const messages: string[] = [];
  const isIndented = (at: number): boolean => /^\s+(?!---> )\S/.test(lines[at] ?? '');
  let start = tellingIndex(lines);
  if (!mayHaveEndedIt(lines, start)) return [];
  while (start >= 0) {
    let end = start + 1;
    while (isIndented(end)) end++;
    while (start > 0 && isIndented(start) && !isError(lines[start] ?? '')) start--;
    const message = lines.slice(start, end).map((line) => line.trim());
    messages.push(message.join(' ').slice(0, LONGEST_LINE));
    if (!/^(Caused by: | ---> )/.test(lines[start] ?? '')) break;
    start--;
    while (start > 0 && isIndented(start)) start--;
  }
  return messages;
}

export function excerptOf(lines: readonly string[]): Phrase | undefined {
  const written = lines.filter((line) => line.trim()).map((line) => line.slice(0, LONGEST_LINE));
  // The telling line is always among those shown.
  const from = Math.max(0, Math.min(written.length - MOST_SHOWN, tellingIndex(written) - 1));
  const shown = written.slice(from, from + MOST_SHOWN).map((line) => quoted(line, 300));
  return shown.length > 0 ? join(shown, '\n') : undefined;
}

export function logCommand(pod: Pod, status: ContainerStatus): Phrase {
  const previous = status.lastState?.terminated && !status.state?.terminated;
  return kubectl('logs', pod, '-c', status.name, ...(previous ? ['--previous'] : []));
}
