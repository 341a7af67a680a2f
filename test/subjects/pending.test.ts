import { describe, expect, test } from 'vitest';
import { apartFrom, container, node, nodeTerms, object, pod, spreadOver, times, ZONE } from '../../lab/objects.js';
import { ago, app, ask, autoscalerStatus, deadNode, event, running, unschedulable } from '../support/dumps.js';

const why = (objects, options = {}) => ask('why-pending web', [objects, unschedulable('shop/web', options)]);
const tainted = (name: string, key = 'dedicated', more = {}) =>
  node(name, { taints: [{ key, effect: 'NoSchedule' }], ...more });
const zoned = (name: string, zone: string, more = {}) => node(name, { labels: { [ZONE]: zone }, ...more });
const claim = (spec, more = {}) => object('v1', 'PersistentVolumeClaim', 'shop/data', { spec, ...more });
const withClaim = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };

describe('the cause', () => {
  test('tells "bigger than any node" from "room in total"', async () => {
    expect((await why([node('a'), node('b')], { cpu: '5' })).summary).toContain('bigger than any node (4 at most)');
    const scattered = await why([node('a'), node('b'), app('shop/db', ['a', 'b'], { cpu: '2' })], { cpu: '3' });
    expect(scattered.text).toContain('room in total (4 CPU free), but on no one node');
  });

  test('names the init container that sets the request', async () => {
    expect((await why([node('a')], { initContainers: [container('migrate', { memory: '20Gi' })] })).text).toContain(
      'comes from init container migrate (20Gi)',
    );
  });

  test('keeps pools that the pod is not meant for in the background', async () => {
    const report = await why([
      node('a', { pods: 1 }),
      running('kube-system/dns', 'a'),
      tainted('gpu', 'dedicated', { cpu: '50m' }),
    ]);
    expect(report.problems).toEqual(['pending.too-many-pods']);
    expect(report.text).toMatch(
      /gpu: taint dedicated:NoSchedule; also 50m CPU short[\s\S]*A toleration alone, or a lower request alone would not help/,
    );
  });

  test('blames the taint, not the nodes without a GPU, for a GPU pod', async () => {
    const gpu = { 'nvidia.com/gpu': '1' };
    expect(
      (await why([node('a'), tainted('g', 'nvidia.com/gpu', { extra: gpu })], { containers: [container('app', gpu)] }))
        .problems,
    ).toEqual(['pending.taint']);
  });

  test('names the values that a mistyped selector could have had', async () => {
    expect((await why([zoned('a', 'eu-1a')], { nodeSelector: { [ZONE]: 'eu-1x' } })).text).toContain(
      `the nodes have ${ZONE} = eu-1a`,
    );
  });

  test('blames only the selector when it matches no node', async () => {
    const report = await why([node('a', { pods: 0 }), tainted('b')], { nodeSelector: { pool: 'x' } });
    expect([report.summary, report.problems]).toEqual([
      expect.stringMatching(
        /none of 2 nodes: no node matches its node selector \(pool=x\); no node has the label pool\.$/,
      ),
      ['pending.node-affinity'],
    ]);
  });

  test('names the domain that breaks the skew, and what fills the other', async () => {
    const report = await why(
      [
        zoned('a', 'z1'),
        zoned('b', 'z2', { unschedulable: true }),
        running('shop/old', 'a', { labels: { app: 'web' } }),
      ],
      { labels: { app: 'web' }, topologySpreadConstraints: [spreadOver('web')] },
    );
    expect(report.problems.toSorted()).toEqual(['pending.cordoned', 'pending.topology-spread']);
    expect(report.text).toMatch(/zone z1 would have 2 matching pods against 0 in z2[\s\S]*Smallest fix: uncordon b/);
  });

  test("names the claim and its volume's zone", async () => {
    const volume = object('v1', 'PersistentVolume', 'pv', { metadata: { labels: { [ZONE]: 'z9' } }, spec: {} });
    expect(
      (await why([zoned('a', 'z1'), volume, claim({ volumeName: 'pv' }, { status: { phase: 'Bound' } })], withClaim))
        .summary,
    ).toContain(`claim shop/data is tied to ${ZONE}=z9`);
  });

  test("blames another pod's anti-affinity as that pod's", async () => {
    expect(
      (await why([node('a'), running('shop/db', 'a', { affinity: apartFrom('web') })], { labels: { app: 'web' } }))
        .summary,
    ).toContain('the anti-affinity of shop/db keeps it away');
  });

  test("shows the scheduler's message only where it disagrees", async () => {
    expect((await why([tainted('a')], { message: '0/1 nodes are available: 1 Insufficient memory.' })).text).toContain(
      'The scheduler saw it differently',
    );
    expect(
      (await why([tainted('a')], { message: '1 node(s) had untolerated taint(s). preemption: 1 Too many pods.' })).text,
    ).not.toContain('differently');
  });
});

describe('the fix', () => {
  test('gives the largest request that fits, taken from the largest container', async () => {
    const { remedies } = await why(
      [node('a'), node('b'), running('x/a', 'a', { cpu: '1' }), running('x/b', 'b', { cpu: '1300m' })],
      { containers: [container('proxy', { cpu: '200m' }), container('app', { cpu: '3' })] },
    );
    expect(remedies[0].changes).toEqual([
      { type: 'lower-request', resource: 'cpu', from: 3200, to: 3000, containers: { app: 2800 } },
    ]);
  });

  test('is a pair where no single change is enough', async () => {
    const { remedies } = await why([tainted('a', 'dedicated', { cpu: '2' })], { cpu: '3' });
    expect(remedies[0].changes.map(({ type }) => type)).toEqual(['tolerate', 'lower-request']);
  });

  test.each([
    'node-role.kubernetes.io/control-plane',
    'node.kubernetes.io/unreachable',
    'ToBeDeletedByClusterAutoscaler',
  ])('never tolerates %s', async (key) => {
    const { remedies, problems } = await why([tainted('a', key)]);
    expect(problems).toEqual(['pending.taint']);
    expect(JSON.stringify(remedies)).not.toContain('tolerate');
  });

  test('counts the DaemonSets that a new node would run', async () => {
    expect(
      (await why([node('a'), running('ops/agent', 'a', { cpu: '3500m', owner: 'DaemonSet/agent' })], { cpu: '2' }))
        .text,
    ).toContain('One more node of the same kind would not help (1.5 CPU short');
  });
});

describe('other ways to be Pending', () => {
  const old = { metadata: { creationTimestamp: ago(10) } };
  const victim = running('shop/low', 'a', { cpu: '4', metadata: { deletionTimestamp: ago(-0.5) } });
  const device = { resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }] };

  test.each([
    [
      'pending.scheduling-gate',
      'example.com/quota',
      [node('a'), pod('shop/web', { schedulingGates: [{ name: 'example.com/quota' }] })],
    ],
    ['pending.no-scheduler', '"volcano"', [node('a'), pod('shop/web', { schedulerName: 'volcano' })]],
    ['pending.no-scheduler', 'in 10 min', [node('a'), pod('shop/web', old)]],
    ['pending.no-nodes', 'no nodes', [pod('shop/web')]],
    [
      'pending.preempting',
      'ends in 30 s',
      [node('a'), victim, pod('shop/web', { priority: 10, status: { nominatedNodeName: 'a' } })],
    ],
    [
      'pending.fits-now',
      'The scheduler disagreed',
      [node('a'), unschedulable('shop/web', { message: '1 Insufficient cpu.' })],
    ],
    ['pending.volume', 'claim shop/data does not exist', [node('a'), unschedulable('shop/web', withClaim)]],
    [
      'pending.volume',
      'storage class fast does not exist',
      [node('a'), claim({ storageClassName: 'fast' }), unschedulable('shop/web', withClaim)],
    ],
    ['pending.resource-claim', 'shop/gpu does not exist', [node('a'), unschedulable('shop/web', device)]],
    [
      'pending.resource-claim',
      'are not modelled',
      [
        node('a'),
        unschedulable('shop/web', device),
        object('resource.k8s.io/v1', 'ResourceClaim', 'shop/gpu'),
        object('resource.k8s.io/v1', 'ResourceSlice', 's', { spec: { nodeName: 'a' } }),
      ],
    ],
    ['pod.quantity', 'probably meant 500m', [node('a'), unschedulable('shop/web', { cpu: '500' })]],
  ])('%s: %s', async (id, words, objects) => {
    const report = await ask('why-pending web', objects, { complete: true });
    expect(report.problems[0]).toBe(id);
    expect(report.text).toContain(words);
  });

  test.each([
    [
      'NotTriggerScaleUp',
      "pod didn't trigger scale-up: 1 max node group size reached",
      'cluster-autoscaler',
      'at its maximum size',
    ],
    ['TriggeredScaleUp', 'pod triggered scale-up: [{g 1->2 (max: 5)}]', 'cluster-autoscaler', 'is adding a node'],
    [
      'FailedScaleUp',
      'Node scale up in zones a associated with this pod failed: IP space exhausted.',
      'cluster-autoscaler',
      'address range is used up',
    ],
    [
      'FailedScheduling',
      'Failed to schedule pod, all available instance types exceed limits for nodepool',
      'karpenter',
      'Karpenter adds no node: the NodePool is at its limits',
    ],
  ])('reads the autoscaler event %s', async (reason, message, source, words) => {
    const report = await why([node('a', { pods: 0 }), event('Pod', 'shop/web', reason, message, { source })]);
    expect(report.findings.find(({ id }) => id === 'pending.autoscaler').title).toContain(words);
  });

  test('sees from the status alone that the group is at its maximum', async () => {
    expect((await why([node('a', { pods: 1 }), running('x/y', 'a'), autoscalerStatus('g', 1, 0, 1)])).text).toContain(
      'Group g has 1 of at most 1 nodes',
    );
  });

  test('finds no deadlock when an old pod may stop first', async () => {
    const rollout = (maxUnavailable) => [
      node('a'),
      app('shop/web', ['a'], {
        affinity: apartFrom('web'),
        deployment: { strategy: { rollingUpdate: { maxUnavailable } } },
      }),
      object('apps/v1', 'ReplicaSet', 'shop/web-new', {
        metadata: { ownerReferences: [{ kind: 'Deployment', name: 'web', controller: true }] },
      }),
      unschedulable('shop/web-new-x', {
        owner: 'ReplicaSet/web-new',
        labels: { app: 'web' },
        affinity: apartFrom('web'),
      }),
    ];
    expect((await ask('why-pending deploy/web', rollout('25%'))).problems).toContain('workload.rollout-deadlock');
    expect((await ask('why-pending deploy/web', rollout(1))).problems).toEqual(['pending.pod-anti-affinity']);
  });
});

test('garbage in other objects is listed, and does not cost the answer', async () => {
  const garbage = [
    running('x/odd', 'a', { cpu: 'lots' }),
    object('v1', 'Pod', 'x/broken', { spec: 'none' }),
    running('x/rule', 'a', { tolerations: [{ operator: 'Maybe' }] }),
  ];
  const report = await why([tainted('a'), garbage]);
  expect(report.problems).toEqual(['pending.taint']);
  expect(report.unchecked.map(({ what }) => what)).toEqual(['Pod x/odd', 'Pod x/broken', 'Pod x/rule']);
});

test('200 pods with one cause are one finding, and each has its placement', async () => {
  const report = await ask('why-pending', [
    node('a'),
    app(
      'shop/web',
      times(200, () => undefined),
      { cpu: '9' },
    ),
  ]);
  expect(report.findings.map(({ title }) => title)).toEqual([
    expect.stringMatching(/^200 pods of shop\/web have one cause/),
  ]);
  expect(report.placements).toHaveLength(200);
});

describe('a pod that has no refusal', () => {
  const waiting = ({ age = 5, ...options } = {}) =>
    pod('shop/web', { metadata: { creationTimestamp: ago(age) }, ...options });
  const nominated = { status: { nominatedNodeName: 'a' } };
  const lateVolume = (annotations = {}) => [
    claim({ storageClassName: 'fast' }, { metadata: { annotations } }),
    object('storage.k8s.io/v1', 'StorageClass', 'fast', {
      provisioner: 'csi.test',
      volumeBindingMode: 'WaitForFirstConsumer',
    }),
  ];
  const chosen = lateVolume({ 'volume.kubernetes.io/selected-node': 'a' });
  const custom = { schedulerName: 'volcano' };
  const placedByCustom = running('shop/old', 'a', custom);

  test.each([
    ['kube-scheduler is down', 'no-scheduler', [waiting()]],
    ['kube-scheduler is down', 'no-scheduler', [waiting(withClaim), lateVolume()]],
    ['waits for csi.test', 'volume', [waiting({ ...withClaim, ...nominated }), chosen]],
    ['waits for csi.test', 'volume', [waiting(withClaim), chosen]],
    ['waits for csi.test', 'volume', [waiting({ ...withClaim, ...custom }), chosen]],
    ['fits on a now', 'fits-now', [waiting(nominated)]],
    ['No running pod was placed by that name', 'no-scheduler', [waiting(custom)]],
    ['has placed other pods, so it may be down', 'no-scheduler', [waiting(custom), placedByCustom]],
  ])('%s: %#', async (words, id, objects) => {
    for (const command of ['why-pending web', 'triage --detail']) {
      const report = await ask(command, [node('a'), objects], { complete: true });
      expect(report.problems).toContain(`pending.${id}`);
      expect(report.problems.includes('pending.no-scheduler')).toBe(id === 'no-scheduler');
      expect(report.problems).not.toContain('pending.preempting');
      expect(report.text).toContain(words);
    }
  });

  test.each([[[waiting({ age: 0.1 })]], [[waiting({ age: 0.1, ...custom }), placedByCustom]]])(
    'is given a moment: %#',
    async (objects) => {
      expect((await ask('why-pending web', [node('a'), objects])).problems).toEqual([]);
    },
  );
});

describe('a control-plane node', () => {
  const role = 'node-role.kubernetes.io/control-plane';
  const cordon = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };
  const own = { key: role, effect: 'NoSchedule' };
  const master = (spec: object) => node('cp', { labels: { [role]: '' }, cpu: '16', ...spec });

  describe.each([
    ['cordoned', master({ unschedulable: true, taints: [cordon] })],
    ['tainted', master({ taints: [own] })],
    ['cordoned and tainted', master({ unschedulable: true, taints: [cordon, own] })],
  ])('that is %s is never offered', (_, controlPlane) => {
    test.each([
      ['small', node('w', { cpu: '1' }), 'lower the CPU request'],
      ['cordoned', node('w', { unschedulable: true, taints: [cordon] }), 'uncordon w'],
      ['dead', deadNode('w'), 'w has not been ready'],
    ])('beside a %s worker', async (_, worker, words) => {
      const report = await ask('why-pending web --detail', [
        controlPlane,
        worker,
        unschedulable('shop/web', { cpu: '2' }),
      ]);
      expect(report.text).not.toMatch(/uncordon cp|tolerate node-role|fits on cp/);
      expect(report.text).toContain(words);
    });
  });
});

describe('a label that no node has', () => {
  const selector = (disk: string) => ({ nodeSelector: { disk } });
  const affinity = (disk: string) => ({ affinity: nodeTerms([{ key: 'disk', operator: 'In', values: [disk] }]) });
  const nodes = [node('a', { labels: { disk: 'hdd' } })];

  test.each([
    ['selector', 'affinity', selector('ssd')],
    ['affinity', 'selector', affinity('ssd')],
    ['selector', 'affinity', { ...selector('ssd'), ...affinity('hdd') }],
    ['affinity', 'selector', { ...selector('hdd'), ...affinity('ssd') }],
  ])('is blamed on the %s, and not the %s: %#', async (guilty, innocent, spec) => {
    const report = await why(nodes, spec);
    const said = `${report.summary} ${report.findings[0].advice}`.toLowerCase();
    expect(said).toContain(guilty);
    expect(said).not.toContain(innocent);
    expect(report.text).toContain('hdd');
  });

  test('is no cause where both match', async () => {
    expect((await why(nodes, { ...selector('hdd'), ...affinity('hdd') })).ids).toEqual(['pending.fits-now']);
  });
});

test.each(['aws-node-termination-handler/spot-itn', 'cloud.google.com/impending-node-termination'])(
  'no fix sends a pod to a node with the taint %s',
  async (key) => {
    const changesWith = async (taint: string) => {
      const tainted = node('a', { taints: [{ key: taint, effect: 'NoSchedule' }] });
      const { remedies } = await ask('why-pending late', [tainted, unschedulable('shop/late')]);
      return remedies.flatMap(({ changes }) => changes.map(({ type }) => type));
    };
    expect(await changesWith(key)).toEqual(['add-node']);
    expect(await changesWith('dedicated')).toContain('tolerate');
  },
);
