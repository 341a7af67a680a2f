import { z } from 'zod';
import type { Pod } from '../cluster/objects/pod.js';
import type { Workload } from '../cluster/objects/workload.js';
import { hpasOf } from '../cluster/ownership.js';
import type { ClusterView } from '../cluster/view.js';
import { kubectl } from '../report/kubectl.js';
import { describeRef, isSame } from '../report/ref.js';
import { kindRef, list, type Phrase, ref, text } from '../report/text.js';
import { count } from '../report/words.js';
import type { CheckContext } from '../subjects/context.js';
import { toScaler } from '../subjects/hpa/scaler.js';
import { servicesOf } from '../subjects/service/subject.js';
import { describeDoom, doomedClaims } from '../subjects/workload/doomed-claims.js';
import { nextPodOf, splitByOrdinal } from '../subjects/workload/next-pod.js';
import { describeRoom, roomFor } from '../subjects/workload/room.js';
import { isServing } from '../subjects/workload/serving.js';
import { present } from '../util/collections.js';
import { soleClaimOf } from './outlook.js';
import type { Plan, Planner } from './plan.js';
import { Refusal } from './refusal.js';

export const scalePatchSchema = z.object({ spec: z.object({ replicas: z.number() }) });

/** Refuses a size that an autoscaler would undo, and says what else it will do. An HPA rests while its target is at 0. */
function checkAutoscalers({ view }: CheckContext, workload: Workload, replicas: number): Phrase | undefined {
  const scaler = view.all('ScaledObject', workload.namespace).find((one) => {
    const { pauses } = toScaler(one, one);
    return isSame(one.target, workload) && (!pauses.includes('paused') || pauses.includes('paused-replicas'));
  });
  if (scaler) throw new Refusal(`KEDA would undo that; change or pause ${describeRef(scaler)} instead`);
  const [hpa] = hpasOf(view, workload);
  if (!hpa) return view.whyUnseen('HorizontalPodAutoscaler') && 'I could not see the HPAs, and one may undo this.';
  if (replicas === 0 && hpa.min > 0) return text`HPA ${ref(hpa)} rests at 0, and will not start it again.`;
  if (workload.wanted === 0 && hpa.min > 0 && replicas >= hpa.min && replicas <= hpa.max)
    return text`HPA ${ref(hpa)} then takes over, and keeps it between ${hpa.min} and ${hpa.max}.`;
  const isOutside = replicas > hpa.max || replicas < hpa.min;
  const bounds = isOutside ? 'minimum and maximum' : replicas > workload.wanted ? 'minimum' : 'maximum';
  const advice =
    workload.wanted === 0 && hpa.min > 0 ? `ask for ${hpa.min} to ${hpa.max}` : `change its ${bounds} instead`;
  throw new Refusal(`${describeRef(hpa)} sets the replicas (${hpa.min} to ${hpa.max}), and would undo that; ${advice}`);
}

function growing(context: CheckContext, workload: Workload, more: number): Omit<Plan, 'label'> {
  const { ownClaims } = workload;
  const room = roomFor(context, nextPodOf(context.view, workload), more);
  const isShort = room.quota !== undefined || (room.nodes !== undefined && room.nodes.placed < room.nodes.tried);
  const starts = `It starts ${count(more, 'pod')}.`;
  const allowed = room.knowsQuotas ? ' No quota refuses them.' : '';
  const shared = soleClaimOf(context, workload);
  return {
    effect: text`${starts}${isShort ? '' : text` ${describeRoom(room)}${allowed}`}${ownClaims && ' Their volumes were not simulated.'}`,
    risks: present<Phrase>([
      isShort && text`Not all of them can start. ${describeRoom(room)}`,
      shared &&
        workload.wanted + more > 1 &&
        text`They share claim ${shared.ref}, which only one ${shared.isForOnePod ? 'pod' : 'node'} can mount.`,
    ]),
    isFutile: room.quota?.admits === 0,
  };
}

/** A StatefulSet keeps its lowest ordinals, well or not, and one that starts in order waits for them first. */
function unreadyKept(view: ClusterView, workload: Workload, kept: readonly Pod[]): Phrase | undefined {
  const unready = kept.filter((pod) => !isServing(view, pod));
  if (unready.length === 0) return undefined;
  const names = list(unready.map(ref), 3);
  if (workload.startsInOrder) return text`No pod stops until ${names} ${unready.length > 1 ? 'are' : 'is'} ready.`;
  return unready.length === kept.length
    ? text`${kindRef(workload)} will be DOWN: it keeps only ${names}, not ready now.`
    : text`Only ${kept.length - unready.length} of those that it keeps can serve: not ${names}.`;
}

function shrinking({ view }: CheckContext, workload: Workload, replicas: number): Omit<Plan, 'label'> {
  const { wanted, ownClaims } = workload;
  const [kept, stopped] = splitByOrdinal(view, workload, replicas);
  const isByOrdinal = workload.kind === 'StatefulSet';
  const services = servicesOf(view, workload);
  const behind = services.length > 0 ? text` It is behind ${list(services.map(kindRef), 3)}.` : '';
  return {
    effect:
      replicas === 0 ? `It stops every pod (${wanted}).` : `It stops ${wanted - replicas} of ${count(wanted, 'pod')}.`,
    risks: present<Phrase>([
      (isByOrdinal || replicas === 0) && describeDoom(doomedClaims(view, stopped)),
      isByOrdinal && unreadyKept(view, workload, kept),
      replicas === 0
        ? text`${kindRef(workload)} will be DOWN, and serve nothing until someone scales it up.${behind}`
        : `The ${replicas} left must carry the load of ${wanted}.`,
      ownClaims?.goWithPod && 'The volumes of the stopped pods are DELETED, with their data (whenScaled: Delete).',
      isByOrdinal && replicas > 0 && replicas * 2 <= wanted && 'If its pods form a quorum, that is lost.',
    ]),
  };
}

export const planScale: Planner<Workload> = ({ context }, workload, { patch }) => {
  const { replicas } = scalePatchSchema.parse(patch).spec;
  const { wanted } = workload;
  if (replicas === wanted) throw new Refusal(`${describeRef(workload)} is at ${count(wanted, 'replica')} already`);
  const autoscaler = checkAutoscalers(context, workload, replicas);
  const plan =
    replicas > wanted ? growing(context, workload, replicas - wanted) : shrinking(context, workload, replicas);
  return {
    ...plan,
    label: `Scale ${replicas > wanted ? 'up' : 'down'} from ${wanted} to ${replicas}`,
    risks: present([...plan.risks, autoscaler]),
    command: kubectl('scale', workload, `--replicas=${replicas}`),
  };
};
