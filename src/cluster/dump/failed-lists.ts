import { z } from 'zod';
import type { Place } from './layouts.js';

/** A list that a tool asked the API server for and did not get. */
export interface FailedList {
  /** The tool's word for the kind. */
  word: string | undefined;
  /** Absent where it asked for the whole cluster. */
  namespace?: string;
}

/** Sonobuoy records every query. Troubleshoot has a file for each kind, with its errors by namespace or in a list. */
const queriesSchema = z.array(
  z.object({ queryobj: z.string(), namespace: z.string().optional(), error: z.unknown().optional() }),
);
const errorsSchema = z.union([z.array(z.string()), z.record(z.string(), z.string())]).nullable();

/** A cluster that does not serve a kind has none of it. */
function isFailure(error: unknown): boolean {
  return Boolean(error) && !JSON.stringify(error).includes('could not find the requested resource');
}

export function failedLists(text: string, { word }: Place): FailedList[] {
  const record: unknown = JSON.parse(text.trim() || '[]');
  if (!word)
    return queriesSchema
      .parse(record)
      .flatMap(({ queryobj, namespace, error }) => (isFailure(error) ? { word: queryobj, namespace } : []));
  const errors = errorsSchema.parse(record) ?? [];
  return Object.entries(errors).flatMap(([key, error]) =>
    isFailure(error) ? { word, namespace: Array.isArray(errors) ? undefined : key } : [],
  );
}
