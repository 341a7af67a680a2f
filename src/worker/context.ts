import type { LiveCluster } from '../cluster/live.js';
import { answer } from '../commands/answer.js';
import type { AnswerOptions } from '../commands/context.js';
import { visibleNamespaces } from '../config/access.js';
import type { ClusterConfig } from '../config/config.js';
import type { Job } from '../jobs/job.js';
import type { Services } from '../jobs/services.js';
import { NoAnswer } from '../report/no-answer.js';
import type { Report } from '../report/report.js';
import type { Request } from '../request/request.js';
import { readChangeLog } from '../store/changes.js';
import { replicaHistory } from '../store/history.js';

/** A worker's services, and the cluster that it answers for. */
export interface WorkerContext extends Services {
  cluster: ClusterConfig;
  live: LiveCluster;
}

export type Origin = Partial<Pick<Job, 'asker' | 'place'>>;

/** The access rules are applied again here, by the worker's own config. */
export function visibleTo({ config, cluster }: WorkerContext, { asker, place }: Origin): string[] {
  const visible = visibleNamespaces(config, { user: asker?.id, channel: place?.channel }, cluster.name);
  if (visible.length === 0) throw new NoAnswer(`No access rule allows you to ask about cluster ${cluster.name} here.`);
  return visible;
}

export async function answerOptionsFor(worker: WorkerContext, job: Origin): Promise<AnswerOptions> {
  const { cluster, config, live, redis } = worker;
  return {
    cluster,
    visible: visibleTo(worker, job),
    remediation: config.remediation,
    source: await live.ready(),
    history: (hpa) => replicaHistory(redis, cluster.name, hpa),
    changeLog: async (span) => {
      if (redis.status !== 'ready') throw new NoAnswer('Redis cannot be reached');
      return readChangeLog(redis, cluster.name, span, Date.now());
    },
  };
}

/** For a job that goes on whether or not there is an answer. */
export function answerOrRefusal(worker: WorkerContext, job: Origin, request: Request): Promise<Report | NoAnswer> {
  return answerOptionsFor(worker, job)
    .then((options) => answer(request, options))
    .catch((error) => (error instanceof NoAnswer ? error : Promise.reject(error)));
}
