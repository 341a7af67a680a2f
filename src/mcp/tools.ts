import { z } from 'zod';
import { checkName, readSince } from '../commands/flags.js';
import { tidyWords } from '../commands/grammar.js';
import { readSelector, spellSelector } from '../commands/label-selector.js';
import { withOperands } from '../commands/operands.js';
import { NoAnswer } from '../report/no-answer.js';
import { clip } from '../report/words.js';
import type { ClusterCommand } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { present } from '../util/collections.js';

function word(description: string): z.ZodString {
  return z
    .string()
    .max(1000)
    .regex(/^[A-Za-z0-9][!-~]*$/, 'expected one word that starts with a letter or a digit')
    .describe(description);
}

const FORMS = 'as NAME, KIND/NAME or NAMESPACE/NAME';
const namespace = word('Without it, every namespace is searched.').optional();
const detail = z.boolean().describe('Adds every node, effect and affected object, or more lines.').optional();
const node = word('A node. Without it, all nodes.').optional();

export interface Arguments {
  name?: string;
  from?: string;
  to?: string;
  namespace?: string;
  selector?: string;
  container?: string;
  since?: string;
  maxPods?: number;
  detail?: boolean;
}

/** Strict, because a misspelt argument that was passed over would answer another question. */
export const TOOL_INPUTS: Record<ClusterCommand, z.ZodType<Arguments>> = {
  triage: z.strictObject({ namespace, detail }),
  why: z.strictObject({
    name: word(`An object of any kind, ${FORMS}, such as deploy/web. Or a hostname or URL.`),
    namespace,
    detail,
  }),
  'why-pending': z.strictObject({
    name: word(`A pod or workload, ${FORMS}. Without it, every Pending pod.`).optional(),
    namespace,
    detail,
  }),
  capacity: z.strictObject({
    name: node,
    maxPods: z.int().min(1).max(10_000).describe('Tries another limit of pods for each node.').optional(),
    detail,
  }),
  hpa: z.strictObject({
    name: word('An HPA, or the workload that it scales. Without it, all HPAs.').optional(),
    namespace,
    detail,
  }),
  'why-no-scale-down': z.strictObject({ name: node, detail }),
  'can-drain': z.strictObject({
    name: word('A node. Give this or the selector.').optional(),
    selector: z.string().min(1).max(1000).describe("Node labels, in kubectl's syntax: pool=blue,!spot").optional(),
    detail,
  }),
  controllers: z.strictObject({ name: word('One controller, such as deployment.').optional(), detail }),
  reach: z.strictObject({
    from: word(`A pod or workload, ${FORMS}.`),
    to: word('A Service, pod or workload, with :PORT if it matters, such as db:5432.'),
    namespace,
    detail,
  }),
  changes: z.strictObject({
    name: word(`An object, ${FORMS}.`).optional(),
    since: word('How far back to look, such as 30m or 2d. The default is 1h.').optional(),
    namespace,
    detail,
  }),
  logs: z.strictObject({
    name: word(`A pod or workload, ${FORMS}.`),
    container: word('Without it, the one that is failing.').optional(),
    namespace,
    detail,
  }),
  events: z.strictObject({ name: word(`An object, ${FORMS}.`).optional(), namespace, detail }),
};

/** A call means what the same command means in a terminal. Throws NoAnswer. */
export function requestOf(command: ClusterCommand, given: Arguments): Request {
  const { name, from, to, namespace, selector, container, since, maxPods, detail } = given;
  if (selector && readSelector(selector).rest.trim())
    throw new NoAnswer(`"${clip(selector, 80)}" is more than a label selector. Put commas between its parts.`);
  if (selector && name) throw new NoAnswer('can-drain takes a node or a selector, not both.');
  const flags = {
    namespace: namespace && checkName('namespace name', namespace.toLowerCase()),
    container: container && checkName('container name', container.toLowerCase()),
    since: since === undefined ? undefined : readSince(since.toLowerCase()),
    selector: selector && spellSelector(readSelector(selector).requirements),
  };
  return withOperands({ command, ...flags, maxPods, detail }, present([name, from, to]).flatMap(tidyWords));
}
