import { describe, expect, test } from 'vitest';
import { container, ZONE } from '../../lab/objects.js';
import { app, ask, event, unschedulable } from './dumps.js';
import { boundVolume, group, groupNode, karpenterNode, nodePool, statusOf } from './node-autoscalers.js';

export const why = ({ pod = {}, objects }) =>
  ask('why-pending shop/web', [objects, unschedulable('shop/web', { cpu: '2', ...pod })], { complete: true });
export const responseIn = ({ findings }) =>
  findings
    .filter(({ id }) => id === 'pending.autoscaler' || id === 'pending.fargate')
    .flatMap(({ title, evidence, advice }) => [
      title,
      ...evidence.filter((line) => !line.startsWith('It said')),
      advice,
    ])
    .join('\n');

/** A row is a behaviour, the words that tell it, a cluster that shows it, and a look-alike that must not get them. */
export function behaviours(source: string, rows: [string, string | RegExp, object, object][]) {
  describe(source, () =>
    test.each(rows)('%s', async (_, words, shape, lookAlike) => {
      expect(responseIn(await why(shape))).toMatch(words);
      expect(responseIn(await why(lookAlike))).not.toMatch(words);
    }),
  );
}

export const busy = app('shop/db', ['a'], { cpu: '3' });
export const withGroups = (groups: object[], pod = {}, ...more) => ({
  pod,
  objects: [groupNode('a'), busy, statusOf(groups), ...more],
});
export const told = (reason: string, message: string, times = {}) =>
  event('Pod', 'shop/web', reason, message, { source: 'cluster-autoscaler', ...times });
export const refusal = (reasons: string) => told('NotTriggerScaleUp', `pod didn't trigger scale-up: ${reasons}`);
export const asked = (times = {}) =>
  told('TriggeredScaleUp', 'pod triggered scale-up: [{workers 1->2 (max: 10)}]', times);
export const SELECTOR = "node(s) didn't match Pod's node affinity/selector";
export const [open, full, builds] = [group('workers', 1), group('workers', 1, { max: 1 }), group('eks-builds-77be', 0)];
export const forBuilds = (more = {}) => ({ nodeSelector: { pool: 'builds' }, ...more });
export const requesting = (requests: object) => ({ containers: [container('app', requests)] });
export const storage = forBuilds(requesting({ 'ephemeral-storage': '10Gi' }));
export const noStorage = refusal(`1 Insufficient ephemeral-storage, 1 ${SELECTOR}`);
export const gpu = requesting({ 'nvidia.com/gpu': '1' });
export const elsewhere = boundVolume('data', ZONE, 'z2');

export const withPool = (pool = {}, pod = {}, ...more) => ({
  pod,
  objects: [nodePool('general', { requirements: [], ...pool }), karpenterNode('a'), busy, ...more],
});
export const fromKarpenter = (reason: string, message: string, times = {}) =>
  event('Pod', 'shop/web', reason, message, { source: 'karpenter', ...times });
export const failure = (message: string) => fromKarpenter('FailedScheduling', `Failed to schedule pod, ${message}`);
export const nomination = (target = 'nodeclaim/general-x', times = {}) =>
  fromKarpenter('Nominated', `Pod should schedule on: ${target}`, times);
