import { describe, expect, test } from 'vitest';
import { node } from '../../../lab/objects.js';
import { group, nodePool } from '../../support/node-autoscalers.js';
import {
  asked,
  builds,
  failure,
  forBuilds,
  nomination,
  noStorage,
  open,
  refusal,
  requesting,
  responseIn,
  SELECTOR,
  storage,
  why,
  withGroups,
  withPool,
} from '../../support/scale-up.js';

describe("the pod's selector", () => {
  const CHANGE_IT = 'correct or remove the node selector';
  const small = { cpu: '100m' };
  const labelled = { labels: { pool: 'builds' } };

  test.each([
    [
      'a template lacks a resource',
      withGroups([open, builds], { ...storage, ...requesting({ 'ephemeral-storage': '0' }) }, noStorage),
    ],
    ['a template lacks the label', withGroups([open, builds], forBuilds(small), refusal(`2 ${SELECTOR}`))],
    ['a group of that name is at zero, and there is no event', withGroups([open, builds], forBuilds(small))],
    ['a node is on its way', withGroups([open], forBuilds(small), asked())],
    [
      'its NodePool is at its limits',
      withPool({}, forBuilds(small), nodePool('builds', { ...labelled, limits: { cpu: '0' } })),
    ],
    [
      'its NodePool has no offering',
      withPool(labelled, forBuilds(small), failure('no instance type has the required offering')),
    ],
  ])('is left alone where %s', async (_, shape) => {
    const report = await why(shape);
    expect(JSON.stringify(report)).not.toContain(CHANGE_IT);
    expect(report.remedies ?? []).toEqual([]);
  });

  test.each([
    ['no group is at zero', withGroups([open], forBuilds(small), refusal(`1 ${SELECTOR}`))],
    ['no NodePool sets the label', withPool({}, forBuilds(small))],
    ['there is no autoscaler', { pod: forBuilds(small), objects: [node('a')] }],
  ])('is blamed where %s', async (_, shape) => {
    const [first] = (await why(shape)).findings;
    expect([first.id, first.advice]).toEqual(['pending.node-affinity', expect.stringContaining(CHANGE_IT)]);
    expect(first.advice).not.toContain('Do not change');
  });

  test('is blamed with a caution where a group of another name is at zero', async () => {
    const [first] = (await why(withGroups([open, group('tools', 0)], forBuilds(small), refusal(`2 ${SELECTOR}`))))
      .findings;
    expect(first.advice).toMatch(/correct or remove the node selector.*Do not change the pod if/);
  });

  test('goes to the autoscaler that has a node for it, where both run', async () => {
    const both = withGroups([open], forBuilds(), refusal(`1 ${SELECTOR}`), nodePool('builds', labelled), nomination());
    expect(responseIn(await why(both))).toMatch(/^Karpenter is adding a node/);
  });
});
