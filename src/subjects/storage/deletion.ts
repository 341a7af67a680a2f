import type { Pod } from '../../cluster/objects/pod.js';
import type { Claim, PersistentVolume } from '../../cluster/objects/storage.js';
import { pendingFinding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { list, type Phrase, ref, text } from '../../report/text.js';
import { MINUTE } from '../../util/time.js';
import type { Check } from '../subject.js';
import type { ClaimEvidence } from './claim.js';
import { usersOf } from './users.js';

const IN_USE = 'kubernetes.io/pvc-protection';

function advise(claim: Claim, volume: PersistentVolume | undefined, users: readonly Pod[]): Phrase {
  if (!claim.volumeName) return 'It goes once nothing uses it.';
  if (volume?.reclaimPolicy === 'Retain')
    return `It goes once nothing holds it. Its data stays on volume ${volume.name}, whose reclaim policy is Retain.`;
  const isHeldByPods = users.length > 0 && claim.finalizers.every((name) => name === IN_USE);
  const when = isHeldByPods
    ? `${users.length > 1 ? 'the last of those pods' : 'that pod'} stops, even to be replaced`
    : 'the claim goes';
  const risk = volume?.reclaimPolicy
    ? `Its data is deleted when ${when}: the volume's reclaim policy is ${volume.reclaimPolicy}.`
    : `Its data may be deleted when ${when}: I could not see the volume's reclaim policy.`;
  const target = { kind: 'PersistentVolume', name: claim.volumeName };
  return text`${risk} To keep the data, first run: ${kubectl('patch', target, '-p', '{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}')}`;
}

export const beingDeleted: Check<ClaimEvidence> = ({ context, claim }) => {
  if (!claim.deleted) return undefined;
  const users = usersOf(claim, context.view);
  const holder =
    users.length > 0 ? text`${list(users.map(ref))} still uses it` : `the finalizer ${list(claim.finalizers)} holds it`;
  return pendingFinding('pending.volume', !context.isRecent(claim.deleted, MINUTE) && 'warning', claim, {
    title: text`Claim ${ref(claim)} is being deleted, but ${holder}.`,
    advice: advise(claim, context.view.get('PersistentVolume', claim.volumeName ?? ''), users),
    cause: [claim, 'deleted'],
  });
};
