import { HOSTNAME, type Node, type Taint } from '../cluster/objects/node.js';
import { isPerNode, type Pod } from '../cluster/objects/pod.js';
import type { World } from './world.js';

const NEW_NODE = '(new node)';

const ENDING_TAINT =
  /^(aws-node-termination-handler\/|cloud\.google\.com\/impending-node-termination$|node\.cloudprovider\.kubernetes\.io\/shutdown$|node\.kubernetes\.io\/out-of-service$)/;
const PASSING_TAINT =
  /^node\.(cloudprovider\.|cilium\.)?(kubernetes\.)?io\/|ClusterAutoscaler$|^karpenter\.sh\/(disrupt|unregistered)|agent-not-ready$/;

/** The cloud is about to take the machine. */
export function isEndingTaint({ key }: Taint): boolean {
  return ENDING_TAINT.test(key);
}

/** Set by Kubernetes or an autoscaler while something is wrong with a node or it is on its way out. */
export function isPassingTaint(taint: Taint): boolean {
  return PASSING_TAINT.test(taint.key) || isEndingTaint(taint);
}

export function isControlPlaneTaint({ key }: Taint): boolean {
  return /^node-role\.kubernetes\.io\/(control-?plane|master|etcd)$/.test(key);
}

/** Adds a healthy copy of a node to the world, running only the pods that every node gets. */
export function addNodeLike(world: World, model: Node, slots?: number, name = NEW_NODE): Node {
  const node: Node = {
    ...model,
    name,
    labels: HOSTNAME in model.labels ? { ...model.labels, [HOSTNAME]: name } : model.labels,
    cordoned: false,
    taints: model.taints.filter((taint) => !isPassingTaint(taint)),
    allocatable: slots ? { ...model.allocatable, pods: slots } : model.allocatable,
  };
  world.addNode(node);
  for (const pod of perNodePods(world, model)) world.place({ ...pod, nodeName: undefined }, node);
  return node;
}

/** Includes DaemonSet pods that found no room on the node: on a new one they come first. */
export function perNodePods(world: World, node: Node): Pod[] {
  const waiting = [...world.view.pods.unscheduledPerNode].filter((pod) => pinnedNodeOf(pod) === node.name);
  return [...world.podsOn(node).filter((pod) => isPerNode(pod) && !pod.deleted), ...waiting];
}

/** The one node that a pod's affinity names, as the DaemonSet controller writes it. */
export function pinnedNodeOf({ spec }: Pod): string | undefined {
  const names = spec.nodeAffinity?.map((term) => term.matchFields.find(({ operator }) => operator === 'In')?.values[0]);
  return names?.every((name) => name === names[0]) ? names[0] : undefined;
}
