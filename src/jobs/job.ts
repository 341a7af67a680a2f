import { z } from 'zod';
import { DECISIONS } from '../remediation/decide.js';
import { requestSchema } from '../request/request.js';
import { digestSchema, fixSchema, formatSchema, personSchema, placeSchema } from '../store/records.js';
import { alertTaskSchema, alertUpdateTaskSchema, overheardTaskSchema } from './alert-tasks.js';
import { followTaskSchema } from './follow-task.js';

const envelopeSchema = z.object({
  v: formatSchema,
  /** The one id from command to answer: the job's, the log's and the delivery's. */
  id: z.string(),
  cluster: z.string(),
  createdAt: z.number(),
});

const taskSchema = z.discriminatedUnion('type', [
  /** `typed`: a person wrote it, so a thread may fill in what was left out. `since`: say what has changed. */
  z.object({
    type: z.literal('ask'),
    request: requestSchema,
    typed: z.boolean().optional(),
    since: digestSchema.optional(),
  }),
  /** `readParent`: the thread's first message is part of the text. */
  z.object({ type: z.literal('match'), prose: z.string(), readParent: z.boolean() }),
  followTaskSchema,
  z.object({ type: z.literal('suggest'), typed: z.string() }),
  /** `edited`: a person gave the values. */
  z.object({
    type: z.literal('propose'),
    request: requestSchema,
    fix: fixSchema,
    edited: z.boolean().optional(),
    undoes: z.string().optional(),
  }),
  z.object({ type: z.literal('decide'), proposal: z.string(), decision: z.enum(DECISIONS) }),
  /** Keeps a card true while it has buttons, and finishes a write whose worker gave up. */
  z.object({ type: z.literal('settle'), proposal: z.string() }),
  /** One look at a write's outcome. `calm`: what the last looks have found, and since when. */
  z.object({
    type: z.literal('verify'),
    proposal: z.string(),
    round: z.number(),
    calm: z.object({ mark: z.string(), since: z.number() }).optional(),
  }),
  /** Reads today's values for a form. */
  z.object({ type: z.literal('inspect'), fix: fixSchema }),
]);

const slackEnvelopeSchema = envelopeSchema.extend({ asker: personSchema, place: placeSchema });

/** A question from a program rather than a person. It can only read. */
const callerJobSchema = envelopeSchema.extend({
  /** What asked, in a word or two. */
  caller: z.string(),
  /** Without a place in Slack, the answer is left in Redis under the job's id. */
  place: placeSchema.optional(),
  task: z.discriminatedUnion('type', [
    z.object({ type: z.literal('ask'), request: requestSchema }),
    followTaskSchema,
    alertTaskSchema,
    alertUpdateTaskSchema,
    overheardTaskSchema,
  ]),
});

export const jobSchema = z.union([slackEnvelopeSchema.extend({ task: taskSchema }), callerJobSchema]);
export type AnyJob = z.infer<typeof jobSchema>;
type CallerTask = z.infer<typeof callerJobSchema>['task'];
export type CallerJob<Type extends CallerTask['type'] = CallerTask['type']> = z.infer<typeof callerJobSchema> & {
  task: CallerTask & { type: Type };
};

export type Task = z.infer<typeof taskSchema>;
/** A job from a person in Slack. */
export type Job<Type extends Task['type'] = Task['type']> = z.infer<typeof slackEnvelopeSchema> & {
  task: Task & { type: Type };
};
