import { z } from 'zod';
import { parseQuantity, parseResources } from '../quantity.js';
import { clusterWide, namespaced, resource } from '../resource.js';
import { labelSelectorSchema, type NodeSelector, nodeSelectorSchema, toNodeSelector, toSelector } from '../selector.js';
import {
  conditionsSchema,
  metadataSchema,
  namespacedMetadataSchema,
  optionalText,
  quantitiesSchema,
  toConditions,
  toMeta,
} from './meta.js';

const STORAGE = 'storage.k8s.io/v1';
const LEGACY_CLASS = 'volume.beta.kubernetes.io/storage-class';

/** In-tree provisioners whose volumes count against a CSI driver's attach limit. */
const MIGRATED_DRIVERS: Record<string, string> = {
  'kubernetes.io/aws-ebs': 'ebs.csi.aws.com',
  'kubernetes.io/gce-pd': 'pd.csi.storage.gke.io',
  'kubernetes.io/azure-disk': 'disk.csi.azure.com',
};

const sharedSpec = {
  storageClassName: optionalText,
  accessModes: z.array(z.string()).default([]),
  volumeMode: z.string().default('Filesystem'),
  volumeAttributesClassName: optionalText,
};
const statusSchema = z.object({
  phase: z.string().default('Pending'),
  message: optionalText,
  conditions: conditionsSchema,
});

export const claims = resource(
  namespaced('v1', 'PersistentVolumeClaim'),
  z.object({
    metadata: namespacedMetadataSchema,
    spec: z.object({
      ...sharedSpec,
      volumeName: optionalText,
      selector: labelSelectorSchema.optional(),
      resources: z.object({ requests: quantitiesSchema.optional() }).optional(),
    }),
    status: statusSchema.extend({ capacity: quantitiesSchema.optional() }).prefault({}),
  }),
  ({ metadata, spec, status }, kind) => {
    const flaws: string[] = [];
    return {
      ...toMeta(kind, metadata),
      className: metadata.annotations?.[LEGACY_CLASS] ?? spec.storageClassName,
      accessModes: spec.accessModes,
      volumeMode: spec.volumeMode,
      attributesClass: spec.volumeAttributesClassName ?? '',
      volumeName: spec.volumeName || undefined,
      bound: Boolean(
        spec.volumeName && (metadata.annotations?.['pv.kubernetes.io/bind-completed'] || status.phase === 'Bound'),
      ),
      selectedNode: metadata.annotations?.['volume.kubernetes.io/selected-node'],
      selector: toSelector(spec.selector, flaws) ?? [],
      size: parseResources(spec.resources?.requests, flaws).storage ?? 0,
      /** What it has, where `size` is what it asks for. */
      capacity: parseResources(status.capacity, flaws).storage,
      conditions: toConditions(status.conditions),
      phase: status.phase,
      flaws,
    };
  },
);
export type Claim = ReturnType<typeof claims.parse>;

const volumeSpecSchema = z.object({
  ...sharedSpec,
  capacity: quantitiesSchema.optional(),
  persistentVolumeReclaimPolicy: optionalText,
  claimRef: z.object({ namespace: optionalText, name: optionalText, uid: optionalText }).optional(),
  nodeAffinity: z.object({ required: nodeSelectorSchema.optional() }).optional(),
  local: z.object({}).optional(),
  hostPath: z.object({}).optional(),
  csi: z.object({ driver: z.string(), volumeHandle: z.string() }).optional(),
  awsElasticBlockStore: z.object({ volumeID: z.string() }).optional(),
  gcePersistentDisk: z.object({ pdName: z.string() }).optional(),
  azureDisk: z.object({ diskURI: z.string() }).optional(),
});

export interface Disk {
  driver: string;
  handle: string;
}

export function diskOf(
  source: Pick<z.infer<typeof volumeSpecSchema>, 'csi' | 'awsElasticBlockStore' | 'gcePersistentDisk' | 'azureDisk'>,
): Disk | undefined {
  if (source.csi) return { driver: source.csi.driver, handle: source.csi.volumeHandle };
  if (source.awsElasticBlockStore) return { driver: 'ebs.csi.aws.com', handle: source.awsElasticBlockStore.volumeID };
  if (source.gcePersistentDisk) return { driver: 'pd.csi.storage.gke.io', handle: source.gcePersistentDisk.pdName };
  return source.azureDisk && { driver: 'disk.csi.azure.com', handle: source.azureDisk.diskURI };
}

export const volumes = resource(
  clusterWide('v1', 'PersistentVolume'),
  z.object({ metadata: metadataSchema, spec: volumeSpecSchema, status: statusSchema.prefault({}) }),
  ({ metadata, spec, status }, kind) => {
    const flaws: string[] = [];
    return {
      ...toMeta(kind, metadata),
      className: metadata.annotations?.[LEGACY_CLASS] ?? spec.storageClassName ?? '',
      accessModes: spec.accessModes,
      volumeMode: spec.volumeMode,
      attributesClass: spec.volumeAttributesClassName ?? '',
      claimRef: spec.claimRef,
      reclaimPolicy: spec.persistentVolumeReclaimPolicy,
      nodeAffinity: toNodeSelector(spec.nodeAffinity?.required, flaws),
      size: parseResources(spec.capacity, flaws).storage ?? 0,
      disk: diskOf(spec),
      isLocal: Boolean(spec.local ?? spec.hostPath),
      message: status.message ?? '',
      phase: status.phase,
      flaws,
    };
  },
);
export type PersistentVolume = ReturnType<typeof volumes.parse>;

export const storageClasses = resource(
  clusterWide(STORAGE, 'StorageClass', 'storageclasses'),
  z.object({
    metadata: metadataSchema,
    provisioner: z.string().default(''),
    volumeBindingMode: optionalText,
    allowedTopologies: z
      .array(
        z.object({
          matchLabelExpressions: z.array(z.object({ key: z.string(), values: z.array(z.string()) })).default([]),
        }),
      )
      .default([]),
  }),
  ({ metadata, provisioner, volumeBindingMode, allowedTopologies }, kind) => {
    const terms = allowedTopologies.map(({ matchLabelExpressions }) => ({
      matchExpressions: matchLabelExpressions.map((expression) => ({ ...expression, operator: 'In' })),
      matchFields: [],
    }));
    const marks = ['storageclass.kubernetes.io/is-default-class', 'storageclass.beta.kubernetes.io/is-default-class'];
    return {
      ...toMeta(kind, metadata),
      provisioner,
      driver: MIGRATED_DRIVERS[provisioner] ?? provisioner,
      waitsForPod: volumeBindingMode === 'WaitForFirstConsumer',
      isDefault: marks.some((mark) => metadata.annotations?.[mark] === 'true'),
      topologies: (terms.length > 0 ? terms : undefined) as NodeSelector,
    };
  },
);
export type StorageClass = ReturnType<typeof storageClasses.parse>;

export const csiNodes = resource(
  clusterWide(STORAGE, 'CSINode'),
  z.object({
    metadata: metadataSchema,
    spec: z.object({
      drivers: z
        .array(
          z.object({ name: z.string(), allocatable: z.object({ count: z.coerce.number().optional() }).optional() }),
        )
        .nullish(),
    }),
  }),
  ({ metadata, spec }, kind) => ({ ...toMeta(kind, metadata), drivers: spec.drivers ?? [] }),
);

export const csiDrivers = resource(
  clusterWide(STORAGE, 'CSIDriver'),
  z.object({ metadata: metadataSchema, spec: z.object({ storageCapacity: z.boolean().optional() }) }),
  ({ metadata, spec }, kind) => ({ ...toMeta(kind, metadata), reportsCapacity: spec.storageCapacity ?? false }),
);

export const storageCapacities = resource(
  namespaced(STORAGE, 'CSIStorageCapacity', 'csistoragecapacities'),
  z.object({
    metadata: namespacedMetadataSchema,
    storageClassName: z.string(),
    nodeTopology: labelSelectorSchema.optional(),
    capacity: optionalText,
    maximumVolumeSize: optionalText,
  }),
  (raw, kind) => ({
    ...toMeta(kind, raw.metadata),
    className: raw.storageClassName,
    topology: toSelector(raw.nodeTopology),
    largestVolume: parseQuantity(raw.maximumVolumeSize ?? raw.capacity ?? 0) ?? 0,
  }),
);

export const attachments = resource(
  clusterWide(STORAGE, 'VolumeAttachment'),
  z.object({
    metadata: metadataSchema,
    spec: z.object({ nodeName: z.string(), source: z.object({ persistentVolumeName: optionalText }) }),
  }),
  ({ metadata, spec }, kind) => ({
    ...toMeta(kind, metadata),
    nodeName: spec.nodeName,
    volumeName: spec.source.persistentVolumeName ?? '',
  }),
);
