import { hasEnded, type Pod } from '../../cluster/objects/pod.js';
import type { Claim } from '../../cluster/objects/storage.js';
import type { Workload } from '../../cluster/objects/workload.js';
import { revisionHashOf, workloadOf } from '../../cluster/ownership.js';
import { finding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { isSame } from '../../report/ref.js';
import { quoted, quotedClause, ref, text } from '../../report/text.js';
import { claimsOf } from '../../scheduling/claims.js';
import { firstMatch } from '../../util/patterns.js';
import { usersOf } from '../storage/users.js';
import { keepsOldPods } from '../workload/rollout.js';
import { isOnDeadNode } from '../workload/serving.js';
import { configFinding } from './containers/starts.js';
import type { Explanation, PodCheck, PodInput } from './evidence.js';
import { setupFailure } from './setup.js';
import { addsVolume } from './template.js';

/** The pod on another node that has one of this pod's single-node claims. */
function holderOf({ context: { view }, pod }: PodInput): { holder: Pod; claim: Claim } | undefined {
  for (const { claim } of claimsOf(pod, view)) {
    if (!claim || claim.accessModes.includes('ReadWriteMany')) continue;
    const holder = usersOf(claim, view).find(
      ({ nodeName, phase }) => nodeName && nodeName !== pod.nodeName && phase !== 'Pending',
    );
    if (holder) return { holder, claim };
  }
  return undefined;
}

function attachedElsewhere(input: PodInput): Explanation & { deadlocked?: Workload } {
  const { view } = input.context;
  const { holder, claim } = holderOf(input) ?? {};
  if (!holder || !claim)
    return {
      why: 'it is still attached to another node',
      advice:
        'Stop the pod that uses it there. From a dead node it is detached about 6 minutes after that pod is gone.',
    };
  const why = text`it is still attached to another node, ${holder.nodeName}, where ${ref(holder)} uses claim ${ref(claim)}`;
  const workload = view.workload(workloadOf(view, input.pod));
  if (hasEnded(holder) || isOnDeadNode(view, holder))
    return {
      why,
      advice: 'It is detached once that pod has stopped.',
      causedBy: [{ objects: [holder], ids: ['pod.node-not-ready', 'pod.stuck-terminating'] }],
    };
  if (workload?.kind !== 'Deployment' || !isSame(workloadOf(view, holder), workload))
    return {
      why,
      advice: 'The volume serves one node at a time. Stop that pod, run both on one node, or give each its own claim.',
    };
  if (revisionHashOf(holder) === revisionHashOf(input.pod))
    return {
      why,
      advice:
        'The volume serves one node at a time, so replicas cannot share it. Run one replica, or use a StatefulSet with a claim for each.',
    };
  if (!keepsOldPods(workload)) return { why, advice: 'Wait: the rollout stops that pod next.' };
  const patch = JSON.stringify({ spec: { strategy: { type: 'Recreate', rollingUpdate: null } } });
  return {
    why: text`${why}. That deadlocks the rolling update, which keeps the old pod until the new one is ready`,
    advice: text`Let the old pod stop first, at the cost of a short outage: ${kubectl('patch', workload, '--type', 'merge', '-p', patch)}`,
    deadlocked: workload,
  };
}

const MOUNT_FAULTS: [
  RegExp,
  (input: PodInput, match: (string | undefined)[]) => ReturnType<typeof attachedElsewhere>,
][] = [
  [
    /Multi-Attach|Waiting for detach|already (used by pod|exclusively attached)|VolumeInUse/,
    (input) => ({ ...attachedElsewhere(input), ofTemplate: false }),
  ],
  [
    /hostPath type check failed: (\S+) is not a ([\w ]+)/,
    (_, [, path, type]) => ({
      why: `the hostPath ${path} is missing there, or is not a ${type}`,
      advice:
        'Create it on the node, or keep the pod to nodes that have it. With type DirectoryOrCreate it would start empty.',
    }),
  ],
  [
    /driver name (\S+) not found in the list of registered CSI drivers|does not contain driver (\S+)/,
    (_, [, unregistered, absent]) => ({
      why: `the CSI driver ${unregistered ?? absent} does not run on that node`,
      advice: "Bring up that driver's DaemonSet pod there; it may lack a toleration.",
      ofTemplate: false,
    }),
  ],
];

export const mount: PodCheck = (input) => {
  const { context, pod } = input;
  const failure = setupFailure(input, /Mount|Volume/);
  if (!failure) return undefined;
  const config = configFinding(pod, failure.message, 'A volume');
  if (config) return config;
  const volume = /volume "([^"]+)"/.exec(failure.message)?.[1];
  const known = firstMatch(MOUNT_FAULTS, failure.message, input);
  const words = {
    title: text`${ref(pod)} cannot ${failure.reason === 'FailedAttachVolume' ? 'attach' : 'mount'} ${volume ? `volume ${volume}` : 'its volumes'} on ${pod.nodeName}: ${known?.why ?? quotedClause(failure.message.replace(/^.*? volume "[^"]+" ?: (rpc error: code = \w+ desc = )?/, ''))}.`,
    evidence: [text`${context.ago(failure.last)}: "${quoted(failure.message)}"`],
    advice: known?.advice ?? "That is the volume's driver speaking. Fix what it names; the kubelet retries by itself.",
  };
  const facets = known?.deadlocked && [finding('workload.rollout-deadlock', 'critical', known.deadlocked, words)];
  return finding('pod.mount', 'critical', pod, {
    ...words,
    cause: [pod, known?.row],
    causedBy: known?.causedBy,
    // A template says which volumes are mounted and how, but attaching one is between the driver and the node.
    ofTemplate: (known?.ofTemplate ?? failure.reason !== 'FailedAttachVolume') || addsVolume(context.view, pod),
    facets,
  });
};
