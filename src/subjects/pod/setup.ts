import { type ClusterEvent, latest } from '../../cluster/objects/on-demand.js';
import { finding } from '../../report/finding.js';
import { quoted, ref, text } from '../../report/text.js';
import { amount } from '../../report/words.js';
import { sum } from '../../util/collections.js';
import { firstMatch } from '../../util/patterns.js';
import { networkAgentsOn } from '../node/conditions.js';
import { isOomAtStart } from './containers/memory.js';
import type { Explanation, PodCheck, PodInput } from './evidence.js';
/** The last thing that went wrong while the kubelet set the pod up, unless it has got past that. */
export function setupFailure({ pod, events }: PodInput, reasons: RegExp): ClusterEvent | undefined {
  const gotFurther = pod.troubled.some(
    ({ state }) => !/^(ContainerCreating|PodInitializing)$/.test(state?.waiting?.reason ?? ''),
  );
  if (pod.phase !== 'Pending' || gotFurther) return undefined;
  const isFailure = ({ reason }: ClusterEvent): boolean =>
    /^(FailedMount|FailedAttachVolume|FailedMapVolume|FailedCreatePodSandBox|NetworkNotReady)$/.test(reason);
  // "Unable to attach or mount volumes: timed out" only echoes a more exact event.
  const failure =
    latest(events, (event) => isFailure(event) && !event.message.startsWith('Unable to attach or mount')) ??
    latest(events, isFailure);
  const progress = latest(events, ({ reason }) => reason === 'Pulling' || reason === 'Pulled');
  return failure && reasons.test(failure.reason) && (progress?.last ?? 0) <= failure.last ? failure : undefined;
}

function outOfAddresses({ context: { view }, pod }: PodInput, [message = '']: (string | undefined)[]): Explanation {
  // Only host-local IPAM hands out the node's own block.
  if (!/range set/.test(message))
    return {
      why: "the network plugin's address pool is used up",
      advice: "Enlarge that pool in the network plugin's settings.",
    };
  const addressed = view.pods.on(pod.nodeName ?? '').filter(({ spec }) => !spec.hostNetwork).length;
  const usable = 2 ** (32 - Number(view.get('Node', pod.nodeName ?? '')?.podBlocks[0]?.split('/')[1])) - 3;
  return addressed < usable
    ? {
        why: `the node has no free pod address, though only ${addressed} pods use its ${usable}`,
        advice: 'Address leases have leaked: drain and restart the node.',
      }
    : {
        why: "the node's pod addresses are used up",
        advice: `Lower max pods or use larger address blocks: capacity ${pod.nodeName}`,
      };
}

const SANDBOX_FAULTS: [RegExp, (input: PodInput, match: (string | undefined)[]) => Explanation][] = [
  [
    /failed to assign an IP address/i,
    () => ({
      why: 'the VPC CNI has no address for it',
      advice: "Check the subnet's free addresses, and that max pods is within what the node's interfaces supply.",
    }),
  ],
  [/(?:no (?:more )?IP(?:s| addresses) available|no available (?:IP )?addresses|range is full).*/is, outOfAddresses],
  [
    /no runtime for "([^"]+)" is configured|failed to find runtime handler (\S+)/,
    (_, [, containerd, crio]) => ({
      why: `the node has no runtime called ${containerd ?? crio}`,
      advice: 'Correct runtimeClassName, or give that RuntimeClass a selector for the nodes that have it.',
      ofTemplate: true,
    }),
  ],
  [
    /sandbox image "([^"]+)"/,
    (_, [, image]) => ({
      why: `the node cannot pull its sandbox image ${image}`,
      advice: "Fix the node's access to that image; no pod starts there without it.",
    }),
  ],
  [
    /\/proc\/sys\/([\w/.-]+)/,
    (_, [, path = '']) => ({
      why: `the sysctl ${path.replaceAll('/', '.')} cannot be set`,
      advice: 'Remove it from securityContext.sysctls, or correct its value.',
      ofTemplate: true,
    }),
  ],
  [
    /cni|network/i,
    ({ context, pod }) => ({
      why: 'the network plugin cannot set it up',
      advice: "Look at the network plugin's pod on that node.",
      causedBy: [{ objects: networkAgentsOn(context.view, pod.nodeName ?? '') }],
    }),
  ],
];

export const sandbox: PodCheck = (input) => {
  const { context, pod } = input;
  const failure = setupFailure(input, /SandBox|Network/);
  if (!failure) return undefined;
  const evidence = [text`${context.ago(failure.last)}: "${quoted(failure.message)}"`];
  const limit =
    pod.spec.podLimits.memory ??
    sum(pod.spec.containers, ({ limits, role }) => (role === 'init' ? 0 : (limits.memory ?? 0)));
  if (isOomAtStart(failure.message)) {
    return finding('pod.oom-killed', 'critical', pod, {
      title: text`The sandbox of ${ref(pod)} is OOM-killed before any container starts: its memory limit of ${amount('memory', limit)} is too low for the runtime itself.`,
      evidence,
      advice: 'Raise the limit to at least 16Mi, and check its unit.',
      causedBy: [{ objects: [pod], ids: ['pod.quantity'] }],
    });
  }
  const known = firstMatch(SANDBOX_FAULTS, failure.message, input);
  return finding('pod.sandbox', 'critical', pod, {
    title: text`${ref(pod)} cannot start on ${pod.nodeName}: ${known?.why ?? 'its sandbox cannot be created'}.`,
    evidence,
    advice: known?.advice ?? 'Check the container runtime on that node.',
    cause: [known?.row, known?.ofTemplate ? pod : pod.nodeName],
    causedBy: known?.causedBy,
    ofTemplate: known?.ofTemplate,
  });
};
