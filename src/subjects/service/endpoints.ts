import type { Pod } from '../../cluster/objects/pod.js';
import { isHeadless, type Service } from '../../cluster/objects/service.js';
import { hpasOf } from '../../cluster/ownership.js';
import { describeSelector } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { isClusterDns } from '../../network/dns.js';
import { readyEndpoints, selectedPods, workloadsBehind } from '../../network/endpoints.js';
import { type Finding, type FindingId, type FindingParts, finding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { kindRef, list, type Phrase, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { present } from '../../util/collections.js';
import { MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import { troubleOf } from '../hpa/keda.js';
import { isStruggling } from '../node/common-factor.js';
import { isCrashing } from '../pod/containers/runs.js';
import type { Check } from '../subject.js';
import { isServing } from '../workload/serving.js';
import { isIdle, stalledScaler } from './idle.js';
import { mismatchOf, nearestWorkload } from './nearest.js';
import type { ServiceEvidence } from './subject.js';
import { describeUsers, usersOfService } from './users.js';

function isStarting(context: CheckContext, pods: readonly Pod[]): boolean {
  return (
    pods.length > 0 &&
    pods.every((pod) => (pod.deleted || context.isRecent(pod.created, 2 * MINUTE)) && !isStruggling(context, pod))
  );
}

/** Its pods find each other through it before any is ready. */
export function isForDiscovery(context: CheckContext, service: Service): boolean {
  if (!isHeadless(service) || !service.publishNotReadyAddresses) return false;
  const pods = selectedPods(context.view, service);
  return (
    pods.some(({ address }) => address) &&
    pods.every(({ troubled }) => troubled.every((status) => !isCrashing(context, status))) &&
    !describeUsers(service, usersOfService(context, service))
  );
}

/** It should have an endpoint and has none, and that is more than a passing state. */
export function lacksEndpoints(context: CheckContext, service: Service): boolean {
  const { view } = context;
  return (
    service.selector !== undefined &&
    readyEndpoints(view, service) === 0 &&
    !isIdle(view, service) &&
    !isStarting(context, selectedPods(view, service))
  );
}

export function isMeantFor(view: ClusterView, service: Service, workload: string): boolean {
  return (
    service.selector !== undefined &&
    readyEndpoints(view, service) === 0 &&
    nearestWorkload(view, service)?.name === workload
  );
}

function hurting(users: Phrase): Phrase {
  return users ? text` That cuts off ${users}.` : '';
}

export const noEndpoints: Check<ServiceEvidence> = ({ context, service }) => {
  const { view } = context;
  if (!lacksEndpoints(context, service) || isForDiscovery(context, service)) return undefined;
  const dependents = usersOfService(context, service);
  const users = describeUsers(service, dependents);
  const [pods, behind] = [selectedPods(view, service), workloadsBehind(view, service)];
  const say = (id: FindingId, isProblem: boolean, parts: FindingParts): Finding =>
    finding(isClusterDns(service) ? 'network.dns-down' : id, isProblem ? 'critical' : 'info', service, {
      ...parts,
      title: text`${parts.title}${hurting(users)}`,
      // Its callers may have the address in their code.
      notable: id === 'service.scaled-to-zero',
    });
  if (pods.some((pod) => isServing(view, pod))) {
    // The slices follow a pod's readiness within seconds.
    if (pods.every(({ ready, readyChangedAt }) => !ready || context.isRecent(readyChangedAt, MINUTE))) return undefined;
    return say('service.no-ready-endpoint', Boolean(users), {
      title: text`${kindRef(service)} has no ready endpoint, though its pods are ready: its EndpointSlices have not followed them.`,
      advice: 'Find out where the EndpointSlice controller is waiting.',
      next: { command: 'controllers', name: 'endpointslice' },
    });
  }
  if (pods.length > 0 || behind.some(({ wanted }) => wanted > 0)) {
    return say('service.no-ready-endpoint', Boolean(users), {
      title: text`${kindRef(service)} has no ready endpoint: ${pods.length > 0 ? `none of its ${count(pods.length, 'pod')} is ready` : text`${list(behind.map(kindRef))} has no ready pod`}.`,
      advice: 'Fix the pods behind it.',
      causedBy: [
        { objects: pods },
        {
          objects: behind,
          ids: ['workload.quota', 'workload.admission', 'workload.unavailable', 'workload.not-observed'],
        },
      ],
    });
  }
  const [stopped] = behind;
  const [stall] = present(behind.map((workload) => stalledScaler(view, workload)));
  if (stall) {
    const { scaler, why, advice } = stall;
    return say('service.scaled-to-zero', Boolean(users), {
      title: text`${kindRef(service)} has no endpoint: ${kindRef(scaler.target)} is at 0 and will not be woken, since ${kindRef(scaler)} ${why}.`,
      evidence: troubleOf(scaler),
      advice,
      // KEDA would undo any scaling by hand.
      culprit: scaler,
      causedBy: [{ objects: [scaler, ...hpasOf(view, scaler.target)] }],
    });
  }
  if (stopped) {
    return say('service.scaled-to-zero', Boolean(users), {
      title: text`${kindRef(service)} has no endpoint: ${kindRef(stopped)} is scaled to 0.`,
      advice:
        stopped.kind === 'DaemonSet'
          ? 'Its node selector matches no node.'
          : text`Unless that is on purpose: ${kubectl('scale', stopped, '--replicas=1')}`,
      culprit: stopped,
      // Scaling up would be refused.
      causedBy: [{ objects: dependents.extensions.map(({ object }) => object), ids: ['webhook.deadlock'] }],
    });
  }
  const workload = nearestWorkload(view, service);
  const near = workload && { workload, ...mismatchOf(view, service, workload) };
  if (near?.isRole)
    return say('service.selector', Boolean(users), {
      title: text`${kindRef(service)} has no endpoint: no pod has the role that it selects (${describeSelector(service.selector)}). The pods of ${kindRef(near.workload)} have ${near.difference}.`,
      advice: users
        ? 'That label is set at run time, so leave the selector. Find out from their operator why no pod has that role.'
        : '',
    });
  // A workload that no Service reaches was meant to be behind this one, whether or not its callers can be seen.
  return say('service.selector', Boolean(users || near?.isOrphan), {
    title: text`${kindRef(service)} has no endpoint: its selector (${describeSelector(service.selector)}) matches no pod${near ? text`, and the pods of ${kindRef(near.workload)} have ${near.difference}` : ''}.`,
    advice:
      near && (users || near.isOrphan)
        ? text`Make the selector match those pods: ${kubectl('edit', service)}`
        : 'Start the workload that it is meant for, or correct the selector.',
  });
};
