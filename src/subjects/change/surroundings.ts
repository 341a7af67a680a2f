import { isKind } from '../../cluster/kinds.js';
import type { Meta } from '../../cluster/objects/meta.js';
import type { PodSpec } from '../../cluster/objects/pod-spec.js';
import { hpasOf, workloadBehind } from '../../cluster/ownership.js';
import { type Labels, matches } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { type ObjectRef, refOf } from '../../report/ref.js';
import { present } from '../../util/collections.js';

export function configMapsIn({ containers, volumes }: PodSpec): string[] {
  return present([
    ...volumes.map(({ configMap }) => configMap?.name),
    ...containers.flatMap(({ variables, imports }) => [
      ...variables.map(({ valueFrom }) => valueFrom?.configMapKeyRef?.name),
      ...imports.map(({ configMapRef }) => configMapRef?.name),
    ]),
  ]);
}

/** Empty where the ConfigMaps cannot be seen. */
export function missingConfigMaps(view: ClusterView, namespace: string | undefined, spec: PodSpec): string[] {
  if (!view.holds('ConfigMap') || !view.covers('ConfigMap', namespace)) return [];
  return [...new Set(configMapsIn(spec))].filter((name) => !view.get('ConfigMap', name, namespace));
}

function podsLike(view: ClusterView, object: Meta): { labels: Labels; spec: PodSpec } | undefined {
  return isKind(object, 'Pod') ? object : view.workload(object)?.template;
}

/** The object, the workloads above it, and what its pods use or are subject to. Some of these may be gone. */
export function dependenciesOf(view: ClusterView, object: Meta): ObjectRef[] {
  const { namespace } = object;
  const pods = podsLike(view, object);
  if (!pods) return [refOf(object)];
  const workload = workloadBehind(view, object);
  const above = view.find(workload)?.owner;
  return [
    workload,
    ...present([above && { kind: above.kind, name: above.name, namespace }]),
    ...configMapsIn(pods.spec).map((name) => ({ kind: 'ConfigMap', name, namespace })),
    ...view.all('NetworkPolicy', namespace).filter(({ selector }) => matches(selector, pods.labels)),
  ];
}

/** What sends traffic to its pods, scales them or limits them. */
export function surroundingsOf(view: ClusterView, object: Meta): ObjectRef[] {
  const { namespace } = object;
  const pods = podsLike(view, object);
  const workload = workloadBehind(view, object);
  // A Service whose selector was just broken selects nothing, but mostly has its workload's name.
  const services = view
    .all('Service', namespace)
    .filter((one) => one === object || (pods && (matches(one.selector, pods.labels) || one.name === workload.name)));
  const routes = (['Ingress', 'HTTPRoute', 'GRPCRoute'] as const)
    .flatMap((kind) => view.all(kind, namespace))
    .filter(({ rules }) =>
      rules.some(({ backends }) => backends.some(({ service }) => services.some(({ name }) => name === service.name))),
    );
  if (!pods) return [...services, ...routes];
  return [
    ...services,
    { kind: 'Service', namespace, name: workload.name },
    ...routes,
    ...hpasOf(view, workload),
    ...view.all('PodDisruptionBudget', namespace).filter(({ selector }) => matches(selector, pods.labels)),
    ...view.all('ResourceQuota', namespace),
  ];
}
