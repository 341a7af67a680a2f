import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '@slack/bolt';
import { takes } from '../commands/takes.js';
import type { Services } from '../jobs/services.js';
import { NoAnswer } from '../report/no-answer.js';
import type { Command } from '../request/commands.js';
import { type Request, requestSchema } from '../request/request.js';
import type { Message } from '../slack/blocks/elements.js';
import { helpMessage, INPUT, option, picker } from '../slack/blocks/views.js';
import { type ButtonPayload, Buttons, buttonPayload } from '../store/buttons.js';
import { notePicked, readPicked, readSuggestions, type Suggestions } from '../store/suggestions.js';
import { allowedClusters, Intake } from './intake.js';
import { type Interaction, parseInteraction } from './payloads.js';

/** The value of the option that says why there is nothing to choose. */
const NOTHING = 'nothing';

/** Returns the help instead if the picker cannot be opened. */
export async function openPicker(intake: Intake, trigger: string | undefined): Promise<Message | undefined> {
  const { services, sender } = intake;
  const buttons = new Buttons();
  const metadata = buttons.idFor({
    cluster: intake.authorise(undefined),
    request: { command: 'triage' },
    place: sender.place,
  });
  await Promise.all([buttons.save(services.redis), notePicked(services.redis, sender.person.id, {})]);
  const view = picker(allowedClusters(services.config, sender), metadata);
  return services.slack.call('views.open', { trigger_id: trigger, view }).then(() => undefined, helpMessage);
}

/** A form has no channel, so the place that it was opened from is looked up. */
export async function fromForm(
  services: Services,
  { person, view }: Interaction,
  work: (intake: Intake, payload: ButtonPayload) => Promise<unknown>,
): Promise<NoAnswer | undefined> {
  const sender = { person, place: { channel: '' } };
  const intake = new Intake(services, sender);
  return intake.run(async () => {
    const payload = await buttonPayload(services.redis, view?.private_metadata ?? '');
    if (!payload?.place) throw new NoAnswer('This form has expired. Open it again.');
    sender.place = payload.place;
    await work(intake, payload);
  });
}

/** Notes the check and the cluster, wherever a payload carries them. */
export async function onPick(
  { redis }: Services,
  { person, inputs: { command, cluster } }: Interaction,
): Promise<void> {
  if (command) await notePicked(redis, person.id, { command, cluster: cluster || undefined });
}

async function optionsFor(intake: Intake, interaction: Interaction): Promise<Suggestions> {
  const { redis } = intake.services;
  await onPick(intake.services, interaction);
  const picked = await readPicked(redis, interaction.person.id);
  const cluster = intake.authorise(picked.cluster);
  const id = await intake.enqueue(cluster, { type: 'suggest', typed: (interaction.value ?? '').slice(0, 253) });
  for (let tries = 0; tries < 65; tries++) {
    const found = await sleep(20).then(() => readSuggestions(redis, id));
    if (found)
      return found.length > 0
        ? found
        : [{ label: `Nothing matches for ${picked.command} in ${cluster}`, value: NOTHING }];
  }
  throw new NoAnswer(`No names came from ${cluster} in time. Type again.`);
}

/** The check or the cluster may have been changed after the object was chosen. */
function requestFor(command: Command, cluster: string | undefined, chosen: ButtonPayload | undefined): Request {
  if (!chosen) return { command: command === 'why' ? 'triage' : command };
  const { request } = chosen;
  if (cluster && cluster !== chosen.cluster) throw new NoAnswer(`That is in cluster ${chosen.cluster}. Choose again.`);
  if (request.command === command || (request.kind && takes(command, request.kind))) return { ...request, command };
  throw new NoAnswer(`${command} does not take that. Choose again, or leave this empty.`);
}

export function listenForPicker(app: App, services: Services): void {
  app.options(INPUT, async ({ body, ack }) => {
    const interaction = parseInteraction(body);
    let found: Suggestions = [];
    const refusal = await fromForm(services, interaction, async (intake) => {
      found = await optionsFor(intake, interaction);
    });
    const shown = refusal ? [{ label: refusal.message, value: NOTHING }] : found;
    await ack({ options: shown.map(({ label, value }) => option(label, value)) });
  });

  app.view('picker', async ({ body, ack }) => {
    const interaction = parseInteraction(body);
    const { command, cluster, object } = interaction.inputs;
    const refusal = await fromForm(services, interaction, async (intake) => {
      if (object === NOTHING) throw new NoAnswer('That is no object. Type another name, or leave this empty.');
      const chosen = object ? await buttonPayload(services.redis, object) : undefined;
      if (object && !chosen) throw new NoAnswer('That choice has expired. Choose again.');
      const request = requestFor(requestSchema.shape.command.parse(command), cluster, chosen);
      await intake.enqueue(intake.authorise(chosen?.cluster ?? (cluster || undefined), request), {
        type: 'ask',
        request,
      });
    });
    await (refusal ? ack({ response_action: 'errors', errors: { object: refusal.message } }) : ack());
  });
}
