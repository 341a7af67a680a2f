import type { Service, ServicePort } from '../../cluster/objects/service.js';
import { missingTarget } from '../../network/aliases.js';
import type { CheckContext } from '../context.js';
import { lacksEndpoints } from './endpoints.js';
import { portFault } from './ports.js';
/** Whether a connection to it, or to one of its ports, finds nothing that answers. */
export function isOutOfOrder(context: CheckContext, service: Service, port: ServicePort | undefined): boolean {
  const { view } = context;
  if (missingTarget(view, service) || lacksEndpoints(context, service)) return true;
  return Boolean(port && portFault(view, service, port)?.isEvident);
}
