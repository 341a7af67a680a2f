import { claimsOf, tiedTo } from '../claims.js';
import { allOf, type Filter, type NodeTest } from '../obstacle.js';

/** Each topology label, and the node label that stands in for it. */
const TOPOLOGY_LABELS = Object.entries({
  'failure-domain.beta.kubernetes.io/zone': 'topology.kubernetes.io/zone',
  'failure-domain.beta.kubernetes.io/region': 'topology.kubernetes.io/region',
  'topology.kubernetes.io/zone': 'topology.kubernetes.io/zone',
  'topology.kubernetes.io/region': 'topology.kubernetes.io/region',
});

export const volumeZone: Filter = {
  plugin: 'VolumeZone',
  prepare(pod, { view }) {
    const tests: NodeTest[] = [];
    for (const { claim, volume } of claimsOf(pod, view)) {
      for (const [label, modernLabel] of TOPOLOGY_LABELS) {
        const places = volume?.labels[label]?.split('__').map((place) => place.trim());
        if (!claim || !places) continue;
        const obstacle = tiedTo(claim, `${modernLabel}=${places.join('|')}`);
        tests.push(({ labels }, found) => {
          // A node with no topology labels at all passes, as in a cluster of one zone.
          if (!TOPOLOGY_LABELS.some(([key]) => key in labels)) return;
          if (!places.includes(labels[label] ?? labels[modernLabel] ?? '')) found.push(obstacle);
        });
      }
    }
    return allOf(tests);
  },
};
