import type { Redis } from 'ioredis';
import { z } from 'zod';
import { requestSchema } from '../request/request.js';
import { DAY } from '../util/time.js';
import { digestSchema, FORMAT, fixSchema, formatSchema, placeSchema, refSchema } from './records.js';
import { key, newId, readRecord } from './redis.js';
import { fieldValuesSchema } from './today.js';

const KEEP = 7 * DAY;

export const answerDigestSchema = digestSchema.extend({
  /** The answer's subject, and the workloads that its problems hurt. */
  about: z.object({ subject: refSchema.optional(), workloads: z.array(refSchema) }).optional(),
});
export type AnswerDigest = z.infer<typeof answerDigestSchema>;

const payloadSchema = z.object({
  v: formatSchema,
  cluster: z.string(),
  request: requestSchema,
  digest: answerDigestSchema.optional(),
  fix: fixSchema.optional(),
  /** As in a proposal. */
  chosen: z.boolean().optional(),
  undoes: z.string().optional(),
  /** What a form showed as today's values. */
  today: fieldValuesSchema.optional(),
  /** For a form, which has no channel of its own. */
  place: placeSchema.optional(),
});
export type ButtonPayload = Omit<z.infer<typeof payloadSchema>, 'v'>;

/** What buttons stand for. Slack sees only an opaque id, so a client cannot alter a request or a patch. */
export class Buttons {
  readonly #unsaved = new Map<string, ButtonPayload>();

  idFor(payload: ButtonPayload): string {
    const id = newId();
    this.#unsaved.set(id, payload);
    return id;
  }

  async save(redis: Redis, keep = KEEP): Promise<void> {
    await Promise.all(
      [...this.#unsaved].map(([id, payload]) =>
        redis.set(key('button', id), JSON.stringify({ v: FORMAT, ...payload }), 'PX', keep),
      ),
    );
  }
}

export function buttonPayload(redis: Redis, id: string): Promise<ButtonPayload | undefined> {
  return readRecord(redis, key('button', id), payloadSchema);
}
