import { expect, test } from 'vitest';
import { networkPolicy, podWebhook, service } from '../../lab/network-objects.js';
import { crashing, unready, withFailing } from '../support/dumps.js';
import { askCluster, DNS_SERVICE, served, serving } from '../support/traffic.js';
import { caller, site, stopped, web } from './objects.js';

test("a caller's crash folds under the cause in what it calls", async () => {
  const objects = [withFailing(caller(), unready(crashing())), web({ selector: { app: 'wbe' } })];
  for (const command of ['triage', 'why deploy/front']) {
    const { findings } = await askCluster(command, objects);
    expect(findings.filter(({ causedBy }) => !causedBy).map(({ id }) => id)).toEqual(['service.selector']);
    expect(findings.map(({ id }) => id)).toContain('pod.crash-loop');
  }
});

test.each([
  ['a Service at 0', [stopped('shop/web'), service('shop/web')], /scaled to 0/],
  ['a bypassed DNS', [serving('shop/front', {}, { dnsPolicy: 'Default' })], /its code may make one/],
])('triage mentions %s, whose callers may be in code', async (_, objects, words) => {
  expect((await askCluster('triage', objects)).text).toMatch(words);
});

test.each([
  ['why shop.example.com', [web(), site(), networkPolicy('shop/in', { ingress: [{ from: [{ podSelector: {} }] }] })]],
  ['why validatingwebhookconfiguration/hook', [web(), podWebhook('data/hook')]],
  ['why ing/site', [served('data/api'), site()]],
  ['why deploy/front', [web(), caller('http://web.prod.svc.cluster.local')]],
  ['why svc/kube-dns', [web(), DNS_SERVICE]],
])('from a partial dump, %s is unknown', async (command, objects) => {
  expect((await askCluster(command, objects, { complete: false })).verdict).toBe('unknown');
});

test('a webhook that spares its own namespace is no deadlock', async () => {
  const namespaceSelector = {
    matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['data'] }],
  };
  const { ids } = await askCluster('triage', [
    podWebhook('data/hook', { namespaceSelector }),
    stopped('data/hook'),
    service('data/hook'),
  ]);
  expect(ids).toEqual(['service.scaled-to-zero', 'webhook.no-endpoint']);
});
