import { nodeClaims, nodePools, scaledObjects, verticalAutoscalers } from './objects/add-ons.js';
import { resourceClaims, resourceSlices } from './objects/devices.js';
import { hpas } from './objects/hpa.js';
import { nodes } from './objects/node.js';
import { pods } from './objects/pod.js';
import { apiServices, disruptionBudgets, namespaces, quotas } from './objects/policy.js';
import {
  attachments,
  claims,
  csiDrivers,
  csiNodes,
  storageCapacities,
  storageClasses,
  volumes,
} from './objects/storage.js';
import { WORKLOADS } from './objects/workload.js';

/** Everything that the view holds. The live index lists and watches each of these. */
export const INDEXED = {
  Pod: pods,
  Node: nodes,
  Namespace: namespaces,
  ...WORKLOADS,
  HorizontalPodAutoscaler: hpas,
  PodDisruptionBudget: disruptionBudgets,
  ResourceQuota: quotas,
  PersistentVolumeClaim: claims,
  PersistentVolume: volumes,
  StorageClass: storageClasses,
  CSINode: csiNodes,
  CSIDriver: csiDrivers,
  CSIStorageCapacity: storageCapacities,
  VolumeAttachment: attachments,
  ResourceClaim: resourceClaims,
  ResourceSlice: resourceSlices,
  APIService: apiServices,
  VerticalPodAutoscaler: verticalAutoscalers,
  ScaledObject: scaledObjects,
  NodePool: nodePools,
  NodeClaim: nodeClaims,
};

export type Kind = keyof typeof INDEXED;
export type ObjectOf<K extends Kind> = ReturnType<(typeof INDEXED)[K]['parse']>;

export const KINDS = Object.keys(INDEXED) as Kind[];

export function isKind(kind: string): kind is Kind {
  return Object.hasOwn(INDEXED, kind);
}
