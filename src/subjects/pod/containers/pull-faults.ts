import { latest } from '../../../cluster/objects/on-demand.js';
import type { CauseKey } from '../../../report/finding.js';
import { list, ref, text } from '../../../report/text.js';
import { present } from '../../../util/collections.js';
import { firstMatch } from '../../../util/patterns.js';
import type { ContainerInput, Explanation } from '../evidence.js';

export interface Pull {
  image: string;
  registry: string;
  input: ContainerInput;
}

export interface PullFault extends Explanation {
  /** What else fails for the same reason: every image of the registry, or everything on the node. */
  shared?: CauseKey;
  /** Unset where the image that the pod names may be at fault. */
  liesIn?: 'node' | 'registry' | 'credentials';
}

export function registryOf(image: string): string {
  const [first = '', ...rest] = image.split('/');
  return rest.length > 0 && /[.:]|^localhost$/.test(first) ? first : 'docker.io';
}

function credentials({ input: { pod, events }, registry }: Pull, message: string): PullFault {
  const warning = latest(events, ({ reason }) => reason === 'FailedToRetrieveImagePullSecret')?.message ?? '';
  const missing = (/\(([^)]+)\)/.exec(warning)?.[1]?.split(', ') ?? []).map((name) =>
    ref({ namespace: pod.namespace, name }),
  );
  const shared = [pod.namespace, registry, ...pod.spec.pullSecrets];
  if (missing.length > 0)
    return {
      why: text`${registry} needs credentials, and its pull secret ${list(missing)} does not exist`,
      advice: 'Create that Secret, or correct the name in imagePullSecrets.',
      shared,
    };
  const secrets = list(pod.spec.pullSecrets);
  // Registries answer alike for a repository that is private and one that is not there.
  const orTypo = /does not exist or may require|access to the resource is denied|insufficient_scope/.test(message);
  const [either, checkName] = orTypo
    ? [', or the repository does not exist', "Check the repository's name first. If it is right: "]
    : ['', ''];
  if (!secrets)
    return {
      why: `${registry} wants credentials, and the pod has no imagePullSecrets${either}`,
      advice: `${checkName}Add a pull secret, or give the nodes' own identity the right to pull.`,
      shared: orTypo ? undefined : shared,
    };
  if (/anonymous token|no basic auth credentials/.test(message))
    return {
      why: `it asked ${registry} without credentials, so its pull secret ${secrets} has no entry for that host`,
      advice: `Put an entry for exactly ${registry} into that Secret.`,
      shared,
    };
  return {
    why: `${registry} refuses the credentials in its pull secret ${secrets}${either}`,
    advice: `${checkName}Renew them, and check that they may read this repository.`,
    liesIn: orTypo ? undefined : 'credentials',
    shared: orTypo ? undefined : shared,
  };
}

function platformOf({ input: { context, pod } }: Pull): string {
  const node = context.view.get('Node', pod.nodeName ?? '');
  return present([node?.labels['kubernetes.io/os'], node?.architecture]).join('/');
}

/** Names hold words such as "timeout" and "certificate", so they are taken out before a message is matched. */
function withoutNames(message: string, image: string): string {
  const name = image.split('@')[0]?.split('/').at(-1)?.split(':')[0];
  const namesImage = (word: string): boolean =>
    /[/:@]./.test(word) && word.split('/').some((part) => part.split(/[:@]/)[0] === name);
  return (
    message
      // CRI-O lists its mirrors' answers first, but the registry's own is the one that counts.
      .replace(/\(Mirrors also failed: .*\]\)/s, '')
      .replaceAll(`"${image}"`, '<image>')
      .replace(/reading manifest \S+ in/g, 'reading manifest in')
      .replace(/[^\s"',\\]+/g, (word) => (/^https?:/.test(word) ? '<url>' : namesImage(word) ? '<image>' : word))
  );
}

function noSuchTag(): PullFault {
  return { why: 'that tag or repository does not exist', advice: 'Correct the tag, or push the image.' };
}

/** In order: a failure to reach the registry is often reported as a failure to authorise. */
const FAULTS: [RegExp, (pull: Pull, match: (string | undefined)[]) => PullFault][] = [
  [
    /InvalidImageName|invalid reference format/i,
    ({ image }) => ({
      why: `its name is not valid${/[A-Z]/.test(image.replace(/[:@][^/]*$/, '')) ? ', since a repository must be lower case' : ''}`,
      advice: 'Correct the image name.',
    }),
  ],
  [
    /ErrImageNeverPull/,
    () => ({
      why: 'it is not on the node, and imagePullPolicy is Never',
      advice: 'Load the image onto the node, or change the policy.',
    }),
  ],
  [
    /pull QPS exceeded/,
    () => ({
      why: "the kubelet's own limit on pulls (registryPullQPS) refused it, so the registry was never asked",
      advice:
        'It retries by itself. If this recurs, raise registryPullQPS and registryBurst, or start fewer pods at once.',
      shared: [],
      liesIn: 'node',
    }),
  ],
  [
    /no space left on device/i,
    ({ input: { pod } }) => ({
      why: "the node's disk is full",
      advice: `Free disk space on ${pod.nodeName}, or give its pool larger disks.`,
      shared: [pod.nodeName],
      liesIn: 'node',
    }),
  ],
  [
    /SignatureValidationFailed|Source image rejected|signature was required|image verifier .* blocked/i,
    () => ({
      why: "the node's signature policy refuses it",
      advice: 'Use an image that is signed with a key that the nodes trust.',
    }),
  ],
  [
    /x509: certificate has expired/,
    ({ registry }) => ({
      why: `the certificate of ${registry} has expired, or the node's clock is wrong`,
      advice: "Renew the registry's certificate.",
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [
    /x509: (certificate is valid for|cannot validate certificate for)/,
    ({ registry }) => ({
      why: `the certificate of ${registry} is for another name`,
      advice: "Use the name in the registry's certificate.",
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [
    /x509:/,
    ({ registry }) => ({
      why: `the node does not trust the certificate of ${registry}`,
      advice: "Add the registry's CA to the nodes' container runtime.",
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [
    /HTTP response to HTTPS client/,
    ({ registry }) => ({
      why: `${registry} speaks plain HTTP, and the node asks with TLS`,
      advice: 'Give the registry TLS.',
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [
    /lookup (\S+?):? .*no such host/,
    ({ registry }, [, host = registry]) => ({
      why: `the name ${host} does not resolve on the node`,
      advice: "Check its spelling. Pulls use the node's DNS, not the cluster's.",
      shared: [host],
      liesIn: 'registry',
    }),
  ],
  [
    /lookup \S+ .*(timeout|server misbehaving|refused)|temporary failure in name resolution/i,
    ({ registry }) => ({
      why: `the node's DNS does not answer for ${registry}`,
      advice: "Fix the node's own resolver; pulls do not use the cluster's.",
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  // A pull that ran out of time names the step that it was at. These two come after the registry has answered.
  [
    /^(?!.*(?:(?:dial|read) tcp|<url>)).*(?:failed to (?:extract|register) layer|extraction snapshot|(?:applying|processing tar) (?:layer|file)).*context (?:deadline exceeded|canceled)/is,
    ({ input: { pod } }) => ({
      why: `the registry answered, but unpacking the image on ${pod.nodeName} was too slow, and the pull was cut off`,
      advice: `Look at the disk load on ${pod.nodeName}; the kubelet keeps retrying. A large image may need a faster disk.`,
      shared: [pod.nodeName],
      liesIn: 'node',
    }),
  ],
  [
    /failed to copy: context (deadline exceeded|canceled)/,
    ({ registry }) => ({
      why: `${registry} answered, but the download was too slow, and the pull was cut off`,
      advice: 'Look at the bandwidth between the node and the registry; the kubelet keeps retrying.',
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [
    /timeout|deadline exceeded|connection (refused|reset)|unreachable|no route to host|RegistryUnavailable/i,
    ({ registry }) => ({
      why: `the node cannot reach the registry ${registry}`,
      advice: "Check that it is up, and the nodes' egress: NAT, firewall and proxy.",
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [
    /toomanyrequests|too many requests|rate limit/i,
    ({ registry }) => ({
      why: `pulls are being rate limited by ${registry}`,
      advice: 'Pull with credentials or through a mirror; the kubelet keeps retrying.',
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [
    /no match(ing manifest)? for (platform|\w+\/\w+)|no image found in (image index|manifest list)|cannot be used on this platform|mismatched image rootfs/i,
    (pull) => ({
      why: `it is not built for the node's platform${platformOf(pull) && ` (${platformOf(pull)})`}`,
      advice:
        'Build it for that platform, or keep the pod to other nodes with a kubernetes.io/arch or kubernetes.io/os selector.',
    }),
  ],
  [
    /content digest \S+ not found|failed to get reader from content store|snapshot \S+ does not exist|layer not known/,
    ({ input: { pod } }) => ({
      why: "the node's own image store has lost one of its layers",
      advice: `Remove the image from ${pod.nodeName} (crictl rmi), so that it is pulled whole. The tag is not at fault.`,
      liesIn: 'node',
    }),
  ],
  [
    /could not fetch content descriptor .*not found|blob unknown/,
    ({ registry }) => ({
      why: `${registry} has the tag, but lacks part of the image`,
      advice: 'Push the image again, and check what cleans up that registry.',
    }),
  ],
  [
    /failed to (extract|register) layer|(applying|processing tar) (layer|file)|unexpected commit digest/i,
    () => ({
      why: 'one of its layers cannot be unpacked on the node',
      advice: "If other nodes pull it, look at this node's disk and runtime. Otherwise build and push the image again.",
    }),
  ],
  // The kubelet reports an attempt for each credential. One that was let in and found nothing outweighs those refused.
  [/<image>:? not found|manifest unknown|was deleted or has expired/, noSuchTag],
  [
    /^.*(unauthori[sz]ed|forbidden|denied|no basic auth|authentication required|failed to authorize|invalid username).*$/is,
    (pull, [message = '']) => credentials(pull, message),
  ],
  [
    /\b50[0234] [A-Z]/,
    ({ registry }) => ({
      why: `${registry} answers with a server error`,
      advice: "Look at the registry's status; the kubelet keeps retrying.",
      shared: [registry],
      liesIn: 'registry',
    }),
  ],
  [/name unknown|code = NotFound|404 \(?Not Found|(repository|manifest|project|tag)\b[^:]* not found/i, noSuchTag],
];

/** What a failed pull's reason and message mean, with the number of the row that says so. */
export function pullFault(pull: Pull, reason: string, message: string): (PullFault & { row: number }) | undefined {
  return firstMatch(FAULTS, `${reason} ${withoutNames(message, pull.image)}`, pull);
}
