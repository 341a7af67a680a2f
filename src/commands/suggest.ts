import { TOP_WORKLOADS } from '../cluster/objects/workload.js';
import { describeRef, refOf } from '../report/ref.js';
import type { Command } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { CONTROLLERS } from '../subjects/controller-manager/catalog.js';
import { SUBJECTS } from '../subjects/registry.js';
import { unique } from '../util/collections.js';
import { type AnswerOptions, CommandContext } from './context.js';
import { takes } from './takes.js';

const MOST_SUGGESTIONS = 50;

export interface Suggestion {
  label: string;
  request: Request;
}

/** Workloads come before their many pods. */
function kindsFor(command: Command): string[] {
  if (command === 'triage') return ['Namespace'];
  // It takes a workload too, but most have no HPA.
  if (command === 'hpa') return ['HorizontalPodAutoscaler'];
  const kinds = SUBJECTS.map(({ resource }) => resource.kind).filter((kind) => kind !== 'ReplicaSet' && kind !== 'Pod');
  return unique([...TOP_WORKLOADS, ...kinds, 'Pod']).filter((kind) => takes(command, kind));
}

/** For the picker's type-ahead: what the command takes, among what the asker may see. */
export function suggest(typed: string, command: Command, options: AnswerOptions): Suggestion[] {
  const { view, scope } = new CommandContext({ command }, options);
  const [name = '', namespace = ''] = typed.trim().toLowerCase().split('/').reverse();
  if (command === 'controllers')
    return CONTROLLERS.filter((one) => one.name.includes(name))
      .slice(0, MOST_SUGGESTIONS)
      .map((one) => ({ label: one.name, request: { command, name: one.name } }));
  const found: Suggestion[] = [];
  for (const kind of kindsFor(command)) {
    if (!view.holds(kind)) continue;
    for (const object of scope.all(kind)) {
      if (!object.name.includes(name) || !object.namespace.includes(namespace)) continue;
      const request = command === 'triage' ? { command, namespace: object.name } : { command, ...refOf(object) };
      if (found.push({ label: describeRef(object), request }) === MOST_SUGGESTIONS) return found;
    }
  }
  return found;
}
