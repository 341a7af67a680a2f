import { describeAddress } from '../../cluster/address.js';
import type {} from '../../cluster/api.js';
import {
  describePorts,
  isHeadless,
  type Service,
  type ServicePort,
  servicePort,
} from '../../cluster/objects/service.js';
import { matches } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { resolved } from '../../network/aliases.js';
import { type Call, type Caller, distinctParties, partiesOf, specOf } from '../../network/calls.js';
import { bypassedDns, lookupsBy } from '../../network/dns.js';
import { selectedPods, targetOn } from '../../network/endpoints.js';
import type { Flow, Party } from '../../network/policy.js';
import { policiesOf, rulings } from '../../network/policy.js';
import { type Finding, finding } from '../../report/finding.js';
import { keyOf } from '../../report/ref.js';
import { distinct, kindRef, list, type Phrase, ref, revealing, text } from '../../report/text.js';
import { groupBy, present } from '../../util/collections.js';
import type { CheckContext } from '../context.js';
import { blockedFinding } from '../network-policy/blocked.js';
import type { OtherPolicies } from '../network-policy/gather.js';
import { isOutOfOrder } from '../service/state.js';
import { sharersOf, usersOfService } from '../service/users.js';
import type { Check, CheckInput } from '../subject.js';
import { missingMember } from './members.js';
import { explainMissing } from './missing.js';
export interface DependencyEvidence {
  caller: Caller;
  /** False for a pod or ReplicaSet whose workload is checked in its place. */
  answersForItself: boolean;
  calls: readonly Call[];
  others: readonly OtherPolicies[];
}

type DependencyInput = CheckInput<DependencyEvidence>;

export function describeCall({ service, ...address }: Pick<Call, 'service' | 'host' | 'port'>): Phrase {
  return revealing(service, describeAddress(address));
}

/** What travels to each kind of pod behind a Service's port. */
export function flowsTo(view: ClusterView, from: readonly Party[], service: Service, port: ServicePort): Flow[] {
  const pods = distinctParties(selectedPods(view, service));
  return from.flatMap((one) =>
    pods.flatMap((to) =>
      present([targetOn(to.spec, port)]).map((target) => ({ from: one, to, port: target, protocol: port.protocol })),
    ),
  );
}

/** The first link that keeps a caller from resolving the cluster's names. */
export function lookupFault(
  context: CheckContext,
  caller: Caller,
  names: Phrase,
  others: readonly OtherPolicies[],
): Finding | undefined {
  const { view } = context;
  const bypass = bypassedDns(view, specOf(caller));
  if (bypass)
    return finding('network.dns-bypassed', 'critical', caller, {
      title: text`${ref(caller)} cannot resolve ${names}: ${bypass.why}.`,
      advice: bypass.advice,
    });
  const flows = partiesOf(view, caller).flatMap((from) => lookupsBy(view, from));
  return blockedFinding(context, { caller, target: "the cluster's DNS", flows, others, isLookup: true });
}

const lookups: Check<DependencyEvidence> = ({ context, caller, calls, others, answersForItself }) => {
  // The DNS server's own probes, and network agents that start before it, name the API server and resolve it by other means.
  const isOwnAffair = ({ service }: Call): boolean =>
    caller.namespace === 'kube-system' &&
    service.namespace === 'default' &&
    service.name === 'kubernetes' &&
    Boolean(bypassedDns(context.view, specOf(caller)));
  const names = calls
    .filter((call) => context.view.find(call.service) && !isOwnAffair(call))
    .map(({ service, host }) => revealing(service, host));
  if (names.length > 0) return lookupFault(context, caller, list(distinct(names), 3), others);
  // Its addresses may be compiled in. Agents in kube-system bypass the cluster's DNS on purpose.
  const spec = specOf(caller);
  const bypass =
    answersForItself && caller.namespace !== 'kube-system' && !spec.hostNetwork && bypassedDns(context.view, spec);
  return bypass
    ? finding('network.dns-bypassed', 'info', caller, {
        title: text`${ref(caller)} cannot resolve the cluster's names: ${bypass.why}. I see no call that needs them, but its code may make one.`,
        advice: '',
        notable: true,
      })
    : undefined;
};

/** The first broken link between a caller and one address. */
export function callFault(context: CheckContext, call: Call, others: readonly OtherPolicies[]): Finding | undefined {
  const { view } = context;
  const { caller, port, origin } = call;
  const lead = text`${ref(caller)} calls ${describeCall(call)}${origin && ` (${origin})`}`;
  const named = view.get('Service', call.service.name, call.service.namespace);
  if (!named) {
    if (!context.knows('Service', caller.namespace) || view.whyRefused('Service', call.service.namespace))
      return undefined;
    if (!view.covers('Service', call.service.namespace)) {
      const gap = [
        text`${describeCall(call)}, which ${ref(caller)} calls`,
        'the dump holds no Service of that namespace',
      ] as const;
      // With a Service of that name in view, the namespace may well be the slip.
      if (view.named('Service', call.service.name).length > 0) context.skip(...gap);
      else context.skipAside(...gap);
      return undefined;
    }
    const { why, advice, causedBy, isEvident } = explainMissing(context, call);
    const title = text`${lead}, but ${why}.`;
    return finding('dependency.missing-service', isEvident ? 'critical' : 'info', caller, {
      title,
      advice: isEvident ? advice : '',
      cause: [call.service],
      causedBy,
      culprit: call.service,
    });
  }
  const service = resolved(view, named);
  if (service.type === 'ExternalName') return brokenCallee(context, call, service, undefined);
  const absent = missingMember(view, call, service, lead);
  if (absent) return absent;
  const mapped = port === undefined ? undefined : servicePort(service, port);
  // A headless Service gives the pods' own addresses, so its ports play no part.
  if (port && !mapped && !isHeadless(service)) {
    const behind = service.ports.find(({ targetPort }) => targetPort === port);
    return finding('dependency.wrong-port', 'critical', caller, {
      title: text`${lead}, but ${kindRef(service)} has no port ${port}, only ${describePorts(service)}.`,
      advice: behind
        ? `${port} is the pods' own port. Call ${behind.port}, or add ${port} to the Service.`
        : 'Correct the port in the address, or in the Service.',
      cause: [service, port],
      culprit: service,
    });
  }
  const used = mapped ?? (port === undefined && service.ports.length === 1 ? service.ports[0] : undefined);
  const flowsOf = (from: Caller): Flow[] => (used ? flowsTo(view, partiesOf(view, from), service, used) : []);
  const isBlocked = (flow: Flow): boolean =>
    rulings(policiesOf(view), flow).some(({ passage }) => passage === 'blocked');
  const own = flowsOf(caller);
  // Where a shared file's address is open to some of its readers, the policy tells who really calls it.
  const isMeantForOthers =
    own.some(isBlocked) &&
    sharersOf(context, call).some(
      (other) =>
        !flowsOf(other.caller).some(isBlocked) &&
        !partiesOf(view, other.caller).some(({ labels }) => matches(service.selector, labels)),
    );
  const flows = isMeantForOthers ? [] : own;
  return (
    blockedFinding(context, { caller, target: describeCall(call), callee: service, flows, others }) ??
    brokenCallee(context, call, service, used)
  );
}

/** The Service's own finding says why. This one puts the caller among those that it hurts. */
function brokenCallee(
  context: CheckContext,
  call: Call,
  service: Service,
  port: ServicePort | undefined,
): Finding | undefined {
  if (!isOutOfOrder(context, service, port)) return undefined;
  const isOwn =
    !usersOfService(context, service).calls.some(({ caller }) => caller === call.caller) && call.origin !== '';
  if (isOwn) return undefined;
  return finding('dependency.no-endpoint', 'warning', call.caller, {
    title: text`${ref(call.caller)} calls ${describeCall(call)}, where nothing answers.`,
    titleForMany: (all) => text`${list(all.map(ref), 4)} call ${ref(service)}, where nothing answers.`,
    advice: 'Fix that Service first.',
    cause: [service],
    culprit: service,
    causedBy: [{ objects: [service] }],
  });
}

/** Calls that fail for one cause are one finding, which names them all. */
const calls: Check<DependencyEvidence> = ({ context, calls: all, others }: DependencyInput) => {
  const failing = all.flatMap((call) => present([callFault(context, call, others)]).map((fault) => ({ call, fault })));
  return [...groupBy(failing, ({ fault }) => `${fault.id} ${keyOf(fault.culprit ?? fault.object)}`).values()].map(
    ([{ fault }, ...rest]) => {
      const also = text`For the same reason, ${ref(fault.object)} cannot reach ${list(
        rest.map(({ call }) => describeCall(call)),
        8,
      )}.`;
      return rest.length > 0 ? { ...fault, evidence: [also, ...fault.evidence] } : fault;
    },
  );
};

export const dependencyChecks: Check<DependencyEvidence>[] = [lookups, calls];
