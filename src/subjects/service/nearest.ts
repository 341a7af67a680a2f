import { distance } from 'fastest-levenshtein';
import { isFinished, type Pod } from '../../cluster/objects/pod.js';
import type { Service } from '../../cluster/objects/service.js';
import type { Workload } from '../../cluster/objects/workload.js';
import { podsOf } from '../../cluster/ownership.js';
import { holds, labelOf, matches } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { topWorkloads } from '../../network/endpoints.js';
import { list } from '../../report/text.js';
import { maxBy, present, sum, unique } from '../../util/collections.js';
import { servesTraffic } from '../workload/serving.js';

/** Kubernetes adds these to pods, and a selector that holds one is left behind by the next rollout. */
const REVISION = /^(pod-template-hash|controller-revision-hash)$/;

export interface Mismatch {
  /** What its pods have, where the selector asks for something else. */
  difference: string;
  /** They differ only in labels that are set at run time, such as which pod leads. */
  isRole: boolean;
  /** No Service reaches its pods. */
  isOrphan: boolean;
}

/** The workload whose labels come closest to a selector. */
export function nearestWorkload(view: ClusterView, service: Service): Workload | undefined {
  const selector = service.selector ?? [];
  const likeness = ({ name, template: { labels } }: Workload): number => {
    const each = selector.map(({ key, values: [value = ''] }) => {
      const own = labelOf(labels, key);
      const isNear =
        (own !== undefined && (distance(own, value) <= 2 || value.startsWith(own))) ||
        Object.values(labels).includes(value);
      return own === value ? 2 : isNear ? 1 : 0;
    });
    return sum(each, (one) => one) + (name === service.name ? 3 : 0);
  };
  const workload = maxBy(topWorkloads(view, service.namespace).filter(servesTraffic), likeness);
  return workload && likeness(workload) >= selector.length ? workload : undefined;
}

function isReached(view: ClusterView, { namespace, template }: Workload, pods: readonly Pod[]): boolean {
  const listed = new Set(
    view
      .all('EndpointSlice', namespace)
      .flatMap(({ service, addresses }): readonly string[] =>
        view.get('Service', service, namespace)?.selector ? [] : addresses,
      ),
  );
  return (
    pods.some(({ address }) => address && listed.has(address)) ||
    view
      .all('Service', namespace)
      .some(({ selector }) => [template, ...pods].some(({ labels }) => matches(selector, labels)))
  );
}

export function mismatchOf(view: ClusterView, { selector = [] }: Service, workload: Workload): Mismatch {
  const { labels } = workload.template;
  const pods = podsOf(view, workload).filter((pod) => !isFinished(pod));
  const valuesOf = (key: string): string[] => unique(present(pods.map((pod) => labelOf(pod.labels, key))));
  const isSetLater = (key: string): boolean =>
    labelOf(labels, key) === undefined && !REVISION.test(key) && valuesOf(key).length > 0;
  const keys = selector.filter((one) => !holds(one, labels)).map(({ key }) => key);
  const slips = keys.filter((key) => !isSetLater(key));
  const describe = (key: string): string => {
    const own = labelOf(labels, key);
    const values = own === undefined ? valuesOf(key) : [own];
    return values.length > 0 ? `${key}=${list(values, 3, 'or')}` : `no label ${key}`;
  };
  return {
    difference: list((slips.length > 0 ? slips : keys).map(describe)),
    isRole: keys.length > 0 && slips.length === 0,
    isOrphan: !isReached(view, workload, pods),
  };
}
