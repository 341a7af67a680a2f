import { z } from 'zod';
import { requestSchema } from '../request/request.js';
import { answerDigestSchema } from '../store/buttons.js';
import { refSchema } from '../store/records.js';

/** What is followed. Without a subject, it is the scope of the request. */
const targetSchema = z.object({
  /** A pod's workload stands in for the pod. */
  subject: refSchema.optional(),
  workloads: z.array(refSchema),
});
export type Target = z.infer<typeof targetSchema>;

/** What one look hands to the next. */
const progressSchema = z.object({
  /** The causes that the thread knows of, and how many messages have told of new ones. */
  told: z.array(z.string()),
  tellings: z.number(),
  /** New causes that have been seen once. */
  suspected: z.array(z.string()),
  /** When it was last seen to be unwell. An all-clear from before then is about an earlier incident. */
  unwellAt: z.number(),
  /** The looks in a row that have found the same, with no problem among it. */
  calm: z.object({ state: z.string(), mark: z.string(), since: z.number() }).optional(),
});
export type Progress = z.infer<typeof progressSchema>;

export const followTaskSchema = z.object({
  type: z.literal('follow'),
  request: requestSchema,
  since: answerDigestSchema,
  round: z.number(),
  origin: z.string(),
  until: z.number(),
  /** The first look sets these. */
  target: targetSchema.optional(),
  progress: progressSchema.optional(),
});
export type FollowTask = z.infer<typeof followTaskSchema>;
