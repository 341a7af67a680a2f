import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf, NoAnswer } from '../report/no-answer.js';

export interface Connection {
  kubeconfig?: string;
  context?: string;
}

/** As in kubectl, the first file to define a name wins. The library's own merge throws on a repeat. */
function merge(config: KubeConfig, file: string): void {
  const next = new KubeConfig();
  try {
    next.loadFromFile(file);
  } catch (error) {
    throw new NoAnswer(`Cannot read the kubeconfig ${file}: ${messageOf(error).split('\n')[0]}`);
  }
  config.clusters.push(...next.clusters);
  config.users.push(...next.users);
  config.contexts.push(...next.contexts);
  config.currentContext ||= next.currentContext;
}

/** Unlike the library's default, this never falls back to localhost:8080. */
export function loadKubeconfig({ kubeconfig, context }: Connection): KubeConfig {
  const config = new KubeConfig();
  const listed = (process.env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(delimiter);
  const files = kubeconfig ? [kubeconfig] : listed.filter((file) => existsSync(file));
  for (const file of files) merge(config, file);
  if (files.length === 0) {
    if (process.env.KUBECONFIG || !process.env.KUBERNETES_SERVICE_HOST) {
      throw new NoAnswer(
        `No cluster to ask: ${listed.join(', ')} does not exist. Pass --kubeconfig FILE or --from DUMP.`,
      );
    }
    config.loadFromCluster();
  }
  if (context) config.setCurrentContext(context);
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
    throw new NoAnswer(`The kubeconfig has no context "${config.currentContext ?? ''}". It has: ${known}.`);
  }
  // The library refuses plain HTTP, as `kubectl proxy` serves it, without this.
  if (cluster.server.startsWith('http:')) Object.assign(cluster, { skipTLSVerify: true });
  return config;
}
