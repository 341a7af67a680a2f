import { describe, expect, test } from 'vitest';
import { hpa, node, object } from '../../lab/objects.js';
import { app, ask } from '../support/dumps.js';
import { revised, withImage } from '../support/rollouts.js';
import { statefulSet } from '../support/stateful-sets.js';

const risksOf = async (command: string, ...objects) =>
  (await ask(command, objects, { complete: true })).fix.risks.join('\n');
const OPEN = [node('a'), node('n')];
const CORDONED = [{ ...node('a'), spec: { unschedulable: true } }, node('n')];
const RECREATE = { strategy: { type: 'Recreate' } };

describe('a successor that finds no node', () => {
  const onA = (options = {}) => statefulSet(['a', 'n', 'n'], { isLocal: true, ...options });

  test('is named, with what keeps it from its own node', async () => {
    expect(await risksOf('restart db', CORDONED, onA())).toBe(
      "The pod that replaces shop/db-0 would wait: it fits on none of today's nodes (a: cordoned).",
    );
  });

  test.each([
    ['its node is open', OPEN, onA()],
    ['its volume can follow it', CORDONED, onA({ isLocal: false })],
    ['a partition holds it back', CORDONED, onA({ spec: { updateStrategy: { rollingUpdate: { partition: 1 } } } })],
  ])('is no risk where %s', async (_, nodes, set) => {
    expect(await risksOf('restart db', nodes, set)).not.toContain('would wait');
  });

  test('is no risk where it gets the room of the pod that stops', async () => {
    const full = app('shop/db', ['n'], { cpu: '3', deployment: RECREATE });
    expect(await risksOf('restart db', node('n'), full)).not.toContain('would wait');
  });

  test("is found with a rollback's own template", async () => {
    const old = { spec: { ...withImage('1'), nodeSelector: { pool: 'old' } } };
    const web = revised([old, { spec: withImage('2'), pods: [{}, {}] }], RECREATE);
    expect(await risksOf('rollback web', node('n'), web)).toContain('(n: does not match pool=old)');
  });
});

test.each([
  ['restart db', 0, true],
  ['scale db 2', 2, true],
  ['scale db 2', 0, false],
  ['restart db', -1, false],
])('%s, with the claim of ordinal %i deleted, warns of its data: %s', async (command, deletedAt, warns) => {
  const risks = await risksOf(command, OPEN, statefulSet(['a', 'n', 'n'], { deletedAt }));
  expect(risks.startsWith(`Someone has deleted claim shop/data-db-${deletedAt}`)).toBe(warns);
});

test('a restart names a ConfigMap that has gone', async () => {
  const web = app('shop/web', ['n'], { volumes: [{ name: 'settings', configMap: { name: 'settings' } }] });
  expect(await risksOf('restart web', OPEN, web)).toContain('ConfigMap settings does not exist');
  expect(await risksOf('restart web', OPEN, web, object('v1', 'ConfigMap', 'shop/settings'))).toBe('');
});

test.each([
  ['scale db 1', { unreadyAt: 0 }, /^StatefulSet shop\/db will be DOWN: it keeps only shop\/db-0/],
  ['scale db 2', { unreadyAt: 0 }, /^Only 1 of those that it keeps can serve/],
  ['scale db 1', { unreadyAt: 0, spec: { podManagementPolicy: 'OrderedReady' } }, /^No pod stops until shop\/db-0/],
  ['scale db 2', { unreadyAt: 2 }, /^The 2 left must carry/],
])('%s with %j says which pods are kept', async (command, options, risk) => {
  expect(await risksOf(command, OPEN, statefulSet(['a', 'n', 'n'], options))).toMatch(risk);
});

test.each([
  [20, 'minimum and maximum'],
  [1, 'minimum and maximum'],
  [5, 'minimum'],
  [2, 'maximum'],
])("scaling to %i names the HPA's %s", async (replicas, bounds) => {
  const objects = [OPEN, app('shop/web', ['n', 'n', 'n']), hpa('shop/web', { min: 2, max: 10 })];
  await expect(risksOf(`scale web ${replicas}`, ...objects)).rejects.toThrow(`change its ${bounds} instead`);
});
