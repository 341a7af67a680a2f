import { type Address, serviceCalled } from '../cluster/address.js';
import { isAddressName } from '../cluster/find-addresses.js';
import { hasEnded, type Pod } from '../cluster/objects/pod.js';
import type { PodSpec } from '../cluster/objects/pod-spec.js';
import type { Workload } from '../cluster/objects/workload.js';
import { podsOf, workloadOf } from '../cluster/ownership.js';
import type { ClusterView } from '../cluster/view.js';
import { keyOf, type ObjectRef } from '../report/ref.js';
import { groupBy, present, unique } from '../util/collections.js';
import type { Party } from './policy.js';
/** A workload, or a pod that has none. */
export type Caller = Workload | Pod;

export interface Call extends Address {
  caller: Caller;
  service: ObjectRef;
  /** Where the address is written: a variable's name, the arguments, or a ConfigMap's key. */
  origin: string;
  /** The ConfigMap that holds it. */
  configMap?: string;
  /** Every name by which the caller knows that Service and port, as in a list of seeds. */
  hosts?: readonly string[];
}

/** Whoever answers for a pod's addresses: its workload, or itself where that is not in view. */
export function callerOf(view: ClusterView, pod: Pod): Caller {
  const owner = pod.owner && { ...pod.owner, namespace: pod.namespace };
  return (owner && (view.workload(workloadOf(view, pod)) ?? view.workload(owner))) ?? pod;
}

export function specOf(caller: Caller): PodSpec {
  return 'template' in caller ? caller.template.spec : caller.spec;
}

/** What its pods are, or would be, to a policy. */
export function partiesOf(view: ClusterView, caller: Caller): Party[] {
  if (!('template' in caller)) return [caller];
  const pods = distinctParties(podsOf(view, caller).filter((pod) => !hasEnded(pod)));
  return pods.length > 0 ? pods : [{ namespace: caller.namespace, ...caller.template }];
}

/** Policies cannot tell replicas apart. */
export function distinctParties(pods: readonly Pod[]): Pod[] {
  return [...groupBy(pods, ({ labels }) => labels).values()].map(([first]) => first);
}

function writtenAddresses(
  view: ClusterView,
  namespace: string,
  { containers, volumes }: PodSpec,
): Omit<Call, 'caller' | 'service'>[] {
  const inMap = (name: string | undefined): (Address & { key: string; configMap?: string })[] =>
    view.get('ConfigMap', name ?? '', namespace)?.addresses.map((address) => ({ ...address, configMap: name })) ?? [];
  const mounted = volumes.flatMap(({ configMap }) =>
    inMap(configMap?.name)
      .filter(({ key }) => configMap?.items?.some((item) => item.key === key) ?? true)
      .map((address) => ({ ...address, origin: `${address.key} in ConfigMap ${configMap?.name}` })),
  );
  const ofContainers = containers.flatMap(({ addresses, variables, imports }) => [
    ...addresses,
    ...variables.flatMap(({ name, valueFrom }) =>
      inMap(valueFrom?.configMapKeyRef?.name)
        .filter(({ key }) => key === valueFrom?.configMapKeyRef?.key)
        .map((address) => ({ ...address, origin: name })),
    ),
    // A variable that the container sets itself wins over an imported one.
    ...imports.flatMap(({ configMapRef }) =>
      inMap(configMapRef?.name)
        .filter(({ key }) => !variables.some(({ name }) => name === key))
        .map((address) => ({ ...address, origin: address.key })),
    ),
  ]);
  return [...ofContainers, ...mounted];
}

/** The Services that a workload's spec and ConfigMaps name, whether or not they exist. */
export function callsOf(view: ClusterView, caller: Caller, namespaces: readonly string[]): Call[] {
  const spec = specOf(caller);
  const calls = writtenAddresses(view, caller.namespace, spec).flatMap(({ host, port, origin, configMap }) => {
    const service = spec.hostAliases.includes(host) ? undefined : serviceCalled(host, caller.namespace, namespaces);
    return service ? [{ caller, service, host, port, origin, configMap }] : [];
  });
  return [...groupBy(calls, ({ service, port }) => `${keyOf(service)}:${port}`).values()].map((alike) => ({
    ...alike[0],
    hosts: alike.map(({ host }) => host),
  }));
}

/** The variables that look like addresses, and come from Secrets. */
export function unseenAddresses(caller: Caller): string[] {
  const { containers } = specOf(caller);
  const named = containers.flatMap(({ variables }) =>
    variables.filter(({ name, valueFrom }) => valueFrom?.secretKeyRef && isAddressName(name)).map(({ name }) => name),
  );
  const imported = containers.flatMap(({ imports }) =>
    present(imports.map(({ secretRef }) => secretRef && `the variables of Secret ${secretRef.name}`)),
  );
  return unique([...named, ...imported]);
}
