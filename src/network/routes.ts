import type { GatewayRoute, Ingress, Rule } from '../cluster/objects/routes.js';
import type { ClusterView } from '../cluster/view.js';
import { type Phrase, revealing } from '../report/text.js';
export type Route = Ingress | GatewayRoute;

export interface RouteRule {
  route: Route;
  rule: Rule;
}

export const ROUTE_KINDS = ['Ingress', 'HTTPRoute', 'GRPCRoute'] as const;

export function allRules(view: ClusterView): RouteRule[] {
  return ROUTE_KINDS.flatMap((kind): Route[] => view.all(kind)).flatMap((route) =>
    route.rules.map((rule) => ({ route, rule })),
  );
}

/** Higher is more exact, and 0 is no match. An Ingress's wildcard stands for one label, a Gateway route's for any number. */
function hostFit({ route, rule: { host } }: RouteRule, wanted: string): number {
  if (!host) return 1;
  if (!host.startsWith('*.')) return host === wanted ? Number.POSITIVE_INFINITY : 0;
  const prefix = wanted.endsWith(host.slice(1)) && wanted.slice(0, -host.length + 1);
  return prefix && (route.kind !== 'Ingress' || !prefix.includes('.')) ? host.length : 0;
}

/** A pattern is the controller's to read, so only its fixed start is compared. */
function pathFit({ path, match }: Rule, wanted: string): number {
  if (match === 'exact') return path.toLowerCase() === wanted ? Number.POSITIVE_INFINITY : 0;
  const start = path.toLowerCase().replace(match === 'other' ? /^\^|\.?[*([$].*/g : /\/$/, '');
  return (match === 'other' ? wanted.startsWith(start) : `${wanted}/`.startsWith(`${start}/`)) ? start.length + 1 : 0;
}

function best(rules: readonly RouteRule[], fit: (rule: RouteRule) => number): RouteRule[] {
  const highest = Math.max(0, ...new Set(rules.map(fit)));
  return highest > 0 ? rules.filter((rule) => fit(rule) === highest) : [];
}

export function rulesForHost(rules: readonly RouteRule[], host: string): RouteRule[] {
  return best(rules, (rule) => hostFit(rule, host));
}

/** The rules that could take a request for this path. One that asks for more than the path takes only some. */
export function rulesForPath(rules: readonly RouteRule[], path: string): RouteRule[] {
  const [narrow, plain] = [rules.filter(({ rule }) => rule.isNarrowed), rules.filter(({ rule }) => !rule.isNarrowed)];
  return [...best(plain, ({ rule }) => pathFit(rule, path)), ...narrow.filter(({ rule }) => pathFit(rule, path) > 0)];
}

/** `shop.example.com/cart`, for those who may see its route. */
export function describeRule({ route, rule: { host, path } }: RouteRule): Phrase {
  return revealing(route, host ? host + (path === '/' ? '' : path) : `any host${path.length > 1 ? ` at ${path}` : ''}`);
}

/** With a redirect or a fixed response. */
export function isAnsweredByProxy({ backends, isUnfollowed }: Rule): boolean {
  return backends.length === 0 && !isUnfollowed;
}
