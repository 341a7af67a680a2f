import { HOST, object, workload } from '../../lab/objects.js';
import { ago, running, unready } from './dumps.js';

/** shop/db, with a pod and a claim for each of these nodes. `unreadyAt` and `deletedAt` are ordinals. */
export function statefulSet(nodes: string[], { unreadyAt = -1, deletedAt = -1, isLocal = false, spec = {} } = {}) {
  const replicas = nodes.length;
  const status = { readyReplicas: replicas - Number(unreadyAt >= 0), updatedReplicas: replicas };
  const set = workload('StatefulSet', 'shop/db', { replicas, status });
  Object.assign(
    set.spec,
    { podManagementPolicy: 'Parallel', volumeClaimTemplates: [{ metadata: { name: 'data' } }] },
    spec,
  );
  const members = nodes.flatMap((node, at) => {
    const claimName = `data-db-${at}`;
    const required = { nodeSelectorTerms: [{ matchExpressions: [{ key: HOST, operator: 'In', values: [node] }] }] };
    return [
      running(`shop/db-${at}`, node, {
        owner: 'StatefulSet/db',
        labels: { app: 'db' },
        volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
        status: at === unreadyAt ? unready() : {},
      }),
      object('v1', 'PersistentVolumeClaim', `shop/${claimName}`, {
        metadata: { deletionTimestamp: at === deletedAt ? ago(60) : undefined },
        spec: { volumeName: claimName },
        status: { phase: 'Bound' },
      }),
      object('v1', 'PersistentVolume', claimName, { spec: isLocal ? { nodeAffinity: { required } } : {} }),
    ];
  });
  return [set, ...members];
}
