import { GATEWAY_API, grpcRoutes, httpRoutes, ingresses } from '../../cluster/objects/routes.js';
import { namespaced, type Resource } from '../../cluster/resource.js';
import type { Route } from '../../network/routes.js';
import type { Unchecked } from '../../report/report.js';
import type { Phrase } from '../../report/text.js';
import { kindRef, text } from '../../report/text.js';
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
import { ROUTE_FINDINGS } from './findings.js';

/** Not every controller writes an address, so the lack of one proves no fault. */
export function addressDoubt(route: Route): Unchecked<Phrase> | undefined {
  if (!('className' in route) || route.hasAddress) return undefined;
  return {
    what: text`whether a controller serves ${kindRef(route)}`,
    why: "it has no address, and no recent event says why; read its controller's log",
  };
}

function standing({ route }: CheckInput<RouteEvidence>): Standing {
  return {
    state: `each of its ${count(route.rules.length, 'rule')} leads to a working Service`,
    doubt: addressDoubt(route),
    unseen: [OUTSIDE],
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
    related: ({ rules }, { view }) =>
      present(rules.flatMap(({ backends: all }) => all.map(({ service }) => view.find(service)))),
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
