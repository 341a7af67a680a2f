import { z } from 'zod';
import {
  type Condition,
  type Meta,
  metadataSchema,
  NONE,
  optionalText,
  timestampSchema,
  toCondition,
  toMeta,
  toTime,
} from '../../cluster/objects/meta.js';
import { type Endpoint, groupOf, type Resource, resource } from '../../cluster/resource.js';
import { capitalised } from '../../report/text.js';
import { editsSchema, lastEdit } from './edits.js';

// Custom resources put anything under these names, and a field of another shape is simply no signal.
const anyText = optionalText.catch(undefined);
const anyTime = timestampSchema.catch(undefined);
const conditionSchema = z.object({
  type: z.string(),
  // Argo CD lists only the conditions that hold, and some operators write a boolean.
  status: z.coerce
    .string()
    .overwrite((word) => capitalised(word))
    .default('True'),
  reason: anyText,
  message: anyText,
  lastTransitionTime: anyTime,
});
const conditionList = z.array(conditionSchema).optional().catch(undefined);
const nestedConditions = z
  .array(z.object({ name: anyText, conditions: conditionList }))
  .optional()
  .catch(undefined);

const listenerSchema = z.object({
  name: z.string(),
  port: z.coerce.number().optional(),
  protocol: optionalText,
  hostname: optionalText,
  allowedRoutes: z.object({ namespaces: z.object({ from: optionalText }).optional() }).optional(),
});
export type Listener = z.infer<typeof listenerSchema>;

const schema = z.object({
  metadata: metadataSchema.extend({
    managedFields: editsSchema,
  }),
  spec: z
    .object({
      suspend: z.boolean().optional(),
      paused: z.boolean().optional(),
      listeners: z.array(listenerSchema).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
  status: z
    .object({
      observedGeneration: z.coerce.number().optional().catch(undefined),
      conditions: conditionList,
      parents: nestedConditions,
      listeners: nestedConditions,
      phase: anyText,
      state: anyText,
      message: anyText,
      health: z
        .union([z.string(), z.object({ status: anyText, message: anyText, lastTransitionTime: anyTime })])
        .optional()
        .catch(undefined),
      operationState: z
        .object({ phase: anyText, message: anyText, startedAt: anyTime, finishedAt: anyTime })
        .optional()
        .catch(undefined),
      sync: z.object({ status: anyText }).optional().catch(undefined),
      notAfter: anyTime,
      renewalTime: anyTime,
    })
    .catch({}),
});

/** A status field that holds one word. */
export interface Phase {
  field: 'phase' | 'state' | 'health' | 'sync' | 'last operation';
  value: string;
  message: string;
  since: number | undefined;
}

/** An object of any kind, reduced to what the usual status conventions say, and a Gateway's listeners. Nothing else of its spec is kept. */
export interface AnyResource extends Meta {
  generation: number | undefined;
  observedGeneration: number | undefined;
  changedAt: number | undefined;
  suspended: boolean;
  /** `listener` is set on those of a Gateway's listener, and is empty where its name is not known. */
  conditions: readonly (Condition & { type: string; listener?: string })[];
  listeners: readonly Listener[];
  phases: readonly Phase[];
  /** What runs is not what its source declares. */
  outOfSync: boolean;
  expires: number | undefined;
  /** When its controller means to renew it. */
  renews: number | undefined;
}

function build({ metadata, spec, status }: z.infer<typeof schema>, kind: string): AnyResource {
  const health = typeof status.health === 'string' ? { status: status.health } : status.health;
  const operation = status.operationState;
  const sync = status.sync?.status;
  const phases = [
    ['phase', status.phase, status.message, undefined],
    ['state', status.state, status.message, undefined],
    ['health', health?.status, health?.message, health?.lastTransitionTime],
    // Being in sync or out of it says nothing of health, but any other word may.
    ['sync', sync === 'Synced' || sync === 'OutOfSync' ? undefined : sync, '', undefined],
    ['last operation', operation?.phase, operation?.message, operation?.finishedAt ?? operation?.startedAt],
  ] as const;
  const typed = (conditions: z.infer<typeof conditionList> = []): (Condition & { type: string })[] =>
    conditions.map((raw) => ({ type: raw.type, ...toCondition(raw) }));
  return {
    ...toMeta(kind, metadata),
    generation: metadata.generation,
    observedGeneration: status.observedGeneration,
    changedAt: lastEdit(metadata.managedFields),
    suspended: Boolean(spec?.suspend ?? spec?.paused),
    conditions: [
      ...[status, ...(status.parents ?? [])].flatMap(({ conditions }) => typed(conditions)),
      ...(status.listeners ?? []).flatMap(({ name = '', conditions }) =>
        typed(conditions).map((one) => ({ ...one, listener: name })),
      ),
    ],
    listeners: spec?.listeners ?? NONE,
    phases: phases.flatMap(([field, value, message = '', since]) =>
      value ? [{ field, value, message, since: toTime(since) }] : [],
    ),
    outOfSync: sync === 'OutOfSync',
    expires: toTime(status.notAfter),
    renews: toTime(status.renewalTime),
  };
}

/** For a kind in the registry. */
export function addOnResource(endpoint: Endpoint): Resource<AnyResource> {
  return resource({ ...endpoint, optional: true, anyVersion: true }, schema, build);
}

/** For a kind that only discovery knows. Its group tells it from any kind of the same name. */
export function discoveredResource(endpoint: Endpoint): Resource<AnyResource> {
  const group = groupOf(endpoint.apiVersion) || undefined;
  return resource(endpoint, schema, (raw, kind) => ({ ...build(raw, kind), group }));
}
