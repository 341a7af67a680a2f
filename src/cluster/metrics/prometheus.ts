import { z } from 'zod';
import type { ClusterConfig } from '../../config/config.js';
import { send, textOf } from '../http.js';
import { COUNTERS, GAUGES, type Measurement, type Sample } from './samples.js';

type Settings = NonNullable<ClusterConfig['prometheus']>;

const replySchema = z.object({
  data: z.object({
    result: z.array(z.object({ metric: z.record(z.string(), z.string()), value: z.tuple([z.number(), z.string()]) })),
  }),
});

/** The cluster's token is never sent here. */
async function query({ url, selector }: Settings, name: string, isCounter: boolean): Promise<Sample[]> {
  const series = isCounter ? `rate(${name}{${selector}}[5m])` : `${name}{${selector}}`;
  const address = new URL(`${url.replace(/\/$/, '')}/api/v1/query`);
  address.searchParams.set(
    'query',
    `sum by (name, verb, le) (${series} unless on (instance) (leader_election_master_status{${selector}} == 0))`,
  );
  const reply = await send(address, { signal: AbortSignal.timeout(2500) });
  const body = await textOf(reply.body);
  if (reply.status !== 200) throw new Error(`it answered ${reply.status}`);
  return replySchema
    .parse(JSON.parse(body))
    .data.result.map(({ metric, value }) => ({ name, labels: metric, value: Number(value[1]) }));
}

export async function measureWithPrometheus(settings: Settings): Promise<Measurement> {
  const all = async (names: string[], isCounter: boolean): Promise<Sample[]> =>
    (await Promise.all(names.map((name) => query(settings, name, isCounter)))).flat();
  const [gauges, rates] = await Promise.all([all(GAUGES, false), all(COUNTERS, true)]);
  if (gauges.length === 0) throw new Error(`it has no workqueue_depth{${settings.selector}} from a leader`);
  return { gauges, rates: rates.length > 0 ? rates : undefined };
}
