import { z } from 'zod';
import { list } from '../../report/text.js';
import { present, unique } from '../../util/collections.js';
import { namespaced, resource } from '../resource.js';
import { equalities, labelsSchema } from '../selector.js';
import { countOrPercent, NONE, namespacedMetadataSchema, optionalText, toMeta } from './meta.js';

export const services = resource(
  namespaced('v1', 'Service'),
  z.object({
    metadata: namespacedMetadataSchema,
    spec: z
      .object({
        type: z.string().default('ClusterIP'),
        clusterIP: optionalText,
        externalName: optionalText,
        selector: labelsSchema.optional(),
        ports: z
          .array(
            z.object({
              name: optionalText,
              port: z.coerce.number(),
              protocol: z.string().default('TCP'),
              targetPort: countOrPercent.optional(),
            }),
          )
          .default([]),
        publishNotReadyAddresses: z.boolean().optional(),
        internalTrafficPolicy: optionalText,
        externalTrafficPolicy: optionalText,
        loadBalancerClass: optionalText,
      })
      .prefault({}),
    status: loadBalancerStatus(),
  }),
  ({ metadata, spec, status }, kind) => ({
    ...toMeta(kind, metadata),
    ...spec,
    /** Absent where something other than Kubernetes chooses its endpoints. */
    selector:
      spec.type !== 'ExternalName' && Object.keys(spec.selector ?? {}).length > 0
        ? equalities(spec.selector)
        : undefined,
    ports: spec.ports.map((port) => ({ ...port, targetPort: port.targetPort || port.port })),
    ...published(status),
  }),
);
export type Service = ReturnType<typeof services.parse>;
export type ServicePort = Service['ports'][number];

interface LoadBalancerStatus {
  loadBalancer: { ingress: { ip?: string; hostname?: string }[] };
}

export function loadBalancerStatus(): z.ZodType<LoadBalancerStatus> {
  const ingress = z.array(z.object({ ip: optionalText, hostname: optionalText })).default([]);
  return z.object({ loadBalancer: z.object({ ingress }).prefault({}) }).prefault({});
}

/** An older snapshot says only that there is an address. */
export function published({ loadBalancer: { ingress } }: LoadBalancerStatus): {
  hasAddress: boolean;
  addresses: readonly string[];
} {
  const addresses = present(ingress.flatMap(({ ip, hostname }) => [ip, hostname]));
  return { hasAddress: ingress.length > 0, addresses: addresses.length > 0 ? addresses : NONE };
}

export const endpointSlices = resource(
  namespaced('discovery.k8s.io/v1', 'EndpointSlice'),
  z.object({
    metadata: namespacedMetadataSchema,
    endpoints: z
      .array(
        z.object({
          addresses: z.array(z.string()).optional(),
          conditions: z.object({ ready: z.boolean().optional(), serving: z.boolean().optional() }).optional(),
        }),
      )
      .nullish(),
  }),
  ({ metadata, endpoints }, kind) => ({
    ...toMeta(kind, metadata),
    service: metadata.labels?.['kubernetes.io/service-name'] ?? '',
    /** Kept only where no selector tells which pods they are. */
    addresses:
      metadata.labels?.['endpointslice.kubernetes.io/managed-by'] === 'endpointslice-controller.k8s.io'
        ? NONE
        : (endpoints ?? []).flatMap(({ addresses = [] }) => addresses),
    /** `publishNotReadyAddresses` forces an endpoint's `ready`, but not its `serving`. */
    ready: (endpoints ?? []).filter(({ conditions }) => conditions?.ready !== false && conditions?.serving !== false)
      .length,
  }),
);
export type EndpointSlice = ReturnType<typeof endpointSlices.parse>;

export function isHeadless({ clusterIP }: Service): boolean {
  return clusterIP === 'None';
}

export function describePorts({ ports }: Service): string {
  return list(unique(ports.map(({ port, name }) => `${port}${name ? ` (${name})` : ''}`))) || 'none';
}

/** By number or by name. */
export function servicePort({ ports }: Service, wanted: number | string): ServicePort | undefined {
  const fitting = ports.filter(({ port, name }) => port === Number(wanted) || name === wanted);
  return fitting.find(({ protocol }) => protocol === 'TCP') ?? fitting[0];
}
