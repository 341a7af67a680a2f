import { isDeepStrictEqual } from 'node:util';
import type { ClusterView } from '../../cluster/view.js';
import type { CallerJob, Job } from '../../jobs/job.js';
import { NoAnswer } from '../../report/no-answer.js';
import type { Report } from '../../report/report.js';
import type { Request } from '../../request/request.js';
import { type Alert, isFiring, readGroup } from '../../store/alert-groups.js';
import { readThread, threadAt } from '../../store/alert-threads.js';
import type { Place } from '../../store/records.js';
import { ownLabels } from '../../subjects/alert/labels.js';
import { ALERT_RULES } from '../../subjects/alert/table.js';
import { diagnose, isHealthy, requestFor } from '../alert-diagnosis.js';
import { alertName, titleOf } from '../alert-members.js';
import type { WorkerContext } from '../context.js';
import type { Sight } from './look.js';
import { aimedAt, targetOf } from './target.js';

const MOST_CHECKED = 200;

/** How the alerts stand that a thread's sender calls firing, and that a look did not test. */
export interface OtherAlerts {
  healthy: number;
  /** Broken, or not checked. */
  open: number;
  broken: { id: string; title: string; request: Request; report: Report }[];
}

async function firingIn({ redis }: WorkerContext, thread: string): Promise<{ known: Alert[]; firing: number }> {
  const tallies = (await readThread(redis, thread)).tallies.filter(({ firing }) => firing > 0);
  const members = await Promise.all(
    tallies.map(async ({ source }) => {
      const group = source && (await readGroup(redis, source.group));
      return group && group.episode === source.episode ? group.members.filter(isFiring) : [];
    }),
  );
  // A tally is saved after its group, so either may be ahead.
  const firing = tallies.reduce((sum, tally, at) => sum + Math.max(tally.firing, members[at]?.length ?? 0), 0);
  return { known: members.flat(), firing };
}

/** A fix often replaces an alert's pod, so its workload is asked about. */
function questionFor(view: ClusterView, alert: Alert): Request {
  const rule = ALERT_RULES.get(alertName(alert));
  const { namespace, pod } = ownLabels(alert.labels, rule);
  if (rule?.kind !== 'Pod' || !namespace || !pod) return requestFor(alert);
  return aimedAt(targetOf(view, { subject: { kind: 'Pod', namespace, name: pod }, workloads: [] }), requestFor(alert));
}

export async function checkOtherAlerts(
  worker: WorkerContext,
  job: (Job | CallerJob) & { place: Place },
  { answers }: Sight,
): Promise<OtherAlerts> {
  const thread = await threadAt(worker.redis, job.place);
  if (!thread) return { healthy: 0, open: 0, broken: [] };
  const { known, firing } = await firingIn(worker, thread);
  const others = known.filter(
    ({ labels }) => !answers.some(({ request }) => isDeepStrictEqual(request.alert?.labels, labels)),
  );
  const { view } = await worker.live.ready();
  const found: OtherAlerts = { healthy: 0, open: firing - known.length + others.length, broken: [] };
  // An alert without a rule can never be found healthy, and would cost a sweep.
  for (const alert of others.filter((one) => ALERT_RULES.has(alertName(one))).slice(0, MOST_CHECKED)) {
    const diagnosis = await diagnose(worker, job, alert, questionFor(view, alert));
    const { request, result, cause } = diagnosis;
    if (isHealthy(diagnosis)) found.healthy++;
    else if (cause && !(result instanceof NoAnswer))
      found.broken.push({ id: `${thread}-${alert.id}`, title: titleOf(alert), request, report: result });
  }
  return { ...found, open: found.open - found.healthy };
}
