import { type Condition, isTrue } from '../../cluster/objects/meta.js';
import { latest } from '../../cluster/objects/on-demand.js';
import type { Claim } from '../../cluster/objects/storage.js';
import { finding, pendingFinding } from '../../report/finding.js';
import { list, quoted, quotedClause, ref, type Text, text } from '../../report/text.js';
import { amount, count, duration } from '../../report/words.js';
import { MINUTE } from '../../util/time.js';
import { reportsFailure } from '../resource/conventions.js';
import type { Check } from '../subject.js';
import type { ClaimEvidence } from './claim.js';
import { usersOf } from './users.js';

const PATIENCE = 10 * MINUTE;

export function resizeFailure({ conditions }: Claim): [string, Condition] | undefined {
  return Object.entries(conditions).find(([type, condition]) => reportsFailure(type, condition));
}

/** The sizes tell, since a resize that nothing has taken up has no condition. */
export function isGrowing({ bound, deleted, size, capacity }: Claim): boolean {
  return bound && !deleted && capacity !== undefined && capacity < size;
}

function describeSizes(claim: Claim): Text {
  return text`Claim ${ref(claim)} asks for ${amount('storage', claim.size)} and still has ${amount('storage', claim.capacity ?? 0)}`;
}

const awaitsFileSystem: Check<ClaimEvidence> = ({ context, claim }) => {
  const pods = usersOf(claim, context.view).filter(({ phase }) => phase === 'Running');
  if (pods.length === 0) {
    context.knows('Pod', claim.namespace);
    const title = text`${describeSizes(claim)}: its file system grows when a pod next mounts it.`;
    return finding('storage.resize', 'info', claim, { title, advice: '' });
  }
  // The kubelet can do nothing before a pod mounts the volume.
  const mounted = Math.min(...pods.map(({ created = 0 }) => created));
  const since = Math.max(claim.conditions.FileSystemResizePending?.since ?? 0, mounted);
  const isOverdue = !context.isRecent(since, PATIENCE);
  return pendingFinding('storage.resize', isOverdue && 'warning', claim, {
    title: text`${describeSizes(claim)}: the disk has grown, but its file system has waited for ${duration(context.since(since))}.`,
    advice: isOverdue
      ? text`Restart ${list(pods.map(ref))} when a short stop is safe: the file system grows when the volume is mounted again.`
      : '',
  });
};

const awaitsDriver: Check<ClaimEvidence> = ({ context, claim, events }) => {
  const { Resizing } = claim.conditions;
  const since = Resizing?.since ?? latest(events, ({ reason }) => /Resiz|Expand/.test(reason))?.first;
  // A claim that was bound to a smaller volume by name looks the same.
  if (since === undefined && !Resizing)
    return finding('storage.resize', 'info', claim, {
      title: text`${describeSizes(claim)}, and I see no resize under way.`,
      advice: "If someone asked for one, check that the CSI driver's resizer runs.",
      notable: true,
    });
  // An older failure is that of an earlier resize.
  const failure = latest(events, ({ reason, last }) => reason === 'VolumeResizeFailed' && last >= (since ?? 0));
  const isOverdue = !context.isRecent(since, PATIENCE);
  const state = failure ? 'is failing' : isTrue(Resizing) ? 'has not finished' : 'has not been taken up';
  const advice = failure
    ? 'Fix what that message names; the driver tries again by itself.'
    : "Check that the CSI driver's resizer runs, and read its log.";
  return pendingFinding('storage.resize', isOverdue && 'warning', claim, {
    title: text`${describeSizes(claim)}: the resize${since ? `, begun ${context.ago(since)},` : ''} ${state}.`,
    evidence: failure
      ? [
          text`The driver said ${count(failure.count, 'time')}, last ${context.ago(failure.last)}: "${quoted(failure.message)}"`,
        ]
      : [],
    advice: isOverdue ? advice : '',
  });
};

export const resize: Check<ClaimEvidence> = (input) => {
  const { claim } = input;
  const [type, failure] = resizeFailure(claim) ?? [];
  if (failure)
    return finding('storage.resize', 'warning', claim, {
      title: text`Claim ${ref(claim)} reports ${type}: ${quotedClause(failure.message || failure.reason, 300)}.`,
      evidence: isGrowing(claim) ? [text`${describeSizes(claim)}.`] : [],
      advice: 'The volume keeps its old size and settings until its driver accepts the change.',
    });
  if (!isGrowing(claim)) return undefined;
  return isTrue(claim.conditions.FileSystemResizePending) ? awaitsFileSystem(input) : awaitsDriver(input);
};
