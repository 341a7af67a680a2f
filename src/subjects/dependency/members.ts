import { isHeadless, type Service } from '../../cluster/objects/service.js';
import type { Workload } from '../../cluster/objects/workload.js';
import { podsOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import type { Call } from '../../network/calls.js';
import { workloadsBehind } from '../../network/endpoints.js';
import { type Finding, finding } from '../../report/finding.js';
import { isSame } from '../../report/ref.js';
import { kindRef, list, type Phrase, ref, text } from '../../report/text.js';
import { count } from '../../report/words.js';

/** The StatefulSet that has all its pods, and none of the ordinal that a name such as db-2.db.shop.svc asks for. */
function outgrown(view: ClusterView, service: Service, host: string): Workload | undefined {
  const [, member, name, ordinal] = /^(([^.]+)-(\d+))\.[^.]+\.[^.]+\.svc(?:\.|$)/.exec(host) ?? [];
  if (!member || view.get('Pod', member, service.namespace)) return undefined;
  const set = workloadsBehind(view, service).find((one) => one.kind === 'StatefulSet' && one.name === name);
  return set && set.wanted > 0 && Number(ordinal) >= set.wanted && podsOf(view, set).length >= set.wanted
    ? set
    : undefined;
}

/** A list of seeds often names more peers than exist, so one that does is enough. */
export function missingMember(
  view: ClusterView,
  { caller, hosts = [] }: Call,
  service: Service,
  lead: Phrase,
): Finding | undefined {
  const sets = isHeadless(service) ? hosts.map((host) => outgrown(view, service, host)) : [];
  const [set] = sets;
  if (!set || !sets.every(Boolean) || isSame(set, caller)) return undefined;
  return finding('dependency.no-endpoint', 'critical', caller, {
    title: text`${lead}, but there is no such pod: ${kindRef(set)} has ${count(set.wanted, 'replica')}.`,
    advice: text`Point it at ${list(podsOf(view, set).map(ref), 3, 'or')}, unless that StatefulSet was scaled down by mistake.`,
    cause: [set],
    culprit: set,
  });
}
