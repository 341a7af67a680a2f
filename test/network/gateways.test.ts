import { expect, test } from 'vitest';
import { GATEWAY_API } from '../../lab/network-objects.js';
import { object } from '../../lab/objects.js';
import { askCluster } from '../support/traffic.js';
import { ACCEPTED, condition, httpRoute, web } from './objects.js';

/** Its listener `http` works, and `https` does not. */
const edge = (https = {}, programmed = 'True') =>
  object(GATEWAY_API, 'Gateway', 'shop/edge', {
    spec: {
      listeners: [
        { name: 'http', port: 80, protocol: 'HTTP' },
        { name: 'https', port: 443, protocol: 'HTTPS', ...https },
      ],
    },
    status: {
      conditions: [condition('Programmed', programmed)],
      listeners: [
        { name: 'http', conditions: [condition('Programmed', 'True')] },
        { name: 'https', conditions: [condition('Programmed', 'False', 'Invalid')] },
      ],
    },
  });

function attached(more = {}) {
  const route = httpRoute({ name: 'web' }, ACCEPTED);
  route.spec.parentRefs[0] = route.status.parents[0].parentRef = { name: 'edge', ...more };
  return route;
}

test.each([
  ['by its name', [edge(), attached({ sectionName: 'https' })], 'listener https of Gateway'],
  ['by a wildcard', [edge({ hostname: '*.example.com' }), attached()], 'listener https of Gateway'],
  ['through the whole Gateway', [edge({}, 'False'), attached({ sectionName: 'http' })], 'Gateway'],
])('a route that hangs on a failure %s is broken', async (_, objects, part) => {
  const { problems, text } = await askCluster('why shop.example.com', [web(), objects]);
  expect(problems).toEqual(['resource.failing', 'route.not-accepted']);
  expect(text).toContain(`hangs on ${part} shop/edge`);
});

test.each([
  ['name', [edge(), attached({ sectionName: 'http' })]],
  ['port', [edge(), attached({ port: 80 })]],
  ['hostname', [edge({ hostname: 'new.example.com' }), attached()]],
  ['protocol', [edge({ protocol: 'TLS' }), attached()]],
])("a failing listener with another %s is only the Gateway's problem", async (_, objects) => {
  expect((await askCluster('why shop.example.com', [web(), objects])).verdict).toBe('healthy');
  expect((await askCluster('triage', [web(), objects])).problems).toEqual(['resource.failing']);
});
