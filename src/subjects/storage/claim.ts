import { type ClusterEvent, latest } from '../../cluster/objects/on-demand.js';
import { type Claim, claims } from '../../cluster/objects/storage.js';
import { finding, pendingFinding } from '../../report/finding.js';
import { capitalised, quoted, ref, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { whyUnbound } from '../../scheduling/filters/volume-binding.js';
import { MINUTE } from '../../util/time.js';
import type { Check, Subject } from '../subject.js';
import { beingDeleted } from './deletion.js';
import { STORAGE_FINDINGS } from './findings.js';
import { isGrowing, resize, resizeFailure } from './resize.js';
import { usersOf } from './users.js';

export interface ClaimEvidence {
  claim: Claim;
  events: readonly ClusterEvent[];
}

const lost: Check<ClaimEvidence> = ({ claim }) => {
  if (claim.phase !== 'Lost') return undefined;
  const words = {
    title: text`Claim ${ref(claim)} has lost its volume ${claim.volumeName}.`,
    advice: 'Restore that PersistentVolume. A new claim would start empty.',
    cause: [claim, 'lost'],
  };
  return finding('pending.volume', 'critical', claim, {
    ...words,
    facets: [finding('storage.claim-lost', 'critical', claim, words)],
  });
};

const unbound: Check<ClaimEvidence> = ({ context, claim, events }) => {
  const { view } = context;
  if (claim.bound || claim.deleted || claim.phase === 'Lost') return undefined;
  const failure = latest(events, ({ reason }) => reason === 'ProvisioningFailed');
  const waitsForPod =
    view.get('StorageClass', claim.className ?? '')?.waitsForPod ??
    events.some(({ reason }) => /^WaitFor/.test(reason));
  if (waitsForPod && !claim.selectedNode && !failure) {
    const title = text`Claim ${ref(claim)} gets its volume only once a pod that uses it is scheduled.`;
    return finding('pending.volume', 'info', claim, { title, advice: '' });
  }
  // Without its class, nothing tells a claim that is stuck from one that waits for its first pod.
  if (!failure && claim.className && !context.knows('StorageClass')) return undefined;
  const { problem, advice, key } = whyUnbound(claim, view);
  return pendingFinding(
    'pending.volume',
    failure || !context.isRecent(claim.created, MINUTE) ? 'critical' : false,
    claim,
    {
      title: text`${capitalised(problem)}.`,
      evidence: failure ? [text`${context.ago(failure.last)}: "${quoted(failure.message)}"`] : [],
      advice,
      cause: key,
    },
  );
};

export const claimSubject: Subject<Claim, ClaimEvidence> = {
  resource: claims,
  shortNames: ['pvc'],
  noun: 'claim',
  needs: [],
  findings: STORAGE_FINDINGS,
  suspect: (claim) =>
    !claim.bound ||
    claim.phase === 'Lost' ||
    claim.deleted !== undefined ||
    isGrowing(claim) ||
    resizeFailure(claim) !== undefined,
  gather: async (claim, reader) => ({
    claim,
    events: claim.bound && !isGrowing(claim) ? [] : await reader.events(claim),
  }),
  checks: [beingDeleted, lost, unbound, resize],
  related: (claim, { view }) => usersOf(claim, view),
  standing: ({ context, claim }) => ({
    state: `it is ${claim.bound ? `bound to ${claim.volumeName}` : 'not bound yet'}, and used by ${count(usersOf(claim, context.view).length, 'pod')}`,
  }),
};
