import type { Service } from '../cluster/objects/service.js';
import type { ClusterView } from '../cluster/view.js';
import type { Route } from './routes.js';

/** Load balancers may share an address, and then differ in their ports. */
function webBalancers(services: Service[]): Service[] {
  return services.filter(
    ({ type, ports }) =>
      type === 'LoadBalancer' &&
      ports.some(({ port, protocol }) => protocol === 'TCP' && (port === 80 || port === 443)),
  );
}

/** The Services in front of an Ingress's controller: it publishes their address as its own. */
export function entrancesOf(view: ClusterView, route: Route): Service[] {
  if (!('addresses' in route) || route.addresses.length === 0) return [];
  return view
    .derived('Service', webBalancers)
    .filter(({ addresses }) => addresses.some((address) => route.addresses.includes(address)));
}
