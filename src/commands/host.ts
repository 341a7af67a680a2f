import { aliasTarget, resolved } from '../network/aliases.js';
import {
  allRules,
  describeRule,
  isAnsweredByProxy,
  ROUTE_KINDS,
  type RouteRule,
  rulesForHost,
  rulesForPath,
} from '../network/routes.js';
import type { Draft } from '../report/draft.js';
import { finding } from '../report/finding.js';
import { type Choice, NoAnswer } from '../report/no-answer.js';
import { isSame } from '../report/ref.js';
import { isProblem } from '../report/report.js';
import { distinct, kindRef, list, quoted, text } from '../report/text.js';
import { addressDoubt, backendDoubt } from '../subjects/route/doubts.js';
import { entranceFaults } from '../subjects/route/entrance.js';
import { OUTSIDE } from '../subjects/route/subject.js';
import { present, unique } from '../util/collections.js';
import type { CommandContext } from './context.js';
import { pathTable } from './host-table.js';
import { nearest } from './lookup.js';
import { nounsOf, wordStanding } from './why.js';

function rulesInScope({ view, scope }: CommandContext): RouteRule[] {
  return allRules(view).filter(({ route }) => scope.covers(route));
}

/** Whether a name is one that a route serves. A rule for any host counts only for a URL, or it would catch every slip. */
export function isServedHost(command: CommandContext, host: string): boolean {
  return rulesForHost(rulesInScope(command), host).some(({ rule }) => rule.host);
}

export function noRoute(command: CommandContext, host: string): NoAnswer {
  const { view, scope } = command;
  const hosts = unique(present(rulesInScope(command).map(({ rule }) => rule.host))).map((name) => ({ name }));
  const near = nearest(host, hosts).map(({ name }) => name);
  const unseen = ROUTE_KINDS.map((kind) => view.unread.get(kind)).find(Boolean) ?? view.whyUnseen('Ingress');
  const problem = `I see no object called ${host} in ${scope.name}, and no Ingress or Gateway route for that host.`;
  const choices = near.map((name): Choice => ({ label: name, request: { command: 'why', name } }));
  return new NoAnswer(
    present([
      problem,
      near.length > 0 && `Nearest: ${list(near)}.`,
      unseen && `Not all routes could be seen: ${unseen}`,
    ]).join(' '),
    choices,
  );
}

/** Walks from a hostname to its pods. */
export async function whyHost(command: CommandContext, host: string): Promise<Draft> {
  const { view, context, request } = command;
  const { path } = request;
  const forHost = rulesForHost(rulesInScope(command), host);
  const [first] = forHost;
  if (!first || (path === undefined && !first.rule.host)) throw noRoute(command, host);
  const fallback = rulesInScope(command).filter(({ route, rule }) => route === first.route && rule.path === '');
  const rules = path ? rulesForPath([...forHost, ...fallback], path) : forHost;
  const wanted = rules.flatMap(({ rule }) => rule.backends.map(({ service }) => service));
  const named = present(wanted.map((service) => view.get('Service', service.name, service.namespace)));
  const services = unique(named.flatMap((service) => [service, resolved(view, service)]));
  const routes = unique(rules.map(({ route }) => route));
  const family = unique(services.flatMap((service) => command.family(service)));
  command.noteNeeds([...routes, ...family]);
  // A route's faults on the way to other Services are no part of this path.
  const ofRoutes = (await command.check(routes)).filter(
    ({ culprit }) => !culprit || wanted.some((service) => isSame(service, culprit)),
  );
  const unmatched = finding('route.no-match', 'critical', first.route, {
    title: text`No rule for ${host} takes the path ${quoted(path ?? '', 200)}; it has ${list(distinct(forHost.map(describeRule)))}.`,
    advice: 'Add a rule for that path, or correct the URL.',
  });
  const findings = await command.withCauses([
    ...routes.flatMap((route) => entranceFaults(context, route)),
    ...(rules.length > 0 ? ofRoutes : [unmatched]),
    ...(await command.check(await command.suspects(family))),
  ]);
  for (const service of services.filter((one) => command.scope.mayName(one))) {
    if (service.type !== 'ExternalName') wordStanding(command, service, await command.check([service]));
    else if (resolved(view, service).type === 'ExternalName' && !findings.some(isProblem))
      context.skip(
        text`what ${kindRef(service)} points to`,
        aliasTarget(service) ? 'I see no pods behind that name' : 'it is a name for a host outside the cluster',
      );
  }
  if (services.some((service) => !command.scope.mayName(service)))
    context.skip('a Service on the way', 'it is in a namespace that you may not see');
  if (!findings.some(isProblem))
    for (const { what, why } of present(routes.map(addressDoubt))) context.skipAside(what, why);
  for (const { what, why } of present(rules.map(backendDoubt))) context.skip(what, why);
  if (rules.length > 0 && rules.every(({ rule }) => isAnsweredByProxy(rule)))
    context.skip('what the proxy answers', 'it sends a redirect or a fixed response, so no pod is on the way');
  context.skipAside(OUTSIDE.what, OUTSIDE.why);
  const name = text`${host}${quoted(path && path !== '/' ? path : '', 200)}`;
  return {
    findings,
    checked: nounsOf([...routes, ...family]),
    healthy: text`Nothing is wrong on the way from ${name} to its pods.`,
    unsure: text`I found no break on the way from ${name} to its pods, but cannot confirm that it works.`,
    tables: rules.length > 0 ? [pathTable(view, rules, findings)] : [],
  };
}
