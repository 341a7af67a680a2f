import { describe, expect, test } from 'vitest';
import { container, hpa, node } from '../../lab/objects.js';
import { matchText } from '../../src/commands/match-text.js';
import { kubectlLine } from '../../src/report/kubectl.js';
import { wordsOfMessage } from '../../src/slack/incoming.js';
import { app, ask, optionsOf, running, unschedulable } from '../support/dumps.js';

const NODE = 'ip-10-0-1-2.ec2.internal';
const cluster = [
  node(NODE),
  app('shop/checkout', [NODE]),
  hpa('shop/checkout'),
  app('staging/checkout', [NODE]),
  app('monitoring/kube-state-metrics', [NODE]),
  app('jobs/resizer', [NODE]),
];

describe('a name', () => {
  test('in several namespaces gives a choice, among those that the asker may see', async () => {
    await expect(ask('why checkout', cluster)).rejects.toMatchObject({
      choices: ['shop', 'staging'].map((namespace) => ({
        request: { command: 'why', kind: 'Deployment', name: 'checkout', namespace },
      })),
    });
    expect((await ask('why checkout', cluster, { visible: ['sta*'] })).subject.namespace).toBe('staging');
  });

  test.each([
    ['why shop/checkout-5c7b9d8f44-x2bkq', 'checkout'],
    ['why-pending pod/resizer', 'resizer'],
    ['why jobs/resizer', 'resizer'],
    ['capacity ip-10-0-1-2', NODE],
  ])('%s finds %s', async (command, name) => {
    expect((await ask(command, cluster)).subject.name).toBe(name);
  });

  test('that is unknown gives the nearest, but none from a hidden namespace', async () => {
    await expect(ask('why resizr', cluster)).rejects.toThrow('Nearest: Deployment jobs/resizer');
    await expect(ask('why resizr', cluster, { visible: ['shop'] })).rejects.toThrow(/you may see\.$/);
    await expect(ask('triage -n shpo', cluster)).rejects.toThrow('Nearest: shop');
    await expect(ask('why ns/jobs', cluster, { visible: ['shop'] })).rejects.toThrow(
      'do not let you see namespace jobs',
    );
  });
});

test.each(['why-pending web --detail', 'capacity', 'why-no-scale-down a', 'why-no-scale-down', 'why node/a', 'triage'])(
  '%s names nothing in a hidden namespace',
  async (command) => {
    const containers = [container('app', { cpu: '3' }, { ports: [{ hostPort: 80 }] })];
    const objects = [
      node('a', { pods: 2 }),
      node('b', { cpu: '1' }),
      app('payroll/ledger', ['a'], { containers, volumes: [{ name: 'salaries', emptyDir: {} }] }),
      running('payroll/agent', 'a', { owner: 'DaemonSet/agent' }),
      unschedulable('payroll/batch', { cpu: '9' }),
      unschedulable('shop/web', { containers }),
    ];
    const report = await ask(command, objects, { visible: ['shop'] });
    expect(report.findings.length).toBeGreaterThan(0);
    expect(JSON.stringify(report)).not.toMatch(/payroll|ledger|salaries|batch/);
  },
);

describe('an alert', () => {
  const match = (message: object) => matchText(wordsOfMessage(message), optionsOf(cluster)).matched;
  const attached = (attachment: object) => ({ attachments: [attachment] });

  test.each([
    [
      attached({ title: '[FIRING:1] KubeHpaMaxedOut (checkout kube-state-metrics shop monitoring/k8s warning)' }),
      'HorizontalPodAutoscaler shop checkout',
    ],
    [
      attached({ title: 'KubePodCrashLooping', text: 'Pod staging/checkout-7d9f8-0 (app) is in waiting state' }),
      'Pod staging checkout-7d9f8-0',
    ],
    [
      attached({
        fields: [
          { title: 'namespace', value: '`shop`' },
          { title: 'deployment', value: '`checkout`' },
        ],
      }),
      'Deployment shop checkout',
    ],
    [
      attached({
        text: '**Firing**\nLabels:\n - alertname = Slow\n - pod = resizer-5c7b9d8f44-x2bkq\nSource: <https://grafana.test/shop/checkout>',
      }),
      'Deployment jobs resizer',
    ],
    [
      { blocks: [{ type: 'section', text: { type: 'mrkdwn', text: `KubeNodeNotReady on <http://${NODE}|${NODE}>` } }] },
      `Node ${NODE}`,
    ],
    [
      { text: '```NAMESPACE   NAME               READY\njobs        resizer-7d9f8-0    0/1```' },
      'Pod jobs resizer-7d9f8-0',
    ],
    [
      attached({ title: '[FIRING:3] KubePodNotReady (kube-state-metrics staging monitoring/k8s)' }),
      'Namespace staging',
    ],
  ])('case %# finds its object', (message, object) => {
    expect(Object.values(match(message)).join(' ')).toBe(object);
  });

  test('offers a choice when unsure, and says so when nothing matches', () => {
    expect(() => match({ text: 'checkout is slow' })).toThrow(
      'could be about Deployment shop/checkout and Deployment staging/checkout',
    );
    expect(() => match({ text: 'lunch?' })).toThrow('Nothing in that text');
  });
});

test('a printed command keeps a hostile name as one word', () => {
  expect(kubectlLine('get', { kind: 'Pod', namespace: 'a', name: "x'; rm -rf /" })).toBe(
    `kubectl get 'pod/x'\\''; rm -rf /' -n a`,
  );
});
