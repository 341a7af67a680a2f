import { isNotReady, type Node } from '../../cluster/objects/node.js';
import { type ClusterEvent, latest } from '../../cluster/objects/on-demand.js';
import { finding } from '../../report/finding.js';
import { quoted, type Text, text } from '../../report/text.js';
import { count, duration } from '../../report/words.js';
import { groupBy, maxBy, sum } from '../../util/collections.js';
import { HOUR, MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import type { Check } from '../subject.js';
import type { NodeEvidence } from './subject.js';

/** How long events are kept by default. */
const LATELY = HOUR;
const SETTLED = 30 * MINUTE;
/** A machine that joins or boots may restart its kubelet several times. */
const ONE_START = 5 * MINUTE;
const MANY_LOSSES = 3;
/** An event's count may run for months, and then holds every planned reboot. */
const WIDEST_GAP = 6 * HOUR;
const MORE_THAN_REBOOTS = 10;

function isSinceJoining({ created = 0 }: Node, time: number): boolean {
  return time > created + ONE_START;
}

/** Only such a node's events are worth a read. */
export function changedLately(context: CheckContext, node: Node): boolean {
  const since = node.conditions.Ready?.since;
  return context.isRecent(since, LATELY) && isSinceJoining(node, since ?? 0);
}

function total(events: readonly ClusterEvent[]): number {
  return sum(events, (event) => event.count);
}

function describeWarnings(events: readonly ClusterEvent[]): Text[] {
  const warnings = events.filter(({ isWarning, reason }) => isWarning && reason !== 'NodeNotReady');
  return [...groupBy(warnings, ({ reason }) => reason)]
    .sort(([, a], [, b]) => total(b) - total(a))
    .slice(0, 2)
    .map(
      ([reason, same]) =>
        text`${quoted(reason)}, ${count(total(same), 'time')}: "${quoted(latest(same, () => true)?.message ?? '', 200)}"`,
    );
}

export const flapping: Check<NodeEvidence> = ({ context, node, events }) => {
  // A change of readiness leaves an event, so a dump with none was taken without them.
  if (events.length === 0 && changedLately(context, node) && !isNotReady(node))
    context.skipAside('whether nodes that became ready lately keep losing readiness', 'I saw no events of theirs');
  const recent = events.filter(({ last }) => context.isRecent(last, LATELY) && isSinceJoining(node, last));
  const reports = recent.filter(({ reason }) => reason === 'NodeNotReady');
  // The kubelet and the node controller may each report the same loss.
  const losses = maxBy([...groupBy(reports, ({ source }) => source).values()], total) ?? [];
  const times = total(losses);
  const first = Math.min(...losses.map((event) => event.first));
  const last = Math.max(...losses.map((event) => event.last));
  if (times < MANY_LOSSES || last - first < ONE_START) return undefined;
  const tally = `${count(times, 'time')} in ${duration(context.since(first))}, last ${context.ago(last)}`;
  const isUnsettled = context.isRecent(node.conditions.Ready?.since, SETTLED);
  if (!isUnsettled || (last - first) / (times - 1) > WIDEST_GAP) {
    if (isUnsettled && times >= MORE_THAN_REBOOTS)
      context.skip(`whether ${node.name} stays ready`, 'its events do not say how many of its losses are recent');
    return finding('node.flapping', 'info', node, { title: `${node.name} has lost readiness ${tally}.`, advice: '' });
  }
  const isOutOfMemory = recent.some(({ reason }) => reason === 'SystemOOM');
  return finding('node.flapping', 'warning', node, {
    title: `${node.name} keeps losing readiness: ${tally}.`,
    evidence: [
      `It holds ${count(context.view.pods.on(node.name).length, 'pod')}. Each loss can take a pod out of its Services.`,
      ...describeWarnings(recent),
    ],
    advice: isOutOfMemory
      ? 'The machine runs out of memory. Find the pods on it that use more than they request, and give them limits.'
      : "Read the kubelet's log on that node, from just before the last loss.",
    causedBy: [{ objects: [node], ids: ['node.not-ready'] }],
  });
};
