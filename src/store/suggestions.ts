import type { Redis } from 'ioredis';
import { z } from 'zod';
import { requestSchema } from '../request/request.js';
import { DAY, MINUTE } from '../util/time.js';
import { key, readRecord } from './redis.js';

const suggestionsSchema = z.array(z.object({ label: z.string(), value: z.string() }));
export type Suggestions = z.infer<typeof suggestionsSchema>;

/** A gateway has no cluster to look in, so a worker leaves the picker's names here for it. */
export async function leaveSuggestions(redis: Redis, job: string, suggestions: Suggestions): Promise<void> {
  await redis.set(key('suggestions', job), JSON.stringify(suggestions), 'PX', MINUTE);
}

export function readSuggestions(redis: Redis, job: string): Promise<Suggestions | undefined> {
  return readRecord(redis, key('suggestions', job), suggestionsSchema);
}

const pickedSchema = z.object({ command: requestSchema.shape.command.default('why'), cluster: z.string().optional() });
export type Picked = z.infer<typeof pickedSchema>;

/** What is chosen in a person's open picker. Slack does not send that along when it asks for names. */
export async function notePicked(
  redis: Redis,
  user: string,
  picked: { command?: string; cluster?: string },
): Promise<void> {
  await redis.set(key('picked', user), JSON.stringify(pickedSchema.parse(picked)), 'PX', DAY);
}

export async function readPicked(redis: Redis, user: string): Promise<Picked> {
  return (await readRecord(redis, key('picked', user), pickedSchema)) ?? { command: 'why' };
}
