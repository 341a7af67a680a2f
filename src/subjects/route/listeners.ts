import type { GatewayRoute, Parent } from '../../cluster/objects/routes.js';
import type { AnyResource, Listener } from '../resource/object.js';

function hostsOverlap(a: string | undefined, b: string | undefined): boolean {
  const covers = (wide: string, host: string): boolean => wide.startsWith('*.') && host.endsWith(wide.slice(1));
  return !a || !b || a === b || covers(a, b) || covers(b, a);
}

/** A selector of namespaces is taken to admit the route. */
function takes(listener: Listener, route: GatewayRoute, parent: Parent): boolean {
  const { port, protocol = 'HTTP', hostname, allowedRoutes } = listener;
  return (
    (parent.port === undefined || parent.port === port) &&
    !/^(TCP|UDP|TLS)$/.test(protocol) &&
    ((allowedRoutes?.namespaces?.from ?? 'Same') !== 'Same' || route.namespace === parent.namespace) &&
    route.rules.some(({ host }) => hostsOverlap(host, hostname))
  );
}

/** What keeps a Gateway from serving this route: its own condition, or that of a listener to which the route attaches. */
export function gatewayFailure(
  gateway: AnyResource,
  route: GatewayRoute,
  parent: Parent,
): AnyResource['conditions'][number] | undefined {
  const attaches = (name: string): boolean => {
    if (parent.section) return name === parent.section;
    const listener = gateway.listeners.find((one) => one.name === name);
    return !listener || takes(listener, route, parent);
  };
  return gateway.conditions.find(
    ({ type, status, listener }) => type === 'Programmed' && status === 'False' && (!listener || attaches(listener)),
  );
}
