import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { askCluster, calling, served } from '../support/traffic.js';
import { caller, DENY, web } from './objects.js';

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
