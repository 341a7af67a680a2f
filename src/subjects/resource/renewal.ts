import { z } from 'zod';
import { timestampSchema, toTime } from '../../cluster/objects/meta.js';
import type { Resource } from '../../cluster/resource.js';
import type { AnyResource } from './object.js';

export interface Renewable extends AnyResource {
  /** When its controller means to renew it. */
  renews?: number;
}

const renewalSchema = z.object({ status: z.object({ renewalTime: timestampSchema }).catch({}) });
const trimmedSchema = z.looseObject({ status: z.looseObject({}) });

/** The same kind, read with its `status.renewalTime`. */
export function withRenewal(plain: Resource<AnyResource>): Resource<Renewable> {
  return {
    ...plain,
    trim: (raw) => {
      const trimmed = trimmedSchema.parse(plain.trim(raw));
      return { ...trimmed, status: { ...trimmed.status, ...renewalSchema.parse(raw).status } };
    },
    parse: (raw) => ({ ...plain.parse(raw), renews: toTime(renewalSchema.parse(raw).status.renewalTime) }),
  };
}
