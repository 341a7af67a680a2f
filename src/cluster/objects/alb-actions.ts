import { z } from 'zod';
import type { Labels } from '../selector.js';
import { countOrPercent, optionalText } from './meta.js';

/** AWS's controller takes a backend with this port for the name of an action, which an annotation defines. */
export const ACTION_PORT = 'use-annotation';
const ACTIONS = 'alb.ingress.kubernetes.io/actions.';
const CONDITIONS = 'alb.ingress.kubernetes.io/conditions.';

const actionSchema = z.object({
  type: z.string(),
  forwardConfig: z
    .object({
      targetGroups: z.array(
        z.object({ serviceName: optionalText, servicePort: countOrPercent.optional(), weight: z.number().optional() }),
      ),
    })
    .optional(),
});
type Action = z.infer<typeof actionSchema>;

function parseAction(json: string): Action | undefined {
  try {
    // The controller takes keys in any case, and many manifests capitalise them.
    return actionSchema.parse(JSON.parse(json.replace(/"[A-Z](?=\w*"\s*:)/g, (start) => start.toLowerCase())));
  } catch {
    return undefined;
  }
}

/** Only where an action leads is kept, and that it has conditions: those may hold a secret header. */
export function keepActions(all: Labels): Labels {
  const kept: Record<string, string> = {};
  for (const [key, value] of Object.entries(all)) {
    if (key.startsWith(ACTIONS)) kept[key] = JSON.stringify(parseAction(value) ?? {});
    else if (key.startsWith(CONDITIONS)) kept[key] = '';
  }
  return kept;
}

export function actionOf(annotations: Labels, name: string): Action | undefined {
  return parseAction(annotations[ACTIONS + name] ?? '');
}

export function hasConditions(annotations: Labels, name: string): boolean {
  return CONDITIONS + name in annotations;
}
