import { z } from 'zod';
import type { Container } from '../cluster/objects/container.js';
import type { Workload } from '../cluster/objects/workload.js';
import { hpasOf } from '../cluster/ownership.js';
import { parseResources, type Resources } from '../cluster/quantity.js';
import { kubectl } from '../report/kubectl.js';
import { describeRef } from '../report/ref.js';
import { capitalised, list, type Phrase, ref, text } from '../report/text.js';
import { amount, count, resourceName } from '../report/words.js';
import type { CheckContext } from '../subjects/context.js';
import { nextPodOf, withSpec } from '../subjects/workload/next-pod.js';
import { groupBy, present } from '../util/collections.js';
import { outlookOf } from './outlook.js';
import type { Planner } from './plan.js';
import { Refusal } from './refusal.js';
import { type ContainerSize, placeResized, quotaAgainst, resized } from './resize.js';

export const SIDES = ['requests', 'limits'] as const;
export const SIZED = ['cpu', 'memory'] as const;

/** Null removes an amount, which only an undo does. */
const amountsSchema = z.partialRecord(z.enum(SIZED), z.string().nullable()).optional();
export const resourceValuesSchema = z.strictObject({
  container: z.string(),
  requests: amountsSchema,
  limits: amountsSchema,
});
export type ResourceValues = z.infer<typeof resourceValuesSchema>;

interface Move {
  side: (typeof SIDES)[number];
  resource: string;
  from: number | undefined;
  to: number | undefined;
}

export function sizeAfter({ name, written }: Container, values: ResourceValues): ContainerSize {
  const [requests = {}, limits = {}] = SIDES.map((side): Resources => {
    const amounts = Object.entries({ ...written?.[side], ...values[side] });
    return parseResources(
      Object.fromEntries(amounts.flatMap(([key, value]) => (value === null ? [] : [[key, value]]))),
    );
  });
  return { name, requests: { ...limits, ...requests }, limits };
}

/** For a limit and a request that move alike, or for one of them. */
function describeMoves(alike: readonly [Move, ...Move[]]): string {
  const [{ resource, from, to }] = alike;
  const what = `the ${resourceName(resource)} ${list(alike.map(({ side }) => (side === 'limits' ? 'limit' : 'request')))}`;
  if (to === undefined) return `remove ${what}`;
  if (from === undefined) return `set ${what} to ${amount(resource, to)}`;
  return `${to > from ? 'raise' : 'lower'} ${what} from ${amount(resource, from)} to ${amount(resource, to)}`;
}

function riskOf({ side, resource, from, to }: Move): string | false {
  const isMemory = resource === 'memory';
  if (side === 'requests')
    return (
      (to ?? 0) < (from ?? 0) &&
      `If it uses more ${resourceName(resource)} than it then requests, ${isMemory ? 'it is among the first to be evicted' : 'it slows down on a busy node'}.`
    );
  return (
    (to ?? Number.POSITIVE_INFINITY) < (from ?? Number.POSITIVE_INFINITY) &&
    `If it needs more ${resourceName(resource)} than the new limit, it is ${isMemory ? 'OOM-killed' : 'throttled'}.`
  );
}

/** The autoscalers that work from the requests. */
function autoscalerRisks({ view }: CheckContext, workload: Workload, moves: readonly Move[]): Phrase[] {
  const requested = moves.filter(({ side }) => side === 'requests').map(({ resource }) => resource);
  const hpa = hpasOf(view, workload).find(({ metrics }) =>
    metrics.some(({ name, aim }) => requested.includes(name) && aim === 'utilization'),
  );
  const vpa = view
    .all('VerticalPodAutoscaler', workload.namespace)
    .find(({ mode, target }) => mode !== 'Off' && target.kind === workload.kind && target.name === workload.name);
  return present([
    vpa && text`VPA ${ref(vpa)} sets the size of its pods, and may override this.`,
    hpa && text`HPA ${ref(hpa)} measures use against that request, so it will choose another number of pods.`,
  ]);
}

function flagsOf(values: ResourceValues): string[] {
  return SIDES.flatMap((side) => {
    // To kubectl, 0 means none.
    const amounts = Object.entries(values[side] ?? {}).map(([resource, value]) => `${resource}=${value ?? 0}`);
    return amounts.length > 0 ? [`--${side}=${amounts.join()}`] : [];
  });
}

export const planResources: Planner<Workload> = ({ context }, workload, intent) => {
  const values = resourceValuesSchema.parse(intent.values);
  const container = workload.template.spec.containers.find(({ name }) => name === values.container);
  if (!container) throw new Refusal(`${describeRef(workload)} has no container ${values.container}`);
  const size = sizeAfter(container, values);
  const moves = SIDES.toReversed()
    .flatMap((side) =>
      SIZED.map((resource) => ({ side, resource, from: container[side][resource], to: size[side][resource] })),
    )
    .filter(({ from, to }) => from !== to);
  if (moves.length === 0) throw new Refusal(`container ${container.name} has those resources already`);
  const over = SIZED.find((one) => (size.requests[one] ?? 0) > (size.limits[one] ?? Number.POSITIVE_INFINITY));
  if (over)
    throw new Refusal(`the ${resourceName(over)} request of container ${container.name} would be above its limit`);
  const next = nextPodOf(context.view, workload);
  const outlook = outlookOf(context, workload, { model: withSpec(next, resized(next.spec, size)) });
  const fit = placeResized(context, workload, size);
  const isShort = fit !== undefined && fit.placed < fit.tried;
  const quota = quotaAgainst(context, workload, size);
  const room = fit
    ? `${fit.tried === 1 ? 'Its pod fits' : `${fit.tried < workload.wanted ? 'The first' : 'All'} ${fit.tried} fit`} on today's nodes at the new size.`
    : 'I could not simulate whether they fit at the new size.';
  const named = workload.template.spec.containers.length > 1 ? ` in container ${container.name}` : '';
  const alike = groupBy(moves, ({ resource, from, to }) => [resource, from, to].join());
  return {
    label: `${capitalised(list([...alike.values()].map(describeMoves)))}${named}`,
    effect: text`${outlook.effect}${isShort || workload.wanted === 0 ? '' : ` ${room}`}`,
    risks: present<Phrase>([
      isShort && `Only ${fit.placed} of ${count(fit.tried, 'pod')} fit on today's nodes at the new size.`,
      quota && text`Quota ${ref(quota.quota)} has too little ${quota.entry} left for pods of the new size.`,
      ...outlook.risks,
      ...moves.map(riskOf),
      ...autoscalerRisks(context, workload, moves),
    ]),
    isFutile: isShort || quota !== undefined || outlook.stalls || outlook.harms,
    command: kubectl('set resources', workload, '-c', container.name, ...flagsOf(values)),
  };
};
