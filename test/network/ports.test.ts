import { describe, expect, test } from 'vitest';
import { container, ownedBy, workload } from '../../lab/objects.js';
import { app, running, unready } from '../support/dumps.js';
import { askCluster } from '../support/traffic.js';
import { port, site, web } from './objects.js';

const listening = (name: string, ...ports: object[]) => ({ containers: [container(name, {}, { ports })] });
const MOVED = listening('app', { name: 'http', containerPort: 3000 });
const METRICS = { name: 'metrics', containerPort: 9100 };

/** Another workload, whose pods the selector of `web` takes in. */
const stray = (spec: object) => app('shop/worker', ['a', 'b'], { ...spec, pods: { labels: { app: 'web' } } });
const revision = (spec: object, status = {}) => [
  workload('ReplicaSet', 'shop/web-new', {
    metadata: {
      ownerReferences: ownedBy('Deployment', 'web'),
      annotations: { 'deployment.kubernetes.io/revision': '2' },
    },
  }),
  running('shop/web-new-0', 'a', { labels: { app: 'web' }, owner: 'ReplicaSet/web-new', status, ...spec }),
];

describe('a target port that only some pods serve', () => {
  test.each([
    [
      'another program',
      stray(listening('worker', METRICS)),
      /2 of its 3 ready pods.*9100: Deployment shop\/worker.*shop\.example\.com[\s\S]*Narrow the selector/,
    ],
    [
      'a revision that moved it',
      revision(MOVED),
      /1 of its 2 ready pods.*3000: revision 2 of Deployment shop\/web[\s\S]*Set targetPort to http/,
    ],
  ])('is a warning for %s', async (_, objects, words) => {
    const { findings, text } = await askCluster('why shop.example.com', [web(), site(), objects]);
    expect(findings.map(({ id, severity }) => [id, severity])).toEqual([['service.target-port', 'warning']]);
    expect(text).toMatch(words);
  });

  test('is a note where nothing depends on it', async () => {
    const { ids, verdict } = await askCluster('why svc/web', [web(), revision(MOVED)]);
    expect([ids, verdict]).toEqual([['service.target-port'], 'unknown']);
  });

  test.each([
    ['a named port that some lack', [web(port({ targetPort: 'http' })), stray(listening('worker', METRICS))]],
    ['a named port that moved', [web(port({ targetPort: 'http' })), revision(MOVED)]],
    ['pods that declare no port', [web(), stray(listening('worker'))]],
    ['the same program, declaring only its metrics', [web(), stray(listening('app', METRICS))]],
  ])('is not found in %s', async (_, objects) => {
    expect((await askCluster('why shop.example.com', [objects, site()])).verdict).toBe('healthy');
  });

  test('is not found on a pod that is not ready', async () => {
    expect((await askCluster('why svc/web', [web(), site(), revision(MOVED, unready())])).ids).not.toContain(
      'service.target-port',
    );
  });
});
