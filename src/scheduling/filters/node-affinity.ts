import type { Node } from '../../cluster/objects/node.js';
import type { PodSpec } from '../../cluster/objects/pod-spec.js';
import { matches, matchesNode } from '../../cluster/selector.js';
import type { Filter } from '../obstacle.js';

export function selectsNode(spec: Pick<PodSpec, 'nodeSelector' | 'nodeAffinity'>, node: Node): boolean {
  return matches(spec.nodeSelector, node.labels) && matchesNode(spec.nodeAffinity, node);
}

export const nodeAffinity: Filter = {
  plugin: 'NodeAffinity',
  prepare({ spec }) {
    if (spec.nodeSelector.length === 0 && !spec.nodeAffinity) return undefined;
    return (node, found) => selectsNode(spec, node) || found.push({ cause: 'node-affinity' });
  },
};
