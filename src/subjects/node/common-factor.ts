import type { Node } from '../../cluster/objects/node.js';
import { hasEnded, type Pod } from '../../cluster/objects/pod.js';
import { byWorkload, revisionHashOf, siblingsOf, workloadOf } from '../../cluster/ownership.js';
import { finding, type PossibleCause } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { keyOf, type ObjectRef } from '../../report/ref.js';
import { list, type Phrase, ref, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { getOrMake, groupBy, present, unique } from '../../util/collections.js';
import { MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import { finishedEarly, isCrashing, wasOomKilled } from '../pod/containers/runs.js';
import type { Check } from '../subject.js';
import { isOnDeadNode, isServing } from '../workload/serving.js';
import type { NodeEvidence } from './subject.js';

interface Factor {
  of(node: Node): string;
  describe(value: string): string;
  advice(node: Node): Phrase;
  /** With fewer nodes, the node itself is the simpler explanation. */
  fewestNodes: number;
}

/** Widest first. */
export const NODE_FACTORS: readonly Factor[] = [
  {
    of: ({ architecture }) => architecture,
    describe: (value) => `on ${value} nodes`,
    advice: ({ architecture }) =>
      `Build the images for ${architecture}, or keep these pods off it with a kubernetes.io/arch selector.`,
    fewestNodes: 2,
  },
  {
    of: ({ zone }) => zone,
    describe: (value) => `in zone ${value}`,
    advice: () => "Look at that zone's network, storage and the provider's status page, rather than at the programs.",
    fewestNodes: 2,
  },
  {
    of: ({ name }) => name,
    describe: (value) => `on ${value}`,
    advice: (node) =>
      text`Keep new pods away while you look at the node's load, disk and network: ${kubectl('cordon', node)}`,
    fewestNodes: 1,
  },
];

/** Two workloads may fail in one place by chance. */
const FEWEST_WORKLOADS = 3;

/** It fails in a way that its surroundings could cause. Its own memory limit or missing config is no such way. */
export function isStruggling(context: CheckContext, pod: Pod): boolean {
  if (hasEnded(pod) || isOnDeadNode(context.view, pod)) return false;
  const isOwnFault = pod.troubled.some(
    (status) => wasOomKilled(context, status, pod) || status.state?.waiting?.reason === 'CreateContainerConfigError',
  );
  const isUnready = !pod.ready && !context.isRecent(pod.created, 2 * MINUTE) && finishedEarly(pod).length === 0;
  return !isOwnFault && (isUnready || pod.troubled.some((status) => isCrashing(context, status)));
}

export interface SharedFailure {
  factor: Factor;
  value: string;
  /** Of workloads that fail only there. */
  pods: Pod[];
  workloads: ObjectRef[];
}

/** Where one workload's pods fail, and where its pods of the same revisions are well. */
interface Witness {
  failing: Node[];
  well: Node[];
}

function strugglingAmong(context: CheckContext, pods: Iterable<Pod>): Pod[] {
  const holdsSlot = (pod: Pod): boolean => pod.troubled.length > 0 && Boolean(nodeOf(context, pod));
  return [...pods].filter((pod) => holdsSlot(pod) && isStruggling(context, pod));
}

function nodeOf({ view }: CheckContext, pod: Pod): Node | undefined {
  return view.get('Node', pod.nodeName ?? '');
}

function witnessOf(context: CheckContext, pods: readonly [Pod, ...Pod[]]): Witness {
  const { view } = context;
  const revisions = new Set(pods.map(revisionHashOf));
  const well = siblingsOf(view, pods[0]).filter(
    (other) => isServing(view, other) && !isStruggling(context, other) && revisions.has(revisionHashOf(other)),
  );
  const nodesOf = (some: readonly Pod[]): Node[] => present(some.map((pod) => nodeOf(context, pod)));
  return { failing: nodesOf(pods), well: nodesOf(well) };
}

/** The one value of a factor where it fails and is nowhere well, or else nothing. */
function confinement({ failing, well }: Witness, factor: Factor): string {
  const [value = '', ...others] = unique(failing.map(factor.of));
  return others.length === 0 && well.length > 0 && well.every((node) => factor.of(node) !== value) ? value : '';
}

/** By node, the widest thing that its failing pods share with others while their siblings are well. */
export function sharedFailures(context: CheckContext): Map<string, SharedFailure> {
  const { view } = context;
  const witnesses = byWorkload(view, strugglingAmong(context, view.pods.troubled)).map((group) => ({
    ...group,
    ...witnessOf(context, group.pods),
  }));
  const byNode = new Map<string, SharedFailure>();
  for (const factor of NODE_FACTORS) {
    const confinedTo = (witness: Witness): string => confinement(witness, factor);
    for (const [value, alike] of groupBy(witnesses, confinedTo)) {
      const names = unique(alike.flatMap(({ failing }) => failing.map(({ name }) => name)));
      if (!value || alike.length < FEWEST_WORKLOADS || names.length < factor.fewestNodes) continue;
      const failure = {
        factor,
        value,
        pods: alike.flatMap(({ pods }) => pods),
        workloads: alike.map(({ workload }) => workload),
      };
      for (const name of names) getOrMake(byNode, name, () => failure);
    }
  }
  return byNode;
}

export const commonFactor: Check<NodeEvidence> = ({ context, node }) => {
  const failure = context.once(sharedFailures).get(node.name);
  if (!failure) return undefined;
  const { factor, value, pods, workloads } = failure;
  const title = text`${count(pods.length, 'pod')} of ${count(workloads.length, 'workload')} fail ${factor.describe(value)}, while all their siblings elsewhere are well (${list(workloads.map(ref), 4)}).`;
  return finding('node.common-factor', 'warning', node, {
    title,
    titleForMany: () => title,
    advice: factor.advice(node),
    cause: [factor.describe(value)],
    causedBy: [{ objects: [node], ids: ['node.not-ready', 'node.pressure', 'node.condition'] }],
  });
};

function factorsByWorkload(): Map<string, Factor[]> {
  return new Map();
}

/** What its own workload and node can tell, so that a question about one pod seldom needs every other. */
function mayShareFailure(context: CheckContext, pod: Pod, node: Node): boolean {
  const { view } = context;
  const factors = getOrMake(context.once(factorsByWorkload), keyOf(workloadOf(view, pod)), () => {
    const [first, ...others] = strugglingAmong(context, [pod, ...siblingsOf(view, pod)]);
    const witness = first && witnessOf(context, [first, ...others]);
    return NODE_FACTORS.filter((factor) => witness && confinement(witness, factor));
  });
  return factors.some(
    ({ fewestNodes }) =>
      fewestNodes > 1 || byWorkload(view, strugglingAmong(context, view.pods.on(node.name))).length >= FEWEST_WORKLOADS,
  );
}

/** The node's fault, where that may be why this pod fails. */
export function blameSurroundings(context: CheckContext, pod: Pod): PossibleCause[] {
  const node = context.view.get('Node', pod.nodeName ?? '');
  const isShared =
    node && mayShareFailure(context, pod, node) && context.once(sharedFailures).get(node.name)?.pods.includes(pod);
  return isShared ? [{ objects: [node], ids: ['node.common-factor'] }] : [];
}
