import { type ObjectRef, refOf } from './ref.js';
import type { Fix, Severity } from './report.js';
import type { Phrase } from './text.js';

/** Each subject adds its own ids here, with what they mean. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging
export interface FindingMeanings {}
export type FindingId = keyof FindingMeanings;

/** What tells one cause from another with the same id. A pod in it stands for its workload. */
export type CauseKey = readonly (string | number | boolean | ObjectRef | undefined)[];

/** Where a finding's cause may lie: in a problem of one of these objects, with one of these ids if any are given. */
export interface PossibleCause {
  objects: readonly ObjectRef[];
  ids?: readonly FindingId[];
}

/** A question that looks closer. */
export interface NextQuestion extends Partial<ObjectRef> {
  command: 'why' | 'capacity' | 'hpa' | 'why-no-scale-down' | 'controllers' | 'logs' | 'events';
}

export type OfferedFix = Fix<Phrase>;

/** The last change that could bear on a problem, from just before it began. */
export interface PrecedingChange {
  type: string;
  object: ObjectRef;
  revision?: number;
  restores?: number;
  differences: readonly { container?: string; field: string; key?: string; before?: string }[];
}

export interface Finding {
  id: FindingId;
  severity: Severity;
  /** Where the fault shows. */
  object: ObjectRef;
  /** The object to change, where that is another. */
  culprit?: ObjectRef;
  /** Every object with this one cause. Merging keeps them all. */
  affected: ObjectRef[];
  cause: CauseKey;
  /** The first of these that turns out to have a problem makes this finding its effect. */
  causedBy?: PossibleCause[];
  title: Phrase;
  /** The title once several objects share the cause. */
  titleForMany?(objects: readonly ObjectRef[]): Phrase;
  evidence: Phrase[];
  /** Preformatted lines: part of a log, a plan. */
  excerpt?: Phrase;
  advice: Phrase;
  fixes: OfferedFix[];
  precededBy?: PrecedingChange;
  /** Whether a pod template can bring this about, where its id does not settle that. */
  ofTemplate?: boolean;
  /** For an OOM kill, what the container's samples show. */
  killPattern?: 'leak' | 'spike' | 'too-small' | 'unclear';
  next?: NextQuestion;
  /** The object's logs and events are worth a look. */
  hasRecords?: boolean;
  /** The object is between two states: no problem yet, and not healthy either. */
  transient?: boolean;
  /** No problem, but a sweep mentions it. */
  notable?: boolean;
  /** Parts of this finding that have ids of their own. Its text tells them, so only JSON lists them. */
  facets?: Finding[];
  /** The changes that the scheduling model has proven, smallest first. */
  remedies?: { changes: { type: string; resource?: string; containers?: Record<string, number> }[]; node: ObjectRef }[];
}

export type FindingParts = Pick<Finding, 'title' | 'advice'> & Partial<Omit<Finding, 'id' | 'severity' | 'object'>>;

/** Unless `parts` says otherwise, the cause is particular to the object. */
export function finding(id: FindingId, severity: Severity, object: ObjectRef, parts: FindingParts): Finding {
  const own = refOf(object);
  const { affected = [own], cause = [own], evidence = [], fixes = [] } = parts;
  return { ...parts, id, severity, object: own, affected, cause, evidence, fixes };
}

/** A problem of this severity once `overdue`, and until then only a passing state. */
export function pendingFinding(
  id: FindingId,
  overdue: Severity | false,
  object: ObjectRef,
  parts: FindingParts,
): Finding {
  return finding(id, overdue || 'info', object, { ...parts, transient: !overdue });
}
