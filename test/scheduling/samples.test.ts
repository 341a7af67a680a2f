import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ask } from '../support/dumps.js';

const read = (name: string) => JSON.parse(String(gunzipSync(readFileSync(`test/scheduling/samples/${name}.json.gz`))));

/** Several volume plugins can fail for one claim, so they count as one. */
const flatten = (placements) =>
  placements
    .flatMap(({ pod, nodes }) =>
      nodes.map(
        ({ name, failed }) =>
          `${pod} ${name} ${[...new Set(failed.map((plugin) => (plugin.includes('Volume') ? 'Volume' : plugin)))].sort()}`,
      ),
    )
    .sort();

test.each([1, 2, 3])('matches what kube-scheduler 1.34.3 decided for recorded cluster %i', async (sample) => {
  const { placements } = await ask('why-pending', read(`${sample}.cluster`).items);
  expect(flatten(placements)).toEqual(flatten(read(`${sample}.verdicts`)));
});
