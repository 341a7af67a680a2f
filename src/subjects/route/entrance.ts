import type { Service } from '../../cluster/objects/service.js';
import { entrancesOf } from '../../network/entrances.js';
import type { Route } from '../../network/routes.js';
import { type Finding, finding } from '../../report/finding.js';
import { kindRef, text } from '../../report/text.js';
import type { CheckContext } from '../context.js';
import { lacksEndpoints } from '../service/endpoints.js';
import { hostsOf } from './checks.js';

/** This takes every Service of the cluster, so a sweep of one namespace does not ask. */
export function deadEntrances(context: CheckContext, route: Route): Service[] {
  return entrancesOf(context.view, route).filter((service) => lacksEndpoints(context, service));
}

export function entranceFaults(context: CheckContext, route: Route): Finding[] {
  return deadEntrances(context, route).map((service) =>
    finding('route.controller-down', 'critical', route, {
      title: text`Requests for ${hostsOf(route)} come in through ${kindRef(service)}, where nothing answers.`,
      advice: 'Fix that Service first.',
      cause: [service],
      culprit: service,
      causedBy: [{ objects: [service] }],
    }),
  );
}
