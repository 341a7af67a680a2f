import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { networkPolicy, ofApp } from '../../lab/network-objects.js';
import { namespace, node, object } from '../../lab/objects.js';
import { ask } from '../support/dumps.js';
import { askCluster, calling, served, serving } from '../support/traffic.js';
import { caller, DENY, entrance, site, web } from './objects.js';

test('a policy that blocks many calls is one problem, and each call gets a policy of its own name', async () => {
  const objects = [
    web(),
    served('shop/api'),
    calling('shop/front', { A_URL: 'http://web', B_URL: 'http://api' }),
    calling('shop/job', { A_URL: 'http://web' }),
    DENY,
  ];
  expect((await askCluster('triage', objects)).problems).toEqual(['network.blocked']);
  expect((await askCluster('why deploy/front', objects)).text).toMatch(/reach web:80[\s\S]*cannot reach api:80/);
  const offered = async (to: string) =>
    parse((await askCluster(`reach front ${to}`, objects)).findings[0].excerpt.join('\n')).metadata.name;
  expect(await offered('web')).not.toBe(await offered('api'));
});

test.each(['why svc/web', 'why deploy/web', 'why netpol/deny'])(
  '%s names the callers that a policy blocks',
  async (command) => {
    expect((await askCluster(command, [web(), caller(), DENY])).summary).toContain('shop/front cannot reach web:80');
  },
);

describe("a policy in front of a route's pods", () => {
  const from = (...peers: object[]) =>
    networkPolicy('shop/in', { podSelector: ofApp('web'), ingress: [{ from: peers }] });
  const labelled = (matchLabels: object, more = {}) => ({ namespaceSelector: { matchLabels }, ...more });
  const named = (name: string, more = {}) => labelled({ 'kubernetes.io/metadata.name': name }, more);
  const SLIP = labelled({ name: 'data' });
  const proxy = serving('data/proxy');

  test.each([
    ['a label that no namespace has', [from(SLIP)], 'problem', /only namespaces with name=data, and there are none/],
    ['pods that are nowhere', [proxy, from(named('data', { podSelector: ofApp('porxy') }))], 'problem', /app=porxy/],
    ['a namespace that exists', [from(SLIP, named('data'))], 'healthy', /Nothing is wrong/],
    ['pods that exist', [proxy, from(named('data', { podSelector: ofApp('proxy') }))], 'healthy', /Nothing is wrong/],
    ['only its own namespace', [from(named('shop'))], 'unknown', /no other namespace/],
    ['the known controller', [proxy, entrance(), from(named('data'))], 'healthy', /Nothing is wrong/],
    [
      'others than the known controller',
      [proxy, entrance(), from(named('kube-system'))],
      'problem',
      /keeps the ingress controller data\/proxy.*shop\.example\.com/,
    ],
    [
      "nobody, beside a plugin's policy",
      [from(SLIP), object('cilium.io/v2', 'CiliumNetworkPolicy', 'shop/own')],
      'unknown',
      /gets through/,
    ],
  ])('admits %s', async (_, objects, verdict, words) => {
    const report = await askCluster('why shop.example.com', [web(), site(), objects]);
    expect([report.verdict, report.problems]).toEqual([verdict, verdict === 'problem' ? ['network.blocked'] : []]);
    expect(report.text).toMatch(words);
  });

  test('is unknown where a dump holds only some Namespaces', async () => {
    const { verdict, text } = await ask('why shop.example.com', [
      node('a'),
      namespace('shop'),
      web(),
      site(),
      from(SLIP),
    ]);
    expect(verdict).toBe('unknown');
    expect(text).toContain('cannot see every namespace');
  });

  test('names no hidden controller', async () => {
    const objects = [web(), site(), proxy, entrance(), from(named('kube-system'))];
    const report = await askCluster('why shop.example.com', objects, { visible: ['shop'] });
    expect(report.problems).toEqual(['network.blocked']);
    expect(JSON.stringify(report)).not.toContain('data/proxy');
  });
});
