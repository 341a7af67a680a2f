import { expect, test } from 'vitest';
import { hpa, node } from '../../lab/objects.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { suggest } from '../../src/commands/suggest.js';
import { understand } from '../../src/commands/understand.js';
import { formatRequest } from '../../src/engine/format-request.js';
import { readTyped } from '../../src/gateway/typed.js';
import { app, ask, optionsOf, unschedulable } from '../support/dumps.js';

const cluster = [
  node('tiny-1'),
  app('shop/checkout', ['tiny-1']),
  hpa('shop/checkout'),
  app('shop/api', ['tiny-1']),
  app('ml/api', ['tiny-1']),
  app('ml/trainer', ['tiny-1']),
  unschedulable('shop/web-1'),
];
const ALERT = '[FIRING:1] KubeHpaMaxedOut\nnamespace = shop\nhorizontalpodautoscaler = checkout';
const read = (text: string, thread?: string) =>
  understand(readTyped(text).prose ?? '', optionsOf(cluster), thread).request;

test.each([
  ['why is checkout slow', 'why deploy/checkout -n shop'],
  ['Why is checkout?', 'why deploy/checkout -n shop'],
  ['why is web-1 still pending?', 'why-pending pod/web-1 -n shop'],
  ['hpa checkout is flapping', 'hpa hpa/checkout -n shop'],
  ['who broke checkout', 'changes deploy/checkout -n shop'],
  ['what changed in checkout --since 2h', 'changes deploy/checkout -n shop --since 120m'],
  ['what changed in shop?', 'changes -n shop'],
  ['what changed?', 'changes'],
  ['why is api slow -n ml', 'why deploy/api -n ml'],
  ['show me the logs of trainer', 'logs deploy/trainer -n ml'],
  ['why is tiny-1 still pending', 'why node/tiny-1'],
  ["what's wrong?", 'triage'],
])('"%s" means %s', (text, command) => expect(formatRequest(read(text))).toBe(command));

test('a sentence works in a terminal, and a name that is an everyday word stays a name', async () => {
  expect((await ask('why is checkout slow', cluster)).subject).toMatchObject({ name: 'checkout' });
  expect(parseCommand('why deploy down')).toEqual({ command: 'why', kind: 'Deployment', name: 'down' });
});

test.each([
  'bounce checkout',
  'please redeploy checkout',
  'can you delete the checkout pod',
  'nuke checkout',
  'nuke the checkout now',
])('"%s" is an order', (text) => expect(() => read(text)).toThrow(/no command.*othing was done/));

test.each([
  ['check trainer', 'why deploy/trainer -n ml', undefined],
  ['is api ok?', 'why deploy/api -n shop', undefined],
  ['why is checkout slow', 'why', 'KubeHpaMaxedOut'],
  ['what is going on?', 'why', 'KubeHpaMaxedOut'],
])('"%s" under an alert', (text, command, alert) => {
  const request = read(text, ALERT);
  expect([formatRequest(request), request.alert?.name]).toEqual([command, alert]);
});

test('a question under an alert is about its object', () => {
  expect(formatRequest(read('what changed?', ALERT))).toBe('changes hpa/checkout -n shop');
});

test.each([
  ['why-pendng web-1', ['why-pending web-1']],
  ['triage -n shpo', ['triage -n shop']],
  ['why-pending tiny-1', ['why node/tiny-1']],
  ['why-pending node/tiny-1', ['why node/tiny-1']],
  ['hpa node/tiny-1', ['why node/tiny-1']],
  ['capacity checkout', ['why deploy/checkout -n shop']],
  ['triage checkout', ['why deploy/checkout -n shop']],
  ['who broke api', ['changes deploy/api -n ml', 'changes deploy/api -n shop']],
  ['why is traner slow', ['why deploy/trainer -n ml']],
])('%s offers %s', async (text, commands) => {
  const { choices } = await ask(text, cluster).catch((error) => error);
  expect(choices.map(({ request }) => formatRequest(request)).sort()).toEqual(commands);
});

test('nothing hidden is offered', async () => {
  await expect(ask('capacity trainer', cluster, { visible: ['shop'] })).rejects.toMatchObject({ choices: [] });
});

test.each([
  ['capacity', 't', ['Node tiny-1']],
  ['hpa', 'c', ['HPA shop/checkout']],
  ['why-pending', 'tiny', []],
  ['controllers', 'cronj', [expect.stringContaining('cronjob')]],
])('the picker offers %s only what it takes', (command, typed, labels) => {
  expect(suggest(typed, command, optionsOf(cluster)).map(({ label }) => label)).toEqual(labels);
});
