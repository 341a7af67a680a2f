import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/config/config.js';

test("the configuration page's example is a valid config", () => {
  const [, example] = /```yaml\n([\s\S]*?)```/.exec(readFileSync('docs/configuration.md', 'utf8'));
  expect(parseConfig(parse(example)).clusters[0].name).toBe('prod');
});

/** As the architecture page lists them. */
const LAYERS = [
  'cli',
  'mcp',
  'service',
  'gateway',
  'worker',
  'doctor',
  'jobs',
  'slack',
  'remediation',
  'store',
  'commands',
  'fixes',
  'engine',
  'subjects',
  'scheduling network autoscaling',
  'cluster config',
  'report',
  'request',
  'util',
];

test('imports point down the layers, and checks import nothing that does I/O', () => {
  const layerOf = (file: string) => LAYERS.findIndex((layer) => layer.split(' ').includes(file.split('/')[0]));
  const breaches = readdirSync('src', { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      [...readFileSync(join('src', file), 'utf8').matchAll(/^import (type )?[^;]*?from '([^']+)';/gm)]
        .filter(([, typeOnly, path]) => {
          const target = path.startsWith('.') ? join(dirname(file), path) : undefined;
          const doesIo = /^node:(?!util|net)|^cluster\/(api|http|live|dump|kubeconfig|metrics\/(?!promql))/.test(
            target ?? path,
          );
          return (
            (target && layerOf(target) < layerOf(file)) ||
            (/^(subjects|scheduling|network|autoscaling)\//.test(file) &&
              !/(gather|subject|reader|registry)\.ts$/.test(file) &&
              !typeOnly &&
              doesIo)
          );
        })
        .map(([, , path]) => `${file} imports ${path}`),
    );
  expect(breaches).toEqual([]);
});

test('checks write objects as references, which the access rules can hide', () => {
  const plainNames = readdirSync('src', { recursive: true })
    .filter((file) => /^(subjects|scheduling|network)\/.*\.ts$/.test(file))
    .filter((file) => /\b(nameOf|describeRef|kubectlLine|clip)\b/.test(readFileSync(join('src', file), 'utf8')));
  expect(plainNames).toEqual([]);
});
