import { isWorkloadKind } from '../../cluster/objects/workload.js';
import { podsOf, workloadBehind } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import { formerOwners } from '../../commands/lookup.js';
import { distinctRefs } from '../../engine/link.js';
import type { Target } from '../../jobs/follow-task.js';
import { isSame, keyOf, type ObjectRef, refOf } from '../../report/ref.js';
import type { Request } from '../../request/request.js';

export function runsPods(view: ClusterView, object: ObjectRef): boolean {
  return (
    object.kind === 'Pod' ||
    isWorkloadKind(object.kind) ||
    (!view.holds(object.kind) && podsOf(view, object).length > 0)
  );
}

/** What outlives the object's pods. The answer's workloads tell whose a pod was, once it is gone. */
function lasting(view: ClusterView, object: ObjectRef, workloads: readonly ObjectRef[]): ObjectRef {
  const owner = object.kind === 'ReplicaSet' && view.find(object)?.owner;
  if (owner) return { kind: owner.kind, namespace: object.namespace, name: owner.name };
  if (object.kind !== 'Pod' || view.find(object)) return workloadBehind(view, object);
  if (workloads.some((one) => isSame(one, object))) return object;
  const owners = formerOwners(view, object.name).filter(({ namespace }) => namespace === object.namespace);
  return refOf(owners[0] ?? workloads.find(({ name }) => object.name.startsWith(`${name}-`)) ?? object);
}

/** What to follow, for an answer about these objects. */
export function targetOf(view: ClusterView, about: Target): Target {
  const subject = about.subject && lasting(view, about.subject, about.workloads);
  if (subject && runsPods(view, subject)) return { subject, workloads: [subject] };
  // A failed Job stays failed. It is its CronJob, or the scope, that recovers.
  const workloads = about.workloads
    .map((one) => lasting(view, one, about.workloads))
    .filter(({ kind }) => kind !== 'Job');
  return { subject, workloads: distinctRefs(workloads) };
}

/** The request, about the target rather than about one of its pods. */
export function aimedAt({ subject }: Target, request: Request): Request {
  if (!subject) return request;
  // A pod that is no longer Pending may be crashing.
  const command = request.command === 'why-pending' ? 'why' : request.command;
  const { kind, group, namespace, name } = subject;
  const object = request.path === undefined && { kind, group, namespace, name, orNamespace: undefined };
  return { ...request, command, ...object };
}

/** What an all-clear would speak for. */
export function namesOf({ subject, workloads }: Target, { namespace = '' }: Request): string[] {
  if (workloads.length > 0) return workloads.map(keyOf).sort();
  return [subject ? keyOf(subject) : `scope/${namespace}`];
}
