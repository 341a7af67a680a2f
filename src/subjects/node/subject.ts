import { readManagerSettings } from '../../cluster/metrics/manager.js';
import { isNotReady, type Node, nodes, slotsOf } from '../../cluster/objects/node.js';
import {
  AUTOSCALER_STATUS,
  type ClusterEvent,
  nodeMetrics,
  statusConfigMaps,
} from '../../cluster/objects/on-demand.js';
import { may } from '../../cluster/permissions.js';
import { flagsInForce } from '../controller-manager/explain.js';
import type { Reader } from '../reader.js';
import type { CheckInput, Standing, Subject } from '../subject.js';
import { addressFaults, fullNode, systemHeavy } from './capacity/checks.js';
import { commonFactor } from './common-factor.js';
import { notReady, otherCondition, pressure, withoutNetwork } from './conditions.js';
import { blockedDrain } from './drain.js';
import { eviction } from './eviction.js';
import { NODE_FINDINGS } from './findings.js';
import { changedLately, flapping } from './flapping.js';
/** kube-controller-manager's flags in force, where they could be read. */
export type ManagerFlags = ReadonlyMap<string, string>;

export interface NodeEvidence {
  node: Node;
  /** Read only for a node that is down. */
  flags: ManagerFlags;
  /** Read only for a node whose readiness changed lately. */
  events: readonly ClusterEvent[];
}

async function evictionFlags({ source, context }: Reader): Promise<ManagerFlags> {
  const settings = source.api ? await readManagerSettings(source.api, context.settings, () => {}) : {};
  const flags = flagsInForce(context, { sources: [], ...settings });
  if (!flags)
    context.skipAside("the controller manager's eviction flags", 'they could not be read, so the defaults are assumed');
  return flags ?? new Map();
}

function standing({ context, node }: CheckInput<NodeEvidence>): Standing {
  context.knowsEverywhere('Pod');
  const state = `${context.view.pods.on(node.name).length} of ${slotsOf(node)} slots are used${node.cordoned ? ', and it is cordoned' : ''}`;
  if (node.conditions.Ready) return { state };
  return { state, doubt: { what: 'whether it is ready', why: 'its kubelet has never reported' } };
}

export const nodeSubject: Subject<Node, NodeEvidence> = {
  resource: nodes,
  shortNames: ['node', 'no'],
  noun: 'node',
  needs: ['Pod'],
  permissions: () => [
    may('get', nodeMetrics),
    may('get', statusConfigMaps, { name: AUTOSCALER_STATUS, namespace: 'kube-system' }),
  ],
  findings: NODE_FINDINGS,
  suspect: () => true,
  gather: async (node, reader) => ({
    node,
    flags: isNotReady(node) ? await reader.once('eviction flags', () => evictionFlags(reader)) : new Map(),
    events: changedLately(reader.context, node) ? await reader.events(node) : [],
  }),
  checks: [
    notReady,
    withoutNetwork,
    eviction,
    flapping,
    pressure,
    otherCondition,
    commonFactor,
    blockedDrain,
    systemHeavy,
    fullNode,
    addressFaults,
  ],
  related: (node, { view }) => view.pods.on(node.name),
  standing,
};
