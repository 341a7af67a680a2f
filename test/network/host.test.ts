import { describe, expect, test } from 'vitest';
import { ingress, service } from '../../lab/network-objects.js';
import { object, ownedBy } from '../../lab/objects.js';
import { ingresses } from '../../src/cluster/objects/routes.js';
import { unwrap } from '../../src/slack/incoming.js';
import { askCluster, served } from '../support/traffic.js';
import { ACCEPTED, condition, gateway, httpRoute, site, stopped, web } from './objects.js';

describe('why HOST', () => {
  const objects = [
    web(),
    served('shop/api', { selector: { app: 'apii' } }),
    ingress('shop/site', 'shop.example.com', { '/': 'web:http', '/api': 'api:80' }),
    ingress('shop/any', '*.example.org', { '/docs': 'web:80' }),
  ];
  test.each([
    ['shop.example.com', 'service.selector'],
    ['SHOP.Example.com.', 'service.selector'],
    ['https://shop.example.com:443/api/v1?q=1', 'service.selector'],

    ['shop.example.com/api', 'service.selector'],
    ['shop.example.com/api/v1', 'service.selector'],
    ['shop.example.com/api/v1/cart?id=1', 'service.selector'],
    ['shop.example.com:443/', undefined],
    ['shop.example.com/cart', undefined],
    ['eu.example.org/blog', 'route.no-match'],
    [unwrap('<https://shop.example.com/api/v1/cart>'), 'service.selector'],
    ['https://shop.example.com/apiary', undefined],
    ['eu.example.org', undefined],
    ['https://eu.example.org/blog', 'route.no-match'],
  ])('%s', async (target, id) => {
    const { problems, verdict } = await askCluster(`why ${target}`, objects);
    expect([problems[0], verdict]).toEqual([id, id ? 'problem' : 'healthy']);
  });

  test('shows each hop', async () => {
    const { text } = await askCluster('why shop.example.com', objects);
    expect(text).toMatch(/✓ Ingress shop\/site +✓ Service shop\/web:http +✓ 1 ready, on port 8080/);
    expect(text).toMatch(/\/api +✓ Ingress shop\/site +✗ Service shop\/api:80 +✗ 0 ready/);
  });

  test('a host that no route serves gets the nearest', async () => {
    await expect(askCluster('why shop.exmaple.com', objects)).rejects.toThrow(/Nearest: shop\.example\.com/);
  });
});

describe('a workload that KEDA has at 0', () => {
  const scaled = (status: object, annotations = {}) => [
    stopped('shop/web'),
    service('shop/web'),
    site(),
    object('keda.sh/v1alpha1', 'ScaledObject', 'shop/s', {
      metadata: { annotations },
      spec: { scaleTargetRef: { name: 'web' } },
      status,
    }),
  ];
  const READY = { conditions: [condition('Ready', 'True')] };

  test.each([
    ['is not ready', scaled({ conditions: [condition('Ready', 'False')] })],
    ['is paused', scaled(READY, { 'autoscaling.keda.sh/paused-replicas': '0' })],
    ['cannot read its trigger', scaled({ ...READY, health: { queue: { status: 'Failing' } } })],
  ])('is a break where its ScaledObject %s', async (why, objects) => {
    const { verdict, findings, text, fixes } = await askCluster('why shop.example.com', objects);
    expect([verdict, (findings[0].culprit ?? findings[0].object).kind, fixes]).toEqual(['problem', 'ScaledObject', []]);
    expect(text).toContain(`will not be woken, since ScaledObject shop/s ${why}`);
  });

  test('is unknown where its ScaledObject is not seen', async () => {
    const hpa = object('autoscaling/v2', 'HorizontalPodAutoscaler', 'shop/keda-hpa-s', {
      metadata: { ownerReferences: ownedBy('ScaledObject', 's', 'keda.sh/v1alpha1') },
      spec: { scaleTargetRef: { kind: 'Deployment', name: 'web' }, maxReplicas: 3 },
    });
    const { verdict, summary } = await askCluster('why shop.example.com', [
      stopped('shop/web'),
      service('shop/web'),
      site(),
      hpa,
    ]);
    expect(verdict).toBe('unknown');
    expect(summary).toContain('whether ScaledObject shop/s can wake it');
  });

  test('is healthy where it can be woken', async () => {
    const objects = scaled(READY, { 'autoscaling.keda.sh/paused-scale-in': 'true' });
    expect((await askCluster('why shop.example.com', objects)).verdict).toBe('healthy');
  });
});

describe('a backend that is not a plain Service', () => {
  const forward = (...targetGroups: object[]) => ({ type: 'forward', forwardConfig: { targetGroups } });
  const to = (serviceName: string, weight = 1) => ({ serviceName, servicePort: '80', weight });
  const acting = (action: object | string, more = {}) => {
    const json = typeof action === 'string' ? action : JSON.stringify(action);
    return site('act:use-annotation', {
      metadata: { annotations: { 'alb.ingress.kubernetes.io/actions.act': json, ...more } },
    });
  };
  const bucket = site();
  bucket.spec.rules[0].http.paths[0].backend = { resource: { kind: 'StorageBucket', name: 'assets' } };
  const plain = ingress('shop/plain', 'shop.example.com', { '/': 'web:80' });
  const narrowed = { 'alb.ingress.kubernetes.io/conditions.act': '[{"values":["hunter2"]}]' };

  test.each([
    ['an action to a working Service', [acting(forward(to('web'), to('gone', 0)))], 'healthy', undefined],
    ['an action to a missing Service', [acting(forward(to('web'), to('gone')))], 'problem', 'route.missing-service'],
    [
      'an action partly to a target group',
      [acting(forward(to('web'), { targetGroupARN: 'arn' }))],
      'unknown',
      undefined,
    ],
    ['an action that cannot be read', [acting('{')], 'unknown', undefined],
    ['only a fixed response', [acting({ type: 'fixed-response' })], 'unknown', undefined],
    ['a redirect with capitalised keys', [acting({ Type: 'redirect' }), plain], 'healthy', undefined],
    ['a redirect beside a rule to pods', [acting({ type: 'redirect' }), plain], 'healthy', undefined],
    [
      'an action with conditions',
      [acting(forward(to('next')), narrowed), served('shop/next'), plain],
      'healthy',
      undefined,
    ],
    ['a resource', [bucket], 'unknown', undefined],
    [
      'another kind behind a Gateway',
      [gateway(), httpRoute({ kind: 'Backend', name: 'x' }, ACCEPTED)],
      'unknown',
      undefined,
    ],
  ])('%s', async (_, objects, verdict, id) => {
    const report = await askCluster('why shop.example.com', [web(), objects]);
    expect([report.verdict, report.problems[0]]).toEqual([verdict, id]);
  });

  test('a snapshot keeps where an action leads, and no more', () => {
    const kept = ingresses.trim(acting({ ...forward(to('web')), note: 'hunter2' }, narrowed));
    expect(JSON.stringify(kept)).not.toContain('hunter2');
    expect(ingresses.parse(kept).rules[0]).toMatchObject({
      isNarrowed: true,
      backends: [{ service: { name: 'web' }, port: 80 }],
    });
  });
});
