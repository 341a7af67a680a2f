import { z } from 'zod';
import { leavesOf, valueAt } from '../fields.js';
import type { Action, FormField } from './action.js';

function between(least: number, most: number): z.ZodType<number> {
  const error = `expected a whole number from ${least} to ${most}`;
  return z.int({ error }).min(least, error).max(most, error);
}

const TARGET = ['spec', 'scaleTargetRef'];

export const hpaBehavior: Action = {
  kinds: ['HorizontalPodAutoscaler'],
  patchSchema(ceilings) {
    const policy = z.strictObject({
      type: z.enum(['Pods', 'Percent']),
      value: between(1, 10_000),
      periodSeconds: between(1, 1800),
    });
    const rules = z.strictObject({
      stabilizationWindowSeconds: between(0, ceilings.stabilizationWindowSeconds).optional(),
      selectPolicy: z.enum(['Max', 'Min']).optional(),
      tolerance: z.string().optional(),
      policies: z.array(policy).min(1).optional(),
    });
    return z.strictObject({
      spec: z.strictObject({ behavior: z.strictObject({ scaleUp: rules.optional(), scaleDown: rules.optional() }) }),
    });
  },
  // Patching one field defaults all the others, so only the whole block can be put back.
  fields: () => [['spec', 'behavior']],
  guards: [TARGET],
  form: (patch) =>
    leavesOf(patch).flatMap((path): FormField[] => {
      const direction = path[2] === 'scaleUp' ? 'Scale-up' : 'Scale-down';
      const unit = valueAt(patch, [...path.slice(0, -1), 'type']) === 'Pods' ? 'pods' : 'percent';
      const label = {
        stabilizationWindowSeconds: `${direction} window, in seconds`,
        value: `${direction} step, in ${unit}`,
        periodSeconds: `Period of that step, in seconds`,
      }[path.at(-1) ?? ''];
      return label ? [{ path, label }] : [];
    }),
};

const MIN = ['spec', 'minReplicas'];
const MAX = ['spec', 'maxReplicas'];

export const hpaBounds: Action = {
  kinds: ['HorizontalPodAutoscaler'],
  patchSchema({ maxReplicas: ceiling }) {
    const bounds = z
      .strictObject({ minReplicas: between(1, ceiling).optional(), maxReplicas: between(1, ceiling) })
      .refine(({ minReplicas = 1, maxReplicas }) => minReplicas <= maxReplicas, {
        path: ['minReplicas'],
        error: 'expected no more than the maximum',
      });
    return z.strictObject({ spec: bounds });
  },
  fields: () => [MIN, MAX],
  guards: [TARGET],
  form: () => [
    { path: MAX, label: 'Maximum replicas' },
    { path: MIN, label: 'Minimum replicas (empty leaves it as it is)', optional: true },
  ],
};
