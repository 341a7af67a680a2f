import type { PolicyRule } from '../cluster/objects/network-policy.js';
import { matches, type Selector } from '../cluster/selector.js';
import type { ClusterView } from '../cluster/view.js';
import { getOrMake } from '../util/collections.js';
import { topWorkloads } from './endpoints.js';
import { NAMESPACE_NAME } from './policy.js';

export type Peer = PolicyRule['peers'][number];

/** Whom a peer of a policy lets in: someone outside the policy's namespace, someone in it, or provably nobody. */
export type Audience = 'others' | 'unseen' | 'own' | 'nobody';

/** Every cluster has kube-system, so a dump without it holds only the Namespaces that someone picked. */
function knowsAllNamespaces(view: ClusterView): boolean {
  return (
    !view.whyUnseen('Namespace') &&
    [...view.namespaces(), ...(view.partial ? ['kube-system'] : [])].every((name) => view.get('Namespace', name))
  );
}

function matchingNamespaces(view: ClusterView, selector: NonNullable<Selector>): string[] {
  const isByName = selector.every(({ key }) => key === NAMESPACE_NAME);
  return view.namespaces().filter((name) => {
    const labels = view.get('Namespace', name)?.labels;
    return (labels || isByName) && matches(selector, { ...labels, [NAMESPACE_NAME]: name });
  });
}

/** For one answer, in which many policies select the same namespaces. */
export function audiencesIn({ view }: { view: ClusterView }): (home: string, peer: Peer) => Audience {
  const matching = new Map<string, string[]>();
  let knowsAll: boolean | undefined;
  return (home, { pods, namespaces, block }) => {
    if (block) return 'others';
    const places = namespaces
      ? getOrMake(matching, JSON.stringify(namespaces), () => matchingNamespaces(view, namespaces))
      : [home];
    const holdsSome = (place: string): boolean =>
      !pods?.length ||
      topWorkloads(view, place).some(({ template }) => matches(pods, template.labels)) ||
      view.pods.matching(place, pods).length > 0;
    const elsewhere = places.filter((place) => place !== home);
    if (elsewhere.some(holdsSome)) return 'others';
    if (namespaces) knowsAll ??= knowsAllNamespaces(view);
    if ((namespaces && !knowsAll) || elsewhere.some((place) => !view.covers('Pod', place))) return 'unseen';
    return places.includes(home) && (holdsSome(home) || !view.covers('Pod', home)) ? 'own' : 'nobody';
  };
}
