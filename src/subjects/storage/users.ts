import { isFinished, type Pod } from '../../cluster/objects/pod.js';
import type { Claim } from '../../cluster/objects/storage.js';
import type { ClusterView } from '../../cluster/view.js';
import { claimsOf } from '../../scheduling/claims.js';

export function usersOf(claim: Claim, view: ClusterView): Pod[] {
  return view
    .all('Pod', claim.namespace)
    .filter((pod) => !isFinished(pod) && claimsOf(pod, view).some(({ name }) => name === claim.name));
}
