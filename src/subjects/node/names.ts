import { hasNamedPool, type Node } from '../../cluster/objects/node.js';
import { isFinished } from '../../cluster/objects/pod.js';
import { list } from '../../report/text.js';
import { count } from '../../report/words.js';
import { present, unique } from '../../util/collections.js';
import type { CheckContext } from '../context.js';

/** A few nodes by name, many by their pool. */
export function describeNodes(nodes: readonly Node[]): string {
  const [first] = nodes;
  if (!first || nodes.length <= 2) return list(nodes.map(({ name }) => name));
  const onePool = hasNamedPool(first) && nodes.every(({ pool }) => pool === first.pool);
  return `${count(nodes.length, 'node')} ${onePool ? `in pool ${first.pool}` : `such as ${first.name}`}`;
}

/** A dump that lacks the nodes of its own pods cannot show where there is room. Says whether it does. */
export function noteMissingNodes(context: CheckContext): boolean {
  const { view } = context;
  const missing = unique(present(view.all('Pod').map((pod) => !isFinished(pod) && pod.nodeName))).filter(
    (name) => !view.get('Node', name),
  );
  const lacksSome = missing.length > 0 && view.has('Node');
  if (lacksSome)
    context.skip(
      `node ${list(missing, 3)}`,
      'pods in the dump run there; add the output of: kubectl get nodes -o json',
    );
  return lacksSome;
}
