import type { Request } from '../request/request.js';

export interface Choice {
  label: string;
  request: Request;
}

/** A question that cannot be answered, in words for the person who asked. */
export class NoAnswer extends Error {
  readonly choices: Choice[];

  constructor(message: string, choices: Choice[] = []) {
    super(message);
    this.choices = choices;
  }
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.message || String((error as NodeJS.ErrnoException).code ?? error.name);
}

/** `fetch` says only "fetch failed", and keeps the reason in its causes. */
export function rootMessageOf(error: unknown): string {
  return error instanceof Error && error.cause instanceof Error ? rootMessageOf(error.cause) : messageOf(error);
}
