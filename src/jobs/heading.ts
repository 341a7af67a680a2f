import { formatRequest } from '../engine/format-request.js';
import type { Heading } from '../slack/blocks/answer.js';
import type { Job } from './job.js';

export function headingOf({ asker, cluster, task }: Job): Heading {
  const question =
    'request' in task
      ? formatRequest({ ...task.request, cluster: undefined })
      : task.type === 'match'
        ? 'for a diagnosis'
        : task.type;
  return { asker: asker.id, cluster, question };
}

/** Whether the job ends in a message that someone is waiting for. */
export function expectsAnswer({ task }: Job): boolean {
  return task.type === 'ask' || task.type === 'match';
}
