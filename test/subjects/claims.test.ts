import { describe, expect, test } from 'vitest';
import { node, object } from '../../lab/objects.js';
import { ago, ask, event, running } from '../support/dumps.js';

const claim = ({ asks = '50Gi', has = '20Gi', conditions = [], metadata = {} } = {}) =>
  object('v1', 'PersistentVolumeClaim', 'shop/data', {
    metadata,
    spec: { volumeName: 'pv', resources: { requests: { storage: asks } } },
    status: { phase: 'Bound', capacity: { storage: has }, conditions },
  });
const volume = (persistentVolumeReclaimPolicy?: string) =>
  object('v1', 'PersistentVolume', 'pv', { spec: { persistentVolumeReclaimPolicy }, status: { phase: 'Bound' } });
const user = (age = 600) =>
  running('shop/db', 'a', {
    metadata: { creationTimestamp: ago(age) },
    volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
  });
const both = (objects, policy = 'Delete') =>
  Promise.all(
    ['why pvc/data', 'triage'].map((command) => ask(command, [node('a'), volume(policy), objects], { complete: true })),
  );

describe('a resize', () => {
  const inState = (type: string, minutes: number) =>
    claim({ conditions: [{ type, status: 'True', message: 'no room', lastTransitionTime: ago(minutes) }] });
  const said = (reason: string, first: number, last = 1) =>
    event('PersistentVolumeClaim', 'shop/data', reason, 'disk quota is used up', { first, last, count: 12 });

  test.each([
    ['12 times, last 60 s ago: "disk quota is used up"', [inState('Resizing', 45), said('VolumeResizeFailed', 45)]],
    ['begun 45 min ago, has not finished', [inState('Resizing', 45), said('VolumeResizeFailed', 58, 50)]],
    ['begun 45 min ago, has not been taken up', [claim(), said('ExternalExpanding', 45)]],
    ['Restart shop/db', [inState('FileSystemResizePending', 45), user()]],
    ['ControllerResizeError: no room', [inState('ControllerResizeError', 1)]],
  ])('that stands is a warning: %s', async (words, objects) => {
    for (const report of await both(objects)) expect(report.problems).toEqual(['storage.resize']);
    const [why] = await both(objects);
    expect(why.text).toContain('asks for 50Gi and still has 20Gi');
    expect(why.text).toContain(words);
  });

  test.each([
    ['has just begun', 'unknown', [inState('Resizing', 2), said('VolumeResizeFailed', 2)]],
    ['was just asked for', 'unknown', [claim(), said('ExternalExpanding', 1)]],
    ['has just reached the node', 'unknown', [inState('FileSystemResizePending', 2), user()]],
    ['has just got a pod', 'unknown', [inState('FileSystemResizePending', 900), user(1)]],
    ['waits for a pod', 'healthy', [inState('FileSystemResizePending', 900)]],
    ['nobody is known to have asked for', 'healthy', [claim()]],
    ['is done', 'healthy', [claim({ has: '50Gi' }), said('VolumeResizeFailed', 45)]],
    ['gave more than was asked', 'healthy', [claim({ asks: '500Mi', has: '1Gi' })]],
  ])('that %s is no problem', async (_, verdict, objects) => {
    const [why, triage] = await both(objects);
    expect([why.verdict, triage.problems]).toEqual([verdict, []]);
  });
});

describe('a claim that is being deleted', () => {
  const retain = `kubectl patch persistentvolume/pv -p '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}'`;
  const deleted = (...more: string[]) =>
    claim({
      has: '50Gi',
      metadata: { deletionTimestamp: ago(30), finalizers: ['kubernetes.io/pvc-protection', ...more] },
    });

  test.each([
    ['is deleted when that pod stops', 'Delete', deleted()],
    ['is deleted when the claim goes', 'Delete', deleted('backup.test/hold')],
    ['may be deleted when that pod stops', '', deleted()],
  ])('says how to keep data that %s', async (words, policy, held) => {
    const [why] = await both([held, user()], policy);
    expect(why.text).toContain(words);
    expect(why.text).toContain(retain);
  });

  test('threatens no loss where the volume is retained', async () => {
    const [why] = await both([deleted(), user()], 'Retain');
    expect(why.text).toContain('Its data stays on volume pv');
    expect(why.text).not.toContain(retain);
  });
});
