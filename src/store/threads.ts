import type { Redis } from 'ioredis';
import { z } from 'zod';
import { requestSchema } from '../request/request.js';
import { DAY } from '../util/time.js';
import { digestSchema, FORMAT, formatSchema, type Place, refSchema } from './records.js';
import { key, readRecord } from './redis.js';

const KEEP = 7 * DAY;
const MOST_MOMENTS = 300;

const memorySchema = z.object({
  v: formatSchema,
  cluster: z.string(),
  request: requestSchema,
  subject: refSchema.optional(),
  digest: digestSchema,
});
export type Memory = Omit<z.infer<typeof memorySchema>, 'v'>;

const momentSchema = z.object({ v: formatSchema, at: z.number(), text: z.string() });
export type Moment = z.infer<typeof momentSchema>;

export async function recall(redis: Redis, { channel, thread }: Place): Promise<Memory | undefined> {
  return thread ? readRecord(redis, key('thread', channel, thread), memorySchema) : undefined;
}

/** A question without an object leaves the thread its own, unless it turns to another cluster or namespace. */
export async function remember(redis: Redis, place: Place, memory: Memory): Promise<void> {
  const { channel, thread } = place;
  if (!thread) return;
  const { cluster, request } = memory;
  const before = memory.subject || request.name ? undefined : await recall(redis, place);
  const stays = before?.cluster === cluster && (!request.namespace || request.namespace === before.subject?.namespace);
  const subject = stays ? before.subject : memory.subject;
  await redis.set(key('thread', channel, thread), JSON.stringify({ v: FORMAT, ...memory, subject }), 'PX', KEEP);
}

/** Adds to the thread's timeline. A job that runs twice adds its moment once, by its id. */
export async function noteMoment(
  redis: Redis,
  { channel, thread }: Place,
  id: string,
  text: string,
  at = Date.now(),
): Promise<void> {
  const timeline = key('timeline', channel, thread ?? '');
  if (!thread || (await redis.hlen(timeline)) >= MOST_MOMENTS) return;
  await redis
    .multi()
    .hsetnx(timeline, id, JSON.stringify({ v: FORMAT, at, text }))
    .pexpire(timeline, KEEP)
    .exec();
}

export async function timelineOf(redis: Redis, { channel, thread = '' }: Place): Promise<Moment[]> {
  const stored = await redis.hvals(key('timeline', channel, thread));
  return stored.map((text) => momentSchema.parse(JSON.parse(text))).sort((a, b) => a.at - b.at);
}
