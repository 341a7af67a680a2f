import type { Backend, Rule } from '../cluster/objects/routes.js';
import { type Service, servicePort } from '../cluster/objects/service.js';
import type { ClusterView } from '../cluster/view.js';
import { missingTarget, resolved } from '../network/aliases.js';
import { readyEndpoints } from '../network/endpoints.js';
import { entrancesOf } from '../network/entrances.js';
import { describeRule, isAnsweredByProxy, type RouteRule } from '../network/routes.js';
import type { Finding, FindingId } from '../report/finding.js';
import { keyOf, type ObjectRef } from '../report/ref.js';
import type { Table } from '../report/report.js';
import { isProblem } from '../report/report.js';
import { kindRef, list, type Phrase, revealing, text } from '../report/text.js';
import { isIdle } from '../subjects/service/idle.js';

/** These show on a route, but the fault is in another hop. */
const ELSEWHERE: readonly FindingId[] = ['route.no-endpoint', 'route.controller-down'];

type Mark = (object: ObjectRef) => Phrase;

function describeEndpoints(view: ClusterView, service: Service, port: Backend['port']): string {
  const ready = readyEndpoints(view, service);
  if (ready === undefined) return missingTarget(view, service) ? '-' : 'not seen';
  if (ready === 0 && isIdle(view, service)) return 'idle at 0';
  const target = port === undefined ? undefined : servicePort(service, port)?.targetPort;
  return `${ready > 0 ? '✓' : '✗'} ${ready} ready${target ? `, on port ${target}` : ''}`;
}

function hops(view: ClusterView, rule: Rule, mark: Mark): Phrase[][] {
  if (rule.backends.length === 0) return [[isAnsweredByProxy(rule) ? 'answered by the proxy' : 'not followed', '-']];
  return rule.backends.map(({ service: wanted, port }) => {
    const service = view.get('Service', wanted.name, wanted.namespace);
    if (!service) return [text`✗ ${kindRef(wanted)}`, '-'];
    const end = resolved(view, service);
    const onward = end === service ? '' : text` → ${mark(end)}`;
    return [
      text`${mark(service)}${revealing(service, port ? `:${port}` : '')}${onward}`,
      revealing(end, describeEndpoints(view, end, port)),
    ];
  });
}

function describeEntrance(view: ClusterView, service: Service, mark: Mark): Phrase {
  const ready = readyEndpoints(view, service);
  return ready ? mark(service) : text`${ready === 0 ? '✗' : '?'} ${kindRef(service)}`;
}

/** Each hop from a request to its pods, marked where a finding has its fault. */
export function pathTable(view: ClusterView, rules: readonly RouteRule[], findings: readonly Finding[]): Table<Phrase> {
  const problems = findings.filter((found) => isProblem(found) && !ELSEWHERE.includes(found.id));
  const broken = new Set(problems.flatMap(({ affected }) => affected.map(keyOf)));
  const mark: Mark = (object) => text`${broken.has(keyOf(object)) ? '✗' : '✓'} ${kindRef(object)}`;
  const hasEntrance = rules.some(({ route }) => entrancesOf(view, route).length > 0);
  const rows = rules.flatMap((used) => {
    const entrances = entrancesOf(view, used.route).map((service) => describeEntrance(view, service, mark));
    const start = [describeRule(used), ...(hasEntrance ? [list(entrances) || '-'] : []), mark(used.route)];
    return hops(view, used.rule, mark).map((rest) => [...start, ...rest]);
  });
  return {
    title: 'The path',
    rows: [['REQUEST', ...(hasEntrance ? ['ENTRANCE'] : []), 'ROUTE', 'SERVICE', 'ENDPOINTS'], ...rows],
  };
}
