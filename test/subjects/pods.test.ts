import { expect, test } from 'vitest';
import { container, node } from '../../lab/objects.js';
import { ago, ask, event, running } from '../support/dumps.js';

const withStatus = (status: object, { phase = 'Pending', list = 'containerStatuses', ...spec } = {}) =>
  running('shop/web', 'a', {
    ...spec,
    status: {
      phase,
      conditions: [],
      containerStatuses: [],
      [list]: [{ name: list.startsWith('init') ? 'setup' : 'app', ...status }],
    },
  });
const waiting = (reason: string, message = '') => withStatus({ state: { waiting: { reason, message } } });
const creating = (reason: string, message: string) => [
  waiting('ContainerCreating'),
  event('Pod', 'shop/web', reason, message),
];
const pulling = (message: string) => [
  waiting('ImagePullBackOff', 'Back-off'),
  event('Pod', 'shop/web', 'Failed', `Failed to pull image "example.test/app:1": ${message}`),
];
const crashed = (terminated: object) => ({
  restartCount: 7,
  state: { waiting: { reason: 'CrashLoopBackOff' } },
  lastState: { terminated: { finishedAt: ago(1), ...terminated } },
});
const up = { phase: 'Running' };

test.each([
  ['pod.image-pull', 'that tag or repository does not exist', pulling('example.test/app:1: not found')],
  ['pod.image-pull', 'wants credentials, and the pod has no imagePullSecrets', pulling('401 Unauthorized')],
  [
    'pod.image-pull',
    'cannot reach the registry',
    pulling('failed to authorize: failed to fetch anonymous token: Get "https://auth.example.test": i/o timeout'),
  ],
  [
    'pod.image-pull',
    "the node's disk is full",
    pulling('write /usr/share/ca-certificates/a.crt: no space left on device'),
  ],
  ['pod.sandbox', "the network plugin's address pool", creating('FailedCreatePodSandBox', 'No more IPs available')],
  [
    'pod.crash-loop',
    'exit code 1',
    [withStatus(crashed({ exitCode: 1 }), up), event('Pod', 'shop/web', 'Unhealthy', 'Startup probe failed: refused')],
  ],
  [
    'pod.readiness-gate',
    'gate lb/healthy is not',
    [
      running('shop/web', 'a', {
        status: {
          conditions: [
            {
              type: 'Ready',
              status: 'False',
              reason: 'ReadinessGatesNotReady',
              message: 'gate "lb/healthy" is not "True"',
              lastTransitionTime: ago(9),
            },
          ],
        },
      }),
    ],
  ],
  [
    'pod.sidecar-holds-job',
    'istio-proxy keeps the Job running',
    [
      withStatus(
        { state: { terminated: { exitCode: 0, finishedAt: ago(60) } } },
        { ...up, owner: 'Job/x', containers: [container('istio-proxy'), container('app')] },
      ),
    ],
  ],
  ['pod.image-pull', 'rate limited', pulling('429 Too Many Requests - toomanyrequests')],
  [
    'pod.config-missing',
    'Secret shop/db does not exist',
    [waiting('CreateContainerConfigError', 'secret "db" not found')],
  ],
  [
    'pod.config-missing',
    'the key url in ConfigMap shop/cfg',
    [waiting('CreateContainerConfigError', "couldn't find key url in ConfigMap shop/cfg")],
  ],
  [
    'pod.config-missing',
    'ConfigMap shop/cfg does not exist',
    creating('FailedMount', 'MountVolume.SetUp failed for volume "c" : configmap "cfg" not found'),
  ],
  [
    'pod.mount',
    'still attached to another node',
    creating('FailedAttachVolume', 'Multi-Attach error for volume "pv-1"'),
  ],
  [
    'pod.sandbox',
    'the VPC CNI has no address',
    creating('FailedCreatePodSandBox', 'add cmd: failed to assign an IP address to container'),
  ],
  ['pod.sandbox', 'leases have leaked', creating('FailedCreatePodSandBox', 'no IP addresses available in range set')],
  [
    'pod.init-container',
    'setup, which has run for 20 min',
    [
      withStatus(
        { state: { running: { startedAt: ago(20) } } },
        { list: 'initContainerStatuses', initContainers: [container('setup')] },
      ),
    ],
  ],
  [
    'pod.quantity',
    '400m, which means 0.4 bytes',
    [withStatus({}, { containers: [container('app', {}, { resources: { limits: { memory: '400m' } } })] })],
  ],
  ['pod.not-started', 'no error is reported', [waiting('ContainerCreating')]],
  ['pod.crash-loop', 'exit code 127 (the command was not found)', [withStatus(crashed({ exitCode: 127 }), up)]],
  [
    'pod.oom-killed',
    'app of shop/web was OOM-killed with a memory limit of 256Mi',
    [
      withStatus(crashed({ exitCode: 137, reason: 'OOMKilled' }), {
        ...up,
        containers: [container('app', {}, { resources: { limits: { memory: '256Mi' } } })],
      }),
    ],
  ],
  [
    'pod.probe',
    'liveness probe, so the kubelet restarts it',
    [
      withStatus(crashed({ exitCode: 137 }), up),
      event('Pod', 'shop/web', 'Unhealthy', 'Liveness probe failed: 500', { count: 21 }),
    ],
  ],
  [
    'pod.probe',
    'gets no traffic',
    [
      withStatus({ state: { running: { startedAt: ago(9) } } }, up),
      event('Pod', 'shop/web', 'Unhealthy', 'Readiness probe failed: 503'),
    ],
  ],
  [
    'pod.evicted',
    'low on memory',
    [
      running('shop/web', 'a', {
        status: {
          phase: 'Failed',
          conditions: [],
          reason: 'Evicted',
          message: 'The node was low on resource: memory.',
        },
      }),
    ],
  ],
  [
    'pod.stuck-terminating',
    'the finalizer example.com/hold',
    [running('shop/web', 'a', { metadata: { deletionTimestamp: ago(30), finalizers: ['example.com/hold'] } })],
  ],
  ['pod.node-not-ready', 'gone, which does not exist', [running('shop/web', 'gone')]],
])('%s: %s', async (id, words, objects) => {
  const report = await ask('why pod/web', [node('a', { podCIDR: '10.0.0.0/24' }), objects], { complete: true });
  expect(report.problems[0]).toBe(id);
  expect(report.text).toContain(words);
});

test('a restart of days ago is no fault', async () => {
  const status = {
    ready: true,
    restartCount: 9,
    state: { running: {} },
    lastState: { terminated: { exitCode: 137, reason: 'OOMKilled', finishedAt: ago(3000) } },
  };
  expect((await ask('why web', [node('a'), withStatus(status, up)])).findings).toEqual([]);
});

test('nor is one restart after a long run', async () => {
  const status = {
    ready: true,
    restartCount: 3,
    state: { running: {} },
    lastState: { terminated: { exitCode: 255, startedAt: ago(9000), finishedAt: ago(5) } },
  };
  expect((await ask('why web', [node('a'), withStatus(status, up)])).findings).toEqual([]);
});
