import { describe, expect, test } from 'vitest';
import { service } from '../../lab/network-objects.js';
import { askCluster, served } from '../support/traffic.js';
import { caller, site, stopped } from './objects.js';

const alias = (externalName: string, id = 'shop/web') => service(id, { type: 'ExternalName', externalName, ports: [] });
const TO_API = alias('api.data.svc.cluster.local');

describe.each([
  ['why shop.example.com', site()],
  ['why deploy/front', caller()],
  ['triage', site()],
])('%s follows an ExternalName', (command, user) => {
  test.each([
    ['to a working Service', [TO_API, served('data/api')], undefined],
    ['to a missing Service', [TO_API], 'service.missing-target'],
    ['to a broken Service', [TO_API, stopped('data/api'), service('data/api')], 'service.scaled-to-zero'],
    ['through another', [alias('mid.shop.svc'), alias('api.data.svc.', 'shop/mid')], 'service.missing-target'],
  ])('%s', async (_, objects, id) => {
    const { verdict, problems } = await askCluster(command, [objects, user]);
    expect([verdict, problems[0]]).toEqual([id ? 'problem' : 'healthy', id]);
  });
});

test.each([
  ['an outside host', [alias('api.data.svc.example.com')], {}],
  ['a Service without its port', [TO_API, served('data/api', { ports: [{ port: 81, targetPort: 8080 }] })], {}],
  ['itself', [alias('web.shop.svc')], {}],
  ['a namespace that the dump lacks', [TO_API], { complete: false }],
  ['a hidden namespace', [TO_API, served('data/api')], { visible: ['shop'] }],
])('a host whose ExternalName points to %s is unknown', async (_, objects, options) => {
  expect((await askCluster('why shop.example.com', [objects, site()], options)).verdict).toBe('unknown');
});

test('a dangling ExternalName that nothing uses is a note', async () => {
  const { verdict, ids } = await askCluster('why svc/web', [TO_API]);
  expect([verdict, ids]).toEqual(['unknown', ['service.missing-target']]);
});

test.each([[[]], [[stopped('data/api'), service('data/api')]]])(
  'a hidden target is not named, case %#',
  async (more) => {
    const report = await askCluster('why shop.example.com', [TO_API, site(), more], { visible: ['shop'] });
    expect(report.verdict).toBe('problem');
    expect(JSON.stringify(report)).not.toMatch(/\b(data|api)\b/);
  },
);
