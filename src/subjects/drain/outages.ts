import { type Pod, runsToCompletion } from '../../cluster/objects/pod.js';
import type { Workload } from '../../cluster/objects/workload.js';
import { podsOf } from '../../cluster/ownership.js';
import { selectedPods } from '../../network/endpoints.js';
import { keyOf, type ObjectRef } from '../../report/ref.js';
import { groupBy, present, unique } from '../../util/collections.js';
import type { Steps } from '../../util/slices.js';
import { isServing, readyPods } from '../workload/serving.js';
import type { Mover } from './mover.js';
import { type Range, rangeOf } from './range.js';
import type { Scene } from './scene.js';
import type { Trials } from './search.js';

/** With fewer, no quorum survives the loss of any pod. */
const SMALLEST_QUORUM = 3;

/** A workload or Service whose ready pods are all on the chosen nodes. */
export interface Exposure {
  object: ObjectRef;
  serving: readonly Mover[];
  /** Its budgets let all of them be gone at once. */
  hasGap: boolean;
  /** 1 where it has no ready pod at the end of the drain, and 0 where it has. */
  staysDown: Range;
  /** The same, if the nodes go without asking the budgets. */
  downIfLost: Range;
}

function mayAllGoAtOnce(serving: readonly Mover[], drained: Trials): boolean {
  const isPaced = [...groupBy(serving, ({ budgets }) => budgets[0])].some(
    ([budget, covered]) => budget && covered.length > Math.max(1, budget.disruptionsAllowed),
  );
  return !isPaced && drained.some(({ held }) => !serving.some((mover) => held.has(mover)));
}

/** A StatefulSet that has a majority of ready pods, and that the drain may leave with some, but fewer. */
export interface Minority {
  set: Workload;
  left: number;
}

export function minoritiesOf({ view, movers }: Scene): Minority[] {
  return [...groupBy(movers, ({ group }) => group).values()].flatMap((own) => {
    const set = view.workload(own[0].workload);
    if (set?.kind !== 'StatefulSet' || set.wanted < SMALLEST_QUORUM) return [];
    const serving = own.filter(({ pod }) => isServing(view, pod));
    const [budget] = own[0].budgets;
    const ready = readyPods(view, set);
    const left = ready - Math.min(serving.length, budget?.disruptionsAllowed ?? serving.length);
    return 2 * ready > set.wanted && 2 * left <= set.wanted && serving.length < ready ? { set, left } : [];
  });
}

export function* exposuresOf(scene: Scene, drained: Trials, lost: Trials): Steps<Exposure[]> {
  const { view, movers } = scene;
  const byPod = new Map(movers.map((mover) => [keyOf(mover.pod), mover]));
  const exposureOf = (object: ObjectRef, pods: readonly Pod[]): Exposure | undefined => {
    const ready = pods.filter((pod) => isServing(view, pod));
    const serving = present(ready.map((pod) => byPod.get(keyOf(pod))));
    if (ready.length === 0 || serving.length < ready.length) return undefined;
    const downIn = (trials: Trials): Range =>
      rangeOf(trials, (trial) => Number(!serving.some((mover) => trial.isReady(mover))));
    return {
      object,
      serving,
      hasGap: mayAllGoAtOnce(serving, drained),
      staysDown: downIn(drained),
      downIfLost: downIn(lost),
    };
  };
  const found: (Exposure | undefined)[] = [];
  for (const [{ workload, replacement }] of groupBy(movers, ({ group }) => group).values()) {
    // A pod that runs to completion serves nobody, and a per-node or bare pod has its own finding.
    if (replacement && !runsToCompletion(replacement) && workload.kind !== 'DaemonSet')
      found.push(exposureOf(workload, podsOf(view, workload)));
    yield;
  }
  const services = unique(movers.map(({ pod }) => pod.namespace)).flatMap((one) => view.all('Service', one));
  for (const service of services) {
    found.push(exposureOf(service, selectedPods(view, service)));
    yield;
  }
  return present(found);
}
