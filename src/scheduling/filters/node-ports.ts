import type { HostPort } from '../../cluster/objects/pod-spec.js';
import type { Filter } from '../obstacle.js';

const ANY_ADDRESS = '0.0.0.0';

function collide(a: HostPort, b: HostPort): boolean {
  const sameAddress = a.address === b.address || a.address === ANY_ADDRESS || b.address === ANY_ADDRESS;
  return a.port === b.port && a.protocol === b.protocol && sameAddress;
}

export const nodePorts: Filter = {
  plugin: 'NodePorts',
  prepare({ spec }, world) {
    if (spec.hostPorts.length === 0) return undefined;
    return (node, found) => {
      for (const port of spec.hostPorts) {
        const holder = world.podsOn(node).find((other) => other.spec.hostPorts.some((held) => collide(port, held)));
        if (holder) found.push({ cause: 'host-port', port, holder });
      }
    };
  },
};
