import type { Node } from '../../cluster/objects/node.js';
import { hasEnded, type Pod } from '../../cluster/objects/pod.js';
import { revisionOf, type Workload } from '../../cluster/objects/workload.js';
import { replicaSetsOf, revisionHashOf, siblingsOf, workloadOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import type { Finding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { keyOf } from '../../report/ref.js';
import { isProblem } from '../../report/report.js';
import { type Phrase, text } from '../../report/text.js';
import { getOrMake, present, unique } from '../../util/collections.js';
import type { CheckContext } from '../context.js';
import { blameSurroundings, isStruggling, NODE_FACTORS } from '../node/common-factor.js';
import { isLeftBehind } from '../workload/rollout.js';
import { isOnDeadNode, isServing } from '../workload/serving.js';
import { mayComeFromTemplate } from './template.js';

interface Split {
  /** Completes "Only its pods … fail". */
  where: string;
  others: string;
  advice: Phrase;
  /** Replicas share a node by chance often enough that the pod's own cause comes first. */
  mayBeChance?: boolean;
}

function byRevision(view: ClusterView, pod: Pod, failing: readonly Pod[], well: readonly Pod[]): Split | undefined {
  const workload = view.workload(workloadOf(view, pod));
  const hash = revisionHashOf(pod);
  if (
    !workload ||
    failing.some((one) => revisionHashOf(one) !== hash) ||
    well.some((one) => revisionHashOf(one) === hash)
  )
    return undefined;
  const [newest] = replicaSetsOf(view, workload);
  const isNewest = newest
    ? newest.name === pod.owner?.name
    : (workload.revisions.update ?? hash) === hash && well.every(({ created = 0 }) => created <= (pod.created ?? 0));
  if (!isNewest) return undefined;
  const good = view.get('ReplicaSet', well[0]?.owner?.name ?? '', pod.namespace);
  // A plain undo goes to the revision before, which may be a bad one too.
  const target = good && revisionOf(good) ? [`--to-revision=${revisionOf(good)}`] : [];
  return {
    where: newest && revisionOf(newest) ? `of the new revision ${revisionOf(newest)}` : 'of the new revision',
    others: 'of the old one',
    advice: text`Go back to the one that works: ${kubectl('rollout undo', workload, ...target)}`,
  };
}

function byPlace(context: CheckContext, failing: readonly Pod[], well: readonly Pod[]): Split | undefined {
  const { view } = context;
  // A container's own limit or config goes with it to any node.
  if (!failing.every((pod) => isStruggling(context, pod))) return undefined;
  const nodesOf = (pods: readonly Pod[]): Node[] =>
    unique(present(pods.map((pod) => view.get('Node', pod.nodeName ?? ''))));
  const [bad, good] = [nodesOf(failing), nodesOf(well)];
  const [first] = bad;
  // One pod shares everything with itself.
  if (!first || failing.length < 2 || good.length === 0) return undefined;
  const factor = NODE_FACTORS.find(
    ({ of, fewestNodes }) =>
      of(first) &&
      bad.length >= fewestNodes &&
      bad.every((node) => of(node) === of(first)) &&
      good.every((node) => of(node) && of(node) !== of(first)),
  );
  return (
    factor && {
      where: factor.describe(factor.of(first)),
      others: 'elsewhere',
      advice: factor.advice(first),
      mayBeChance: bad.length === 1,
    }
  );
}

function splits(): Map<string, (Split & { failing: Set<Pod>; well: number }) | null> {
  return new Map();
}

/** Deleting the pod moves it to the present template. That comes first only where it is a way back, and not an upgrade. */
function leftBehind({ revisions, strategy }: Workload, pod: Pod, found: Finding): Finding {
  const isManual = strategy.type === 'OnDelete';
  const why = `Its StatefulSet has since been changed, but ${isManual ? 'replaces a pod only when it is deleted' : 'never replaces a pod that is not ready'}.`;
  const upgrade = isManual
    ? 'Deleting the pod would also move it to the new template, so do that only if you mean to roll that out.'
    : text`Only if the change to the template cures this, delete the pod, which moves it to the new revision: ${kubectl('delete', pod)}`;
  return {
    ...found,
    title: text`${found.title} ${why}`,
    advice:
      revisions.update === revisions.current
        ? text`Delete the pod, and it comes back from the present template: ${kubectl('delete', pod)}\nIf it still fails: ${found.advice}`
        : text`${found.advice}\n${upgrade}`,
    cause: [...found.cause, 'left behind'],
  };
}

/** What a workload shows about one pod's problem: that its template has moved on, or what its failing pods share. */
export function amongSiblings(context: CheckContext, pod: Pod, found: Finding): Finding {
  const { view } = context;
  if (!isProblem(found) || !pod.owner) return found;
  const set = isLeftBehind(view, pod) && view.workload(workloadOf(view, pod));
  if (set) return leftBehind(set, pod, found);
  const ofTemplate = mayComeFromTemplate(found);
  const key = `${keyOf(workloadOf(view, pod))} ${revisionHashOf(pod)} ${ofTemplate}`;
  const split = getOrMake(context.once(splits), key, () => {
    const placed = [pod, ...siblingsOf(view, pod)].filter(
      (one) => one.nodeName && !hasEnded(one) && !isOnDeadNode(view, one),
    );
    const isWell = (one: Pod): boolean => isServing(view, one) && !isStruggling(context, one);
    const [well, failing] = [placed.filter(isWell), placed.filter((one) => !isWell(one))];
    const made =
      well.length > 0 && ((ofTemplate && byRevision(view, pod, failing, well)) || byPlace(context, failing, well));
    return made ? { ...made, failing: new Set(failing), well: well.length } : null;
  });
  const surroundings = { ...found, causedBy: [...(found.causedBy ?? []), ...blameSurroundings(context, pod)] };
  if (!split?.failing.has(pod)) return surroundings;
  const { where, others, advice, well, mayBeChance } = split;
  return {
    ...surroundings,
    title: text`${found.title} Only the pods ${where} fail; ${well} ${others} ${well === 1 ? 'is' : 'are'} ready.`,
    advice: mayBeChance
      ? text`${found.advice}\nIf that points to the node: ${advice}`
      : text`${advice}\nOtherwise: ${found.advice}`,
  };
}
