import { describe, expect, test } from 'vitest';
import { node } from '../../../lab/objects.js';
import { ago, event, running } from '../../support/dumps.js';
import { nodePool } from '../../support/node-autoscalers.js';
import { behaviours, busy, forBuilds, why } from '../../support/scale-up.js';

const COMPUTE = 'eks.amazonaws.com/compute-type';
const fargateNode = [
  node('fargate-1', {
    pods: 1,
    labels: { [COMPUTE]: 'fargate' },
    taints: [{ key: COMPUTE, value: 'fargate', effect: 'NoSchedule' }],
  }),
  running('shop/front', 'fargate-1', {
    schedulerName: 'fargate-scheduler',
    labels: { 'eks.amazonaws.com/fargate-profile': 'apps' },
  }),
];
const onFargate = (minutes: number, ...more) => ({
  pod: {
    schedulerName: 'fargate-scheduler',
    metadata: { creationTimestamp: ago(minutes) },
    status: { phase: 'Pending' },
  },
  objects: [fargateNode, ...more],
});
const fargateSays = (message: string) =>
  event('Pod', 'shop/web', 'FailedScheduling', message, { source: 'fargate-scheduler' });

behaviours('Fargate: aws/containers-roadmap 807 and 2654, and terraform-aws-modules/terraform-aws-eks 2972', [
  [
    'a pod that no profile selected',
    /no Fargate profile selected.*\n.*\n.*under profile apps/,
    { objects: [fargateNode] },
    { objects: [fargateNode, node('a'), busy] },
  ],
  [
    'the same, unless Karpenter would make a node',
    'profile',
    { pod: forBuilds(), objects: [fargateNode, nodePool()] },
    { objects: [fargateNode, nodePool()] },
  ],
  [
    'a pod that selects Fargate beside machines',
    'no Fargate profile',
    { pod: { nodeSelector: { [COMPUTE]: 'fargate' } }, objects: [fargateNode, node('a')] },
    { pod: forBuilds(), objects: [fargateNode, node('a')] },
  ],
  [
    'a pod annotated to stay off',
    'Remove the annotation',
    { pod: { annotations: { [COMPUTE]: 'ec2' } }, objects: [fargateNode] },
    { objects: [fargateNode] },
  ],
  [
    'a DaemonSet pod',
    'runs no DaemonSets',
    { pod: { owner: 'DaemonSet/agent' }, objects: [fargateNode] },
    { objects: [fargateNode] },
  ],
  [
    'a pod that Fargate cannot run',
    'Remove from the pod',
    onFargate(1, fargateSays('Pod not supported on Fargate: invalid SecurityContext fields: Privileged')),
    onFargate(1),
  ],
  [
    'a broken profile',
    /Misconfigured Fargate Profile[\s\S]*may not try this pod again/,
    onFargate(1, fargateSays('Misconfigured Fargate Profile: fargate profile apps blocked for new launches')),
    onFargate(1),
  ],
  ['a node that does not come', 'subnets', onFargate(10), onFargate(1)],
]);

describe('Fargate', () => {
  test('is given its usual time, and is never judged by the nodes that exist', async () => {
    expect(await why(onFargate(1.5))).toMatchObject({ problems: [], ids: ['pending.fargate'] });
    expect((await why(onFargate(10))).problems).toEqual(['pending.fargate']);
  });

  test('is no place for a fix to send a pod', async () => {
    const { remedies } = await why({ pod: { cpu: '3' }, objects: [fargateNode, node('a', { cpu: '1', pods: 0 })] });
    expect(JSON.stringify(remedies)).not.toContain('fargate');
  });
});
