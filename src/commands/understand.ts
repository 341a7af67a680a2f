import { NoAnswer } from '../report/no-answer.js';
import type { ObjectRef } from '../report/ref.js';
import { refOf } from '../report/ref.js';
import type { Request } from '../request/request.js';
import { alertIn } from './alert-text.js';
import type { AnswerOptions } from './context.js';
import { readSentence } from './grammar.js';
import { matchText, refuseUnknownVerb } from './match-text.js';
import { withOperands } from './operands.js';
import { asOrder, unusualWords } from './sentence.js';
import { takes } from './takes.js';

export interface Understood {
  request: Request;
  matched?: ObjectRef;
}

function tryToMatch(prose: string, options: AnswerOptions): Understood | NoAnswer {
  try {
    return matchText(prose, options);
  } catch (error) {
    if (error instanceof NoAnswer) return error;
    throw error;
  }
}

/** The sentence's question about the matched object. Where that takes no such object, its diagnosis. */
function asked({ command, since, container, detail }: Request, { request: about, matched }: Understood): Request {
  if (command !== 'why' && matched?.kind === 'Namespace')
    return command === 'logs' ? about : { command, namespace: matched.name, since, detail };
  if (command === 'why' || !matched || !takes(command, matched.kind)) return { ...about, detail };
  return { ...refOf(matched), command, since, container, detail };
}

function chosen(request: Request): Understood {
  const { kind, group, name, namespace } = request;
  return { request, matched: kind && name ? { kind, group, name, namespace } : undefined };
}

/** What the typed words name, with the thread's help where they could mean several things. */
function named(typed: string, thread: Understood | undefined, options: AnswerOptions): Understood | NoAnswer {
  const own = tryToMatch(typed, options);
  const namespace = thread?.matched?.namespace;
  if (own instanceof NoAnswer) {
    const narrowed = namespace && own.choices.length > 0 ? tryToMatch(`${typed} ${namespace}`, options) : own;
    return narrowed instanceof NoAnswer || narrowed.matched?.kind === 'Namespace' ? own : narrowed;
  }
  return own;
}

/** Naming what the thread is about, or its namespace, must not lose the alert's claim. */
function isThreads({ matched, request }: Understood, { matched: threads }: Understood): boolean {
  if (request.alert || !matched || !threads) return false;
  if (matched.kind === 'Namespace') return matched.name === threads.namespace;
  return matched.name === threads.name && matched.namespace === threads.namespace;
}

/**
 * Reads a person's own words. A name among them beats what the thread is about, which is given as the thread's last
 * object or as its first message. Throws NoAnswer.
 */
export function understand(typed: string, options: AnswerOptions, about?: Understood | string): Understood {
  const sentence = readSentence(typed);
  const meant: Request = alertIn(typed) ? { command: 'why' } : sentence.request;
  const context = typeof about === 'string' ? tryToMatch(about, options) : about;
  const thread = context instanceof NoAnswer ? undefined : context;
  const own = named(typed, thread, options);
  if (!(own instanceof NoAnswer)) {
    refuseUnknownVerb(asOrder(sentence.words), own.request);
    const found = thread && isThreads(own, thread) ? thread : own;
    return { ...found, request: asked(meant, found) };
  }
  if (own.choices.length > 0)
    throw new NoAnswer(
      own.message,
      own.choices.map(({ label, request }) => ({ label, request: asked(meant, chosen(request)) })),
    );
  if (thread) return { request: asked(meant, thread), matched: thread.matched };
  if (context instanceof NoAnswer && context.choices.length > 0) throw context;
  const [name, ...others] = unusualWords(sentence.words);
  if (!sentence.isSentence || others.length > 0) throw context instanceof NoAnswer ? context : own;
  // One word that names nothing may be a slip, for which the look-up has the nearest names.
  if (name) return { request: withOperands(meant, [name]) };
  if (context instanceof NoAnswer && meant.command === 'why') throw context;
  return { request: meant.command === 'why' ? { ...meant, command: 'triage' } : meant };
}
