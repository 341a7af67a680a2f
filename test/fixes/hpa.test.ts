import { expect, test } from 'vitest';
import { ownedBy, quota } from '../../lab/objects.js';
import { Examination } from '../../src/engine/examination.js';
import { wordsFor } from '../../src/engine/redact.js';
import { reportedFix } from '../../src/engine/reported.js';
import { planFix } from '../../src/fixes/registry.js';
import { autoscaled, cpu } from '../support/autoscalers.js';
import { ask, NOW, optionsOf } from '../support/dumps.js';

const calm = { metrics: [cpu(50, 50)] };
const hot = { max: 3, limit: 'TooManyReplicas', metrics: [cpu(50, 150)] };
const history = async () =>
  [50, 43, 38, 31, 26, 19].map((ago, at) => ({ at: NOW - ago * 60_000, from: at % 2 ? 6 : 3, to: at % 2 ? 3 : 6 }));

/** The words of a card for values that someone typed. */
async function planned(spec, options, more = [], setting = {}) {
  const examination = new Examination(
    optionsOf([autoscaled(options), more], { complete: true, ...setting }),
    undefined,
  );
  const { reader, view, scope } = examination;
  const intent = { action: spec.behavior ? 'hpa.behavior' : 'hpa.bounds', patch: { spec } };
  const { fix } = await planFix(reader, view.get('HorizontalPodAutoscaler', 'web', 'shop'), intent);
  const { label, effect, risks } = reportedFix(fix, wordsFor(view, scope));
  return [label, effect, ...risks].join('\n');
}

const down = (stabilizationWindowSeconds: number) => ({ behavior: { scaleDown: { stabilizationWindowSeconds } } });

test('a typed maximum says what the quota, the nodes and the load make of it', async () => {
  expect(await planned({ maxReplicas: 20 }, hot, [quota('shop/q', { pods: 8 }, { pods: 3 })])).toMatch(
    /may add 17.*quota shop\/q admits 5 of the 17.*nodes have room for them.*load asks for 9/,
  );
  expect(await planned({ maxReplicas: 300 }, hot)).toContain("Only 197 of them fit on today's nodes");
});

test('a lower maximum says that the load needs more', async () => {
  expect(await planned({ maxReplicas: 2 }, hot)).toContain('past 2, and the load asks for 9 now');
  expect(await planned({ maxReplicas: 5 }, calm)).toContain('past 5, however high the load');
});

test.each([
  [1200, /6 rescales would have been 2, starting 3 pods instead of 9/],
  [330, /6 rescales would have been 6,/],
  [60, /not simulated: its history does not show[\s\S]*A short dip/],
])('a typed window of %i s is replayed where the history can tell', async (seconds, words) => {
  expect(await planned(down(seconds), calm, [], { history })).toMatch(words);
});

test('with no flapping, there is nothing to replay', async () => {
  expect(await planned(down(1200), calm)).toContain('not simulated: I saw no flapping');
});

test('typed scale-up steps are timed by the model', async () => {
  const scaleUp = { policies: [{ type: 'Pods', value: 1, periodSeconds: 60 }] };
  expect(await planned({ behavior: { scaleUp } }, calm)).toMatch(
    /from 3 to 10 takes 6 min instead of 30 s[\s\S]*longer to meet a rise/,
  );
});

test.each([
  ['owns', { ownerReferences: ownedBy('ScaledObject', 'orders', 'keda.sh/v1alpha1') }],
  ['has labelled', { labels: { 'scaledobject.keda.sh/name': 'orders' } }],
])('an HPA that KEDA %s is never patched', async (_, metadata) => {
  for (const spec of [{ maxReplicas: 9 }, down(900)])
    await expect(planned(spec, { ...hot, metadata })).rejects.toThrow('change ScaledObject orders instead');
});

test("a diagnosis's own fix says who would put it back", async () => {
  const risksWith = async (labels: object) => {
    const objects = [autoscaled(hot)]
      .flat(3)
      .map((one) => ({ ...one, metadata: { ...one.metadata, labels: { ...one.metadata.labels, ...labels } } }));
    return (await ask('hpa web', objects, { complete: true })).findings[0].fixes[0].risks.join();
  };
  expect(await risksWith({ 'app.kubernetes.io/managed-by': 'Helm' })).toContain('Helm owns this object');
  expect(await risksWith({})).not.toContain('owns this object');
});
