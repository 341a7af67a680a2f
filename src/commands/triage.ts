import { TOP_WORKLOADS } from '../cluster/objects/workload.js';
import type { Scope } from '../engine/scope.js';
import { type Sweep, sweep } from '../engine/sweep.js';
import type { Draft } from '../report/draft.js';
import type { Finding } from '../report/finding.js';
import { isProblem } from '../report/report.js';
import { list, ref, text } from '../report/text.js';
import { count, plural } from '../report/words.js';
import { registered, SUBJECTS } from '../subjects/registry.js';
import { readyPods, servesTraffic } from '../subjects/workload/serving.js';
import type { CommandContext, Preset } from './context.js';

/** A workload with no ready pod is not well, even while all its pods are merely starting. */
function noteUnexplainedOutages({ view, context }: CommandContext, scope: Scope): void {
  const down = TOP_WORKLOADS.flatMap((kind) => scope.all(kind)).filter(
    (workload) => workload.ready === 0 && servesTraffic(workload) && readyPods(view, workload) === 0,
  );
  if (down.length > 0)
    context.skip(
      text`whether ${list(down.map(ref), 3)} will come up`,
      down.every(({ namespace }) => view.covers('Pod', namespace))
        ? 'no pod is ready yet, and none has failed; ask again in a minute'
        : 'no pod is ready, and I cannot see all their pods',
    );
}

function describeSeen(seen: Sweep['seen']): string {
  const amounts = new Map(seen.map(({ noun, objects }) => [noun, objects]));
  const nodes = amounts.get('node');
  const others = seen.filter(({ noun, objects }) => objects > 0 && !/^(pod|node|namespace|ReplicaSet)$/.test(noun));
  const also = list(
    others.map(({ noun, objects }) => count(objects, noun)),
    others.length,
  );
  return `${count(amounts.get('pod') ?? 0, 'pod')}${nodes === undefined ? '' : ` on ${count(nodes, 'node')}`}.${also && ` Also checked: ${also}.`}`;
}

export async function triageIn(command: CommandContext, scope: Scope): Promise<Draft> {
  const { context, view } = command;
  const { findings, seen } = await sweep(command, scope, SUBJECTS);
  if (scope.namespace) context.knows('Pod', scope.namespace);
  else {
    context.knowsEverywhere('Pod');
    context.knows('Node');
  }
  if (!findings.some(isProblem)) noteUnexplainedOutages(command, scope);
  const looked = describeSeen(seen);
  return {
    findings: findings.filter((found) => isProblem(found) || found.notable).map(withCloserLook),
    checked: seen.map(({ noun }) => plural(noun)),
    healthy: `Nothing is wrong in ${scope.name}: ${looked}${view.partial ? ' The dump holds no other kind that I check.' : ''}`,
    unsure: `I cannot confirm that all is well in ${scope.name}, though I found no problem: ${looked}`,
    brief: true,
    where: scope.name,
  };
}

function withCloserLook(found: Finding): Finding {
  return found.next || !registered(found.object) ? found : { ...found, next: { command: 'why', ...found.object } };
}

export const triage: Preset = (command) => triageIn(command, command.scope);
