import { isMirror } from '../../cluster/objects/pod.js';
import type { Draft } from '../../report/draft.js';
import { type Finding, finding } from '../../report/finding.js';
import { shellWord } from '../../report/kubectl.js';
import { type ObjectRef, refOf } from '../../report/ref.js';
import { isProblem, type Table } from '../../report/report.js';
import { kindRef, type Phrase, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { present } from '../../util/collections.js';
import type { Steps } from '../../util/slices.js';
import type { CheckContext } from '../context.js';
import type { DrainPlan } from './plan.js';
import { describeRange } from './range.js';
import { tellBudgets } from './wording/budgets.js';
import { tellPreemption, tellReturns } from './wording/displaced.js';
import { noteGaps } from './wording/gaps.js';
import { tellLosses, tellStuck } from './wording/losses.js';
import { byKind } from './wording/new-nodes.js';
import { tellOutages, tellQuorums } from './wording/outages.js';
import { names, type Teller } from './wording/parts.js';
import { tellRoom } from './wording/room.js';
import { describeChosen, describeEase, describeHarm } from './wording/summary.js';

const TELLERS: Teller[] = [
  tellStuck,
  tellBudgets,
  tellRoom,
  tellPreemption,
  tellOutages,
  tellQuorums,
  tellLosses,
  tellReturns,
];

export interface Asker {
  selector: string | undefined;
  detail: boolean;
  mayName(object: ObjectRef): boolean;
}

/** A problem in a hidden namespace still counts. It is told of the node, and the engine leaves only its id. */
function onNode(node: ObjectRef, { id, severity, object }: Finding): Finding {
  return finding(id, severity, node, { culprit: object, cause: ['hidden'], title: '', advice: '' });
}

function moveTable({ moves }: DrainPlan, { mayName }: Asker): Table<Phrase> {
  const rows = moves
    .filter(({ workload }) => mayName(workload))
    .map(({ workload, movers, homeless }) => [kindRef(workload), String(movers.length), describeRange(homeless)]);
  return { title: 'What would move', rows: [['WORKLOAD', 'PODS', 'WITHOUT ROOM'], ...rows] };
}

function notesOn(
  { nodes, scene, losses, moreNodes }: DrainPlan,
  { selector, mayName }: Asker,
  isClear: boolean,
): Phrase[] {
  const statics = scene.staying.filter(isMirror);
  const named = statics.filter(mayName);
  const daemons = scene.staying.length - statics.length;
  const staying = present([
    daemons > 0 && count(daemons, 'DaemonSet pod'),
    statics.length > 0 && count(statics.length, 'static pod'),
  ]);
  const target = selector ? ['-l', selector] : nodes.map(({ name }) => name);
  return present<Phrase>([
    staying.length > 0 &&
      text`Left running until the node stops: ${staying.join(' and ')}${named.length > 0 ? text` (${names(named)})` : ''}.`,
    moreNodes?.models.length && 'An autoscaler adds nodes only once pods are Pending, and is not counted on here.',
    isClear && `To drain: ${['kubectl', 'drain', ...target, ...losses.flags].map(shellWord).join(' ')}`,
  ]);
}

export function* explainDrain(context: CheckContext, plan: DrainPlan, asker: Asker): Steps<Draft> {
  const { nodes, scene, moreNodes } = plan;
  const [first] = nodes;
  yield* noteGaps(context, scene, asker.mayName);
  const findings: Finding[] = [];
  for (const tell of TELLERS) {
    const hidden = tell(plan, (object) => !asker.mayName(object), context).filter(isProblem);
    findings.push(
      ...tell(plan, asker.mayName, context),
      ...hidden.flatMap((found) => (first ? onNode(first, found) : [])),
    );
    yield;
  }
  const isHarmful = findings.some(isProblem);
  const isClear = !isHarmful && context.unchecked.every(({ aside }) => aside);
  const added = byKind([...(moreNodes?.models ?? []), ...(moreNodes?.inLostZone ?? [])]);
  return {
    findings,
    checked: ['PDBs', 'room on the other nodes', 'workloads', 'Services', 'local data', 'bare pods'],
    summary: isHarmful ? describeHarm(plan, findings) : undefined,
    healthy: `Yes, ${describeChosen(plan)} can be drained: ${describeEase(plan)}.`,
    unsure: `I see nothing against draining ${describeChosen(plan)}, but cannot call it safe.`,
    notes: notesOn(plan, asker, isClear),
    tables: asker.detail && plan.moves.length > 0 ? [moveTable(plan, asker)] : [],
    hasDetail: plan.moves.length > 0,
    subject: first && nodes.length === 1 ? refOf(first) : undefined,
    drain: {
      nodes: nodes.map(({ name }) => name),
      add: added.map(([{ name, pool, zone }, ...more]) => ({ like: name, pool, zone, count: more.length + 1 })),
    },
  };
}
