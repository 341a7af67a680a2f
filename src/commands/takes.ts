import { isWorkloadKind } from '../cluster/objects/workload.js';
import { formatRequest } from '../engine/format-request.js';
import { type Choice, NoAnswer } from '../report/no-answer.js';
import { describeRef, type ObjectRef, refOf } from '../report/ref.js';
import { list } from '../report/text.js';
import type { Command } from '../request/commands.js';
import type { Request } from '../request/request.js';

function runsPods(kind: string): boolean {
  return kind === 'Pod' || isWorkloadKind(kind);
}

/** Text may also be matched to a hostname, or to the cluster as a whole. */
function isObject(kind: string): boolean {
  return kind !== 'Host' && kind !== 'Cluster';
}

const KINDS: Partial<Record<Command, (kind: string) => boolean>> = {
  why: () => true,
  events: isObject,
  changes: isObject,
  logs: (kind) => runsPods(kind) || kind === 'CronJob',
  capacity: (kind) => kind === 'Node',
  'why-no-scale-down': (kind) => kind === 'Node',
  'can-drain': (kind) => kind === 'Node',
  'why-pending': (kind) => runsPods(kind) || kind === 'HorizontalPodAutoscaler',
  rollback: runsPods,
  restart: runsPods,
  scale: runsPods,
  uncordon: (kind) => kind === 'Node',
  hpa: (kind) => runsPods(kind) || kind === 'HorizontalPodAutoscaler',
};

/** Whether a command can be asked about an object of this kind. */
export function takes(command: Command, kind: string): boolean {
  return KINDS[command]?.(kind) ?? false;
}

export function choiceOf(request: Request): Choice {
  return { label: formatRequest(request), request };
}

/** The refusal for a name that exists, but as something that the command does not take. */
export function wrongKind(problem: string, objects: readonly ObjectRef[]): NoAnswer {
  const shown = objects.slice(0, 5);
  const choices = shown.map((object) => choiceOf({ command: 'why', ...refOf(object) }));
  const commands = list(
    choices.map(({ label }) => label),
    choices.length,
    'or',
  );
  return new NoAnswer(`${problem} I see ${list(shown.map(describeRef), shown.length)}. Try: ${commands}`, choices);
}
