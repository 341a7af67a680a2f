import { describe, expect, test } from 'vitest';
import { autoscaler, node } from '../../../lab/objects.js';
import { ask } from '../../support/dumps.js';
import {
  after,
  anyType,
  budgets,
  disk,
  disrupted,
  guard,
  localDisk,
  stuck,
  web,
  why,
} from '../../support/karpenter-scale-down.js';
import { fateIn, karpenter, karpenterNode, nodePool } from '../../support/node-autoscalers.js';

describe('the answer', () => {
  test('is unknown, with no problem, where it rests on prices', async () => {
    const report = await why(stuck(anyType));
    expect(report.removals).toEqual([{ node: 'a', removable: false, unknown: true }]);
    expect([report.verdict, report.problems]).toEqual(['unknown', []]);
    expect(report.summary).toBe(
      "I cannot tell whether a will go. I could not check Karpenter's prices and instance types.",
    );
  });

  test('names the version that runs, or the one assumed', async () => {
    expect((await why({ more: karpenter('1.5.2') })).notes).toEqual([expect.stringContaining('Karpenter 1.5.2.')]);
    expect((await why({ more: karpenter('latest') })).notes).toEqual([expect.stringContaining('1.14.1 assumed')]);
    expect((await why({})).notes).toEqual([expect.stringContaining('assumed: the defaults of Karpenter 1.14.1')]);
  });

  test('says to wait where the only room is on a node that is settling', async () => {
    const [{ title, advice }] = (await why(after('30m', { b: { claim: { changed: 5 } } }))).findings;
    expect([title, advice]).toEqual([
      expect.stringContaining('fits on b, but'),
      expect.stringContaining('Wait 25 min'),
    ]);
  });

  test('warns that a local volume does not keep the node', async () => {
    const { notes } = await why({ pods: web(disk.mount), more: localDisk({ hostPath: { path: '/data' } }).objects });
    expect(notes[0]).toContain('their data would be lost');
  });

  test('tells a node that is going from one whose drain is held', async () => {
    const going = { a: disrupted, ...budgets({ nodes: '1' }) };
    expect((await why(going)).summary).toBe('a is being removed now.');
    expect((await why({ ...going, more: guard(0) })).summary).toContain('its drain is held: PDB shop/guard');
    const capped = { ...disrupted, claim: { spec: { terminationGracePeriod: '1h' } } };
    expect(fateIn(await why({ a: capped, more: guard(0) }))).toBe('goes');
  });

  test('says that Karpenter leaves other nodes alone, unless Cluster Autoscaler runs too', async () => {
    expect((await why({ more: node('own') }, 'own')).summary).toContain('removes only the nodes that it made');
    expect(fateIn(await why({ more: [node('own'), autoscaler()] }, 'own'))).toBe('goes');
  });

  test('does not take a dump without NodeClaims or NodePools for a cluster without them', async () => {
    const [a, b] = ['a', 'b'].map((name) => karpenterNode(name, { claim: false }));
    for (const objects of [[nodePool('general', { consolidateAfter: '5m' })], []]) {
      const report = await ask('why-no-scale-down a', [a, b, web(), objects]);
      expect([report.verdict, report.problems]).toEqual(['unknown', []]);
    }
  });
});
