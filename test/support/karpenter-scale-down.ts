import { describe, expect, test } from 'vitest';
import { HOST, pdb, ZONE } from '../../lab/objects.js';
import { ago, app, ask, event, running } from './dumps.js';
import { boundVolume, fateIn, karpenterNode, nodePool } from './node-autoscalers.js';

export const web = (options = {}, nodes = ['a']) => app('shop/web', nodes, options);
export const cluster = ({ a = {}, b = {}, pool = {}, pods = web(), more = [] } = {}) => [
  nodePool('general', pool),
  karpenterNode('a', a),
  b ? karpenterNode('b', b) : [],
  pods,
  more,
];
export const why = (shape, name = 'a') => ask(`why-no-scale-down ${name}`, cluster(shape), { complete: true });

/** A row is a behaviour, its verdict on node a, a cluster that shows it, and a look-alike in which node a goes. */
export function behaviours(source: string, rows: [string, string, object, object][]) {
  describe(source, () =>
    test.each(rows)('%s: %s', async (_, fate, shape, lookAlike) => {
      expect([fateIn(await why(shape)), fateIn(await why(lookAlike))]).toEqual([fate, 'goes']);
    }),
  );
}

export const KEEP = 'karpenter.sh/do-not-disrupt';
export const kept = (value = 'true') => ({ annotations: { [KEEP]: value } });
export const guard = (disruptionsAllowed: number, spec = {}, id = 'shop/guard') =>
  pdb(
    id,
    'web',
    { minAvailable: 1, ...spec },
    { disruptionsAllowed, expectedPods: 2, desiredHealthy: 1, currentHealthy: 1 },
  );
export const single = (options = {}) => running('shop/x', 'a', { labels: { app: 'web' }, ...options });
export const terminating = { metadata: { deletionTimestamp: ago(0) } };
export const daemon = { owner: 'DaemonSet/agent' };
export const notReady = { conditions: [{ type: 'Ready', status: 'False' }] };
export const starting = {
  labels: { 'karpenter.sh/initialized': undefined },
  claim: { states: { Initialized: 'Unknown' } },
};
export const disrupted = { taints: [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }] };
export const said = (message: string, last = 1, reason = 'Unconsolidatable') => ({
  more: event('Node', 'a', reason, message, { source: 'karpenter', first: last, last }),
});
export const zone = (name: string, more = {}) => ({ labels: { [ZONE]: name }, ...more });
export const anyType = { requirements: [] };

export const budgets = (...all: object[]) => ({ pool: { budgets: all } });
export const after = (consolidateAfter: string, rest = {}) => ({ pool: { consolidateAfter }, ...rest });

export const stuck = (pool = {}, rest = {}) => ({ b: false, pool, ...rest });
export const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
export const term = (name: string, topologyKey: string) => ({
  topologyKey,
  labelSelector: { matchLabels: { app: name } },
});
export const rather = (kind: string, name: string, key: string) => ({
  affinity: { [kind]: { [PREFERRED]: [{ weight: 1, podAffinityTerm: term(name, key) }] } },
});
export const ratherApart = (key = HOST) => web(rather('podAntiAffinity', 'web', key), ['a', 'b']);
export const disk = boundVolume('data', ZONE, 'z1');
export const localDisk = (source) => boundVolume('data', HOST, 'a', source);
