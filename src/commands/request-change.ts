import type { Meta } from '../cluster/objects/meta.js';
import { WORKLOAD_KINDS } from '../cluster/objects/workload.js';
import { workloadBehind } from '../cluster/ownership.js';
import { Refusal } from '../fixes/refusal.js';
import { PLANNERS, planFix } from '../fixes/registry.js';
import { type Draft, shownOnly } from '../report/draft.js';
import { NoAnswer } from '../report/no-answer.js';
import { describeRef, refOf } from '../report/ref.js';
import type { Intent } from '../report/report.js';
import { kindRef, list, text } from '../report/text.js';
import type { CommandContext, Preset } from './context.js';
import { askedNode, lookUp } from './lookup.js';
import { choiceOf } from './takes.js';

/** A pod or a ReplicaSet stands for the workload above it. */
function askedWorkload(command: CommandContext): Meta {
  const { request, view } = command;
  if (!request.name)
    throw new NoAnswer(
      `${request.command} needs a workload, as in: ${request.command} deploy/web${request.command === 'scale' ? ' 5' : ''}`,
    );
  const named = lookUp(command, [...WORKLOAD_KINDS, 'Pod'], 'workload');
  const above = named.kind === 'ReplicaSet' && named.owner && { ...named.owner, namespace: named.namespace };
  const workload = view.find(above || workloadBehind(view, named)) ?? named;
  // A name that only resembles one of its pods' is too little to change it by.
  if (named.name !== request.name && request.kind !== 'Pod') {
    const choice = choiceOf({ ...request, ...refOf(workload), orNamespace: undefined });
    throw new NoAnswer(`Nothing is called ${request.name}. Did you mean: ${choice.label}`, [choice]);
  }
  if (workload !== named)
    command.notes.push(text`This is about ${kindRef(workload)} as a whole, which ${kindRef(named)} is part of.`);
  return workload;
}

async function requested(command: CommandContext, object: Meta, intent: Omit<Intent, 'target'>): Promise<Draft> {
  const { kinds } = PLANNERS[intent.action];
  if (!kinds.some((kind) => kind === object.kind))
    throw new NoAnswer(
      `${command.request.command} takes a ${list(kinds, 3, 'or')}, and ${describeRef(object)} is none.`,
    );
  const { fix } = await planFix(command.reader, object, intent).catch((error: unknown) => {
    throw error instanceof Refusal ? new NoAnswer(`Nothing was changed: ${error.message}.`) : error;
  });
  return {
    ...shownOnly(text`${fix.label}: ${kindRef(object)}. Nothing has been changed yet.`),
    fix,
    subject: refOf(object),
  };
}

export const rollback: Preset = (command) => {
  const values = { revision: command.request.revision };
  return requested(command, askedWorkload(command), { action: 'workload.rollback', patch: {}, values });
};

export const restart: Preset = (command) =>
  requested(command, askedWorkload(command), { action: 'workload.restart', patch: {} });

export const scale: Preset = (command) => {
  const patch = { spec: { replicas: command.request.replicas } };
  return requested(command, askedWorkload(command), { action: 'workload.scale', patch });
};

export const uncordon: Preset = (command) => {
  const node = askedNode(command);
  if (!node) throw new NoAnswer('uncordon needs a node, as in: uncordon node-1');
  return requested(command, node, { action: 'node.uncordon', patch: { spec: { unschedulable: false } } });
};
