import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { GENERATED } from '../../lab/generate/files.js';
import { groupOf, qualifiedPlural } from '../../src/cluster/resource.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { parseConfig } from '../../src/config/config.js';
import { examineRbac } from '../../src/doctor/cluster.js';
import { formatRequest } from '../../src/engine/format-request.js';
import { CATALOG, SUBJECTS } from '../../src/subjects/registry.js';

test.each(Object.entries(GENERATED))('%s is current (npm run docs)', (path, content) => {
  expect(readFileSync(path, 'utf8')).toBe(content());
});

const chartRules = parse(readFileSync('helm/read-rules.yaml', 'utf8'));

/** What doctor says of a server that has the kind, and denies only that. */
async function doctorDenied({ kind, plural, apiVersion }) {
  const json = async (path, call) => {
    if (call?.body) return { status: { allowed: call.body.spec.resourceAttributes.resource !== plural } };
    if (path.split('/').length === 3) return { versions: [{ groupVersion: apiVersion }] };
    return { resources: [{ name: plural, kind, namespaced: true, verbs: ['get'] }] };
  };
  const config = parseConfig({});
  return (await examineRbac({ json }, config, config.clusters[0]))[0].why;
}

describe.each(SUBJECTS.map((subject) => [subject.resource.kind, subject]))('%s', (kind, subject) => {
  const { resource, shortNames, needs, findings } = subject;

  test("is in the grammar by each of kubectl's names, and prints back", () => {
    for (const word of [...shortNames, kind, resource.plural, qualifiedPlural(resource)])
      expect(parseCommand(`why ${word} x`)).toEqual({ command: 'why', kind, name: 'x' });
    expect(parseCommand(formatRequest({ command: 'why', kind, name: 'x' })).kind).toBe(kind);
  });

  test('is indexed with what it needs, and the chart lets it be', () => {
    for (const { apiVersion, plural } of [kind, ...needs].map((one) => CATALOG.get(one))) {
      const rule = chartRules.find(
        ({ apiGroups, resources }) => apiGroups[0] === groupOf(apiVersion) && resources.includes(plural),
      );
      expect(rule.verbs).toEqual(expect.arrayContaining(['list', 'watch']));
    }
  });

  test("is among doctor's rights", async () => {
    expect(await doctorDenied(resource)).toContain(`list ${qualifiedPlural(resource)}`);
  });

  test('is in the docs with its findings', () => {
    expect(readFileSync('docs/kinds.md', 'utf8')).toContain(`- ${kind}`);
    for (const id of Object.keys(findings)) expect(readFileSync('docs/findings.md', 'utf8')).toContain(`\`${id}\``);
  });
});

test('the chart grants no right to Secrets, and none to write', () => {
  expect(chartRules.flatMap(({ resources }) => resources).filter((name) => /secret|\*/.test(name))).toEqual([]);
  expect(new Set(chartRules.flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list', 'watch']));
});
