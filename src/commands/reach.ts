import { serviceCalled } from '../cluster/address.js';
import { isKind } from '../cluster/kinds.js';
import type { Meta } from '../cluster/objects/meta.js';
import { describePorts, isHeadless, type Service, servicePort } from '../cluster/objects/service.js';
import { WORKLOAD_KINDS } from '../cluster/objects/workload.js';
import { podsOf } from '../cluster/ownership.js';
import { whyHidden } from '../config/access.js';
import { type Caller, partiesOf, specOf } from '../network/calls.js';
import { clusterDns, lookupsBy } from '../network/dns.js';
import { readyEndpoints } from '../network/endpoints.js';
import { type Flow, policiesOf, rulings } from '../network/policy.js';
import type { Finding } from '../report/finding.js';
import { messageOf, NoAnswer } from '../report/no-answer.js';
import { describeRef, nameOf, refOf } from '../report/ref.js';
import { kindRef, list, type Phrase, ref, text } from '../report/text.js';
import { count } from '../report/words.js';
import type { Destination } from '../request/request.js';
import { callFault, describeCall, flowsTo, lookupFault } from '../subjects/dependency/checks.js';
import { blockedFinding, ENFORCEMENT, isDecidable } from '../subjects/network-policy/blocked.js';
import { type OtherPolicies, readOtherPolicies } from '../subjects/network-policy/gather.js';
import { maxBy, present, unique } from '../util/collections.js';
import { CommandContext, type Preset } from './context.js';
import { lookUp, lookUpAll, theOne } from './lookup.js';

const CALLER_KINDS = ['Pod', ...WORKLOAD_KINDS];

function asCaller({ view }: CommandContext, object: Meta): Caller {
  const caller = isKind(object, 'Pod') ? object : view.workload(object);
  if (!caller) throw new NoAnswer(`${describeRef(object)} runs no pods.`);
  return caller;
}

/** A name means what it would to the caller: a Service first, and its own namespace first. */
function findDestination(command: CommandContext, from: Caller, to: Destination): Meta {
  const { view, scope, options } = command;
  const named =
    to.name.includes('.') && !to.kind ? serviceCalled(to.name, from.namespace, view.namespaces()) : undefined;
  const wanted = { command: 'reach' as const, ...to, ...named };
  if (!scope.maySee(wanted.namespace)) throw new NoAnswer(whyHidden(wanted.namespace ?? '', options.visible));
  const there = new CommandContext(wanted, options);
  const all = lookUpAll(there, ['Service', ...CALLER_KINDS], 'Service, pod or workload');
  const fronts = wanted.kind ? [] : view.named('Service', wanted.name).filter((service) => there.scope.covers(service));
  const preferred = [fronts, all].flatMap((objects) => [
    objects.filter(({ namespace }) => namespace === from.namespace),
    objects,
  ]);
  const found = [preferred[0], preferred[2], preferred[1], preferred[3]].find((objects) => objects?.length) ?? [];
  if (found.length > 1)
    throw new NoAnswer(
      `"${to.name}" could mean ${list(found.map(describeRef))}. Name its namespace, as in NAMESPACE/NAME.`,
    );
  try {
    return theOne(
      there,
      found,
      wanted.kind ? [wanted.kind] : ['Service', ...CALLER_KINDS],
      wanted.kind ?? 'Service, pod or workload',
    );
  } catch (error) {
    // Its choices would be commands about the destination alone.
    throw new NoAnswer(messageOf(error));
  }
}

interface Way {
  label: Phrase;
  flows: Flow[];
  fault: Finding | undefined;
  mapping?: string;
}

function waysToService(
  { context, view }: CommandContext,
  from: Caller,
  service: Service,
  port: Destination['port'],
  others: OtherPolicies[],
): Way[] {
  const wanted =
    port === undefined ? service.ports.map((one) => one.port) : [servicePort(service, port)?.port ?? Number(port)];
  if (wanted.length === 0 || wanted.some(Number.isNaN))
    throw new NoAnswer(`Name a port. Those of ${describeRef(service)} are: ${describePorts(service)}.`);
  if (readyEndpoints(view, service) === undefined || !service.selector)
    context.skip(text`what is behind ${kindRef(service)}`, 'it selects no pods that I can see');
  return unique(wanted).map((number) => {
    const mapped = servicePort(service, number) ?? {
      name: undefined,
      port: number,
      targetPort: number,
      protocol: 'TCP',
    };
    const call = { caller: from, service, host: nameOf(service), port: number, origin: '' };
    const flows = flowsTo(view, partiesOf(view, from), service, mapped);
    const label = describeCall(call);
    const fault =
      callFault(context, call, others) ??
      blockedFinding(context, { caller: from, target: label, callee: service, flows, others });
    const isMapped = servicePort(service, number) !== undefined || isHeadless(service);
    return {
      label,
      flows,
      fault,
      mapping: isMapped
        ? `${number} goes to ${mapped.targetPort}; ${count(readyEndpoints(view, service) ?? 0, 'ready endpoint')}`
        : `it has no port ${number}`,
    };
  });
}

function waysToPods(
  { context, view }: CommandContext,
  from: Caller,
  target: Caller,
  port: Destination['port'],
  others: OtherPolicies[],
): Way[] {
  const declared = specOf(target).containers.flatMap(({ ports }) => ports);
  const named = declared.filter((one) => port === undefined || one.name === port || one.port === port);
  const wanted = named.length > 0 || typeof port !== 'number' ? named : [{ port, protocol: 'TCP' }];
  if (wanted.length === 0)
    throw new NoAnswer(
      `${describeRef(target)} declares no ${port ? `port named ${port}` : 'port'}. Give a number, as in ${target.name}:8080.`,
    );
  if (!(isKind(target, 'Pod') ? [target] : podsOf(view, target)).some(({ phase }) => phase === 'Running'))
    context.skip('whether anything answers', 'it has no running pod');
  return wanted.map(({ port: number, protocol }) => {
    const flows = partiesOf(view, from).flatMap((one) =>
      partiesOf(view, target).map((to) => ({ from: one, to, port: number, protocol })),
    );
    const label = text`${ref(target)}:${number}`;
    return {
      label,
      flows,
      fault: blockedFinding(context, { caller: from, target: label, callee: target, flows, others }),
    };
  });
}

function policyRows({ view }: CommandContext, { label, flows, mapping }: Way): Phrase[][] {
  const all = flows.flatMap((flow) => rulings(policiesOf(view), flow));
  const steps = (['egress', 'ingress'] as const).flatMap((direction) => {
    const worst = maxBy(
      all.filter((one) => one.direction === direction),
      ({ passage }) => ['open', 'unclear', 'blocked'].indexOf(passage),
    );
    if (!worst) return [];
    const by = worst.policies.length > 0 ? text`under ${list(worst.policies.map(ref), 3)}` : 'no policy applies';
    return [[direction, label, text`${worst.passage}: ${by}`]];
  });
  return [...steps.slice(0, 1), ...(mapping ? [['port', label, mapping]] : []), ...steps.slice(1)];
}

export const reach: Preset = async (command) => {
  const { request, context, reader, view } = command;
  if (!request.name || !request.to) throw new NoAnswer('reach takes two names, as in: reach web db:5432');
  const from = asCaller(command, lookUp(command, CALLER_KINDS, 'pod or workload'));
  const to = findDestination(command, from, request.to);
  const others = await readOtherPolicies(reader);
  const service = isKind(to, 'Service') ? to : undefined;
  const ways = service
    ? waysToService(command, from, service, request.to.port, others)
    : waysToPods(command, from, asCaller(command, to), request.to.port, others);
  const dns = service && clusterDns(view);
  const lookup = present([
    service && lookupFault(context, from, ref(service), others),
    ...(dns ? (await command.check([dns])).filter(({ id }) => id === 'network.dns-down') : []),
  ]);
  if (service && !dns) context.skipAside("the cluster's DNS server", 'I see no Service for it');
  for (const { namespace } of [from, to]) context.knows('NetworkPolicy', namespace);
  const target = list(ways.map(({ label }) => label));
  const lookups = service ? partiesOf(view, from).flatMap((party) => lookupsBy(view, party)) : [];
  isDecidable(context, { caller: from, target, flows: [...ways.flatMap(({ flows }) => flows), ...lookups], others });
  if (service && readyEndpoints(view, service) === 0 && ways.every(({ fault }) => !fault))
    context.skip('whether anything answers', 'it has no ready endpoint just now');
  const rows = [
    ...(service ? [['lookup', ref(service), lookup.length > 0 ? 'fails' : 'resolves']] : []),
    ...ways.flatMap((way) => policyRows(command, way)),
  ];
  return {
    findings: await command.withCauses([...lookup, ...present(ways.map(({ fault }) => fault))]),
    checked: present([service && 'the lookup', 'egress', service && "the Service's ports", 'ingress']),
    healthy: text`${ref(from)} can reach ${target}.`,
    unsure: text`I cannot tell whether ${ref(from)} can reach ${target}.`,
    notes: ways.some(({ fault }) => fault?.id === 'network.blocked') ? [] : [ENFORCEMENT],
    tables: [{ title: 'Each step', rows: [['STEP', 'TO', 'RESULT'], ...rows] }],
    subject: refOf(from),
  };
};
