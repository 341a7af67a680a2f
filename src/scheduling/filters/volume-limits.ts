import type { ObjectOf } from '../../cluster/kinds.js';
import type { Pod } from '../../cluster/objects/pod.js';
import { type Disk, diskOf } from '../../cluster/objects/storage.js';
import type { ClusterView } from '../../cluster/view.js';
import { count } from '../../report/words.js';
import { groupBy, present } from '../../util/collections.js';
import { claimsOf, volumeObstacle } from '../claims.js';
import type { Filter } from '../obstacle.js';

type Attachment = ObjectOf<'VolumeAttachment'>;

function byNode(attachments: Attachment[]): Map<string, Attachment[]> {
  return groupBy(attachments, ({ nodeName }) => nodeName);
}

function disksOf(pod: Pod, view: ClusterView): Disk[] {
  if (pod.spec.volumes.length === 0) return [];
  const claimed = claimsOf(pod, view).map(({ claim, volume }) => {
    if (volume || !claim) return volume?.disk;
    // A claim that has no volume yet will get one from its class's driver.
    const driver = view.get('StorageClass', claim.className ?? '')?.driver;
    return driver ? { driver, handle: `claim ${claim.namespace}/${claim.name}` } : undefined;
  });
  return present([...claimed, ...pod.spec.volumes.map(({ csi: _uncounted, ...inTree }) => diskOf(inTree))]);
}

function handlesOf(disks: Disk[], driver: string): Set<string> {
  return new Set(disks.filter((disk) => disk.driver === driver).map(({ handle }) => handle));
}

export const nodeVolumeLimits: Filter = {
  plugin: 'NodeVolumeLimits',
  prepare(pod, world) {
    const { view } = world;
    const wanted = disksOf(pod, view);
    if (wanted.length === 0) return undefined;
    const attachments = view.derived('VolumeAttachment', byNode);
    return (node, found) => {
      for (const { name: driver, allocatable } of view.get('CSINode', node.name)?.drivers ?? []) {
        const limit = allocatable?.count;
        if (limit === undefined || !wanted.some((disk) => disk.driver === driver)) continue;
        const used = handlesOf(
          world.podsOn(node).flatMap((other) => disksOf(other, view)),
          driver,
        );
        const needed = [...handlesOf(wanted, driver)].filter((handle) => !used.has(handle)).length;
        // A volume stays attached for a while after its pod has gone.
        const lingering = attachments
          .get(node.name)
          ?.map(({ volumeName }) => view.get('PersistentVolume', volumeName)?.disk);
        for (const handle of handlesOf(present(lingering ?? []), driver)) used.add(handle);
        if (needed === 0 || used.size + needed <= limit) continue;
        const problem = `${used.size} of ${count(limit, `${driver} volume`)} are attached, and the pod needs ${needed} more`;
        found.push(
          volumeObstacle(
            ['attach limit', driver],
            problem,
            'Add a node, or move a pod with volumes away: the attach limit is reached.',
          ),
        );
      }
    };
  },
};
