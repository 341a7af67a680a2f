import { hasEnded } from '../../cluster/objects/pod.js';
import { type Service, type ServicePort, servicePort } from '../../cluster/objects/service.js';
import type { WebhookConfiguration } from '../../cluster/objects/webhooks.js';
import { endOf } from '../../cluster/objects/workload.js';
import { matches } from '../../cluster/selector.js';
import type { ClusterView } from '../../cluster/view.js';
import { withAliases } from '../../network/aliases.js';
import { type Call, type Caller, callerOf, callsOf, partiesOf } from '../../network/calls.js';
import { isClusterDns } from '../../network/dns.js';
import { topWorkloads } from '../../network/endpoints.js';
import { allRules, describeRule, type RouteRule } from '../../network/routes.js';
import { keyOf, type ObjectRef } from '../../report/ref.js';
import { distinct, kindRef, list, type Phrase, ref } from '../../report/text.js';
import { getOrMake, groupBy, present } from '../../util/collections.js';
import type { CheckContext } from '../context.js';
/** Everything that is known to depend on one Service. */
export interface Users {
  calls: Call[];
  rules: RouteRule[];
  /** Webhook configurations that fail closed, and APIServices. */
  extensions: { object: ObjectRef; port?: number }[];
}

export function namespaceNames({ view }: CheckContext): string[] {
  return view.namespaces();
}

export function callsBy(context: CheckContext, caller: Caller): Call[] {
  const isRunning = 'template' in caller ? caller.wanted > 0 && !endOf(caller) : !hasEnded(caller);
  return isRunning ? callsOf(context.view, caller, context.once(namespaceNames)) : [];
}

function callsByService(context: CheckContext): Map<string, Call[]> {
  const { view } = context;
  const orphans = view.pods.oneOfEachOwner().filter((pod) => callerOf(view, pod) === pod);
  const calls = [...topWorkloads(view), ...view.pods.bare, ...orphans].flatMap((caller) => callsBy(context, caller));
  return groupBy(calls, ({ service }) => keyOf(service));
}

function usersByService({ view }: CheckContext): Map<string, Omit<Users, 'calls'>> {
  const all = new Map<string, Omit<Users, 'calls'>>();
  const of = (service: ObjectRef): Omit<Users, 'calls'> =>
    getOrMake(all, keyOf(service), () => ({ rules: [], extensions: [] }));
  for (const used of allRules(view)) for (const { service } of used.rule.backends) of(service).rules.push(used);
  for (const object of webhookConfigurations(view))
    for (const { backend, failsClosed } of object.webhooks)
      if (backend && failsClosed) of(backend.service).extensions.push({ object, port: backend.port });
  for (const object of view.all('APIService'))
    if (object.service) of({ kind: 'Service', ...object.service }).extensions.push({ object });
  return all;
}

export function webhookConfigurations(view: ClusterView): WebhookConfiguration[] {
  return [...view.all('MutatingWebhookConfiguration'), ...view.all('ValidatingWebhookConfiguration')];
}

/** With a port, only those who use that one. Its aliases' users are its own. A workload that names its own Service does not depend on it. */
export function usersOfService(context: CheckContext, service: Service, port?: ServicePort): Users {
  const names = withAliases(context.view, service).map(keyOf);
  const known = present(names.map((name) => context.once(usersByService).get(name)));
  const [rules, extensions] = [known.flatMap((one) => one.rules), known.flatMap((one) => one.extensions)];
  const usesPort = (wanted: number | string | undefined): boolean =>
    !port || (wanted === undefined ? service.ports.length === 1 : servicePort(service, wanted) === port);
  return {
    // Only on request, since it takes every workload of the cluster.
    get calls(): Call[] {
      return names
        .flatMap((name) => context.once(callsByService).get(name) ?? [])
        .filter(
          ({ caller, port: wanted }) =>
            usesPort(wanted) &&
            !(
              caller.namespace === service.namespace &&
              partiesOf(context.view, caller).some(({ labels }) => matches(service.selector, labels))
            ),
        );
    },
    rules: rules.filter(({ rule }) =>
      rule.backends.some((backend) => names.includes(keyOf(backend.service)) && usesPort(backend.port)),
    ),
    extensions: extensions.filter((extension) => usesPort(extension.port)),
  };
}

/** Hostnames first. Empty when nothing is known to use it. */
export function describeUsers(service: Service, { calls, rules, extensions }: Users): Phrase {
  const all = [
    ...(isClusterDns(service) ? ["every pod's name lookups"] : []),
    ...rules.map((used) => (used.rule.host ? describeRule(used) : kindRef(used.route))),
    ...(service.type === 'LoadBalancer' ? ['its load balancer'] : []),
    ...extensions.map(({ object }) => kindRef(object)),
    ...calls.map(({ caller }) => ref(caller)),
  ];
  return list(distinct(all), 4);
}

/** Everyone who gets this address from the same ConfigMap. A file that many share lists more than each one calls. */
export function sharersOf(context: CheckContext, call: Call): Call[] {
  const calls = context.once(callsByService).get(keyOf(call.service)) ?? [];
  const alike = calls.filter(
    ({ configMap, caller }) => configMap && configMap === call.configMap && caller.namespace === call.caller.namespace,
  );
  return alike.length > 1 ? alike : [];
}
