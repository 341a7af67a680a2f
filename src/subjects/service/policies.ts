import type { NetworkPolicy } from '../../cluster/objects/network-policy.js';
import type { Pod } from '../../cluster/objects/pod.js';
import type { Service } from '../../cluster/objects/service.js';
import { workloadOf } from '../../cluster/ownership.js';
import { describeSelector } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { distinctParties } from '../../network/calls.js';
import { selectedPods, targetOn } from '../../network/endpoints.js';
import { entrancesOf } from '../../network/entrances.js';
import { audiencesIn, type Peer } from '../../network/peers.js';
import { coversPort, type Flow, isolating, policiesOf, rule } from '../../network/policy.js';
import { describeRule, type RouteRule } from '../../network/routes.js';
import { type Finding, finding } from '../../report/finding.js';
import { isSame } from '../../report/ref.js';
import { distinct, kindRef, list, type Phrase, ref, text } from '../../report/text.js';
import { present, unique } from '../../util/collections.js';
import { callFault } from '../dependency/checks.js';
import { ENFORCEMENT } from '../network-policy/blocked.js';
import { applying } from '../network-policy/gather.js';
import type { Check } from '../subject.js';
import type { ServiceEvidence } from './subject.js';
import { describeUsers, usersOfService } from './users.js';
/** What a policy keeps from its pods is found on the callers, and is this Service's problem too. */
export const blockedCallers: Check<ServiceEvidence> = ({ context, service, others }) => {
  const guards = policiesOf(context.view).policiesIn(service.namespace);
  if (guards.length === 0) return undefined;
  return present(usersOfService(context, service).calls.map((call) => callFault(context, call, others))).filter(
    ({ id, culprit }) => id === 'network.blocked' && guards.some((policy) => culprit && isSame(policy, culprit)),
  );
};

/** No caller is known. A default deny is deliberate, but a policy that singles out a Service's pods and admits nobody defeats that Service. */
function sealed(service: Service, policies: readonly NetworkPolicy[], title: Phrase): Finding {
  const aimed = policies.find(({ selector }) => selector?.length);
  const isShut = aimed && policies.every(({ ingress = [] }) => ingress.length === 0);
  return finding('network.blocked', isShut ? 'warning' : 'info', service, {
    title,
    evidence: [ENFORCEMENT],
    advice: isShut ? 'Unless those pods are isolated on purpose, add a rule for their callers.' : '',
    culprit: aimed ?? policies[0],
  });
}

/** The ingress controller that the policies keep from every one of these pods, where its pods are known. */
function shutOutController(
  view: ClusterView,
  { route }: RouteRule,
  targets: readonly Omit<Flow, 'from'>[],
): Pod | undefined {
  const isBlocked = (from: Pod): boolean =>
    targets.every((target) => rule(policiesOf(view), 'ingress', { ...target, from }).passage === 'blocked');
  const pods = entrancesOf(view, route).flatMap((entrance) => distinctParties(selectedPods(view, entrance)));
  return pods.every(isBlocked) ? pods[0] : undefined;
}

function describePeer({ pods, namespaces }: Peer): string {
  return (
    present([
      pods?.length && `pods with ${describeSelector(pods)}`,
      namespaces?.length && `namespaces with ${describeSelector(namespaces)}`,
    ]).join(' in ') || 'its own namespace'
  );
}

/** The sender of outside traffic is often unknown, and then only a port that is closed to everyone is certain. */
export const closedToOutside: Check<ServiceEvidence> = ({ context, service, others }) => {
  const { view } = context;
  const world = policiesOf(view);
  if (world.policiesIn(service.namespace).length === 0) return undefined;
  const pods = distinctParties(selectedPods(view, service)).filter(({ spec }) => !spec.hostNetwork);
  return service.ports.flatMap((port) => {
    const guards = pods.map((to) => isolating(world, 'ingress', to));
    const [policies] = guards;
    if (!policies || guards.some((some) => some.length === 0)) return [];
    const { rules, calls } = usersOfService(context, service, port);
    const outside = describeUsers(service, { rules, calls: [], extensions: [] });
    const targets = pods.map((to) => ({ to, protocol: port.protocol, port: targetOn(to.spec, port) ?? 0 }));
    const openings = targets.flatMap(
      (target, at) => guards[at]?.flatMap(({ ingress = [] }) => ingress.filter((one) => coversPort(one, target))) ?? [],
    );
    const names = list(policies.map(kindRef), 3);
    const where = text`port ${port.targetPort} of the pods behind ${kindRef(service)}`;
    const closed = text`${names} lets nothing in to ${where}.`;
    const isDecidable = applying(others, service.namespace).length === 0;
    if (!outside)
      return openings.length === 0 && isDecidable && calls.length === 0 ? sealed(service, policies, closed) : [];
    if (openings.some(({ peers }) => peers.length === 0)) return [];

    const peers = unique(openings.flatMap((one) => one.peers));
    const admitted = list(unique(peers.filter(({ block }) => !block).map(describePeer)), 3, 'or');
    const blocked = (title: Phrase, evidence: Phrase, sender: Phrase): Finding =>
      finding('network.blocked', 'critical', service, {
        title,
        evidence: present([evidence, ENFORCEMENT]),
        advice:
          rules.length > 0
            ? text`Allow the route's controller in. For the exact rule, ask: reach ${sender} ${ref(service)}:${port.port}`
            : "If it is meant to be reached from outside, allow that port from its clients' addresses.",
        culprit: policies[0],
      });
    const controllers = isDecidable ? rules.map((used) => shutOutController(view, used, targets)) : [];
    const [controller] = present(controllers);
    if (controller) {
      const sender = ref(workloadOf(view, controller));
      const cutOff = distinct(rules.filter((_, at) => controllers[at] === controller).map(describeRule));
      return blocked(
        text`${names} keeps the ingress controller ${sender} from ${where}. That cuts off ${list(cutOff, 4)}.`,
        admitted && `It admits only ${admitted}.`,
        sender,
      );
    }
    const audiences = peers.map((peer) => context.once(audiencesIn)(service.namespace, peer));
    if (audiences.includes('others')) return [];
    if (isDecidable && audiences.every((audience) => audience === 'nobody'))
      return blocked(
        text`${closed} That cuts off ${outside}.`,
        admitted && `It admits only ${admitted}, and there are none.`,
        'CONTROLLER',
      );
    const why = audiences.includes('unseen')
      ? `it admits ${admitted}; I see none, but cannot see every namespace and its pods`
      : 'no other namespace is let in';
    context.skip(text`whether ${outside} gets through ${names}`, text`${why}; try: reach CONTROLLER ${ref(service)}`);
    return [];
  });
};
