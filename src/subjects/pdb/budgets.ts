import { SelectorIndex } from '../../cluster/label-index.js';
import type { Condition } from '../../cluster/objects/meta.js';
import type { Pod } from '../../cluster/objects/pod.js';
import type { Pdb } from '../../cluster/objects/policy.js';
import { matches } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { type Phrase, ref, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { byName, getOrMake } from '../../util/collections.js';

function byNamespace(budgets: Pdb[]): Map<string, SelectorIndex<Pdb>> {
  const indexes = new Map<string, SelectorIndex<Pdb>>();
  for (const budget of budgets)
    getOrMake(indexes, budget.namespace, () => new SelectorIndex()).add(budget, [budget.selector]);
  return indexes;
}

export function budgetsOf(view: ClusterView, pod: Pod): Pdb[] {
  const budgets =
    view.derived('PodDisruptionBudget', byNamespace, pod.namespace).get(pod.namespace)?.candidates(pod.labels) ?? [];
  return budgets.filter(({ selector, flaws }) => flaws.length === 0 && matches(selector, pod.labels)).sort(byName);
}

/** Even with all its pods healthy, it has none to spare. */
export function neverAllows({ expectedPods, desiredHealthy }: Pdb): boolean {
  return expectedPods > 0 && desiredHealthy >= expectedPods;
}

export function describeBudget({
  minAvailable,
  maxUnavailable,
  currentHealthy,
  expectedPods,
  desiredHealthy,
}: Pdb): string {
  const rule = minAvailable === undefined ? `maxUnavailable ${maxUnavailable}` : `minAvailable ${minAvailable}`;
  return `${rule}, with ${currentHealthy} of ${count(expectedPods, 'pod')} healthy and ${desiredHealthy} needed`;
}

export function howToLoosen(budget: Pdb): Phrase {
  const { minAvailable, desiredHealthy, expectedPods } = budget;
  const canOutgrow = minAvailable !== undefined && minAvailable !== '100%';
  if (expectedPods === 1)
    return text`Run more than ${count(canOutgrow ? desiredHealthy : 1, 'replica')} if the app allows it${canOutgrow ? '' : ', and let one be unavailable'}. Loosening ${ref(budget)} to maxUnavailable: 1 ${canOutgrow ? 'instead' : 'alone'} lets its only pod be evicted, which means downtime.`;
  return text`Loosen ${ref(budget)} to maxUnavailable: 1${canOutgrow ? `, or run more than ${count(desiredHealthy, 'replica')}` : ''}.`;
}

export function syncFailure({ conditions: { DisruptionAllowed } }: Pdb): Condition | undefined {
  return DisruptionAllowed?.reason === 'SyncFailed' ? DisruptionAllowed : undefined;
}

export const HOW_TO_AWAIT = 'Ask again in a minute. If it stays so, check kube-controller-manager.';
export const HOW_TO_COUNT =
  'Use a whole number for minAvailable, which needs no count, or keep its selector to pods of a scalable controller.';
