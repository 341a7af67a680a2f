import type { ClusterEvent } from '../../cluster/objects/on-demand.js';
import { hasEnded } from '../../cluster/objects/pod.js';
import { type Service, services } from '../../cluster/objects/service.js';
import type { Workload } from '../../cluster/objects/workload.js';
import { byWorkload, podsOf } from '../../cluster/ownership.js';
import { matches } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { aliasTarget, resolved } from '../../network/aliases.js';
import { readyEndpoints, selectedPods } from '../../network/endpoints.js';
import { policiesOf } from '../../network/policy.js';
import { finding } from '../../report/finding.js';
import { kindRef, list, ref, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { present, unique } from '../../util/collections.js';
import { MINUTE } from '../../util/time.js';
import { type OtherPolicies, readOtherPolicies } from '../network-policy/gather.js';
import { stuckDeleting } from '../resource/deletion.js';
import type { Check, CheckInput, Standing, Subject } from '../subject.js';
import { isServing } from '../workload/serving.js';
import { aliasStanding, danglingAlias } from './alias.js';
import { balancerWarning, noAddress, wantsBalancer } from './balancer.js';
import { readWarning } from './controller-warning.js';
import { isForDiscovery, isMeantFor, lacksEndpoints, noEndpoints } from './endpoints.js';
import { SERVICE_FINDINGS } from './findings.js';
import { isIdle, wakingDoubt } from './idle.js';
import { mixedTargets } from './mixed-ports.js';
import { blockedCallers, closedToOutside } from './policies.js';
import { wrongTargets } from './ports.js';
import { usersOfService } from './users.js';
export interface ServiceEvidence {
  service: Service;
  /** From its load balancer's controller. */
  warning: ClusterEvent | undefined;
  others: readonly OtherPolicies[];
}

const NOT_BALANCED = 'node.kubernetes.io/exclude-from-external-load-balancers';

const noLocalPod: Check<ServiceEvidence> = ({ context, service }) => {
  const { view } = context;
  const served = new Set(
    selectedPods(view, service)
      .filter((pod) => isServing(view, pod))
      .map(({ nodeName }) => nodeName),
  );
  if (served.size === 0) return undefined;
  if (
    service.externalTrafficPolicy === 'Local' &&
    service.type === 'LoadBalancer' &&
    [...served].every((name) => NOT_BALANCED in (view.get('Node', name ?? '')?.labels ?? {}))
  ) {
    return finding('service.no-local-endpoint', 'critical', service, {
      title: text`${kindRef(service)} has externalTrafficPolicy Local, but its pods run only on nodes that are excluded from load balancers.`,
      advice: 'Run a pod on another node, or set the policy to Cluster.',
    });
  }
  if (service.internalTrafficPolicy !== 'Local') return undefined;
  const callers = usersOfService(context, service).calls.flatMap(({ caller }) =>
    'template' in caller ? podsOf(view, caller) : [caller],
  );
  const stranded = callers.filter(
    (pod) => pod.nodeName && !hasEnded(pod) && !served.has(pod.nodeName) && !context.isRecent(pod.created, 2 * MINUTE),
  );
  if (stranded.length === 0) return undefined;
  return finding('service.no-local-endpoint', 'critical', service, {
    title: text`${kindRef(service)} has internalTrafficPolicy Local and no ready pod on ${list(unique(present(stranded.map(({ nodeName }) => nodeName))), 3)}, so calls from ${list(
      byWorkload(view, stranded).map(({ workload }) => ref(workload)),
      3,
    )} there are dropped.`,
    advice: 'Run its pods on those nodes too, or set the policy to Cluster.',
  });
};

function standing({ context, service, found }: CheckInput<ServiceEvidence>): Standing {
  const { view } = context;
  const ready = readyEndpoints(view, service);
  const doubtful = found.some(({ id }) => id === 'service.target-port');
  if (service.type === 'ExternalName') return aliasStanding(view, service);
  if (ready && !doubtful) return { state: `it has ${count(ready, 'ready endpoint')}` };
  if (ready)
    return {
      state: `it has ${count(ready, 'ready endpoint')}`,
      doubt: { what: 'whether its pods serve every port', why: 'they do not declare them all' },
    };
  if (service.selector && isIdle(view, service))
    return { state: 'its workload is idle at 0, and is woken when work arrives', doubt: wakingDoubt(view, service) };
  if (!service.selector)
    return {
      state: 'it has no selector, so something else chooses its endpoints',
      doubt: { what: 'those endpoints', why: 'I see none in its EndpointSlices' },
    };
  if (isForDiscovery(context, service)) return { state: 'it lets its pods find each other before they are ready' };
  const why = lacksEndpoints(context, service)
    ? 'no route, spec or ConfigMap names it, but a program or a Secret may'
    : 'its pods are starting; ask again in a minute';
  return { state: 'it has no ready endpoint', doubt: { what: 'whether anything needs it now', why } };
}

/** The Services that select a workload's pods, and those that were evidently meant to. */
export function servicesOf(view: ClusterView, { namespace, name, template }: Workload): Service[] {
  return view
    .all('Service', namespace)
    .filter(
      (service) =>
        matches(service.selector, template.labels) || service.name === name || isMeantFor(view, service, name),
    );
}

export const serviceSubject: Subject<Service, ServiceEvidence> = {
  resource: services,
  shortNames: ['svc'],
  noun: 'Service',
  needs: ['Pod'],

  findings: SERVICE_FINDINGS,
  suspect: (service) => service.type !== 'ExternalName' || Boolean(aliasTarget(service) ?? service.deleted),
  gather: async (service, reader) => ({
    service,
    warning: wantsBalancer(service) ? await readWarning(service, reader) : undefined,
    others:
      policiesOf(reader.context.view).policiesIn(service.namespace).length > 0 ? await readOtherPolicies(reader) : [],
  }),
  checks: [
    danglingAlias,
    noEndpoints,
    wrongTargets,
    mixedTargets,
    noLocalPod,
    closedToOutside,
    blockedCallers,
    noAddress,
    balancerWarning,
    ({ context, service }) => stuckDeleting(context, service),
  ],
  related: (service, { view }) => (aliasTarget(service) ? [resolved(view, service)] : selectedPods(view, service)),
  standing,
};
