import { once } from 'node:events';
import type { Redis } from 'ioredis';
import { ApiClient } from '../cluster/api.js';
import { type Connection, loadKubeconfig } from '../cluster/kubeconfig.js';
import type { ClusterConfig, Config } from '../config/config.js';
import { readRedisEnvironment, readSlackEnvironment } from '../config/environment.js';
import { doctor } from '../doctor/doctor.js';
import { Ledger } from '../remediation/ledger.js';
import { approvalsReport, auditReport } from '../remediation/reports.js';
import { messageOf, NoAnswer } from '../report/no-answer.js';
import type { Report } from '../report/report.js';
import type { Request } from '../request/request.js';
import { Slack } from '../slack/client.js';
import { connectRedis } from '../store/redis.js';

async function openRedis(): Promise<Redis> {
  const redis = connectRedis(readRedisEnvironment(), 'hasty', () => {});
  await once(redis, 'ready', { signal: AbortSignal.timeout(5000) }).catch((error) => {
    throw new NoAnswer(`Redis is unreachable: ${messageOf(error)}`);
  });
  return redis;
}

/** The commands that ask about the bot rather than the cluster. They take the service's environment. */
export async function serviceReport(
  request: Request,
  config: Config,
  cluster: ClusterConfig,
  connection: Connection,
): Promise<Report> {
  if (request.command === 'doctor') {
    return doctor({
      config,
      cluster,
      redis: openRedis,
      slack: () => new Slack(readSlackEnvironment()),
      api: () => new ApiClient(loadKubeconfig(connection)),
    });
  }
  const ledger = new Ledger(await openRedis(), config.auditRetention);
  return (request.command === 'audit' ? auditReport : approvalsReport)(ledger, request, {
    cluster: cluster.name,
    visible: ['*'],
  });
}
