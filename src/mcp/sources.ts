import { hasStatus } from '../cluster/api-error.js';
import { Dump } from '../cluster/dump/dump.js';
import type { Catalog } from '../cluster/kinds.js';
import type { Connection } from '../cluster/kubeconfig.js';
import { LiveCluster } from '../cluster/live.js';
import { NarrowCluster } from '../cluster/narrow/narrow-cluster.js';
import type { ClusterSource } from '../cluster/source.js';
import { maskCredentials } from '../report/mask.js';
import { NoAnswer } from '../report/no-answer.js';
import { list } from '../report/text.js';
import { MINUTE } from '../util/time.js';

/** An assistant may stay open for days, and should not hold watches or renew a sign-in all that time. */
const IDLE_AFTER = 30 * MINUTE;

/** Gives each call its cluster, and the words that tell an assistant which that is. */
export type OpenSource = (namespace?: string) => Promise<{ source: ClusterSource; name: string }>;

export async function dumpSource(catalog: Catalog, paths: string[]): Promise<OpenSource> {
  if (paths.includes('-')) throw new NoAnswer('mcp cannot take --from -: its standard input carries the protocol.');
  const source = await new Dump(catalog).load(paths);
  return async () => ({ source, name: `the dump ${list(paths)}` });
}

/** The first call loads the index, which then follows the cluster for as long as calls come. */
export function warmSource(catalog: Catalog, connection: Connection): OpenSource {
  let warm: LiveCluster | undefined;
  let idle: NodeJS.Timeout | undefined;
  const release = (live: LiveCluster): void => {
    live.stop();
    if (warm === live) warm = undefined;
  };
  return async (namespace) => {
    warm ??= new LiveCluster(catalog, connection).start();
    const live = warm;
    clearTimeout(idle);
    idle = setTimeout(release, IDLE_AFTER, live).unref();
    const name = `the cluster at ${maskCredentials(live.api.server)}`;
    try {
      return { source: await live.ready(), name };
    } catch (error) {
      // The next call reads the kubeconfig again, which may have been corrected.
      release(live);
      if (!hasStatus(error, 403)) throw error;
      // Rights in one namespace allow no index, but many answers.
      return { source: new NarrowCluster(catalog, live.api, namespace), name };
    }
  };
}
