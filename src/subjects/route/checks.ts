import { closest } from 'fastest-levenshtein';
import { isKind } from '../../cluster/kinds.js';
import type { ClusterEvent } from '../../cluster/objects/on-demand.js';
import type { Backend, Ingress, Rule } from '../../cluster/objects/routes.js';
import { describePorts, isHeadless, servicePort } from '../../cluster/objects/service.js';
import type { ClusterView } from '../../cluster/view.js';
import { resolved } from '../../network/aliases.js';
import { allRules, describeRule, isAnsweredByProxy, type Route, type RouteRule } from '../../network/routes.js';
import { type Finding, type FindingId, type FindingParts, finding, type PossibleCause } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { isSame, keyOf, type ObjectRef } from '../../report/ref.js';
import { distinct, kindRef, list, type Phrase, quotedClause, ref, revealing, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { groupBy, present, unique } from '../../util/collections.js';
import { MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import { describeWarning, isCurrent, WARNING_ADVICE } from '../service/controller-warning.js';
import { isOutOfOrder } from '../service/state.js';
import type { Check } from '../subject.js';
import { gatewayFailure } from './listeners.js';

export interface RouteEvidence {
  route: Route;
  /** From an Ingress's controller. */
  warning: ClusterEvent | undefined;
}

const SETTLING_TIME = 2 * MINUTE;
const LEGACY_CLASS = 'kubernetes.io/ingress.class';

export function hostsOf(route: Route, rules: readonly Rule[] = route.rules): Phrase {
  return list(distinct(rules.map((one) => describeRule({ route, rule: one }))), 3);
}

function isGranted(view: ClusterView, route: Route, service: ObjectRef): boolean {
  return view
    .all('ReferenceGrant', service.namespace)
    .some(
      ({ from, to }) =>
        from.some(({ kind, namespace }) => kind === route.kind && namespace === route.namespace) &&
        to.some(({ kind, name = service.name }) => kind === 'Service' && name === service.name),
    );
}

/** The first broken link from a route to one of its backends. */
export function backendFault(
  context: CheckContext,
  route: Route,
  { service: wanted, port }: Backend,
  rules: readonly Rule[],
): Finding | undefined {
  const { view } = context;
  const say = (id: FindingId, but: Phrase, parts: Omit<FindingParts, 'title'>): Finding =>
    finding(id, 'critical', route, {
      title: text`${kindRef(route)} sends ${hostsOf(route, rules)} to ${kindRef(wanted)}, ${but}.`,
      cause: [wanted, port],
      culprit: wanted,
      ...parts,
    });
  const service = view.get('Service', wanted.name, wanted.namespace);
  if (
    wanted.namespace !== route.namespace &&
    !isGranted(view, route, wanted) &&
    context.knows('ReferenceGrant', wanted.namespace)
  )
    return say('route.no-grant', 'but no ReferenceGrant in that namespace allows it', {
      advice: `Have that namespace's owners grant ${route.kind}s in ${route.namespace} the use of the Service.`,
    });
  if (!service) {
    if (!context.knowsIn('Service', wanted.namespace)) return undefined;
    const nearest = closest(wanted.name, ['', ...view.all('Service', wanted.namespace).map(({ name }) => name)]);
    return say('route.missing-service', 'which does not exist', {
      advice: `Create it, or correct the name${nearest && `; the nearest is ${nearest}`}.`,
    });
  }
  const end = resolved(view, service);
  const mapped = port === undefined ? undefined : servicePort(end, port);
  if (port !== undefined && !mapped && service.type !== 'ExternalName')
    return say('route.missing-port', `which has no port ${port}, only ${describePorts(service)}`, {
      advice: "Use one of the Service's own ports, not its pods'.",
    });
  // Controllers differ in which port they dial through an ExternalName.
  if (end !== service && end.type !== 'ExternalName' && !isHeadless(end) && port !== undefined && !mapped) {
    const own = servicePort(service, port);
    if (!own || !servicePort(end, own.targetPort))
      context.skip(text`which port of ${kindRef(end)} serves ${hostsOf(route, rules)}`, `it has no port ${port}`);
  }
  if (!isOutOfOrder(context, end, mapped)) return undefined;
  return say('route.no-endpoint', 'where nothing answers', {
    advice: 'Fix that Service first.',
    causedBy: [{ objects: [end] }],
  });
}

export const backends: Check<RouteEvidence> = ({ context, route }) => {
  const uses = route.rules.flatMap((one) => one.backends.map((backend) => ({ one, backend })));
  const groups = groupBy(uses, ({ backend }) => `${keyOf(backend.service)}:${backend.port}`);
  return present(
    [...groups.values()].map((alike) =>
      backendFault(
        context,
        route,
        alike[0].backend,
        alike.map(({ one }) => one),
      ),
    ),
  );
};

function classOf(ingress: Ingress): string | undefined {
  return ingress.className ?? ingress.annotations[LEGACY_CLASS];
}

/** Not every controller writes an address, so only its other Ingresses can show that this one was passed over. */
function unserved({ view }: CheckContext, ingress: Ingress): Finding | undefined {
  if (!view.all('Ingress').some((other) => other.hasAddress && classOf(other) === classOf(ingress))) return undefined;
  return finding('route.not-accepted', 'warning', ingress, {
    title: text`${kindRef(ingress)} (${hostsOf(ingress)}) has no address, though other Ingresses of its class have.`,
    advice: text`Its controller's reason is usually in its events: ${kubectl('describe', ingress)}`,
  });
}

export const ingressClass: Check<RouteEvidence> = ({ context, route, warning }) => {
  // An address shows that some controller has taken it, whatever its class.
  if (!('className' in route) || route.hasAddress || context.isRecent(route.created, SETTLING_TIME)) return undefined;
  const classes = context.view.all('IngressClass');
  const wanted = classOf(route);
  if (classes.some(({ name, isDefault }) => (wanted ? name === wanted : isDefault)))
    return isCurrent(context, warning) ? undefined : unserved(context, route);
  // Some controllers take the annotation without any IngressClass.
  if ((!route.className && wanted && classes.length === 0) || !context.knows('IngressClass')) return undefined;
  const why = wanted ? `its class ${wanted} does not exist` : 'it names no class, and there is no default class';
  return finding('route.missing-class', 'critical', route, {
    title: text`No controller serves ${kindRef(route)} (${hostsOf(route)}): ${why}.`,
    advice:
      classes.length > 0
        ? `Set ingressClassName to ${list(
            classes.map(({ name }) => name),
            5,
            'or',
          )}.`
        : 'Install an ingress controller.',
    cause: [wanted],
  });
};

export const controllerWarning: Check<RouteEvidence> = ({ context, route, warning, found }) => {
  if (!('className' in route) || !isCurrent(context, warning)) return undefined;
  const words = warning.message.split(/[^\w-]+/);
  const explaining = found.filter(({ culprit }) => culprit && words.includes(culprit.name));
  return finding('route.controller-warning', 'warning', route, {
    title: text`${kindRef(route)} (${hostsOf(route)}) ${route.hasAddress ? 'may not be served as written' : 'has no address'}: ${describeWarning(context, warning)}.`,
    advice: WARNING_ADVICE,
    causedBy: [{ objects: [route], ids: explaining.map(({ id }) => id) }],
  });
};

export const parents: Check<RouteEvidence> = ({ context, route }) => {
  if (!('parents' in route)) return undefined;
  return route.parents.flatMap((parent) => {
    const { view } = context;
    const lead = text`${kindRef(route)} (${hostsOf(route)})`;
    const say = (what: Phrase, advice: string, causedBy?: PossibleCause[]): Finding =>
      finding('route.not-accepted', 'critical', route, {
        title: text`${lead} ${what}.`,
        advice,
        cause: [route, parent],
        causedBy,
      });
    const gateway = view.find(parent);
    const accepted = route.reports.find(
      (report) => isSame(report.parent, parent) && report.parent.section === parent.section,
    )?.conditions.Accepted;
    if (accepted?.status === 'False')
      return say(
        text`is not accepted by ${kindRef(parent)} (${accepted.reason}): ${quotedClause(accepted.message)}`,
        "Make its hostnames, section and namespace fit one of that Gateway's listeners.",
      );
    if (parent.kind !== 'Gateway' || accepted?.status === 'True') {
      const failure = isKind(gateway, 'Gateway') && gatewayFailure(gateway, route, parent);
      if (!failure) return [];
      const part = failure.listener ? text`listener ${revealing(parent, failure.listener)} of ` : '';
      return say(text`hangs on ${part}${kindRef(parent)}, which is failing`, 'Fix that Gateway first.', [
        { objects: [parent] },
      ]);
    }
    if (!gateway)
      return context.knows('Gateway', parent.namespace)
        ? say(
            text`names ${kindRef(parent)}, which does not exist`,
            'Correct parentRefs; a Gateway in another namespace needs that namespace named.',
          )
        : [];
    if (context.isRecent(route.created, SETTLING_TIME)) return [];
    return say(
      text`has not been taken up by the controller of ${kindRef(parent)}`,
      "Check that the controller for that Gateway's class runs.",
      [{ objects: [gateway] }],
    );
  });
};

/** What its controller reports, where none of our own checks has found the reason. */
export const unresolved: Check<RouteEvidence> = ({ route }) => {
  const failure =
    'reports' in route
      ? route.reports.map(({ conditions }) => conditions.ResolvedRefs).find((one) => one?.status === 'False')
      : undefined;
  return (
    failure &&
    finding(failure.reason === 'RefNotPermitted' ? 'route.no-grant' : 'route.unresolved', 'critical', route, {
      title: text`${kindRef(route)} (${hostsOf(route)}) has a reference that does not resolve (${failure.reason}): ${quotedClause(failure.message)}.`,
      advice:
        failure.reason === 'RefNotPermitted'
          ? "Add a ReferenceGrant in the backend's namespace."
          : 'Correct the reference that the message names.',
    })
  );
};

/** Equal for rules that compete for the same requests. A canary shares them on purpose, as does an Ingress's redirect to HTTPS. */
function claimOf({ route, rule }: RouteRule): string | undefined {
  const { host, path, match, isNarrowed } = rule;
  if ('className' in route && isAnsweredByProxy(rule)) return undefined;
  if (!host || isNarrowed || route.annotations['nginx.ingress.kubernetes.io/canary'] === 'true') return undefined;
  const entrance =
    'parents' in route ? route.parents.map((parent) => `${keyOf(parent)}#${parent.section}`).sort() : classOf(route);
  return JSON.stringify([route.kind, entrance, host, path, match]);
}

function rulesByClaim({ view }: CheckContext): Map<string | undefined, RouteRule[]> {
  return groupBy(allRules(view), claimOf);
}

export const conflicts: Check<RouteEvidence> = ({ context, route }) =>
  route.rules.flatMap((one) => {
    const claim = claimOf({ route, rule: one });
    const rivals = (claim && context.once(rulesByClaim).get(claim)) || [];
    const targets = unique(rivals.map(({ rule }) => JSON.stringify(rule.backends)));
    if (targets.length < 2) return [];
    const described = rivals.map(
      (rival) =>
        text`${ref(rival.route)} to ${list(rival.rule.backends.map(({ service }) => ref(service))) || 'no Service'}`,
    );
    const title = text`${count(rivals.length, 'rule')} claim ${describeRule({ route, rule: one })}, and only one is served: ${list(described, 3)}.`;
    return finding('route.conflict', 'warning', route, {
      title,
      titleForMany: () => title,
      advice: 'Remove one. Most controllers serve the oldest.',
      cause: [claim],
    });
  });
