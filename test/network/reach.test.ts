import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { networkPolicy } from '../../lab/network-objects.js';
import { object } from '../../lab/objects.js';
import { askCluster, DNS_PODS, DNS_SERVICE, served, serving } from '../support/traffic.js';
import { NO_EGRESS } from './objects.js';

describe('reach', () => {
  const base = [serving('shop/front'), served('data/api'), DNS_SERVICE, DNS_PODS];
  const deny = networkPolicy('data/deny', {});
  test.each([
    ['reach front api', [], 'healthy', undefined],
    ['reach deploy/front api.data.svc.cluster.local:80', [], 'healthy', undefined],
    ['reach front data/api:http', [deny], 'problem', 'network.blocked'],
    ['reach front deploy/api:8080', [deny], 'problem', 'network.blocked'],
    ['reach front api:8080', [], 'problem', 'dependency.wrong-port'],
    ['reach front api', [NO_EGRESS], 'problem', 'network.dns-blocked'],
    [
      'reach front api',
      [networkPolicy('data/cidr', { ingress: [{ from: [{ ipBlock: { cidr: '10.0.0.0/8' } }] }] })],
      'unknown',
      undefined,
    ],
    ['reach front api', [object('cilium.io/v2', 'CiliumNetworkPolicy', 'data/own')], 'unknown', undefined],
    ['reach front api', [deny, object('cilium.io/v2', 'CiliumNetworkPolicy', 'data/own')], 'unknown', undefined],
    ['reach front api', [object('cilium.io/v2', 'CiliumNetworkPolicy', 'ml/own')], 'healthy', undefined],
  ])('%s, case %#', async (command, more, verdict, id) => {
    const report = await askCluster(command, [base, more]);
    expect([report.verdict, report.problems[0]]).toEqual([verdict, id]);
    expect(report.text).toContain('enforced by the network plugin');
  });

  test('the policy that it prints opens the way', async () => {
    const [{ excerpt }] = (await askCluster('reach front api', [base, deny])).findings;
    expect((await askCluster('reach front api', [base, deny, parse(excerpt.join('\n'))])).verdict).toBe('healthy');
  });
});
