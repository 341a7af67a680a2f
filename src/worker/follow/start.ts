import type { Report } from '../../report/report.js';
import type { Request } from '../../request/request.js';
import { FORMAT, type Place } from '../../store/records.js';
import { visibleTo, type WorkerContext } from '../context.js';
import { digestOf } from '../digest.js';

/** Every round of a follow ends under this one id, so that it has one ending. */
export function endingOf(origin: string): string {
  return `${origin}-end`;
}

function originOf(id: string): string {
  return `${id}-follow`;
}

/** `id`, or the first of its successors whose follow has not ended. */
export async function unendedId(worker: WorkerContext, id: string): Promise<string> {
  return (await worker.outbox.isDone(endingOf(originOf(id)))) ? unendedId(worker, `${id}+`) : id;
}

/** Follows a program's answer in its thread. The same `id` starts one follow, however often it is given. */
export async function startFollowing(
  worker: WorkerContext,
  {
    id,
    caller,
    place,
    request,
    report,
  }: { id: string; caller: string; place: Place; request: Request; report: Report },
  delay = 0,
): Promise<void> {
  const { config, cluster, queues } = worker;
  const [origin, now] = [originOf(id), Date.now()];
  const since = digestOf(report, visibleTo(worker, { place }));
  const task = { type: 'follow' as const, request, since, round: 0, origin, until: now + config.follow.for };
  await queues.add({ v: FORMAT, id: origin, cluster: cluster.name, createdAt: now, caller, place, task }, delay);
}
