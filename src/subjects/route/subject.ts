import { GATEWAY_API, grpcRoutes, httpRoutes, ingresses } from '../../cluster/objects/routes.js';
import { namespaced, type Resource } from '../../cluster/resource.js';
import type { Route } from '../../network/routes.js';
import { count } from '../../report/words.js';
import { present } from '../../util/collections.js';
import { type AnyResource, addOnResource } from '../resource/object.js';
import { conventionalSubject } from '../resource/subject.js';
import { readWarning } from '../service/controller-warning.js';
import { type CheckInput, hasNoProblem, type Standing, type Subject, when } from '../subject.js';
import {
  backends,
  conflicts,
  controllerWarning,
  ingressClass,
  parents,
  type RouteEvidence,
  unresolved,
} from './checks.js';
import { addressDoubt, backendDoubt } from './doubts.js';
import { deadEntrances } from './entrance.js';
import { ROUTE_FINDINGS } from './findings.js';

function standing({ route }: CheckInput<RouteEvidence>): Standing {
  const { rules } = route;
  const followed = rules.filter(({ backends: all, isUnfollowed }) => all.length > 0 && !isUnfollowed).length;
  const which = followed === rules.length ? `of its ${count(rules.length, 'rule')}` : 'rule that names a Service';
  return {
    state: followed > 0 ? `each ${which} leads to a working Service` : 'it names no Service that I follow',
    doubt: rules.map((rule) => backendDoubt({ route, rule })).find(Boolean),
    unseen: present([addressDoubt(route), OUTSIDE]),
  };
}

function routeSubject<Kind extends Route>(
  resource: Resource<Kind>,
  ...shortNames: string[]
): Subject<Kind, RouteEvidence> {
  return {
    resource,
    shortNames,
    noun: resource.kind,
    needs: ['Service'],
    findings: ROUTE_FINDINGS,
    suspect: () => true,
    gather: async (route, reader) => ({
      route,
      warning: 'className' in route ? await readWarning(route, reader) : undefined,
    }),
    checks: [ingressClass, parents, backends, controllerWarning, when(hasNoProblem, unresolved), conflicts],
    related: (route, context) => [
      ...present(route.rules.flatMap(({ backends: all }) => all.map(({ service }) => context.view.find(service)))),
      ...deadEntrances(context, route),
    ],
    standing,
  };
}

export const OUTSIDE = {
  what: 'public DNS, TLS certificates, the load balancer and the proxy itself',
  why: 'they are outside these objects',
};

declare module '../../cluster/kinds.js' {
  interface Kinds {
    Gateway: AnyResource;
  }
}

export const routeSubjects = [
  routeSubject(ingresses, 'ing'),
  routeSubject(httpRoutes),
  routeSubject(grpcRoutes),
  conventionalSubject(addOnResource(namespaced(GATEWAY_API, 'Gateway')), 'gateway', 'gtw'),
];
