import { isFinished, type Pod } from '../cluster/objects/pod.js';
import type { PodSpec } from '../cluster/objects/pod-spec.js';
import type { EndpointSlice, Service, ServicePort } from '../cluster/objects/service.js';
import { endOf, TOP_WORKLOADS, type Workload } from '../cluster/objects/workload.js';
import { matches } from '../cluster/selector.js';
import type { ClusterView } from '../cluster/view.js';
import { groupBy, present, sum } from '../util/collections.js';
export interface ServiceEndpoint {
  pod: Pod;
  ready: boolean;
  /** Each of the Service's ports that leads somewhere on this pod, and where. */
  ports: { from: ServicePort; to: number }[];
}

/** A name is looked up among the containers that keep running, with the Service's protocol. A number needs no declaration. */
export function targetOn(
  { containers }: PodSpec,
  { targetPort, protocol }: Pick<ServicePort, 'targetPort' | 'protocol'>,
): number | undefined {
  if (typeof targetPort === 'number') return targetPort;
  const running = [
    ...containers.filter(({ role }) => role === 'app'),
    ...containers.filter(({ role }) => role === 'sidecar'),
  ];
  return running.flatMap(({ ports }) => ports).find((port) => port.name === targetPort && port.protocol === protocol)
    ?.port;
}

export function selectedPods(view: ClusterView, { namespace, selector }: Service): Pod[] {
  return view.pods.matching(namespace, selector).filter((pod) => !isFinished(pod));
}

/** What the EndpointSlice controller makes of a Service. */
export function endpointsOf(view: ClusterView, service: Service): ServiceEndpoint[] {
  return selectedPods(view, service)
    .filter(({ address }) => address)
    .map((pod) => ({
      pod,
      ready: Boolean(service.publishNotReadyAddresses || (pod.ready && !pod.deleted)),
      ports: service.ports.flatMap((from) => present([targetOn(pod.spec, from)]).map((to) => ({ from, to }))),
    }));
}

function readyByService(slices: EndpointSlice[]): Map<string, number> {
  const groups = groupBy(slices, ({ namespace, service }) => `${namespace}/${service}`);
  return new Map([...groups].map(([service, own]) => [service, sum(own, ({ ready }) => ready)]));
}

/** How many endpoints take traffic and can answer it. The controller's own slices decide where there are any. Nothing where neither they nor pods can tell. */
export function readyEndpoints(view: ClusterView, service: Service): number | undefined {
  const published = view
    .derived('EndpointSlice', readyByService, service.namespace)
    .get(`${service.namespace}/${service.name}`);
  if (published !== undefined || !service.selector) return published;
  if (!view.covers('Pod', service.namespace)) {
    const behind = workloadsBehind(view, service);
    return behind.length > 0 ? sum(behind, ({ ready }) => ready) : undefined;
  }
  return selectedPods(view, service).filter((pod) => pod.ready && (!pod.deleted || service.publishNotReadyAddresses))
    .length;
}

/** The workloads that people run in a namespace. */
export function topWorkloads(view: ClusterView, namespace?: string): Workload[] {
  const loose = view
    .all('ReplicaSet', namespace)
    .filter(({ owner, wanted }) => owner?.kind !== 'Deployment' && wanted > 0);
  return [
    ...TOP_WORKLOADS.flatMap((kind) => view.all(kind, namespace)),
    ...loose,
    ...view.all('ReplicationController', namespace),
  ].filter((workload) => !endOf(workload));
}

/** The workloads whose pods a Service selects, or would if they had any. */
export function workloadsBehind(view: ClusterView, service: Service): Workload[] {
  return topWorkloads(view, service.namespace).filter(({ template }) => matches(service.selector, template.labels));
}
