import { isKind } from '../../cluster/kinds.js';
import { rollsOut } from '../../cluster/objects/workload.js';
import { workloadBehind } from '../../cluster/ownership.js';
import { isSame } from '../../report/ref.js';
import { isProblem } from '../../report/report.js';
import { templateDifferences } from '../../subjects/change/differences.js';
import { mayComeFromTemplate } from '../../subjects/pod/template.js';
import { isServing } from '../../subjects/workload/serving.js';
import { revisionsOf } from '../revisions.js';
import type { Offer } from './offer.js';

const SCHEDULING_FIELDS =
  /^(resources|container|nodeSelector|affinity|tolerations|topologySpreadConstraints|volume|ports|label|priorityClassName|schedulerName|runtimeClassName|hostNetwork|resourceClaims|schedulingGates)$/;

/** The new revision fails while an old one serves, or it has failed ever since it was rolled out. */
export const offerRollback: Offer = async (reader, found) => {
  const { view } = reader.context;
  const { id, object, precededBy } = found;
  if (!isProblem(found) || !mayComeFromTemplate(found)) return undefined;
  const workload = view.workload(workloadBehind(view, object));
  if (!workload || !rollsOut(workload.kind)) return undefined;
  const followsRollout = precededBy?.type === 'rollout' && isSame(precededBy.object, workload) && !precededBy.restores;
  if (!followsRollout && workload.updated >= workload.wanted && workload.ready === 0) return undefined;
  const [current, ...earlier] = await revisionsOf(reader, workload);
  const pod = view.find(object);
  if (!current || (isKind(pod, 'Pod') && !current.pods.includes(pod))) return undefined;
  const serving = earlier.find(({ pods }) => pods.some((one) => isServing(view, one)));
  // Where the new revision has a pod that works, the template is not what tells the failing ones apart.
  const hasSoundPod = current.pods.some((one) => isServing(view, one) && one.troubled.length === 0);
  const goal = serving ?? (followsRollout && precededBy.revision === current.number ? earlier[0] : undefined);
  if (!goal || (hasSoundPod && !followsRollout)) return undefined;
  const differences = templateDifferences(goal.source, current.source);
  // A lack of room is the new revision's fault only if it asks for other room.
  const lacksRoom = id.startsWith('pending.') || id === 'workload.quota';
  if (lacksRoom && !differences.some(({ field }) => SCHEDULING_FIELDS.test(field))) return undefined;
  return {
    action: 'workload.rollback',
    object: workload,
    patch: {},
    values: { source: goal.source.name },
    basis: serving && !hasSoundPod ? undefined : `Only the timing points to revision ${current.number}.`,
  };
};
