import type { Pod } from '../cluster/objects/pod.js';
import type { Workload } from '../cluster/objects/workload.js';
import { type Phrase, ref, text } from '../report/text.js';
import { Fit } from '../scheduling/fit.js';
import { Destinations } from '../scheduling/placement.js';
import { World } from '../scheduling/world.js';
import type { CheckContext } from '../subjects/context.js';
import { withoutEchoes } from '../subjects/pod/pending/intended.js';
import { describeVerdict } from '../subjects/pod/pending/node-summaries.js';
import { withSpec } from '../subjects/workload/next-pod.js';

const MOST_SIMULATED = 30;

/** Where an old pod stops first: the first of `leaving` whose successor, made like `model`, would find no node. */
export function strandedSuccessor(
  { view }: CheckContext,
  { kind, strategy, ownClaims }: Workload,
  leaving: readonly Pod[],
  model: Pod,
): Phrase | undefined {
  // A DaemonSet's model is tied to one node, and tolerates what keeps other pods away.
  if (kind === 'DaemonSet' || view.whyUnseen('Node') || view.whyUnseen('Pod')) return undefined;
  const world = new World(view);
  const destinations = new Destinations(world.nodes);
  const whyStranded = (old: Pod): Phrase | undefined => {
    const node = world.nodeOf(old);
    // A pod that waits for a node may be a rollout's extra one, which has no successor.
    if (!node) return undefined;
    for (const pod of strategy.type === 'Recreate' ? leaving : [old]) world.evict(pod);
    const own = old.spec.volumes.filter(({ name }) => ownClaims?.names.includes(name));
    const next = withSpec({ ...model, name: old.name }, { ...model.spec, volumes: [...model.spec.volumes, ...own] });
    const fit = new Fit(next, world);
    if (fit.unchecked.length > 0 || destinations.find(fit, world)) return undefined;
    const verdict = withoutEchoes(fit.verdict(node));
    const why = verdict.failed.length > 0 ? describeVerdict(verdict, next, world) : 'not ready';
    return text`The pod that replaces ${ref(old)} would wait: it fits on none of today's nodes (${node.name}: ${why}).`;
  };
  for (const old of leaving.slice(0, MOST_SIMULATED)) {
    const why = world.attempt(() => whyStranded(old));
    if (why) return why;
  }
  return undefined;
}
