import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { pack } from 'tar-stream';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { writeScratch } from '../../../lab/bot.js';
import { listOf, toJson, toYaml, writeFolder } from '../../../lab/bundles.js';
import { node, object } from '../../../lab/objects.js';
import { documentsOf } from '../../../src/cluster/dump/documents.js';
import { LIMITS, refuseManyFiles } from '../../../src/cluster/dump/limits.js';
import { ago, app, event, NOW, running } from '../../support/dumps.js';
import { askFiles, open } from '../../support/files.js';

const small = [node('a'), ...app('shop/web', ['a'])];
const openText = (content) => open(writeScratch('dump', content));

describe('a long list, which is parsed in batches', () => {
  const awkward = ['}\n{', '\\', '"items": [', '\n- a\nkind: List\n---\napiVersion: v1\n', 'é\u{1f600}', '],', '\\"'];
  const items = fc
    .sample(fc.tuple(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(...awkward)), { seed: 1, numRuns: 1500 })
    .map(([value, note], at) => JSON.parse(JSON.stringify({ at, note, items: [value], padding: 'x'.repeat(400) })));

  test.each([
    ['JSON', toJson(listOf(items))],
    ['JSON on one line', JSON.stringify(listOf(items))],
    ['a bare JSON array', JSON.stringify(items)],
    ['YAML', toYaml(listOf(items))],
    ['indented YAML with CRLF', stringify(listOf(items)).replaceAll('\n', '\r\n')],
  ])('gives every item as %s', async (_, text) => {
    const batches = [];
    for await (const document of documentsOf(text, () => {})) batches.push(...document.items);
    expect(batches.length).toBeGreaterThan(2);
    expect(batches.flat()).toEqual(items);
  });

  test.each([
    [toJson(listOf(items)), '"at": 1400,', '"at": 1400 1,'],
    [toYaml(listOf(items)), '- at: 1400\n', '- at: 1400: 1\n'],
  ])('names the line of an error %#', async (text, good, bad) => {
    const line = text.slice(0, text.indexOf(good)).split('\n').length;
    await expect(openText(text.replace(good, bad))).rejects.toThrow(new RegExp(`at line ${line}\\b`));
  });
});

test('a long list may have aliases from one item to another', async () => {
  const labels = { team: 'shop' };
  const items = Array.from({ length: 600 }, (_, at) =>
    object('v1', 'Namespace', `n${at}`, { metadata: { labels, annotations: { padding: 'x'.repeat(600) } } }),
  );
  expect((await openText(stringify(listOf(items)))).view.get('Namespace', 'n599').labels).toEqual(labels);
});

test.each([
  ['outputs appended without a separator', small.map((one) => toYaml(listOf([one]))).join('')],
  ['a directive and an end mark', `%YAML 1.2\n---\n${toYaml(listOf(small))}...\n`],
  ['anchors', stringify(listOf(small.map((one) => ({ ...one, unread: small[0].spec }))))],
  ['a list with its kind first', stringify({ kind: 'List', apiVersion: 'v1', items: small })],
])('YAML is read with %s', async (_, text) => {
  expect((await askFiles('triage', writeScratch('dump', text))).summary).toMatch(/^Nothing is wrong.* 1 pod on 1 node/);
});

test.each([toYaml, toJson])('a List is said to be cut, wherever the cut is: %o', async (write) => {
  const text = write(listOf(small));
  const [first, last] = [text.indexOf('items') + 'items:'.length, text.lastIndexOf('List') + 3];
  for (const at of fc.sample(fc.integer({ min: first, max: last }), { seed: 2, numRuns: 40 }).concat(first, last))
    await expect(openText(text.slice(0, at)), text.slice(0, at)).rejects.toThrow(/it is cut off/);
});

test('gzip data that ends early is said to be cut', async () => {
  await expect(openText(gzipSync(toJson(listOf(small))).subarray(0, -30))).rejects.toThrow(/cut off/);
});

test('an empty file among others is a gap', async () => {
  const report = await askFiles('triage', writeScratch('a', listOf(small)), writeScratch('services.json', ''));
  expect([report.verdict, report.text]).toEqual(['unknown', expect.stringContaining('services.json: it is empty')]);
});

test('a snapshot that the first release wrote opens whole', async () => {
  const file = 'test/cluster/dump/snapshot-format-1.txt';
  const { items, kubetriage } = JSON.parse(readFileSync(file, 'utf8'));
  const dump = await open(file);
  const indexed = items.filter(({ kind }) => dump.view.holds(kind));
  expect(indexed.filter(({ kind, metadata }) => !dump.view.find({ kind, ...metadata }))).toEqual([]);
  expect([dump.view.flaws.size, dump.notes, dump.now()]).toEqual([0, [], Date.parse(kubetriage.takenAt)]);
  // It asked for HPAs and found none. It did not ask for Services.
  expect(['HorizontalPodAutoscaler', 'Service'].map((kind) => dump.view.covers(kind, 'shop'))).toEqual([true, false]);
  expect((await askFiles('why-pending trainer', file)).summary).toContain('does not tolerate the taint');
});

describe('past a limit', () => {
  const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
  const herd = (spec: string) =>
    `{"apiVersion":"example.test/v1","kind":"Herd","metadata":{"name":"n"},"spec":${spec}}`;
  const laughs = Array.from({ length: 12 }, (_, at) => `l${at + 1}: &l${at + 1} [${`*l${at}, `.repeat(9)}]`);

  test.each([
    ['JSON', herd(nested(100_000)), /nested deeper than the limit of 200 levels/],
    ['arrays', '['.repeat(5_000_000), /nested deeper/],
    ['YAML', `kind: Herd\nspec: ${nested(100_000)}`, /nested deeper/],
    ['YAML lists', `kind: Herd\nspec:\n${'- '.repeat(100_000)}a`, /nested deeper/],
    ['an alias of itself', 'kind: Herd\nspec: &a {again: *a}', /nested deeper/],
    ['aliases of aliases', ['kind: Herd', 'l0: &l0 ha', ...laughs].join('\n'), /aliases make it over 100 times/],
  ])('%s is refused', async (_, text, cause) => {
    await expect(openText(text)).rejects.toThrow(cause);
  });

  test('nesting within it is read', async () => {
    for (const prefix of ['', '---\n'])
      expect((await (await openText(prefix + herd(nested(LIMITS.depth - 5)))).served()).kinds).toHaveLength(1);
  });

  test('a deep file does not sink its bundle', async () => {
    const from = writeFolder({ 'a.json': toJson(listOf(small)), 'b.json': herd(nested(500)) });
    expect((await askFiles('triage', from)).text).toMatch(/1 pod on 1 node[\s\S]*b.json: it is nested deeper/);
  });

  test('an archive is refused by what its header announces', async () => {
    const archive = pack();
    archive.entry({ name: 'core', size: LIMITS.unpackedBytes + 1 }).write(Buffer.alloc(512));
    const chunks = archive[Symbol.asyncIterator]();
    let start = Buffer.alloc(0);
    while (start.length < 512) start = Buffer.concat([start, (await chunks.next()).value]);
    await expect(openText(gzipSync(start))).rejects.toThrow('unpacked, it is over the limit of 20 GB');
  });

  test('too many files are refused', () => {
    refuseManyFiles(LIMITS.files);
    expect(() => refuseManyFiles(LIMITS.files + 1)).toThrow('more than the limit of 500,000 files');
  });
});

test.each([
  ['fd377a585a00', /packed with xz; pipe it in: xz -dc/],
  ['504b03041400', /packed with zip; unzip it/],
])('other packing is named with the way to undo it: %s', async (start, cause) => {
  await expect(openText(Buffer.from(start, 'hex'))).rejects.toThrow(cause);
});

describe("a dump's clock", () => {
  const beating = node('a', { conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: ago(3) }] });
  const old = running('shop/web', 'a');
  const at = (minutes: number, more = {}) =>
    event('Pod', 'shop/web', 'BackOff', 'back-off', { first: minutes, last: minutes, ...more });
  const storedAt = (minutes: number, one) => ({
    ...one,
    metadata: { ...one.metadata, creationTimestamp: ago(minutes) },
  });
  const window = object('example.test/v1', 'Window', 'shop/next', { spec: { startTime: ago(-5000) } });

  test.each([
    ['an event after the last heartbeat', [beating, old, at(0)], 0],
    ['an event half an hour ahead of the heartbeats', [beating, old, at(0), at(-30)], 0],
    ['the only event, years ahead', [beating, old, at(-9_000_000)], 3],
    ['an old series that ends in the future', [beating, old, at(0), at(-120, { first: 60, count: 90 })], 0],
    ['no nodes, and one event hours ahead of the others', [old, at(9), at(0), at(-300)], 0],
    ['no nodes, and events long after the last change', [old, at(9), at(0)], 0],
    [
      'no nodes, and one event that has repeated for days',
      [
        { ...old, status: {}, metadata: { name: 'web', creationTimestamp: ago(9000) } },
        at(0, { first: 8999, count: 900 }),
      ],
      0,
    ],
    [
      'events that began hours after the API server stored them',
      [beating, old, at(0), ...[1, 2, 3].map(() => storedAt(1, at(-540)))],
      0,
    ],
    ['an event that the API server stored as it began', [beating, old, storedAt(0, at(0))], 0],
    ["a custom resource's planned time", [beating, old, at(0), window], 0],
  ])('is right with %s', async (_, objects, minutes) => {
    expect((await openText(listOf(objects))).now()).toBe(NOW - minutes * 60_000);
  });

  test('says what it did not believe', async () => {
    expect((await openText(listOf([beating, at(0), at(-600)]))).notes).toEqual([
      "I take the dump's time to be 2026-03-01 12:00:00 UTC, despite 1 object dated later.",
    ]);
  });
});
