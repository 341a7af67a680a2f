import { z } from 'zod';
import { labelSelectorSchema, labelsSchema, nodeSelectorSchema, requirementSchema } from '../selector.js';
import {
  requirementsSchema,
  securityContextSchema,
  trimmedContainerSchema,
  trimmedInitContainerSchema,
} from './container-schema.js';
import { optionalText, quantitiesSchema } from './meta.js';

const readOnly = z.boolean().optional();

export const volumeSchema = z.object({
  name: z.string(),
  persistentVolumeClaim: z.object({ claimName: z.string() }).optional(),
  ephemeral: z.object({}).optional(),
  emptyDir: z.object({ medium: optionalText }).optional(),
  hostPath: z.object({ path: optionalText }).optional(),
  image: z.object({ reference: optionalText }).optional(),
  nfs: z.object({}).optional(),
  csi: z.object({}).optional(),
  configMap: z.object({ name: optionalText, items: z.array(z.object({ key: z.string() })).optional() }).optional(),
  gcePersistentDisk: z.object({ pdName: z.string(), readOnly }).optional(),
  awsElasticBlockStore: z.object({ volumeID: z.string() }).optional(),
  iscsi: z.object({ iqn: z.string(), readOnly }).optional(),
  rbd: z.object({ pool: optionalText, image: z.string(), readOnly }).optional(),
});

export const podTermSchema = z.object({
  topologyKey: z.string(),
  labelSelector: labelSelectorSchema.optional(),
  namespaces: z.array(z.string()).optional(),
  namespaceSelector: labelSelectorSchema.optional(),
});

const weight = z.coerce.number().default(1);

export const podAffinitySchema = z.object({
  requiredDuringSchedulingIgnoredDuringExecution: z.array(podTermSchema).optional(),
  preferredDuringSchedulingIgnoredDuringExecution: z
    .array(z.object({ weight, podAffinityTerm: podTermSchema }))
    .optional()
    .catch(undefined),
});

const nodePreferenceSchema = z.object({
  weight,
  preference: z.object({ matchExpressions: z.array(requirementSchema).default([]) }),
});

export const tolerationSchema = z.object({
  key: optionalText,
  operator: optionalText,
  value: z.coerce.string().optional(),
  effect: optionalText,
  tolerationSeconds: z.coerce.number().optional(),
});

export const podSpecSchema = z.object({
  nodeName: optionalText,
  schedulerName: optionalText,
  priority: z.coerce.number().optional(),
  priorityClassName: optionalText,
  preemptionPolicy: optionalText,
  hostNetwork: z.boolean().optional(),
  restartPolicy: optionalText,
  hostAliases: z.array(z.object({ hostnames: z.array(z.string()).default([]) })).optional(),
  dnsPolicy: optionalText,
  dnsConfig: z.object({ nameservers: z.array(z.string()).optional() }).optional(),
  securityContext: securityContextSchema.optional(),
  terminationGracePeriodSeconds: z.coerce.number().optional(),
  containers: z.array(trimmedContainerSchema).default([]),
  initContainers: z.array(trimmedInitContainerSchema).optional(),
  resources: requirementsSchema.optional(),
  overhead: quantitiesSchema.optional(),
  nodeSelector: labelsSchema.optional(),
  tolerations: z.array(tolerationSchema).optional(),
  affinity: z
    .object({
      nodeAffinity: z
        .object({
          requiredDuringSchedulingIgnoredDuringExecution: nodeSelectorSchema.optional(),
          preferredDuringSchedulingIgnoredDuringExecution: z.array(nodePreferenceSchema).optional().catch(undefined),
        })
        .optional(),
      podAffinity: podAffinitySchema.optional(),
      podAntiAffinity: podAffinitySchema.optional(),
    })
    .optional(),
  topologySpreadConstraints: z
    .array(
      z.object({
        topologyKey: z.string(),
        maxSkew: z.coerce.number(),
        whenUnsatisfiable: z.string(),
        labelSelector: labelSelectorSchema.optional(),
        matchLabelKeys: z.array(z.string()).optional(),
        minDomains: z.coerce.number().optional(),
        nodeAffinityPolicy: optionalText,
        nodeTaintsPolicy: optionalText,
      }),
    )
    .optional(),
  // Token volumes have a random name in each pod; dropping what no check reads lets replicas share one spec.
  volumes: z
    .array(volumeSchema)
    .overwrite((volumes) => volumes.filter((volume) => Object.keys(volume).length > 1))
    .optional(),
  schedulingGates: z.array(z.object({ name: z.string() })).optional(),
  schedulingGroup: z.object({ podGroupName: optionalText }).optional(),
  // Kubernetes 1.35's name for it.
  workloadRef: z.object({ name: z.string() }).optional(),
  kubetriageUnknownFields: z.array(z.string()).optional(),
  resourceClaims: z.array(z.object({ name: z.string(), resourceClaimName: optionalText })).optional(),
  imagePullSecrets: z.array(z.object({ name: z.string().default('') })).optional(),
});

export type RawPodSpec = z.infer<typeof podSpecSchema>;
