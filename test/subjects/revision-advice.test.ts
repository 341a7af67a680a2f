import { expect, test } from 'vitest';
import { node, workload } from '../../lab/objects.js';
import { ask, crashing, event, running } from '../support/dumps.js';
import { failing, revised, withImage } from '../support/rollouts.js';

const rollout = (status: object, spec: object = withImage('2'), old: object = withImage('1')) =>
  revised([
    { spec: old, pods: [{}, {}] },
    { spec, pods: [status] },
  ]);
const waiting = (reason: string, message = '') => ({
  ...failing({ name: 'app', state: { waiting: { reason, message } } }),
  phase: 'Pending',
});
const settingUp = (reason: string, message: string) => [
  rollout(waiting('ContainerCreating')),
  event('Pod', 'shop/web-r2-0', reason, message),
];
const sandbox = (message: string) => settingUp('FailedCreatePodSandBox', message);
const pulling = (message: string, ...specs: object[]) => rollout(waiting('ErrImagePull', message), ...specs);
const withSecret = (tag: string, name: string) => ({ ...withImage(tag), imagePullSecrets: [{ name }] });
const UNREACHABLE = 'dial tcp 10.0.0.9:443: i/o timeout';

async function told(objects) {
  const report = await ask('triage', [node('n'), objects], { complete: true });
  return { ...report, advice: report.findings[0].advice, offers: report.fixes.map(({ label }) => label) };
}

test.each([
  ['no pod address', /^Check the subnet/, sandbox('add cmd: failed to assign an IP address to container')],
  [
    'a missing driver',
    /^Bring up/,
    settingUp('FailedMount', 'driver name x not found in the list of registered CSI drivers'),
  ],
  ['a disk that does not attach', /driver speaking/, settingUp('FailedAttachVolume', 'volume "data" : timed out')],
  ['a full disk', /^Free disk space/, pulling('no space left on device')],
  ['a slow disk', /^Look at the disk/, pulling('failed to extract layer sha256:abc: context deadline exceeded')],
  ['a registry that is down', /^Check that it is up/, pulling(UNREACHABLE)],
  ['a rate limit', /^Pull with credentials/, pulling('toomanyrequests')],
  ['old credentials', /^Renew them/, pulling('401 Unauthorized', withSecret('2', 'key'), withSecret('1', 'key'))],
  ['a lost sandbox', /^Look at n/, rollout(failing(crashing(255, { reason: 'Unknown' })))],
])('a new revision is not undone for %s', async (_, own, objects) => {
  const { advice, offers, text } = await told(objects);
  expect(advice).toMatch(own);
  expect(text).not.toMatch(/rollout undo|Only the pods of the new/);
  expect(offers).toEqual([]);
});

test.each([
  ['a crash', rollout(failing(crashing()))],
  ['a missing tag', pulling('manifest unknown')],
  ['a move to another registry', pulling(UNREACHABLE, withImage('2', { image: 'other.test/web:2' }))],
  ['other credentials', pulling('401 Unauthorized', withSecret('2', 'new'), withSecret('1', 'key'))],
  [
    'a new volume whose driver is missing',
    [
      rollout(waiting('ContainerCreating'), { ...withImage('2'), volumes: [{ name: 's', csi: { driver: 'x' } }] }),
      event('Pod', 'shop/web-r2-0', 'FailedMount', 'driver name x not found in the list of registered CSI drivers'),
    ],
  ],
  ['a sysctl', sandbox('open /proc/sys/net/core/nope: no such file or directory')],
  ['a hostPath', settingUp('FailedMount', 'hostPath type check failed: /data is not a directory')],
  ['a refused start', rollout(waiting('CreateContainerConfigError', 'runAsNonRoot and image will run as root'))],
])('advice and offer both go back for %s', async (_, objects) => {
  const { advice, offers } = await told(objects);
  expect(advice).toMatch(/^Go back to the one that works: kubectl rollout undo/);
  expect(offers).toEqual(['Roll back from revision 2 to 1']);
});

test.each([
  ['other.test', true],
  ['example.test', false],
])("a StatefulSet's new revision that cannot reach %s is undone: %s", async (registry, isUndone) => {
  const member = (at: number, hash: string, image: string, status = {}) =>
    running(`shop/db-${at}`, 'n', {
      ...withImage('1', { image }),
      owner: 'StatefulSet/db',
      labels: { app: 'db', 'controller-revision-hash': hash },
      status,
    });
  const { advice } = await told([
    workload('StatefulSet', 'shop/db', { replicas: 2, status: { currentRevision: 'old', updateRevision: 'new' } }),
    member(0, 'old', 'example.test/db:1'),
    member(1, 'new', `${registry}/db:2`, waiting('ErrImagePull', UNREACHABLE)),
  ]);
  expect(advice.includes('rollout undo')).toBe(isUndone);
});
