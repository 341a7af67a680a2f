import { latest } from '../../../cluster/objects/on-demand.js';
import type { Pod } from '../../../cluster/objects/pod.js';
import type { Finding, PossibleCause } from '../../../report/finding.js';
import { list, type Phrase, quoted, ref, text } from '../../../report/text.js';
import { Fit } from '../../../scheduling/fit.js';
import { pinnedNodeOf } from '../../../scheduling/new-node.js';
import { World } from '../../../scheduling/world.js';
import { present, unique } from '../../../util/collections.js';
import type { CheckContext } from '../../context.js';
import { noteMissingNodes } from '../../node/names.js';
import { when } from '../../subject.js';
import type { PodCheck, PodInput } from '../evidence.js';
import { unitSlip } from '../quantity.js';
import { explainWithAutoscalers } from './autoscaler/explain.js';
import { awaitingFargate, isForFargate } from './autoscaler/fargate.js';
import { gang } from './gang.js';
import { isDeselected } from './intended.js';
import { rolloutDeadlock } from './rollout-deadlock.js';
import { beyondModel, disagreement, nodesTried, refusedUnseen } from './scheduler-message.js';
import { Survey } from './survey.js';
import { awaitingVolume, fitsNow, gated, noNodes, preempting, unserved } from './waiting.js';

function noteUnseenKinds(context: CheckContext, pod: Pod): void {
  const { view } = context;
  if (pod.spec.resourceClaims.length > 0 && context.knows('ResourceClaim')) context.knows('ResourceSlice');
  if ([...pod.spec.affinity, ...pod.spec.antiAffinity].some((term) => term.namespaceSelector?.length))
    context.knows('Namespace');
  if (view.partial) context.once(noteMissingNodes);
  // Pods of every namespace take up the nodes.
  if (view.extents.has('Pod') || view.whyRefused('Pod')) context.knows('Pod');
}

/** Whether the values of the node labels that it selects by can be seen. */
function knowsItsLabels(context: CheckContext, { spec }: Pod): boolean {
  const asked = [...spec.nodeSelector, ...(spec.nodeAffinity ?? []).flatMap((term) => term.matchExpressions)];
  const hidden = unique(asked.map(({ key }) => key)).filter((key) => context.view.hiddenLabels.has(key));
  if (hidden.length > 0)
    context.skip(`the nodes' label ${list(hidden)}`, `the dump blanks its values; ${context.view.howToAdd('Node')}`);
  return hidden.length === 0;
}

/** A DaemonSet pod is judged on its own node alone: the others are no part of its story. */
function surveyOf(context: CheckContext, pod: Pod, world: World, fit: Fit): Survey | undefined {
  const name = pinnedNodeOf(pod);
  const onlyThere =
    name && pod.spec.nodeAffinity?.every((term) => term.matchFields.every(({ values }) => values.length === 1));
  const pinned = onlyThere ? world.view.get('Node', name) : undefined;
  if (onlyThere && !pinned && world.view.partial) return undefined;
  return new Survey(context, pod, world, fit, pinned);
}

function failedProvisioning({ context, pod, claimEvents }: PodInput): Phrase[] {
  const failure = latest(claimEvents, ({ reason }) => reason === 'ProvisioningFailed');
  if (!failure) return [];
  const claim = { namespace: pod.namespace, name: failure.about.name ?? '' };
  return [text`Provisioning claim ${ref(claim)} failed ${context.ago(failure.last)}: "${quoted(failure.message)}"`];
}

/** Runs the scheduling model, and tells what it finds. */
const placement: PodCheck = (input) => {
  const { context, pod, found: held } = input;
  const world = new World(context.view);
  const fit = new Fit(pod, world);
  const knowsNodes = context.knows('Node');
  noteUnseenKinds(context, pod);
  for (const { what, why } of fit.unchecked) context.skip(what, why);
  // The scheduler has chosen its node, so the others do not matter.
  if (held.some(({ id }) => id === 'pending.preempting')) return undefined;
  const withoutNodes = (): Finding | undefined =>
    held.length > 0 ? undefined : refusedUnseen(context, pod, 'the nodes that it may use', []);
  const survey = knowsNodes && knowsItsLabels(context, pod) && surveyOf(context, pod, world, fit);
  if (!survey) return withoutNodes();
  const { verdicts } = survey;
  const fitting = survey.fitting();
  const provisioning = failedProvisioning(input);
  if (fitting.length > 0) {
    // That it would fit is what rules out every cause but the scheduler.
    if (held.length > 0)
      return held[0]?.id === 'pending.no-scheduler'
        ? {
            ...fitsNow(context, pod, fitting, true),
            advice: '',
            causedBy: [{ objects: [pod], ids: ['pending.no-scheduler'] }],
          }
        : undefined;
    const [unseen] = fit.unchecked.filter(({ cause }) => cause);
    if (unseen && pod.refusal) return refusedUnseen(context, pod, unseen.what, provisioning, unseen.cause);
    const knowsPods = context.knowsEverywhere('Pod');
    // Where the scheduler disagrees, pods that the dump lacks are the likeliest reason.
    const isRoomSure = knowsPods && (!pod.refusal || context.view.covers('Pod', undefined));
    const certain = fit.unchecked.length === 0 && context.view.flaws.size === 0 && isRoomSure;
    return (
      awaitingVolume(context, pod, provisioning) ?? beyondModel(context, pod) ?? fitsNow(context, pod, fitting, certain)
    );
  }
  // The node that it is meant for may be one of those that the dump lacks.
  const lacksNodes =
    context.view.partial &&
    !pinnedNodeOf(pod) &&
    nodesTried(pod) !== world.nodes.length &&
    context.once(noteMissingNodes);
  if (lacksNodes && (verdicts.every(isDeselected) || disagreement(context, pod, verdicts).length > 0))
    return withoutNodes();
  const { misfit, response } = explainWithAutoscalers({ ...input, world, verdicts }, survey);
  const deadlock = rolloutDeadlock(context, pod, verdicts);
  const behind: PossibleCause[] = [
    { objects: [pod], ids: ['pod.quantity'] },
    { objects: present([deadlock?.object]), ids: ['workload.rollout-deadlock'] },
  ];
  const told: Finding | undefined = misfit && {
    ...misfit,
    // Behind a gate, this is the next problem rather than the first.
    severity: held.length > 0 ? 'warning' : misfit.severity,
    evidence: [...misfit.evidence, ...provisioning, ...(held.length > 0 ? [] : disagreement(context, pod, verdicts))],
    causedBy: [...behind, ...(misfit.causedBy ?? [])],
  };
  return present([deadlock, unitSlip(input), told, response].flat());
};

/** Why a pod has no node. */
export const pendingChecks: PodCheck[] = [
  gated,
  when(({ pod, found }) => isForFargate(pod) && found.length === 0, awaitingFargate),
  ...[gang, unserved, noNodes, preempting].map((check) => when(({ found }: PodInput) => found.length === 0, check)),
  when(({ pod }) => !isForFargate(pod), placement),
];
