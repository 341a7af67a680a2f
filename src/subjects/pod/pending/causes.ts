import { closest, distance } from 'fastest-levenshtein';
import { describeTaint, isControlPlane, type Node } from '../../../cluster/objects/node.js';
import { isDaemon, type Pod } from '../../../cluster/objects/pod.js';
import { describeSelector, holds, labelOf } from '../../../cluster/selector.js';
import type { CauseKey } from '../../../report/finding.js';
import { capitalised, list, type Phrase, ref, text } from '../../../report/text.js';
import { amount, amountOf, number, resourceName } from '../../../report/words.js';
import { placedMatching } from '../../../scheduling/filters/inter-pod-affinity.js';
import { isEndingTaint, isPassingTaint } from '../../../scheduling/new-node.js';
import type { Cause, Obstacle, ObstacleOf } from '../../../scheduling/obstacle.js';
import type { World } from '../../../scheduling/world.js';
import { largestGroups, maxBy, present, sum, unique } from '../../../util/collections.js';
import { howToRaiseSlots, slotHolders } from '../../node/capacity/slots.js';
import { describeObstacle, domainWord, obstacleKey, rulesAgainst, unmetByNode } from './obstacle-words.js';

export interface Hit<C extends Cause = Cause> {
  node: Node;
  obstacle: ObstacleOf<C>;
}

export interface CauseText {
  /** Completes "The pod fits on no node: …". */
  phrase: Phrase;
  details: Phrase[];
  /** The next step when no fix could be proven. */
  advice: Phrase /** Tells this cause from others with the same id. */;
  key: CauseKey;
}

interface Scene<C extends Cause> {
  pod: Pod;
  world: World;
  hits: Hit<C>[];
  first: Hit<C>;
  /** " on node-1", " on 3 of them", or nothing. */
  where: string;
}

/** Which containers make up a request. */
export function requestOrigin({ spec }: Pod, resource: string): string {
  const size = (value = 0): string => amount(resource, value);
  const overhead = spec.overhead[resource] ? ` plus ${size(spec.overhead[resource])} of runtime overhead` : '';
  if (resource in spec.podRequests) return `the pod-level request (${size(spec.podRequests[resource])})${overhead}`;
  const running = spec.containers.filter(({ role, requests }) => role !== 'init' && requests[resource]);
  const isInit =
    sum(running, ({ requests }) => requests[resource] ?? 0) + (spec.overhead[resource] ?? 0) <
    (spec.requests[resource] ?? 0);
  const init = maxBy(
    spec.containers.filter(({ role }) => role === 'init'),
    ({ requests }) => requests[resource] ?? 0,
  );
  const setting =
    isInit && init
      ? [...running.filter((c) => spec.containers.indexOf(c) < spec.containers.indexOf(init)), init]
      : running;
  const words = { app: 'container', init: 'init container', sidecar: 'sidecar' };
  return (
    list(setting.map(({ role, name, requests }) => `${words[role]} ${name} (${size(requests[resource])})`)) + overhead
  );
}

function shortage({ pod, world, hits, where }: Scene<'insufficient-resource'>): CauseText {
  const parts = largestGroups(hits, ({ obstacle }) => obstacle.resource).map((short) => {
    const { resource, wanted } = short[0].obstacle;
    const largest = Math.max(...unique(short.map(({ node }) => node.allocatable[resource] ?? 0)));
    const mostFree = Math.max(0, maxBy(short, ({ obstacle }) => obstacle.free)?.obstacle.free ?? 0);
    const totalFree = sum(short, ({ obstacle }) => Math.max(0, obstacle.free));
    const asks = `it requests ${amountOf(resource, wanted)}`;
    const origin = `The ${resourceName(resource)} request comes from ${requestOrigin(pod, resource)}.`;
    const all = short.length === unique(hits.map(({ node }) => node)).length;
    const place = all ? where : ` on ${short.length} of them`;
    if (largest === 0)
      return { phrase: `${asks}, and there is none${place}`, details: [origin], key: `no ${resource}` };
    if (wanted > largest) {
      const size = amount(resource, largest);
      const phrase =
        short.length === 1
          ? `${asks}, more than ${short[0].node.name} has in all (${size})`
          : `${asks}, which is bigger than any ${short.length === world.nodes.length ? 'node' : `of ${short.length} nodes`} (${size} at most)`;
      return { phrase, details: [origin], key: `${wanted} ${resource}` };
    }
    const scattered =
      totalFree >= wanted && `There is room in total (${amountOf(resource, totalFree)} free), but on no one node.`;
    const free = amount(resource, mostFree);
    const phrase =
      short.length === 1
        ? `${asks}, and ${short[0].node.name} has ${free} free`
        : `${asks}, and ${short.length === world.nodes.length ? 'no node' : `none of ${number(short.length)} nodes`} has more than ${free} free`;
    return { phrase, details: present([origin, scattered]), key: resource };
  });
  return {
    phrase: parts
      .map(({ phrase }) => phrase)
      .slice(0, 2)
      .join('; '),
    details: parts.flatMap(({ details }) => details),
    advice: isDaemon(pod) ? DAEMON_ADVICE : 'Lower the request, or add a node that has enough.',
    key: parts.map(({ key }) => key).sort(),
  };
}

const DAEMON_ADVICE =
  'Move another pod off that node, or give the DaemonSet a higher priority class so that it preempts. More nodes do not help a DaemonSet pod.';

function selectorMismatch({ pod, world, first, hits, where }: Scene<'node-affinity'>): CauseText {
  const required = [
    ...pod.spec.nodeSelector,
    ...(pod.spec.nodeAffinity ?? []).flatMap((term) => term.matchExpressions),
  ];
  const unmet = required.filter((requirement) => !world.nodes.some((node) => holds(requirement, node.labels)));
  const [real, ...details] = unique(unmet.map(({ key }) => realLabel(world.nodes, key)));
  const rule = rulesAgainst(
    pod,
    hits.map(({ node }) => node),
  );
  const wanted = unmetByNode(pod, first.node);
  const phrase =
    hits.length === world.nodes.length
      ? `no node matches its ${rule} (${wanted})${real ? `; ${real}` : ''}`
      : `its ${rule} (${wanted}) fails${where}`;
  return {
    phrase,
    details: details.map((line) => `${capitalised(line)}.`),
    advice: `Correct the ${rule}, or add a node with those labels.`,
    key: [wanted],
  };
}

/** What the nodes have under a label's key, or under the key that it may be a slip for. */
function realLabel(nodes: readonly Node[], key: string): string {
  const valuesOf = (label: string): string => list(unique(present(nodes.map((node) => labelOf(node.labels, label)))));
  if (valuesOf(key)) return `the nodes have ${key} = ${valuesOf(key)}`;
  const nearest = closest(key, ['', ...unique(nodes.flatMap(({ labels }) => Object.keys(labels)))]);
  const isSlip = nearest && distance(key, nearest) <= key.length / 4;
  return `no node has the label ${key}${isSlip ? `, but they have ${nearest} = ${valuesOf(nearest)}` : ''}`;
}

function claimTrouble({ hits, world }: Scene<'volume' | 'resource-claim'>): CauseText {
  const [worst] = largestGroups(hits, ({ obstacle }) => obstacleKey(obstacle));
  const { problem = '', advice = '', key = [] } = worst?.[0].obstacle ?? {};
  const nodes = unique(worst?.map(({ node }) => node) ?? []);
  const reach = nodes.length === 1 ? nodes[0]?.name : `${nodes.length} of them`;
  const phrase = nodes.length === world.nodes.length ? problem : text`${problem}, which rules out ${reach}`;
  return { phrase, details: [], advice, key };
}

const TEXTS: { [C in Cause]: (scene: Scene<C>) => Pick<CauseText, 'phrase' | 'advice'> & Partial<CauseText> } = {
  volume: claimTrouble,
  'resource-claim': claimTrouble,
  'node-affinity': selectorMismatch,
  'host-port': ({ first: { obstacle }, where }) => ({
    phrase: text`host port ${obstacle.port.port} is taken${where} (by ${ref(obstacle.holder)})`,
    advice: 'Use another port, or remove the pod that holds it.',
  }),
  'too-many-pods': ({ pod, world, first, where }) => ({
    phrase: `there is no free pod slot${where}`,
    details: [text`The slots of ${first.node.name} are held by ${slotHolders(world.view, first.node) || 'no pod'}.`],
    advice: isDaemon(pod) ? DAEMON_ADVICE : `Raise max pods (${howToRaiseSlots(first.node)}).`,
  }),
  cordoned: ({ where, hits }) => ({
    phrase: `there is a cordon${where}`,
    advice: hits.every(({ node }) => isControlPlane(node))
      ? 'Add a worker node.'
      : 'Uncordon a worker once its maintenance is over.',
  }),
  taint: ({ hits, first, where }) => ({
    phrase: `it does not tolerate the taint ${list(unique(hits.map(({ obstacle }) => describeTaint(obstacle.taint))), 2)}${where}`,
    advice: isEndingTaint(first.obstacle.taint)
      ? `${first.node.name} is about to be shut down, so add another node rather than tolerate that.`
      : isPassingTaint(first.obstacle.taint)
        ? `That taint marks a node in trouble, so fix the node rather than tolerate it: why node/${first.node.name}`
        : 'Add a node that is open to this pod.',
  }),
  'pod-anti-affinity': ({ first: { obstacle }, where }) => ({
    phrase: obstacle.theirs
      ? text`the anti-affinity of ${ref(obstacle.other)} keeps it away${where}`
      : `it may not share a ${domainWord(obstacle.term.topologyKey)} with pods labelled ${describeSelector(obstacle.term.selector)}, and one is in the way${where}`,
    advice: `Add a ${domainWord(obstacle.term.topologyKey)}, or make the anti-affinity preferred on all the pods that carry it.`,
  }),
  'pod-affinity': ({ first: { obstacle }, world, where }) => {
    const wanted = describeSelector(obstacle.term.selector);
    const companions = placedMatching(obstacle.term, world).map(({ pod, node }) => text`${ref(pod)} on ${node.name}`);
    return {
      phrase: `it must share a ${domainWord(obstacle.term.topologyKey)} with a pod labelled ${wanted}, which fails${where}`,
      details: [
        companions.length > 0
          ? text`Such pods: ${list(companions, 3)}.`
          : 'No such pod runs in the namespaces that the rule covers.',
      ],
      advice: 'Start the pod that it must run beside, or make room next to it.',
    };
  },
  'topology-spread': ({ pod, world, first: { obstacle, node }, where }) => ({
    phrase: text`its spread constraint fails${where}: ${describeObstacle(obstacle, pod, node, world)}`,
    advice: `Make room in the ${domainWord(obstacle.constraint.topologyKey)} with the fewest pods, or use whenUnsatisfiable: ScheduleAnyway.`,
  }),
  'insufficient-resource': shortage,
};

/** When two causes block as many nodes, the one that is harder to see from outside leads. */
export const CAUSE_ORDER = Object.keys(TEXTS) as Cause[];

export function explainCause(pod: Pod, world: World, hits: [Hit, ...Hit[]], where: string): CauseText {
  const [first] = hits;
  const explain = TEXTS[first.obstacle.cause] as (scene: Scene<Cause>) => ReturnType<(typeof TEXTS)[Cause]>;
  const words = explain({ pod, world, hits, first, where });
  // A rule that the pod itself sets is particular to its workload.
  const isOwnRule = /affinity|spread/.test(first.obstacle.cause);
  return {
    details: [],
    key: [obstacleKey(first.obstacle as Obstacle), isOwnRule && pod],
    ...words,
    advice: capitalised(words.advice),
  };
}
