import type { NarrowCluster } from '../cluster/narrow/narrow-cluster.js';
import type { NarrowView } from '../cluster/narrow/narrow-view.js';
import type { Part } from '../cluster/narrow/part.js';
import type { Report, Unchecked } from '../report/report.js';
import { list } from '../report/text.js';
import type { Request } from '../request/request.js';
import { registered, SUBJECTS } from '../subjects/registry.js';
import { groupBy } from '../util/collections.js';
import { answer } from './answer.js';
import type { AnswerOptions } from './context.js';

/** These take every node and pod into account, or measure over time, so a run on too little is wasted. */
const READ_EVERYTHING: readonly Request['command'][] = ['why-no-scale-down', 'can-drain', 'controllers'];

/** The large kinds that scheduling does not read. */
const TRAFFIC_KINDS = ['Service', 'EndpointSlice', 'ConfigMap'];

/** What the registry says that the question starts from. The checks' own looks add the rest. */
function firstParts({ command, kind, group, name, namespace }: Request, source: NarrowCluster): Part[] {
  if (READ_EVERYTHING.includes(command) || (command === 'triage' && !namespace)) return source.everything();
  // It needs every pod anyway, and each further run would repeat the search for a fix.
  if (command === 'why-pending') return source.everything().filter((part) => !TRAFFIC_KINDS.includes(part.kind));
  if (command === 'triage') {
    const swept = SUBJECTS.filter(({ resource }) => resource.namespaced);
    const kinds = swept.flatMap(({ resource, needs }) => [resource.kind, ...needs]);
    return [{ kind: 'Namespace' }, ...kinds.map((one) => ({ kind: one, namespace }))];
  }
  const resource = kind ? registered({ kind, group })?.resource : undefined;
  return resource && name
    ? [{ kind: resource.kind, name, namespace: resource.namespaced ? namespace : undefined }]
    : [];
}

/** The kinds that the answer looked for where they could not be listed. A gap that the verdict rests on has its own entry. */
function refusalGaps(view: NarrowView, refused: readonly string[]): Unchecked[] {
  return [...groupBy(refused.toSorted(), (kind) => list(view.listedIn(kind)))].map(([listed, kinds]) => ({
    what: `${list(kinds, kinds.length)} objects${listed && ` outside namespace ${listed}`}`,
    why: 'I could not list them',
    aside: true,
  }));
}

/** The same answer as from a whole index, for a program that starts without one. */
export async function answerFromCold(
  request: Request,
  options: AnswerOptions & { source: NarrowCluster },
): Promise<Report> {
  const { source, cluster } = options;
  await source.load(firstParts(request, source));
  // Its queries may be slow, so they wait until the rest is known.
  const withoutMetrics = { ...options, cluster: { ...cluster, prometheus: undefined } };
  if (cluster.prometheus) await source.complete(() => answer(request, withoutMetrics));
  const { result: report, refused } = await source.complete(() => answer(request, options));
  return { ...report, unchecked: [...report.unchecked, ...refusalGaps(source.view, refused)] };
}
