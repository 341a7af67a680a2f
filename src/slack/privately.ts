import type { Place } from '../store/records.js';
import type { Message } from './blocks/elements.js';
import { isRefusal, persistently, type Slack } from './client.js';

/** Tells one person, by the first way that works. It needs no Redis, so it can say that Redis is down. */
export async function tellPrivately(
  slack: Slack,
  user: string,
  { channel, thread, responseUrl }: Place,
  message: Message,
): Promise<void> {
  const ways = [
    ...(responseUrl
      ? [
          () =>
            slack.postTo(
              responseUrl,
              JSON.stringify({ ...message, response_type: 'ephemeral', replace_original: false, thread_ts: thread }),
            ),
        ]
      : []),
    ...(channel ? [() => slack.call('chat.postEphemeral', { ...message, channel, user, thread_ts: thread })] : []),
    () => slack.call('chat.postMessage', { ...message, channel: user }),
  ];
  for (const way of ways) {
    try {
      return void (await persistently<unknown>(way, 6));
    } catch (error) {
      if (!isRefusal(error) || way === ways.at(-1)) throw error;
    }
  }
}
