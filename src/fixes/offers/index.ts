import { LAST_APPLIED } from '../../cluster/objects/meta.js';
import { hpasOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import type { Examination } from '../../engine/examination.js';
import type { Draft } from '../../report/draft.js';
import type { Finding, OfferedFix } from '../../report/finding.js';
import { NoAnswer } from '../../report/no-answer.js';
import { isProblem } from '../../report/report.js';
import { text } from '../../report/text.js';
import { present } from '../../util/collections.js';
import { describeManager } from '../managed.js';
import { Refusal } from '../refusal.js';
import { planFix } from '../registry.js';
import { scalePatchSchema } from '../scale.js';
import type { Offer } from './offer.js';
import { offerLowerRequest, offerMoreMemory } from './resources.js';
import { offerRollback } from './rollback.js';

const MOST_CAUSES = 3;

const offerRestart: Offer = ({ context }, { id, object }) => {
  const workload = id === 'workload.stale-config' ? context.view.workload(object) : undefined;
  return workload && { action: 'workload.restart', object: workload, patch: {} };
};

const offerScale: Offer = ({ context: { view, ceilings } }, found) => {
  const { id, culprit, precededBy } = found;
  const workload = id === 'service.scaled-to-zero' && isProblem(found) && culprit && view.workload(culprit);
  if (!workload) return undefined;
  const applied = scalePatchSchema.safeParse(JSON.parse(workload.annotations[LAST_APPLIED] ?? '{}')).data;
  const figures: [number | false | undefined, string][] = [
    [hpasOf(view, workload)[0]?.min, "That is its HPA's minimum."],
    [precededBy?.type === 'scale' && Number(precededBy.differences[0]?.before), 'That is what it ran before.'],
    [applied?.spec.replicas, 'That is what its manifest says.'],
  ];
  const [replicas, basis] = figures.find(([figure]) => figure) ?? [1, 'I cannot see how many it ran before.'];
  const patch = { spec: { replicas: Math.min(Number(replicas), ceilings.maxReplicas) } };
  return { action: 'workload.scale', object: workload, patch, basis };
};

const offerUncordon: Offer = ({ context }, { remedies = [] }) => {
  const remedy = remedies.find(({ changes }) => changes.every(({ type }) => type === 'uncordon'));
  const node = remedy && context.view.find(remedy.node);
  return node && { action: 'node.uncordon', object: node, patch: { spec: { unschedulable: false } } };
};

/** The first is the one that Slack's button leads with. */
const OFFERS: readonly Offer[] = [
  offerUncordon,
  offerRollback,
  offerMoreMemory,
  offerLowerRequest,
  offerScale,
  offerRestart,
];

async function fixesFor({ reader, scope }: Examination, found: Finding): Promise<OfferedFix[]> {
  const aside = reader.aside();
  const attempt = async (offer: Offer): Promise<OfferedFix | undefined> => {
    const candidate = await offer(aside, found);
    if (!candidate || !scope.mayName(candidate.object)) return undefined;
    const { fix, isFutile } = await planFix(aside, candidate.object, candidate);
    return isFutile
      ? undefined
      : { ...fix, effect: candidate.basis ? text`${candidate.basis} ${fix.effect}` : fix.effect };
  };
  // A fix that cannot be planned is not offered, and the diagnosis stands without it.
  const tries = OFFERS.map((offer) =>
    attempt(offer).catch((error) =>
      error instanceof Refusal || error instanceof NoAnswer ? undefined : Promise.reject(error),
    ),
  );
  return present(await Promise.all(tries));
}

/** For a fix that a check made itself, as `planFix` does for the others. */
function withManager(view: ClusterView, fix: OfferedFix): OfferedFix {
  const target = view.find(fix.target);
  return { ...fix, risks: present([...fix.risks, target && describeManager(target, fix.action)]) };
}

/** Adds the fixes that need a simulation of their own, for the leading causes only. */
export async function withOffers(examination: Examination, draft: Draft): Promise<Draft> {
  const leads = examination
    .causesOf(draft.findings)
    .slice(0, MOST_CAUSES)
    .map(({ members: [lead] }) => lead);
  const offered = await Promise.all(leads.map((lead) => fixesFor(examination, lead)));
  const findings = draft.findings.map((found) => {
    const own = found.fixes.map((fix) => withManager(examination.view, fix));
    const fixes = [...own, ...(offered[leads.indexOf(found)] ?? [])];
    return fixes.length > 0 ? { ...found, fixes } : found;
  });
  return { ...draft, findings };
}
