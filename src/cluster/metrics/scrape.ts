import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../report/no-answer.js';
import { COUNTERS, GAUGES, type Measurement, type NoteGap, type Sample } from './samples.js';

const INTERVAL = 3000;
const READ = new Set([...GAUGES, ...COUNTERS, 'leader_election_master_status', 'process_start_time_seconds']);

interface Scrape {
  at: number;
  /** By series: the name and labels as written. */
  samples: Map<string, Sample>;
}

function parseExposition(text: string): Map<string, Sample> {
  const samples = new Map<string, Sample>();
  for (const [, name = '', labelText = '', value] of text.matchAll(/^(\w+)(\{.*\})? (\S+)$/gm)) {
    if (!READ.has(name)) continue;
    const labels = Object.fromEntries(
      [...labelText.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, label]) => [key, label]),
    );
    samples.set(name + labelText, { name, labels, value: Number(value) });
  }
  return samples;
}

async function scrape(fetchText: () => Promise<string>): Promise<Scrape> {
  const text = await fetchText();
  const samples = parseExposition(text);
  const leading = [...samples.values()].filter(({ name }) => name === 'leader_election_master_status');
  if (leading.length > 0 && leading.every(({ value }) => value === 0))
    throw new Error('it is a standby, not the leader');
  // Families come in name order, and this is the last one.
  if (!text.endsWith('\n') || !text.includes('workqueue_work_duration_seconds_count'))
    throw new Error('the reply was truncated');
  return { at: performance.now(), samples };
}

function gaugesOf({ samples }: Scrape): Sample[] {
  return [...samples.values()].filter(({ name }) => GAUGES.includes(name));
}

function ratesBetween(first: Scrape, second: Scrape): Sample[] {
  const seconds = (second.at - first.at) / 1000;
  for (const [series, { name, value }] of first.samples) {
    const later = second.samples.get(series)?.value;
    const restarted =
      name === 'process_start_time_seconds'
        ? Math.abs((later ?? value) - value) > 1
        : COUNTERS.includes(name) && (later ?? value) < value;
    if (restarted) throw new Error('its counters were reset between the two readings, so it has restarted');
    if (later === undefined) throw new Error('the second reply was truncated');
  }
  return [...second.samples]
    .filter(([, { name }]) => COUNTERS.includes(name))
    .map(([series, sample]) => ({
      ...sample,
      value: (sample.value - (first.samples.get(series)?.value ?? 0)) / seconds,
    }));
}

/** Reads `/metrics` twice. Throws if the first reading fails; after that, a failure costs only the rates. */
export async function measure(fetchText: () => Promise<string>, noteGap: NoteGap): Promise<Measurement> {
  const first = await scrape(fetchText);
  await sleep(INTERVAL);
  let gauges = gaugesOf(first);
  try {
    const second = await scrape(fetchText);
    gauges = gaugesOf(second);
    return { gauges, rates: ratesBetween(first, second) };
  } catch (error) {
    noteGap("the controller manager's rates", messageOf(error));
    return { gauges };
  }
}
