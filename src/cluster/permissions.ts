import { z } from 'zod';
import type { ApiClient } from './api.js';
import { INDEXED } from './kinds.js';
import { AUTOSCALER_STATUS, events, leases, nodeMetrics, podMetrics, statusConfigMaps } from './objects/on-demand.js';
import { type Endpoint, groupOf } from './resource.js';

export interface Permission {
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  name?: string;
  namespace?: string;
}

function may(verb: string, { apiVersion, plural }: Endpoint, more: Partial<Permission> = {}): Permission {
  return { verb, group: groupOf(apiVersion), resource: plural, ...more };
}

export function readPermissions({ logs }: { logs: boolean }): Permission[] {
  return [
    ...Object.values(INDEXED).flatMap((resource) => [may('list', resource), may('watch', resource)]),
    may('get', INDEXED.ReplicaSet),
    may('list', events),
    may('list', podMetrics),
    may('get', nodeMetrics),
    may('get', leases, { namespace: 'kube-system' }),
    may('get', statusConfigMaps, { namespace: 'kube-system', name: AUTOSCALER_STATUS }),
    ...(logs ? [may('get', INDEXED.Pod, { subresource: 'log' })] : []),
  ];
}

export function writePermissions(namespace: string | undefined): Permission[] {
  const targets = [INDEXED.HorizontalPodAutoscaler, INDEXED.Pod, INDEXED.Deployment, INDEXED.StatefulSet];
  return [
    ...targets.flatMap((target) => [may('get', target, { namespace }), may('patch', target, { namespace })]),
    may('create', events, { namespace }),
  ];
}

const reviewSchema = z.object({ status: z.object({ allowed: z.boolean() }) });

/** Asks the API server; a review is not stored. */
export async function isAllowed(api: ApiClient, resourceAttributes: Permission): Promise<boolean> {
  const body = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } };
  return reviewSchema.parse(
    await api.json('/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', { method: 'POST', body }),
  ).status.allowed;
}
