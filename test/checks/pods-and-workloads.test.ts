import { describe, expect, test } from 'vitest';
import { container, deployment, node, object, ownedBy, workload } from '../lab/objects.js';
import { ago, app, ask, event, running } from '../support/dumps.js';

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
  ['pod.image-pull', 'refuses the credentials', pulling('401 Unauthorized')],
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
    [withStatus(crashed({ exitCode: 137 }), up), event('Pod', 'shop/web', 'Unhealthy', 'Liveness probe failed: 500')],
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
  const report = await ask('why pod/web', [node('a', { podCIDR: '10.0.0.0/24' }), objects]);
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

describe('a workload', () => {
  const refusing = (message: string) => [
    deployment('shop/web', { status: { conditions: [{ type: 'ReplicaFailure', status: 'True', message }] } }),
  ];

  test.each([
    [
      'workload.quota',
      'in use pods=10; the limit is pods=10',
      refusing('is forbidden: exceeded quota: team, requested: pods=1, used: pods=10, limited: pods=10'),
    ],
    [
      'workload.admission',
      'the Pod Security level "restricted:latest"',
      refusing('is forbidden: violates PodSecurity "restricted:latest": privileged'),
    ],
    [
      'workload.admission',
      'webhook "check.test" does not answer',
      [
        workload('StatefulSet', 'shop/web'),
        event('StatefulSet', 'shop/web', 'FailedCreate', 'failed calling webhook "check.test": EOF'),
      ],
    ],
    ['workload.paused', 'kubectl rollout resume deployment/web -n shop', [deployment('shop/web', { paused: true })]],
    [
      'workload.not-observed',
      'the controller has seen 2',
      [
        deployment('shop/web', {
          metadata: { generation: 3, creationTimestamp: ago(9) },
          status: { observedGeneration: 2 },
        }),
      ],
    ],
  ])('%s: %s', async (id, words, objects) => {
    const report = await ask('why web', objects);
    expect(report.problems).toEqual([id]);
    expect(report.text).toContain(words);
  });

  test('that has stalled shows what changed, but no environment value', async () => {
    const revision = (number: number, image: string, value: string) =>
      workload('ReplicaSet', `shop/web-${number}`, {
        metadata: {
          ownerReferences: ownedBy('Deployment', 'web'),
          annotations: { 'deployment.kubernetes.io/revision': String(number) },
        },
        containers: [
          {
            name: 'app',
            image,
            env: [
              { name: 'MODE', value },
              { name: 'SAME', value: 'x' },
            ],
          },
        ],
      });
    const stalled = deployment('shop/web', {
      status: { conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }] },
    });
    const { text } = await ask('why deploy/web', [
      stalled,
      revision(9, 'web:1', 'plum'),
      revision(10, 'web:2', 'pear'),
    ]);
    expect(text).toContain(
      'Changed from revision 9 to 10: the image of app, from web:1 to web:2; the environment of app (MODE).',
    );
    expect(text).not.toMatch(/plum|pear/);
  });
});

describe('a failed node', () => {
  const down = (name: string, more = {}) =>
    node(name, {
      conditions: [{ type: 'Ready', status: 'Unknown', lastTransitionTime: ago(2), lastHeartbeatTime: ago(3) }],
      ...more,
    });
  const key = 'node.kubernetes.io/unreachable';
  const tainted = down('a', { taints: [{ key, effect: 'NoExecute', timeAdded: ago(2) }] });
  const tolerating = (tolerationSeconds?: number) =>
    running('shop/web', 'a', { tolerations: [{ key, operator: 'Exists', tolerationSeconds }] });

  test.each([
    ['for up to 3 min more', [tainted, node('b'), tolerating(300)]],
    ['a toleration with no time limit', [tainted, node('b'), tolerating()]],
    ['one is taken every 10 s', [down('a'), node('b'), tolerating(300)]],
    ['eviction stops in a small zone', [down('a'), down('b'), down('c'), node('d'), tolerating(300)]],
    ['every node is down', [down('a'), tolerating(300)]],
  ])('says what holds its pods: %s', async (words, objects) => {
    const report = await ask('why node/a', objects);
    expect(report.problems).toEqual(['node.not-ready', 'node.slow-eviction']);
    expect(report.text).toContain(words);
  });
});

describe('triage', () => {
  test('gives a healthy cluster one line', async () => {
    const finished = running('shop/job-1', 'a', { status: { phase: 'Succeeded' } });
    expect((await ask('triage', [node('a'), app('shop/web', ['a', 'a']), finished])).text).toBe(
      'Nothing is wrong in the cluster: 3 pods on 1 node.\n',
    );
  });

  test("reports a Job's failure for an hour, and a node without a network", async () => {
    const job = (name: string, minutes: number) => [
      object('batch/v1', 'Job', `shop/${name}`, {
        status: {
          conditions: [
            { type: 'Failed', status: 'True', reason: 'DeadlineExceeded', lastTransitionTime: ago(minutes) },
          ],
        },
      }),
      running(`shop/${name}-x`, 'a', {
        owner: `Job/${name}`,
        status: { phase: 'Failed', containerStatuses: [{ name: 'app', state: { terminated: { exitCode: 1 } } }] },
      }),
    ];
    const cutOff = node('a', {
      conditions: [
        { type: 'NetworkUnavailable', status: 'True', reason: 'NoRouteCreated', lastTransitionTime: ago(50) },
      ],
    });
    expect((await ask('triage', [cutOff, job('old', 9000), job('new', 2)])).findings.map(({ title }) => title)).toEqual(
      ['a has had no pod network for 50 min: NoRouteCreated.', 'Job shop/new failed 2 min ago: DeadlineExceeded.'],
    );
  });

  test('groups by cause, worst first, each with a closer look', async () => {
    const pressed = node('b', { conditions: [{ type: 'DiskPressure', status: 'True' }] });
    const stuck = object('v1', 'Namespace', 'old', { metadata: { deletionTimestamp: ago(60) } });
    const { findings } = await ask('triage -A', [
      node('a'),
      pressed,
      stuck,
      app('shop/api', [undefined, undefined], { cpu: '9' }),
      app('ml/train', [undefined], { cpu: '8' }),
    ]);
    expect(findings.map(({ id, closer }) => [id, closer])).toEqual([
      ['pending.insufficient-resource', 'why pod/api-7d9f8-0 -n shop'],
      ['node.pressure', 'why node/b'],
      ['namespace.finalizer', 'controllers namespace'],
    ]);
    expect(findings[0].title).toMatch(/^3 pods of shop\/api and ml\/train have one cause/);
  });
});
