import { z } from 'zod';
import type { Person, Place } from '../store/records.js';

export const commandSchema = z.object({
  text: z.string().default(''),
  user_id: z.string(),
  user_name: z.string().optional(),
  team_id: z.string(),
  channel_id: z.string(),
  response_url: z.url().optional(),
  trigger_id: z.string().optional(),
});

export const messageEventSchema = z.object({
  team_id: z.string().optional(),
  event: z.object({
    type: z.string(),
    subtype: z.string().optional(),
    channel_type: z.string().optional(),
    user: z.string().optional(),
    bot_id: z.string().optional(),
    edited: z.object({}).optional(),
    user_team: z.string().optional(),
    team: z.string().optional(),
    text: z.string().default(''),
    channel: z.string(),
    ts: z.string().regex(/^\d+\.\d+$/),
    thread_ts: z.string().optional(),
  }),
});

export const homeEventSchema = z.object({
  team_id: z.string().optional(),
  event: z.object({ user: z.string(), tab: z.string().default('home') }),
});

const stateSchema = z.object({
  values: z.record(
    z.string(),
    z.record(
      z.string(),
      z.object({ value: z.string().nullish(), selected_option: z.object({ value: z.string() }).nullish() }),
    ),
  ),
});

const interactionSchema = z.object({
  user: z.object({
    id: z.string(),
    name: z.string().optional(),
    username: z.string().optional(),
    team_id: z.string().optional(),
  }),
  team: z.object({ id: z.string() }).nullish(),
  channel: z.object({ id: z.string() }).nullish(),
  response_url: z.url().optional(),
  trigger_id: z.string().optional(),
  message: z.looseObject({ ts: z.string(), thread_ts: z.string().optional() }).optional(),
  container: z
    .object({
      channel_id: z.string().optional(),
      message_ts: z.string().optional(),
      thread_ts: z.string().optional(),
      is_ephemeral: z.boolean().optional(),
    })
    .optional(),
  view: z
    .object({ type: z.string().optional(), private_metadata: z.string().default(''), state: stateSchema.optional() })
    .optional(),
  actions: z.array(z.object({ action_id: z.string(), value: z.string().default('') })).optional(),
  value: z.string().optional(),
});

export interface Interaction extends z.infer<typeof interactionSchema> {
  person: Person;
  /** The channel is empty for a click in the App Home or a form. */
  place: Place;
  /** A form's inputs, by block id. */
  inputs: Record<string, string>;
}

export function parseInteraction(body: unknown): Interaction {
  const parsed = interactionSchema.parse(body);
  const { user, team, channel, container, message, view } = parsed;
  const clicked = container?.is_ephemeral ? undefined : (message?.ts ?? container?.message_ts);
  const inputs = Object.entries(view?.state?.values ?? {}).map(([block, elements]) => {
    const [element] = Object.values(elements);
    return [block, element?.selected_option?.value ?? element?.value ?? ''];
  });
  return {
    ...parsed,
    // In a shared channel `team` is ours, and only `user.team_id` is the person's own.
    person: { id: user.id, name: user.username ?? user.name, team: user.team_id ?? team?.id },
    place: {
      channel: channel?.id ?? container?.channel_id ?? '',
      thread: message?.thread_ts ?? container?.thread_ts ?? clicked,
      responseUrl: parsed.response_url,
    },
    inputs: Object.fromEntries(inputs),
  };
}
