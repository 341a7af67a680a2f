import type { Service } from '../cluster/objects/service.js';
import type { ClusterView } from '../cluster/view.js';
import { keyOf, type ObjectRef } from '../report/ref.js';
import { groupBy } from '../util/collections.js';

/** Any other domain after `.svc` may be another cluster's. */
const INSIDE = /(?:^|\.)([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\.cluster\.local)?\.?$/;

/** The Service that an ExternalName stands for, where it points into the cluster. */
export function aliasTarget({ type, externalName = '' }: Service): ObjectRef | undefined {
  const [, name, namespace] = (type === 'ExternalName' && INSIDE.exec(externalName)) || [];
  return name ? { kind: 'Service', namespace, name } : undefined;
}

/** The last Service in view that a name leads to: itself, unless it is an alias. */
export function resolved(view: ClusterView, service: Service): Service {
  const chain = new Set([service]);
  let last = service;
  for (last of chain) {
    const target = aliasTarget(last);
    const next = target && view.get('Service', target.name, target.namespace);
    if (next) chain.add(next);
  }
  return last;
}

/** The Service that an alias names, where it is known not to exist. */
export function missingTarget(view: ClusterView, service: Service): ObjectRef | undefined {
  const target = aliasTarget(service);
  return target && !view.find(target) && view.covers('Service', target.namespace) ? target : undefined;
}

function byTarget(services: Service[]): Map<string, Service[]> {
  return groupBy(services.filter(aliasTarget), (service) => keyOf(aliasTarget(service) ?? service));
}

/** A Service, and every alias that leads to it. */
export function withAliases(view: ClusterView, service: Service): Service[] {
  const names = new Set([service]);
  for (const one of names)
    for (const alias of view.derived('Service', byTarget).get(keyOf(one)) ?? []) names.add(alias);
  return [...names];
}
