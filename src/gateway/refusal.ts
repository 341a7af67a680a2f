import { NoAnswer } from '../report/no-answer.js';
import { actions, button, type Message, simpleMessage } from '../slack/blocks/elements.js';
import { Buttons } from '../store/buttons.js';
import { recall } from '../store/threads.js';
import type { Intake } from './intake.js';

async function withButtons(intake: Intake, { message, choices }: NoAnswer): Promise<Message> {
  const { redis } = intake.services;
  const memory = await recall(redis, intake.sender.place);
  const buttons = new Buttons();
  const offered = choices.map(({ label, request }, index) => {
    const cluster = intake.authorise(request.cluster ?? memory?.cluster, request);
    return button(`answer.typed.${index}`, label, buttons.idFor({ cluster, request }));
  });
  await buttons.save(redis);
  const { text, blocks } = simpleMessage(message);
  return { text, blocks: [...blocks, ...actions(offered)] };
}

/** Runs `work`, and makes its "did you mean" a button. Where that cannot be done, the words alone are the refusal. */
export async function offeringChoices(
  intake: Intake,
  work: () => Promise<Message | undefined>,
): Promise<Message | undefined> {
  let reply: Message | undefined;
  const refusal = await intake.run(async () => {
    reply = await work().catch((error: unknown) => {
      if (!(error instanceof NoAnswer) || error.choices.length === 0) throw error;
      return withButtons(intake, error).catch(() => Promise.reject(error));
    });
  });
  return refusal ? simpleMessage(refusal.message) : reply;
}
