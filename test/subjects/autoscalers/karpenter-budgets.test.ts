import { describe, expect, test } from 'vitest';
import { times } from '../../../lab/objects.js';
import { ask } from '../../support/dumps.js';
import {
  anyType,
  behaviours,
  budgets,
  cluster,
  disrupted,
  notReady,
  ratherApart,
  said,
  starting,
  terminating,
  web,
} from '../../support/karpenter-scale-down.js';
import { karpenterNode, nodePool } from '../../support/node-autoscalers.js';

// Each group names the tests in kubernetes-sigs/karpenter v1.14.1, under pkg/, whose behaviours it covers.

const shut = (schedule: string, duration = '2h') => budgets({ nodes: '0', schedule, duration });
const oneAtATime = (c: object) => ({ ...budgets({ nodes: '1' }), more: karpenterNode('c', c) });

behaviours('controllers/disruption/suite_test.go: what uses a budget', [
  [
    'a node that is not ready, unless it is not initialized',
    'budget',
    oneAtATime(notReady),
    oneAtATime({ ...notReady, ...starting }),
  ],
  [
    'a node that is not ready, unless it is not managed',
    'budget',
    oneAtATime(notReady),
    oneAtATime({ ...notReady, claim: false }),
  ],
  [
    'a node being deleted, until its machine terminates',
    'budget',
    oneAtATime({ claim: terminating }),
    oneAtATime({ claim: { ...terminating, states: { InstanceTerminating: 'True' } } }),
  ],
  [
    'a node marked for deletion, in this pool only',
    'budget',
    oneAtATime(disrupted),
    { ...budgets({ nodes: '1' }), more: [nodePool('other'), karpenterNode('c', { ...disrupted, pool: 'other' })] },
  ],
  [
    'more nodes down than the budget',
    'budget',
    { ...budgets({ nodes: '1' }), more: ['c', 'd'].map((name) => karpenterNode(name, notReady)) },
    { ...budgets({ nodes: '3' }), more: ['c', 'd'].map((name) => karpenterNode(name, notReady)) },
  ],
]);

// The clock stands at 12:00 UTC on Sunday, 1 March.
behaviours('apis/v1/nodepool_budgets_test.go', [
  ['a budget of none, where a percentage rounds up', 'budget', budgets({ nodes: '0%' }), budgets({ nodes: '1%' })],
  ['the smallest budget', 'budget', budgets({ nodes: '5' }, { nodes: '0' }), budgets()],
  [
    'a budget for Underutilized',
    'budget',
    budgets({ nodes: '0', reasons: ['Underutilized'] }),
    budgets({ nodes: '0', reasons: ['Empty', 'Drifted'] }),
  ],
  [
    'a budget for Empty',
    'budget',
    { ...budgets({ nodes: '0', reasons: ['Empty'] }), pods: [] },
    { ...budgets({ nodes: '0', reasons: ['Underutilized'] }), pods: [] },
  ],
  ['a window that is open', 'budget', shut('0 11 * * *'), shut('0 13 * * *')],
  ['a window from its first minute, and not at its end', 'budget', shut('0 12 * * *'), shut('0 10 * * *')],
  ['a window longer than its recurrence', 'budget', shut('@daily', '48h'), shut('@daily', '11h')],
  ['@midnight', 'budget', shut('@midnight', '13h'), shut('@midnight', '1h')],
  ['@weekly', 'budget', shut('@weekly', '13h'), shut('@yearly', '13h')],
  ['a step from a start', 'budget', shut('30 7/2 * * *', '1h'), shut('30 8/2 * * *', '1h')],
  ['weekdays by name', 'budget', shut('0 11 * * SUN-tue'), shut('0 11 * * mon-fri')],
  ['a day of the month or a weekday', 'budget', shut('0 11 15 * sun'), shut('0 11 15 * mon')],
  ['a day that never comes', 'budget', shut('0 0 30 2 *'), shut('0 0 27 2 *')],
  ...['0 0 * * sat-sun', '0 0 * * 7', '0 0 L * *', '0 24 * * *', '0 0 * * fri#2', '*/0 0 * * *', '@sometimes'].map(
    (schedule) => [
      `the unreadable schedule ${schedule}, even for drift`,
      'budget',
      budgets({ nodes: '5', reasons: ['Drifted'], schedule, duration: '1h' }),
      budgets({ nodes: '5', reasons: ['Drifted'], schedule: '0 0 * * sat,sun', duration: '1h' }),
    ],
  ),
]);

describe('controllers/disruption/consolidation_test.go: budgets over many nodes', () => {
  const sweep = (...objects) => ask('why-no-scale-down', objects, { complete: true });
  const ten = (pool = 'general') => times(10, (index) => karpenterNode(`${pool}-${index}`, { pool }));

  test.each([
    ['30%', 3],
    ['100%', 10],
    ['0%', 0],
  ])('%s of ten empty nodes go together', async (nodes, together) => {
    expect((await sweep(nodePool('general', { budgets: [{ nodes }] }), ten())).summary).toMatch(
      `${together} of 10 nodes could go`,
    );
  });

  test('each pool has its own', async () => {
    const pools = ['one', 'two'].flatMap((name) => [nodePool(name, { budgets: [{ nodes: '2' }] }), ...ten(name)]);
    expect((await sweep(pools)).summary).toMatch('4 of 20 nodes could go');
  });

  test('three nodes merge into one', async () => {
    const report = await sweep(cluster({ pods: web({}, ['a', 'b', 'c']), more: karpenterNode('c') }));
    expect(report.summary).toMatch(/^2 of 3 nodes could go/);
  });

  test("a sweep reads Karpenter's events, and counts the nodes that it cannot judge", async () => {
    const report = await sweep(
      cluster({ pods: ratherApart(), pool: anyType, ...said("Can't replace with a cheaper node") }),
    );
    expect(report.removals).toEqual([
      { node: 'a', removable: false },
      { node: 'b', removable: false, unknown: true },
    ]);
    expect(report.summary).toContain('for 1 I cannot tell');
  });
});
