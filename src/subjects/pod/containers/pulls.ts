import { latest } from '../../../cluster/objects/on-demand.js';
import { finding } from '../../../report/finding.js';
import { quoted, ref, text } from '../../../report/text.js';
import { present } from '../../../util/collections.js';
import type { ContainerCheck } from '../evidence.js';
import { formerSpec } from '../template.js';
import { type Pull, type PullFault, pullFault, registryOf } from './pull-faults.js';

/** A template brings a registry's fault on its pods only by moving them to that registry, or to other credentials. */
function isOfTemplate({ input: { context, pod }, registry }: Pull, { liesIn }: PullFault): boolean | undefined {
  if (!liesIn) return true;
  if (liesIn === 'node') return false;
  const before = formerSpec(context.view, pod);
  if (!before) return undefined;
  const images = [
    ...before.containers.map(({ image }) => image),
    ...before.volumes.map(({ image }) => image?.reference),
  ];
  if (!present(images).map(registryOf).includes(registry)) return true;
  // A service account adds its own pull secrets to the pod, so only one that is gone shows a change.
  return liesIn === 'credentials' && before.pullSecrets.some((name) => !pod.spec.pullSecrets.includes(name));
}

export const imagePull: ContainerCheck = (input) => {
  const { pod, container, status, events } = input;
  const waiting = status.state?.waiting;
  if (
    !waiting ||
    !/^(ErrImage|ImagePull|InvalidImageName|ImageInspect|RegistryUnavailable|SignatureValidationFailed)/.test(
      waiting.reason,
    )
  )
    return undefined;
  // An image volume's failure is reported on the container that mounts it.
  const volume = pod.spec.volumes.find(
    ({ image }) => image?.reference && waiting.message.includes(`"${image.reference}"`),
  );
  const image = volume?.image?.reference ?? container.image;
  const message =
    latest(events, (event) => event.message.startsWith(`Failed to pull image "${image}"`))?.message ?? waiting.message;
  const pull = { image, registry: registryOf(image), input };
  const fault = pullFault(pull, waiting.reason, message);
  const hasExpired = /^Back-off[^:]*(:[^ ]*)*$/.test(message);
  return finding('pod.image-pull', 'critical', pod, {
    title: text`${ref(pod)} cannot pull ${image} for ${volume ? `volume ${volume.name}` : `container ${status.name}`}${fault ? text`: ${fault.why}` : ''}.`,
    evidence: message ? [text`The kubelet says: "${quoted(message)}"`] : [],
    advice:
      fault?.advice ??
      (hasExpired || !message
        ? 'The reason has expired from the events. Pull the image by hand to see it.'
        : "Act on the kubelet's message."),
    cause: [fault?.row, ...(fault?.shared ?? [image])],
    ofTemplate: fault && isOfTemplate(pull, fault),
  });
};
