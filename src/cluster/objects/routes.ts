import { z } from 'zod';
import type { ObjectRef } from '../../report/ref.js';
import { clusterWide, type Endpoint, namespaced, resource } from '../resource.js';
import { labelsSchema } from '../selector.js';
import { ACTION_PORT, actionOf, hasConditions, keepActions } from './alb-actions.js';
import {
  annotationsSchema,
  type Conditions,
  conditionsSchema,
  type Meta,
  metadataSchema,
  namespacedMetadataSchema,
  optionalText,
  toConditions,
  toMeta,
} from './meta.js';
import { loadBalancerStatus, published } from './service.js';

export interface Backend {
  service: ObjectRef;
  port: number | string | undefined;
}

/** One host and path of an Ingress or a Gateway API route. */
export interface Rule {
  /** Absent where it takes every host. */
  host: string | undefined;
  path: string;
  match: 'exact' | 'prefix' | 'other';
  /** It also asks for a header, a method or a parameter. */
  isNarrowed: boolean;
  backends: readonly Backend[];
  /** Some of its requests go to something other than a Service, and the proxy does not answer them itself. */
  isUnfollowed: boolean;
}

const NETWORKING = 'networking.k8s.io/v1';
export const GATEWAY_API = 'gateway.networking.k8s.io/v1';

const backendSchema = z.object({
  service: z
    .object({
      name: z.string(),
      port: z.object({ number: z.coerce.number().optional(), name: optionalText }).prefault({}),
    })
    .optional(),
});

const ingressMetadataSchema = namespacedMetadataSchema.extend({
  annotations: labelsSchema.transform((all) => ({ ...annotationsSchema.parse(all), ...keepActions(all) })).optional(),
});

function destinationOf(
  { service }: z.infer<typeof backendSchema>,
  { namespace, annotations = {} }: z.infer<typeof ingressMetadataSchema>,
): Pick<Rule, 'backends' | 'isUnfollowed'> {
  const to = (name: string, port: Backend['port']): Backend => ({
    service: { kind: 'Service', namespace, name },
    port,
  });
  if (!service) return { backends: [], isUnfollowed: true };
  if (service.port.name !== ACTION_PORT)
    return { backends: [to(service.name, service.port.number ?? service.port.name)], isUnfollowed: false };
  const action = actionOf(annotations, service.name);
  if (action?.type === 'redirect' || action?.type === 'fixed-response') return { backends: [], isUnfollowed: false };
  const groups = action?.forwardConfig?.targetGroups.filter(({ weight }) => weight !== 0) ?? [];
  const backends = groups.flatMap(({ serviceName, servicePort }) =>
    serviceName ? [to(serviceName, Number(servicePort) || servicePort)] : [],
  );
  return { backends, isUnfollowed: backends.length < Math.max(1, groups.length) };
}

export const ingresses = resource(
  namespaced(NETWORKING, 'Ingress'),
  z.object({
    metadata: ingressMetadataSchema,
    spec: z
      .object({
        ingressClassName: optionalText,
        defaultBackend: backendSchema.optional(),
        rules: z
          .array(
            z.object({
              host: optionalText,
              http: z
                .object({
                  paths: z.array(z.object({ path: optionalText, pathType: optionalText, backend: backendSchema })),
                })
                .optional(),
            }),
          )
          .default([]),
      })
      .prefault({}),
    status: loadBalancerStatus(),
  }),
  ({ metadata, spec, status }, kind) => {
    const rules = spec.rules.flatMap(({ host, http }) =>
      (http?.paths ?? []).map(({ path = '/', pathType, backend }): Rule => {
        const match = pathType === 'Exact' ? 'exact' : /[*([$]/.test(path) ? 'other' : 'prefix';
        const isNarrowed = hasConditions(metadata.annotations ?? {}, backend.service?.name ?? '');
        return { host, path, match, isNarrowed, ...destinationOf(backend, metadata) };
      }),
    );
    if (spec.defaultBackend)
      rules.push({
        host: undefined,
        path: '',
        match: 'prefix',
        isNarrowed: false,
        ...destinationOf(spec.defaultBackend, metadata),
      });
    return {
      ...toMeta(kind, metadata),
      className: spec.ingressClassName,
      rules,
      ...published(status),
    };
  },
);
export type Ingress = ReturnType<typeof ingresses.parse>;

export const ingressClasses = resource(
  clusterWide(NETWORKING, 'IngressClass'),
  z.object({ metadata: metadataSchema }),
  ({ metadata }, kind) => ({
    ...toMeta(kind, metadata),
    isDefault: metadata.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true',
  }),
);

const referenceSchema = z.object({
  kind: optionalText,
  namespace: optionalText,
  name: z.string(),
  sectionName: optionalText,
  port: z.coerce.number().optional(),
  weight: z.coerce.number().optional(),
});
const someFields = z.array(z.object({})).optional();
const matchSchema = z.object({
  path: z.object({ type: optionalText, value: optionalText }).optional(),
  headers: someFields,
  queryParams: someFields,
  method: z.union([z.string(), z.object({})]).optional(),
});

const routeSchema = z.object({
  metadata: namespacedMetadataSchema,
  spec: z.object({
    parentRefs: z.array(referenceSchema).default([]),
    hostnames: z.array(z.string()).default([]),
    rules: z
      .array(
        z.object({
          matches: z.array(matchSchema).default([{}]),
          backendRefs: z.array(referenceSchema).default([]),
          filters: z.array(z.object({ type: optionalText })).optional(),
        }),
      )
      .default([]),
  }),
  status: z
    .object({ parents: z.array(z.object({ parentRef: referenceSchema, conditions: conditionsSchema })).default([]) })
    .prefault({}),
});

export type Parent = ObjectRef & { section: string | undefined; port: number | undefined };

export interface GatewayRoute extends Meta {
  parents: readonly Parent[];
  rules: readonly Rule[];
  /** What each parent's controller says of it. */
  reports: readonly { parent: Parent; conditions: Conditions }[];
}

function toRoute({ metadata, spec, status }: z.infer<typeof routeSchema>, kind: string): GatewayRoute {
  const home = metadata.namespace;
  const toParent = ({
    kind: parentKind = 'Gateway',
    namespace = home,
    name,
    sectionName,
    port,
  }: z.infer<typeof referenceSchema>): Parent => ({ kind: parentKind, namespace, name, section: sectionName, port });
  const rules = spec.rules.flatMap(({ matches: conditions, backendRefs, filters }) => {
    const weighted = backendRefs.filter(({ weight }) => weight !== 0);
    const backends = weighted
      .filter((backend) => (backend.kind ?? 'Service') === 'Service')
      .map(({ name, namespace = home, port }) => ({ service: { kind: 'Service', namespace, name }, port }));
    const redirects = filters?.some(({ type }) => type === 'RequestRedirect');
    const isUnfollowed = !redirects && backends.length < Math.max(1, weighted.length);
    return (spec.hostnames.length > 0 ? spec.hostnames : [undefined]).flatMap((host) =>
      conditions.map(
        ({ path, headers, queryParams, method }): Rule => ({
          host,
          path: path?.value ?? '/',
          match: path?.type === 'Exact' ? 'exact' : path?.type === 'RegularExpression' ? 'other' : 'prefix',
          isNarrowed: Boolean(headers?.length || queryParams?.length || method),
          backends,
          isUnfollowed,
        }),
      ),
    );
  });
  return {
    ...toMeta(kind, metadata),
    parents: spec.parentRefs.map(toParent),
    rules,
    reports: status.parents.map(({ parentRef, conditions }) => ({
      parent: toParent(parentRef),
      conditions: toConditions(conditions),
    })),
  };
}

const gatewayKind = (kind: string): Endpoint & { optional: true; anyVersion: true } => ({
  ...namespaced(GATEWAY_API, kind),
  optional: true,
  anyVersion: true,
});

export const httpRoutes = resource(gatewayKind('HTTPRoute'), routeSchema, toRoute);
export const grpcRoutes = resource(gatewayKind('GRPCRoute'), routeSchema, toRoute);

export const referenceGrants = resource(
  gatewayKind('ReferenceGrant'),
  z.object({
    metadata: namespacedMetadataSchema,
    spec: z.object({
      from: z.array(z.object({ kind: z.string(), namespace: z.string() })),
      to: z.array(z.object({ kind: z.string(), name: optionalText })),
    }),
  }),
  ({ metadata, spec }, kind) => ({ ...toMeta(kind, metadata), ...spec }),
);
