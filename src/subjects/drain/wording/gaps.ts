import { DEFAULT_SCHEDULER } from '../../../cluster/objects/pod-spec.js';
import type { ObjectRef } from '../../../report/ref.js';
import { type Phrase, quoted, ref, text } from '../../../report/text.js';
import { unknownMeaning } from '../../../scheduling/blind-spots.js';
import { Fit } from '../../../scheduling/fit.js';
import { groupBy, present, unique } from '../../../util/collections.js';
import type { Steps } from '../../../util/slices.js';
import type { CheckContext } from '../../context.js';
import { noteMissingNodes } from '../../node/names.js';
import type { Mover } from '../mover.js';
import type { Scene } from '../scene.js';

/** Why the model's word on a replacement may be wrong. */
function doubtsAbout({ pod }: Mover, fit: Fit): Phrase[] {
  const { schedulerName, resourceClaims, volumes, flaws } = pod.spec;
  return present<Phrase>([
    schedulerName !== DEFAULT_SCHEDULER && `it is placed by ${schedulerName}, which is not modelled`,
    resourceClaims.length > 0 && 'it needs devices, whose allocation is not modelled',
    volumes.some(({ ephemeral }) => ephemeral) && 'it needs a new ephemeral volume, which is not modelled',
    ...flaws.map((flaw) => quoted(flaw)),
    ...fit.unchecked.map(({ what, why }) => text`${what}: ${why}`),
  ]);
}

function noteUnseenKinds(context: CheckContext, { view, movers }: Scene): void {
  if (!view.covers('Pod', undefined))
    context.skip(
      'the pods of other namespaces',
      view.whyUnseen('Pod') ?? `${view.describeExtent('Pod')}; ${view.howToAdd('Pod')}`,
    );
  if (view.partial) noteMissingNodes(context);
  for (const namespace of unique(movers.map(({ pod }) => pod.namespace)))
    for (const kind of ['PodDisruptionBudget', 'Service'] as const) context.knowsIn(kind, namespace);
  if (movers.some(({ pod }) => pod.owner?.kind === 'StatefulSet')) context.knows('StatefulSet');
  if (
    movers.some(({ pod: { spec } }) =>
      [...spec.affinity, ...spec.antiAffinity].some((term) => term.namespaceSelector?.length),
    )
  )
    context.knows('Namespace');
  const isUnread = ({ object }: { object: ObjectRef }): boolean =>
    object.kind === 'PodDisruptionBudget' || object.kind === 'Node' || (object.kind === 'Pod' && !view.find(object));
  if ([...view.flaws.values()].some(isUnread)) context.skip('every node, pod and PDB', 'some could not be read');
}

/** Records all that keeps the answer from being an all-clear. */
export function* noteGaps(context: CheckContext, scene: Scene, mayName: (object: ObjectRef) => boolean): Steps<void> {
  noteUnseenKinds(context, scene);
  for (const budget of unique(scene.movers.flatMap(({ budgets }) => budgets))) {
    if (budget.unknownFields.length === 0) continue;
    const { what, why } = unknownMeaning(budget.unknownFields, text`PDB ${ref(budget)}`);
    context.skip(mayName(budget) ? what : 'some fields of PDBs that you may not see', why);
  }
  const world = scene.newWorld();
  for (const [mover] of groupBy(scene.movers, ({ shape }) => shape).values()) {
    const [why] = mover.replacement ? doubtsAbout(mover, new Fit(mover.replacement, world)) : [];
    if (why && mayName(mover.pod)) context.skip(text`whether ${ref(mover.workload)} finds room`, why);
    else if (why) context.skip('whether some pods find room', 'they are in namespaces that you may not see');
    yield;
  }
}
