import { type Finding, finding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { kindRef, quoted, text } from '../../report/text.js';
import { clockTime, duration } from '../../report/words.js';
import { present } from '../../util/collections.js';
import { DAY, MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import type { AnyResource } from './object.js';

/** A renewal may take this share of the time that was left for it, so a short-lived certificate is flagged in time. */
const RENEWAL_PATIENCE = { share: 0.1, least: 10 * MINUTE, most: DAY };

export function hasExpired(context: CheckContext, { expires, deleted }: AnyResource): boolean {
  return expires !== undefined && expires <= context.now && !deleted;
}

function isRenewalOverdue(context: CheckContext, { expires, renews, deleted }: AnyResource): boolean {
  if (expires === undefined || renews === undefined || deleted) return false;
  const { share, least, most } = RENEWAL_PATIENCE;
  return context.since(renews) > Math.min(most, Math.max(least, share * (expires - renews)));
}

export function isLapsing(context: CheckContext, object: AnyResource): boolean {
  return hasExpired(context, object) || isRenewalOverdue(context, object);
}

export function describeExpiry(context: CheckContext, { expires }: AnyResource): string[] {
  if (expires === undefined) return [];
  return [
    expires > context.now ? `It expires in ${duration(expires - context.now)}.` : `It expired ${context.ago(expires)}.`,
  ];
}

/** Dates outrank conditions, which stay as they were when their controller stops. */
export function lapsing(context: CheckContext, object: AnyResource): Finding | undefined {
  const { expires, renews, conditions } = object;
  if (expires === undefined || !isLapsing(context, object)) return undefined;
  const issuing = conditions.find(({ type, status }) => type === 'Issuing' && status === 'True');
  const attempt =
    issuing &&
    text`A renewal began ${context.ago(issuing.since)}, and has not finished${issuing.message ? text`: "${quoted(issuing.message, 300)}"` : '.'}`;
  const advice = issuing
    ? text`Find what its newest request waits for, starting from its events: ${kubectl('describe', object)}`
    : `No renewal is under way, so check that the controller for ${object.kind} objects runs.`;
  if (!hasExpired(context, object))
    return finding('resource.renewal-overdue', 'warning', object, {
      title: text`${kindRef(object)} expires in ${duration(expires - context.now)}, at ${clockTime(expires)}, and its renewal is ${duration(context.since(renews))} overdue.`,
      evidence: present([attempt]),
      advice,
    });
  return finding('resource.expired', 'critical', object, {
    title: text`${kindRef(object)} expired ${context.ago(expires)}, at ${clockTime(expires)}, so clients that verify it refuse it.`,
    evidence: present([attempt, isRenewalOverdue(context, object) && `Its renewal was due ${context.ago(renews)}.`]),
    advice,
  });
}
