import { z } from 'zod';
import { list } from '../../report/text.js';
import { unique } from '../../util/collections.js';
import { namespaced, resource } from '../resource.js';
import { equalities, labelsSchema } from '../selector.js';
import { countOrPercent, namespacedMetadataSchema, optionalText, toMeta } from './meta.js';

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
    hasAddress: status.loadBalancer.ingress.length > 0,
  }),
);
export type Service = ReturnType<typeof services.parse>;
export type ServicePort = Service['ports'][number];

/** Only whether there is an address is kept. */
export function loadBalancerStatus(): z.ZodType<{ loadBalancer: { ingress: object[] } }> {
  return z.object({ loadBalancer: z.object({ ingress: z.array(z.object({})).default([]) }).prefault({}) }).prefault({});
}

export const endpointSlices = resource(
  namespaced('discovery.k8s.io/v1', 'EndpointSlice'),
  z.object({
    metadata: namespacedMetadataSchema,
    endpoints: z.array(z.object({ conditions: z.object({ ready: z.boolean().optional() }).optional() })).nullish(),
  }),
  ({ metadata, endpoints }, kind) => ({
    ...toMeta(kind, metadata),
    service: metadata.labels?.['kubernetes.io/service-name'] ?? '',
    ready: (endpoints ?? []).filter(({ conditions }) => conditions?.ready !== false).length,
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
