import type { Pod } from '../../cluster/objects/pod.js';
import type { Claim } from '../../cluster/objects/storage.js';
import type { ClusterView } from '../../cluster/view.js';
import { list, type Phrase, ref, text } from '../../report/text.js';
import { claimsOf } from '../../scheduling/claims.js';
import { unique } from '../../util/collections.js';

/** Claims that someone has deleted, and that last only while a pod uses them. */
export function doomedClaims(view: ClusterView, pods: readonly Pod[]): Claim[] {
  const uses = pods.flatMap((pod) => claimsOf(pod, view));
  return unique(uses.flatMap(({ claim, ephemeral }) => (claim?.deleted && !ephemeral ? claim : [])));
}

export function describeDoom(claims: readonly Claim[]): Phrase | undefined {
  if (claims.length === 0) return undefined;
  return text`Someone has deleted claim ${list(claims.map(ref), 3)}, which lasts only until its pod stops. Its data is then DELETED, unless the volume's reclaim policy is Retain.`;
}
