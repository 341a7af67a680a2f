import type { Service } from '../cluster/objects/service.js';
import type { ClusterView } from '../cluster/view.js';
import { getOrMake, unique } from '../util/collections.js';
import type { Route } from './routes.js';

/** Load balancers may share an address, and then differ in their ports. */
function webBalancers(services: Service[]): Map<string, Service[]> {
  const byAddress = new Map<string, Service[]>();
  const web = services.filter(
    ({ type, ports }) =>
      type === 'LoadBalancer' &&
      ports.some(({ port, protocol }) => protocol === 'TCP' && (port === 80 || port === 443)),
  );
  for (const service of web)
    for (const address of service.addresses) getOrMake(byAddress, address, () => []).push(service);
  return byAddress;
}

/** The Services in front of an Ingress's controller: it publishes their address as its own. */
export function entrancesOf(view: ClusterView, route: Route): Service[] {
  if (!('addresses' in route) || route.addresses.length === 0) return [];
  const byAddress = view.derived('Service', webBalancers);
  return unique(route.addresses.flatMap((address) => byAddress.get(address) ?? []));
}
