import { type ClusterEvent, latest } from '../../cluster/objects/on-demand.js';
import { namespaced, type Resource } from '../../cluster/resource.js';
import { finding, pendingFinding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { isProblem, type Unchecked } from '../../report/report.js';
import { kindRef, list, type Phrase, quoted, text } from '../../report/text.js';
import { count, duration } from '../../report/words.js';
import { MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import { type Check, type CheckInput, hasNoProblem, type Standing, type Subject, when } from '../subject.js';
import { isAffirmed, type Signal, signalsOf } from './conventions.js';
import { stuckDeleting } from './deletion.js';
import { describeExpiry, hasExpired, isLapsing, lapsing } from './expiry.js';
import { RESOURCE_FINDINGS } from './findings.js';
import { type AnyResource, discoveredResource } from './object.js';

interface ResourceEvidence {
  object: AnyResource;
  signals: readonly Signal[];
  events: readonly ClusterEvent[];
}

const SETTLING_TIME = 10 * MINUTE;
/** A phase spans a whole rollout, which takes longer than one reconciliation. */
const PHASE_SETTLING_TIME = 30 * MINUTE;

function said({ label, message }: Signal): Phrase {
  return message ? text`${label}: "${quoted(message, 300)}"` : label;
}

function saidWithAge(context: CheckContext, signal: Signal): Phrase {
  return text`${said(signal)}${signal.since ? ` (for ${duration(context.since(signal.since))})` : ''}`;
}

function settlingTime({ isPhase }: Signal): number {
  return isPhase ? PHASE_SETTLING_TIME : SETTLING_TIME;
}

const failing: Check<ResourceEvidence> = ({ context, object, signals }) => {
  const isOverdue = (signal: Signal): boolean =>
    signal.health === 'changing' && !object.suspended && context.since(signal.since) > settlingTime(signal);
  const [first, ...others] = [...signals.filter(({ health }) => health === 'failing'), ...signals.filter(isOverdue)];
  if (!first) return undefined;
  return finding('resource.failing', hasExpired(context, object) ? 'critical' : 'warning', object, {
    title: text`${kindRef(object)} reports ${saidWithAge(context, first)}.`,
    evidence: [...others.map((other) => text`Also ${said(other)}.`), ...describeExpiry(context, object)],
    advice: text`Those are its controller's own words; I have no deeper check for this kind. All that it says: ${kubectl('describe', object)}`,
    // The very same words from one kind of controller have one cause.
    cause: first.message ? [object.kind, first.label, first.message] : [object],
  });
};

function lags({ generation = 0, observedGeneration, suspended, deleted }: AnyResource): boolean {
  return observedGeneration !== undefined && observedGeneration < generation && !suspended && !deleted;
}

const notObserved: Check<ResourceEvidence> = ({ context, object }) => {
  if (!lags(object)) return undefined;
  return pendingFinding(
    'resource.not-observed',
    !context.isRecent(object.changedAt ?? object.created, SETTLING_TIME) && 'warning',
    object,
    {
      title: text`${kindRef(object)} is at generation ${object.generation}, but its controller has finished only ${object.observedGeneration}.`,
      advice: `Check that the controller for ${object.kind} objects runs.`,
      cause: [object.kind],
    },
  );
};

const warnings: Check<ResourceEvidence> = ({ context, object, signals, events, found }) => {
  const event = latest(events, ({ isWarning, last }) => isWarning && context.since(last) < 30 * MINUTE);
  if (!event) return undefined;
  // A status is newer than any event, so where it speaks clearly, it decides.
  const isDecided = isAffirmed(signals) || found.some(isProblem);
  return finding('resource.warnings', isDecided ? 'info' : 'warning', object, {
    title: text`${kindRef(object)} had a ${event.reason} warning ${context.ago(event.last)}: "${quoted(event.message, 300)}"`,
    evidence: event.count > 1 ? [`It came ${count(event.count, 'time')}.`] : [],
    advice: isDecided ? '' : text`I have no deeper check for this kind. All its events: ${kubectl('describe', object)}`,
  });
};

const suspended: Check<ResourceEvidence> = ({ object }) => {
  const title = text`${kindRef(object)} is suspended, so changes to it are not applied.`;
  return object.suspended ? finding('resource.suspended', 'info', object, { title, advice: '' }) : undefined;
};

const outOfSync: Check<ResourceEvidence> = ({ object }) => {
  if (!object.outOfSync) return undefined;
  return finding('resource.out-of-sync', 'info', object, {
    title: text`${kindRef(object)} is OutOfSync: what runs differs from its source.`,
    advice: 'Read the difference before you sync, since a sync undoes changes made by hand.',
    cause: [object.kind],
    notable: true,
  });
};

function doubtOf({ object, signals }: ResourceEvidence): Unchecked<Phrase> {
  const what = text`whether ${kindRef(object)} works`;
  const has = (wanted: Signal['health']): boolean => signals.some(({ health }) => health === wanted);
  if (has('changing')) return { what, why: 'it is still changing; ask again in a few minutes' };
  if (has('paused')) return { what, why: 'it is paused, and only its owners know whether that is on purpose' };
  const why = text`${signals.length > 0 ? 'I do not know what that status means' : 'it has no status that tells'}, and I have no check of my own for this kind. To see it all: ${kubectl('describe', object)}`;
  return { what, why };
}

/** A sweep reads no standing, so what keeps `why` from an all-clear must reach it as a note or a gap. */
const unsettled: Check<ResourceEvidence> = (input) => {
  const { context, object, signals } = input;
  const open = signals.filter(({ health }) => health !== 'well');
  const isChanging = open.some(({ health }) => health === 'changing');
  const isUnaccounted = open.length === signals.length && !isChanging;
  // A change of unknown age may have been stuck for days.
  const mayHideFault = (signal: Signal): boolean =>
    signal.health === 'changing'
      ? signal.since === undefined && !context.isRecent(object.created, settlingTime(signal))
      : signal.health === 'unclear' && (signal.isPhase || isUnaccounted);
  const gap = object.suspended ? undefined : open.find(mayHideFault);
  const told = gap ?? open.find(({ health }) => health !== 'unclear') ?? open[0];
  if (!told) return undefined;
  const { what, why } = doubtOf(input);
  if (gap) context.skip(what, why);
  return finding('resource.unsettled', 'info', object, {
    title: text`${kindRef(object)} reports ${saidWithAge(context, told)}.`,
    advice: '',
    cause: [object.kind, told.label],
    transient: isChanging,
    notable: true,
  });
};

function standing(input: CheckInput<ResourceEvidence>): Standing {
  const { signals } = input;
  const state = signals.length > 0 ? `it reports ${list(signals.map(({ label }) => label))}` : 'it exists';
  return isAffirmed(signals) ? { state } : { state, doubt: doubtOf(input) };
}

/** A subject that reads only what most kinds have in common. */
export function conventionalSubject(
  resource: Resource<AnyResource>,
  ...shortNames: string[]
): Subject<AnyResource, ResourceEvidence> {
  return {
    resource,
    shortNames,
    noun: resource.kind,
    needs: [],
    findings: RESOURCE_FINDINGS,
    suspect: (object, context) =>
      !isAffirmed(signalsOf(object)) ||
      lags(object) ||
      object.outOfSync ||
      object.deleted !== undefined ||
      isLapsing(context, object),
    gather: async (object, reader) => ({ object, signals: signalsOf(object), events: await reader.events(object) }),
    checks: [
      ({ context, object }) => stuckDeleting(context, object),
      failing,
      when<ResourceEvidence>(hasNoProblem, ({ context, object }) => lapsing(context, object)),
      when(hasNoProblem, notObserved),
      warnings,
      when(hasNoProblem, unsettled),
      outOfSync,
      suspended,
    ],
    standing,
  };
}

/** For every kind outside the registry. Its objects come from discovery, never from the view. */
export const anyResource = conventionalSubject(discoveredResource(namespaced('v1', 'object')));
