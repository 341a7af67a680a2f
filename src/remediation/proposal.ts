import { z } from 'zod';
import { requestSchema } from '../request/request.js';
import { fixSchema, formatSchema, personSchema, placeSchema } from '../store/records.js';
import { DAY, MINUTE } from '../util/time.js';

export const UNDO_WINDOW = DAY;
/** A write that could not be made this long after the click is no longer what the person meant. */
const PATIENCE = 10 * MINUTE;

const pathSchema = z.array(z.string());

/** A click that changed the proposal. Its job id lets a job that runs twice recognise its own work. */
const clickSchema = z.object({ by: personSchema, at: z.number(), job: z.string() });
export type Click = z.infer<typeof clickSchema>;

export const proposalSchema = z.object({
  v: formatSchema,
  id: z.string(),
  /** Rises with every change, which makes each one a compare-and-set. */
  revision: z.number(),
  state: z.enum(['pending', 'rejected', 'expired', 'approved', 'applied', 'stale', 'failed', 'undoing', 'undone']),
  /** Why it is stale or failed, or why the last undo did not happen. */
  note: z.string().optional(),
  /** It is stale, but a write that was interrupted may have landed first. */
  uncertain: z.boolean().optional(),
  cluster: z.string(),
  place: placeSchema,
  request: requestSchema,
  fix: fixSchema,
  /** A person gave its values. Otherwise they are a check's, and proposing again takes what the check says then. */
  chosen: z.boolean().optional(),
  /** The proposal whose change this one takes back. */
  undoes: z.string().optional(),
  /** The approvers who get a copy of the card, because they may not be where it is. */
  copies: z.array(z.string()).optional(),
  requester: personSchema,
  createdAt: z.number(),
  expiresAt: z.number(),
  uid: z.string(),
  /** From the dry run. A missing value means that the field is absent. */
  fields: z.array(z.object({ path: pathSchema, before: z.unknown().optional(), after: z.unknown().optional() })),
  guards: z.array(z.object({ path: pathSchema, value: z.unknown().optional() })),
  dropped: z.array(z.string()),
  managedBy: z.string().optional(),
  required: z.number(),
  approvals: z.array(clickSchema),
  rejection: clickSchema.optional(),
  undo: clickSchema.optional(),
  /** Set before a write is sent: who owned the object's fields at that moment. */
  attempt: z.string().optional(),
  /** Why the write has not gone through so far. `mayLand`: the request may still be on its way. */
  trouble: z.object({ message: z.string(), mayLand: z.boolean() }).optional(),
  stop: clickSchema.optional(),
  /** The outcome of the write has not been told yet. */
  watching: z.boolean().optional(),
  /** Why an undo cannot work now. */
  noUndo: z.string().optional(),
  appliedAt: z.number().optional(),
  resourceVersion: z.string().optional(),
});
export type Proposal = z.infer<typeof proposalSchema>;

export function isUnderWay({ state }: Proposal): boolean {
  return state === 'approved' || state === 'undoing';
}

export function giveUpAt({ state, undo, approvals }: Proposal): number {
  return ((state === 'undoing' ? undo : approvals.at(-1))?.at ?? 0) + PATIENCE;
}

/** What is known of a proposal before the cluster is asked. */
export type Wanted = Pick<Proposal, 'id' | 'cluster' | 'place' | 'request' | 'fix' | 'requester' | 'chosen' | 'undoes'>;
