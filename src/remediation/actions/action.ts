import type { z } from 'zod';
import type { Kind } from '../../cluster/kinds.js';
import type { RemediationConfig } from '../../config/config.js';
import type { Patch, Path } from '../fields.js';

export interface FormField {
  path: Path;
  label: string;
  optional?: boolean;
}

/** What the approval mechanism needs to know about one kind of change. */
export interface Action {
  kinds: readonly Kind[];
  /** Everything that a patch may say. Nothing outside it is ever written. */
  patchSchema(ceilings: RemediationConfig['ceilings']): z.ZodType;
  /** The fields that are shown, written and restored, each as a whole. */
  fields(patch: Patch): Path[];
  /** Other fields that must not have changed since the card. */
  guards: readonly Path[];
  /** The numbers that a person may change. */
  form(patch: Patch): FormField[];
}
