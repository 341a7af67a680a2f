import { NotACommand, parseCommand, tidyWords } from '../commands/grammar.js';
import { maskCredentials } from '../report/mask.js';
import { NoAnswer } from '../report/no-answer.js';
import { THREAD_COMMANDS } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { unwrap } from '../slack/incoming.js';
import { recall } from '../store/threads.js';
import type { Intake } from './intake.js';

const MOST_CHARACTERS = 4000;

export type Reading = { request: Request } | { prose: string } | 'help' | 'nothing';

/** What a person typed after `/k8s` or a mention. */
export function readTyped(raw: string): Reading {
  if (raw.length > MOST_CHARACTERS)
    throw new NoAnswer(
      'That is over 4,000 characters. Send just the command, or use the Diagnose shortcut on a long alert.',
    );
  const text = unwrap(raw);
  if (tidyWords(text).length === 0) return 'nothing';
  try {
    const request = parseCommand(text);
    if (request.sentence) return { prose: maskCredentials(text) };
    return request.command === 'help' ? 'help' : { request };
  } catch (error) {
    if (error instanceof NotACommand) return { prose: maskCredentials(text) };
    throw error;
  }
}

/** `inThread`: it was typed under an earlier message, which may be an alert or one of the bot's answers. */
export async function submitTyped(intake: Intake, reading: Exclude<Reading, 'help'>, inThread: boolean): Promise<void> {
  const request = typeof reading === 'object' && 'request' in reading ? reading.request : undefined;
  if (request && request.command in THREAD_COMMANDS && !inThread)
    throw new NoAnswer(`${request.command} works in a thread: mention me there.`);
  const memory = inThread ? await recall(intake.services.redis, intake.sender.place) : undefined;
  const cluster = intake.authorise(request?.cluster ?? memory?.cluster, request);
  const asked = request ?? (reading === 'nothing' && memory ? { command: 'again' as const } : undefined);
  // The baseline travels with the job, so that a second run does not compare with the first.
  if (asked)
    await intake.enqueue(cluster, {
      type: 'ask',
      request: asked,
      typed: true,
      since: asked.command === 'again' ? memory?.digest : undefined,
    });
  else
    await intake.enqueue(cluster, {
      type: 'match',
      prose: typeof reading === 'object' && 'prose' in reading ? reading.prose : '',
      readParent: inThread,
    });
}
