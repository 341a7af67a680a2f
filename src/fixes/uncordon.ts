import { z } from 'zod';
import { isTrue } from '../cluster/objects/meta.js';
import { isControlPlane, isNotReady, type Node } from '../cluster/objects/node.js';
import { isUnscheduled } from '../cluster/objects/pod.js';
import { kubectl } from '../report/kubectl.js';
import { describeRef } from '../report/ref.js';
import { list, type Phrase, quoted, text } from '../report/text.js';
import { count } from '../report/words.js';
import { CORDON_TAINT } from '../scheduling/filters/taints.js';
import { Fit } from '../scheduling/fit.js';
import { isControlPlaneTaint, isEndingTaint } from '../scheduling/new-node.js';
import { World } from '../scheduling/world.js';
import { lastWrite } from '../subjects/change/observe.js';
import { timeOfDay } from '../subjects/change/wording.js';
import type { CheckContext } from '../subjects/context.js';
import { isBeingRemoved } from '../subjects/node/removal.js';
import { present } from '../util/collections.js';
import type { Planner } from './plan.js';
import { Refusal } from './refusal.js';

export const cordonPatchSchema = z.strictObject({ spec: z.strictObject({ unschedulable: z.boolean() }) });

const MOST_SIMULATED = 200;

function describeArrivals({ view }: CheckContext, node: Node): string {
  const waiting = view.all('Pod').filter((pod) => isUnscheduled(pod) && pod.spec.gates.length === 0);
  if (view.whyUnseen('Pod')) return 'I could not see whether a pod waits for it.';
  if (waiting.length === 0) return 'No pod is Pending now.';
  const world = new World(view);
  const open = { ...node, cordoned: false, taints: node.taints.filter(({ key }) => key !== CORDON_TAINT.key) };
  world.addNode(open);
  const tried = waiting.sort((a, b) => b.spec.priority - a.spec.priority).slice(0, MOST_SIMULATED);
  let placed = 0;
  for (const pod of tried) {
    if (!new Fit(pod, world).fitsOn(open)) continue;
    world.place(pod, open);
    placed++;
  }
  if (waiting.length === 1) return `The one Pending pod would ${placed ? '' : 'not '}fit on it.`;
  const among = `${tried.length < waiting.length ? 'first ' : ''}${count(tried.length, 'Pending pod')}`;
  return `Of the ${among}, ${placed || 'none'} would fit on it.`;
}

function describeCordon({ now }: CheckContext, { trail }: Node): Phrase {
  const write = lastWrite(trail?.writes, 'unschedulable');
  const who = write
    ? text`${quoted(write.manager, 128)} cordoned it${write.at ? ` at ${timeOfDay(write.at, now)}` : ''}`
    : 'I cannot see who cordoned it';
  return text`${who}. If it is being drained or repaired, the pods that land on it are evicted again.`;
}

/** Cordoning is only ever the undoing of an uncordon. */
export const planUncordon: Planner<Node> = ({ context }, node, { patch }) => {
  const { unschedulable } = cordonPatchSchema.parse(patch).spec;
  const name = describeRef(node);
  if (isControlPlane(node) || node.taints.some(isControlPlaneTaint))
    throw new Refusal(`${name} is part of the control plane`);
  if (unschedulable === node.cordoned)
    throw new Refusal(`${name} is ${unschedulable ? 'cordoned already' : 'not cordoned'}`);
  if (unschedulable)
    return {
      label: 'Cordon the node again',
      effect: 'It takes no new pod. The pods on it stay.',
      risks: [],
      command: kubectl('cordon', node),
    };
  if (isBeingRemoved(node)) throw new Refusal(`${name} is being removed`);
  if (node.taints.some(isEndingTaint)) throw new Refusal(`${name} is about to be shut down`);
  const troubles = Object.keys(node.conditions).filter(
    (type) => /Pressure$|Unavailable$|Problem$|Deadlock$|^Readonly/.test(type) && isTrue(node.conditions[type]),
  );
  return {
    label: 'Uncordon the node',
    effect: `It takes new pods again. ${describeArrivals(context, node)}`,
    risks: present<Phrase>([
      isNotReady(node) && 'It is not Ready, and runs no new pod until it is.',
      troubles.length > 0 && text`It reports ${quoted(list(troubles))}, which may be why it was cordoned.`,
      describeCordon(context, node),
    ]),
    isFutile: isNotReady(node),
    command: kubectl('uncordon', node),
  };
};
