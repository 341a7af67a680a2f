import type { ClusterView } from '../../../cluster/view.js';
import { type Finding, type FindingId, finding, type PossibleCause } from '../../../report/finding.js';
import { isSame } from '../../../report/ref.js';
import { kindRef, ref, text } from '../../../report/text.js';
import { blocksItself } from '../../webhook/subject.js';
import { type Exposure, minoritiesOf } from '../outages.js';
import { wouldOrMay } from '../range.js';
import { findingOnAll, names, podsIn, type Teller } from './parts.js';

function isService({ object }: Exposure): boolean {
  return object.kind === 'Service';
}

function idOf(exposure: Exposure): FindingId {
  return isService(exposure) ? 'drain.service-outage' : 'drain.outage';
}

function behind({ serving }: Exposure): PossibleCause[] {
  const objects = serving.flatMap(({ pod, workload }) => [pod, workload]);
  return [{ objects, ids: ['drain.no-room', 'drain.tight', 'drain.bare-pod'] }];
}

function lasting(exposure: Exposure): Finding {
  const { object, staysDown, downIfLost } = exposure;
  const isByDrain = staysDown.most > 0;
  return finding(idOf(exposure), staysDown.least > 0 ? 'critical' : 'warning', object, {
    title: isByDrain
      ? text`${kindRef(object)} ${wouldOrMay(staysDown)} be left with no ready pod.`
      : text`${kindRef(object)} ${wouldOrMay(downIfLost)} be left with no ready pod if the nodes went in spite of its PDB.`,
    advice: 'Get one of its pods running on another node first.',
    causedBy: behind(exposure),
  });
}

function gaps(exposures: readonly Exposure[]): Finding[] {
  const workloads = exposures.filter((one) => !isService(one)).map(({ object }) => object);
  const served = exposures.filter(isService);
  const services = served.map(({ object }) => object);
  const advice = 'Run a second replica on another node first, with a PDB, or accept the gap.';
  return [
    ...findingOnAll('drain.outage', 'warning', workloads, {
      title: text`${names(workloads)} would have no ready pod until a replacement starts: all ${workloads.length > 1 ? 'their' : 'its'} ready pods are drained, and no PDB keeps one.`,
      advice,
    }),
    ...findingOnAll('drain.service-outage', 'warning', services, {
      title: text`${services.length > 1 ? 'Services' : 'Service'} ${names(services)} would have no ready pod until a replacement starts.`,
      advice,
      causedBy: [
        { objects: served.flatMap(({ serving }) => serving.map(({ workload }) => workload)), ids: ['drain.outage'] },
      ],
    }),
  ];
}

/** A webhook that must approve its own pods cannot come back once they are all gone. */
function deadlock(view: ClusterView, { object, serving }: Exposure): Finding[] {
  const service = object.kind === 'Service' && view.get('Service', object.name, object.namespace);
  if (!service) return [];
  const webhook = [...view.all('MutatingWebhookConfiguration'), ...view.all('ValidatingWebhookConfiguration')]
    .flatMap(({ webhooks }) => webhooks)
    .find(
      (one) =>
        one.failsClosed && one.backend && isSame(one.backend.service, service) && blocksItself(view, one, service),
    );
  if (!webhook) return [];
  return [
    finding('drain.service-outage', 'critical', service, {
      title: text`Service ${ref(service)} would lose all its pods, and may never get them back: it serves the webhook ${webhook.name}, which must approve every new pod, its own too.`,
      evidence: [text`Its ready pods: ${names(podsIn(serving))}.`],
      advice: 'Run a second replica on another node first, with a PDB.',
      cause: [service, 'webhook'],
    }),
  ];
}

export const tellOutages: Teller = ({ exposures }, includes, { view }) => {
  const own = exposures.filter(({ object }) => includes(object));
  const passing = own.filter(({ hasGap, downIfLost }) => hasGap && downIfLost.most === 0);
  const paced = own
    .filter((one) => !one.hasGap && one.downIfLost.most === 0 && !isService(one))
    .map(({ object }) => object);
  return [
    ...own.filter(({ downIfLost }) => downIfLost.most > 0).map(lasting),
    ...own.filter(({ hasGap }) => hasGap).flatMap((exposure) => deadlock(view, exposure)),
    ...gaps(passing),
    ...findingOnAll('drain.outage', 'info', paced, {
      title: text`All the ready pods of ${names(paced)} are here. A PDB keeps one running in a drain, but not if the nodes fail.`,
      advice: '',
    }),
  ];
};

export const tellQuorums: Teller = ({ scene }, includes) =>
  minoritiesOf(scene)
    .filter(({ set }) => includes(set))
    .map(({ set, left }) =>
      finding('drain.quorum', 'warning', set, {
        title: text`${kindRef(set)} would fall to ${left} of ${set.wanted} ready pods. If they form a quorum, that is lost.`,
        advice: 'Have all its pods ready, and let a PDB with maxUnavailable: 1 pace the drain.',
      }),
    );
