import { describe, expect, test, vi } from 'vitest';
import { ingress, WITH_ADDRESS } from '../../lab/network-objects.js';
import { node } from '../../lab/objects.js';
import { answer } from '../../src/commands/answer.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { crashing, event, optionsOf, unready, withFailing } from '../support/dumps.js';
import { askCluster, serving } from '../support/traffic.js';
import { entrance, ingressClass, old, site, web } from './objects.js';

const warning = (kind: string, id: string, reason: string, options = {}, message = 'no certificate') => ({
  ...event(kind, id, reason, message, options),
  type: 'Warning',
});
const refusal = (options = {}) => warning('Ingress', 'shop/site', 'FailedDeployModel', options);
const normal = (reason: string, options = {}) => event('Ingress', 'shop/site', reason, '', { last: 0.5, ...options });
const balanced = web({ type: 'LoadBalancer', status: WITH_ADDRESS });
const addressless = site('web:80', { ingressClassName: 'alb', status: {}, metadata: old });

describe.each(['why ing/site', 'why shop.example.com', 'triage'])('%s', (command) => {
  test.each([
    ['with an address', [site(), refusal({ count: 9 })], /may not be served.*"no certificate".*9 times/],
    ['without one', [addressless, refusal()], /has no address.*"no certificate"/],
    ['that only tries again', [site(), refusal(), normal('Sync')], /no certificate/],
    [
      "despite another controller's success",
      [site(), refusal(), normal('Updated', { source: 'dns' })],
      /no certificate/,
    ],
  ])('quotes the controller of an Ingress %s', async (_, objects, words) => {
    const { problems, text } = await askCluster(command, [web(), ingressClass('alb'), objects]);
    expect(problems).toEqual(['route.controller-warning']);
    expect(text).toMatch(words);
  });

  test.each([
    ['is old', [refusal({ first: 50, last: 45 })]],
    ['is a policy audit', [warning('Ingress', 'shop/site', 'PolicyError', { source: 'kyverno-scan' })]],
    ['names no failure', [warning('Ingress', 'shop/site', 'AddedOrUpdatedWithWarning')]],
    ['was followed by success', [refusal(), normal('SuccessfullyReconciled')]],
  ])('passes over a warning that %s', async (_, events) => {
    expect((await askCluster(command, [web(), site(), events])).verdict).toBe('healthy');
  });
});

test.each(['why ing/site', 'why shop.example.com'])(
  '%s says what no address and no warning leave open',
  async (command) => {
    const { verdict, text } = await askCluster(command, [web(), ingressClass('alb'), addressless]);
    expect(verdict).toBe('healthy');
    expect(text).toContain('whether a controller serves Ingress shop/site');
  },
);

test('a warning about a missing Service folds under that', async () => {
  const said = warning('Ingress', 'shop/site', 'FailedBuildModel', {}, 'Service "webb" not found');
  const { findings } = await askCluster('triage', [web(), site('webb:80'), said]);
  expect(findings.filter(({ causedBy }) => !causedBy).map(({ id }) => id)).toEqual(['route.missing-service']);
});

test.each([
  ['SyncLoadBalancerFailed', ['service.controller-warning']],
  ['FailedToUpdateEndpointSlices', []],
])('a load balancer with an address and a %s warning', async (reason, ids) => {
  expect((await askCluster('why svc/web', [balanced, warning('Service', 'shop/web', reason)])).problems).toEqual(ids);
});

test('a sweep finds one warning among many Ingresses in a few reads', async () => {
  const many = Array.from({ length: 30 }, (_, at) => ingress(`shop/s${at}`, `s${at}.example.com`, { '/': 'web:80' }));
  const options = optionsOf([node('a'), web(), many, warning('Ingress', 'shop/s29', 'FailedDeployModel')], {
    complete: true,
  });
  const reads = vi.spyOn(options.source, 'eventsOf');
  const { findings } = await answer(parseCommand('triage'), options);
  expect(findings.map(({ object }) => object.name)).toEqual(['s29']);
  expect(reads.mock.calls.filter(([{ kind }]) => kind === 'Ingress')).toHaveLength(5);
});

describe("the controller's own Service", () => {
  const down = withFailing(serving('data/proxy'), unready(crashing()));

  test.each(['why shop.example.com', 'why ing/site'])('is the break in %s when it has no endpoint', async (command) => {
    const { problems, text } = await askCluster(command, [web(), site(), down, entrance()]);
    expect(problems[0]).toBe('pod.crash-loop');
    expect(text).toContain('Service data/proxy has no ready endpoint');
  });

  test('is a hop on the path', async () => {
    const { verdict, text } = await askCluster('why shop.example.com', [
      web(),
      site(),
      serving('data/proxy'),
      entrance(),
    ]);
    expect(verdict).toBe('healthy');
    expect(text).toMatch(/✓ Service data\/proxy +✓ Ingress shop\/site/);
  });

  test.each([
    ['another address', { status: { loadBalancer: { ingress: [{ ip: '203.0.113.8' }] } } }],
    ['the same address and another port', { ports: [{ port: 5432, targetPort: 8080 }] }],
  ])('is not one with %s', async (_, more) => {
    expect((await askCluster('why shop.example.com', [web(), site(), down, entrance(more)])).verdict).toBe('healthy');
  });

  test('is not named where it is hidden', async () => {
    const report = await askCluster('why shop.example.com', [web(), site(), down, entrance()], { visible: ['shop'] });
    expect(report.problems).toEqual(['route.controller-down']);
    expect(JSON.stringify(report)).not.toMatch(/\bdata\b/);
  });
});
