import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommand } from '../../src/commands/grammar.js';
import { formatRequest } from '../../src/engine/format-request.js';
import { readTyped } from '../../src/gateway/typed.js';
import { NoAnswer } from '../../src/report/no-answer.js';

test.each([
  'why-pending web-1 -n shop',
  'why-pending -nshop web-1',
  '-n shop why-pending web-1',
  'why-pending web-1 --namespace=shop',
  'why-pending shop/web-1',
  'why-pending web-1 —namespace shop',
  'why-pending web‑1 –n shop',
  'Why-Pending “web-1” -n ‘shop’',
  '`why-pending web-1 -n shop`',
  'why-pending\u00a0*web-1*\u200b -n _shop_?',
  '<@U0BOT>\u00a0why pending web-1 -n shop',
])('%s reads as the clean command', (text) => {
  expect(readTyped(text)).toEqual({ request: { command: 'why-pending', name: 'web-1', namespace: 'shop' } });
});

test.each([
  ['why po web', { kind: 'Pod', name: 'web' }],
  ['why deployments.apps/web -A', { kind: 'Deployment', name: 'web', allNamespaces: true }],
  ['why sts shop/db --cluster Prod', { kind: 'StatefulSet', namespace: 'shop', name: 'db', cluster: 'prod' }],
  [
    'why no/<http://ip-10-0-1-2.ec2.internal|ip-10-0-1-2.ec2.internal>',
    { kind: 'Node', name: 'ip-10-0-1-2.ec2.internal' },
  ],
  ['why node', { name: 'node' }],
  ['why pending-orders', { command: 'why', name: 'pending-orders' }],
  ['why cj db-backup', { kind: 'CronJob', name: 'db-backup' }],
  ['why certificates.cert-manager.io/tls', { kind: 'Certificate', name: 'tls' }],
  ['why herds.example.test shop/a', { kind: 'herds.example.test', namespace: 'shop', name: 'a' }],
  ['triage shop', { command: 'triage', namespace: 'shop' }],
])('%s', (text, request) => {
  expect(readTyped(text).request).toMatchObject(request);
});

test.each([
  ['why-pendign web', /Did you mean: why-pending web/],
  ['scale-down', /Did you mean: why-no-scale-down/],
  ['why a b c', /Name one object/],
  ['why web --force', /Unknown flag --force/],
  ['why $(reboot)', /not a valid name/],
  ['hpa a/web -n b', /Two namespaces/],
  ['scaledown cache-1', /Did you mean: why-no-scale-down cache-1/],
  ['bounce web', /There is no command "bounce".*Nothing was done/],
  ['drain node/a', /There is no command "drain"/],
  ['can-drain -l', /selector is missing/],
  ['can-drain -l --detail', /selector is missing/],
  ['can-drain -l a=b c=d', /"a=b c=d" is not a label selector/],
  ['can-drain -l a=b,', /not a label selector/],
  ['can-drain -l zone in (a', /not a label selector/],
  ['can-drain -l zone in a', /not a label selector/],
  ['can-drain -l zone in (a b)', /not a label selector/],
  ['can-drain -l a=b;c', /not a label selector/],
  ['can-drain -l cores>many', /not a label selector/],
  ['can-drain -l a=b -l c=d', /Give -l once/],
  ['can-drain node-1 -l a=b', /not both/],
  ['capacity -l a=b', /-l goes with can-drain/],
  ['triage -n', /namespace name is missing/],
  ['capacity --max-pods many', /whole number/],
  ['x'.repeat(4001), /over 4,000 characters/],
])('refusal %#', (text, cause) => {
  expect(() => readTyped(text)).toThrow(cause);
});

test.each([
  ['can-drain -l Pool=Blue', 'Pool=Blue'],
  ['Can-Drain --selector=example.com/Pool==Blue_1', 'example.com/Pool=Blue_1'],
  ['`can-drain —selector “pool != a”`', 'pool!=a'],
  ['-lpool=a can-drain', 'pool=a'],
  ["can-drain -l 'zone in (a, B), !spot,gpu'", 'zone in (a,B),!spot,gpu'],
  ['can-drain -l zone notin (a,b)', 'zone notin (a,b)'],
  ['can-drain -l cores&gt;4,cores&lt;64', 'cores>4,cores<64'],
  ['can-drain -l node-role.kubernetes.io/worker=', 'node-role.kubernetes.io/worker='],
  [
    'can-drain -l <http://topology.kubernetes.io/zone=eu-1a|topology.kubernetes.io/zone=eu-1a>',
    'topology.kubernetes.io/zone=eu-1a',
  ],
  ['Can I drain -l pool=a?', 'pool=a'],
])('%s keeps its selector, and prints back to it', (text, selector) => {
  expect(readTyped(text)).toEqual({ request: { command: 'can-drain', selector } });
  const request = { command: 'can-drain', selector, detail: true, cluster: 'prod' };
  expect(parseCommand(formatRequest(request))).toEqual(request);
});

test('prose is kept for matching, with credentials masked', () => {
  expect(readTyped('checkout is slow, password=hunter2')).toEqual({ prose: 'checkout is slow, password=[masked]' });
});

test('no text crashes the parser, and what it accepts prints back to itself', async () => {
  const words = fc.constantFrom(
    'why',
    'hpa',
    'triage',
    'capacity',
    'can-drain',
    '-l',
    'A=b',
    'in (a,b)',
    '!',
    ',',
    'pod',
    'ns/',
    'a/b',
    'web',
    '-n',
    '--cluster',
    '-A',
    '—',
    '=',
    '/',
    '<',
    '|',
    '>',
    'constructor',
    '__proto__',
  );
  const text = fc
    .array(fc.oneof({ arbitrary: words, weight: 5 }, fc.string({ unit: 'binary' })), { maxLength: 6 })
    .map((parts) => parts.join(' '));
  await fc.assert(
    fc.asyncProperty(text, async (typed) => {
      let request;
      try {
        request = readTyped(typed).request;
      } catch (error) {
        expect(error).toBeInstanceOf(NoAnswer);
      }
      if (request) expect(formatRequest(parseCommand(formatRequest(request)))).toBe(formatRequest(request));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
