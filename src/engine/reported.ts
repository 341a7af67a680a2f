import { workloadBehind } from '../cluster/ownership.js';
import type { ClusterView } from '../cluster/view.js';
import type { OfferedFix } from '../report/finding.js';
import { describeRef, isSame, refOf } from '../report/ref.js';
import type { Fix, ReportedFinding, Table } from '../report/report.js';
import { list, type Phrase, ref, text } from '../report/text.js';
import { count } from '../report/words.js';
import { formatRequest } from './format-request.js';
import { describeImpact, type RankedCause } from './impact.js';
import { distinctRefs, type FindingGroup } from './link.js';

const MOST_NAMED = 4;

function titleOf(view: ClusterView, { members: [lead], affected }: FindingGroup): Phrase {
  const peers = affected.filter(({ kind }) => kind === lead.object.kind);
  if (peers.length < 2) return lead.title;
  if (lead.titleForMany) return lead.titleForMany(peers);
  if (lead.object.kind !== 'Pod') {
    const others = peers.filter((peer) => !isSame(peer, lead.object));
    return text`${lead.title} The same goes for ${list(others.map(ref), MOST_NAMED - 1)}.`;
  }
  const owners = distinctRefs(peers.map((pod) => workloadBehind(view, pod)));
  const names = list(owners.map(ref), MOST_NAMED);
  const whose = owners.some(({ kind }) => kind === 'Pod') ? text`(${names})` : text`of ${names}`;
  return text`${count(peers.length, 'pod')} ${whose} have one cause. ${lead.title}`;
}

export function reportedFix(
  { effect, risks, differences, command, ...rest }: OfferedFix,
  words: (phrase: Phrase) => string,
): Fix {
  return {
    ...rest,
    effect: words(effect),
    risks: risks.map(words),
    ...(differences && { differences: differences.map(words) }),
    command: words(command),
  };
}

/** Words a cause, its facets and its effects, in the order of the report. */
export function reportedFindings(
  view: ClusterView,
  cause: RankedCause,
  words: (phrase: Phrase) => string,
): ReportedFinding[] {
  const reported = (group: FindingGroup): ReportedFinding => {
    const { id, severity, object, culprit, evidence, advice, fixes, excerpt, next, transient, hasRecords } =
      group.members[0];
    return {
      id,
      severity,
      object,
      culprit: culprit && refOf(culprit),
      affected: group.affected,
      workloads: distinctRefs(group.affected.map((one) => workloadBehind(view, one))),
      cause: group.cause,
      title: words(titleOf(view, group)),
      evidence: evidence.map(words),
      advice: words(advice),
      fixes: fixes.map((offer) => reportedFix(offer, words)),
      excerpt: excerpt === undefined ? undefined : words(excerpt).split('\n'),
      next,
      closer: next && formatRequest(next),
      records: hasRecords
        ? {
            logs: formatRequest({ command: 'logs', ...object }),
            events: formatRequest({ command: 'events', ...object }),
          }
        : undefined,
      transient: transient || undefined,
    };
  };
  const facetsOf = (group: FindingGroup): ReportedFinding[] =>
    (group.members[0].facets ?? []).map((facet) => ({
      ...reported({
        ...group,
        members: [facet],
        affected: isSame(facet.object, group.members[0].object) ? group.affected : facet.affected,
      }),
      folded: true,
    }));
  const impact = describeImpact(cause);
  return [
    {
      ...reported(cause),
      severity: cause.severity,
      ...(impact && { impact: words(impact), down: cause.down.map(refOf) }),
    },
    ...facetsOf(cause),
    ...cause.effects.flatMap((effect) => [
      { ...reported(effect), causedBy: cause.cause, folded: true },
      ...facetsOf(effect),
    ]),
  ];
}

/** Titles name only a few of the objects that share a cause. This names them all. */
export function affectedTable(findings: readonly ReportedFinding[]): Table[] {
  const rows = findings
    .filter(({ affected, folded, causedBy }) => affected.length > 1 && (!folded || causedBy))
    .flatMap(({ id, cause, affected }) => affected.map((object) => [describeRef(object), id, cause]));
  return rows.length > 0
    ? [{ title: 'Objects that share a cause', rows: [['OBJECT', 'FINDING', 'CAUSE'], ...rows] }]
    : [];
}
