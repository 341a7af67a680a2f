import { type Finding, finding } from '../../../report/finding.js';
import { list, type Phrase, quotedClause, ref, text } from '../../../report/text.js';
import { count } from '../../../report/words.js';
import { describeBudget, HOW_TO_AWAIT, HOW_TO_COUNT, howToLoosen, syncFailure } from '../../pdb/budgets.js';
import type { Hold, HoldReason } from '../holds.js';
import { describePods, wouldOrMay } from '../range.js';
import { findingOnAll, names, podsIn, type Teller } from './parts.js';

const FOR_NOW = new Set<HoldReason>(['stale', 'unready']);

function whyAndWhatToDo({ budgets: [budget], held }: Hold, reason: HoldReason): [Phrase, Phrase] {
  const terms = describeBudget(budget);
  switch (reason) {
    case 'several':
      return [
        'the eviction API refuses a pod that several PDBs cover',
        'Narrow the selectors so that one PDB covers each pod.',
      ];
    case 'stale':
      return ['its controller has not processed its latest change', HOW_TO_AWAIT];
    case 'uncounted': {
      const failure = syncFailure(budget);
      return [
        text`its controller cannot count its pods${failure && text` (${quotedClause(failure.message)})`}`,
        HOW_TO_COUNT,
      ];
    }
    case 'never':
      return [
        `it has no pod to spare (${terms})`,
        budget.owner
          ? `${budget.owner.kind} ${budget.owner.name} owns it, and may move the pod once the node is cordoned. If not, do that through its operator.`
          : howToLoosen(budget),
      ];
    case 'no-room':
      return [`it waits for a replacement that cannot start (${terms})`, 'Make room for the replacement first.'];
    case 'not-replaced':
      return [`nothing replaces the pods that it lets go (${terms})`, 'Start those pods on other nodes first.'];
    case 'unready':
      return [
        `too few of its pods are ready (${terms})`,
        held.every(({ pod }) => !pod.ready)
          ? 'Fix the unready pods, or let them go: set unhealthyPodEvictionPolicy: AlwaysAllow on the PDB.'
          : 'Bring its unready pods back first; loosening it would let the drain take the healthy ones.',
      ];
  }
}

function refusal(hold: Hold, reason: HoldReason): Finding {
  const { budgets, covered, held, count: refused } = hold;
  const [why, advice] = whyAndWhatToDo(hold, reason);
  const isForNow = FOR_NOW.has(reason);
  const isOperators = reason === 'never' && budgets[0].owner !== undefined;
  const span = isForNow ? 'for now' : isOperators ? 'until its operator acts' : 'for ever';
  const which = refused.least === covered.length ? names(podsIn(held), 3) : describePods(refused);
  return finding('drain.pdb', isForNow || isOperators || refused.least === 0 ? 'warning' : 'critical', budgets[0], {
    title: text`${budgets.length > 1 ? 'PDBs' : 'PDB'} ${list(budgets.map(ref))} ${wouldOrMay(refused)} refuse to evict ${which}, ${span}: ${why}.`,
    advice,
    cause: budgets,
    causedBy: reason === 'no-room' ? [{ objects: podsIn(covered), ids: ['drain.no-room', 'drain.tight'] }] : [],
    next: reason === 'unready' ? { command: 'why', ...held[0]?.workload } : undefined,
  });
}

function isPaced({ budgets: [budget], covered }: Hold): boolean {
  return covered.filter(({ pod }) => pod.ready).length > budget.disruptionsAllowed;
}

export const tellBudgets: Teller = ({ holds }, includes) => {
  const own = holds.filter(({ budgets }) => includes(budgets[0]));
  const paced = own.filter((hold) => !hold.reason && isPaced(hold));
  const pacers = paced.map(({ budgets }) => budgets[0]);
  return [
    ...own.flatMap((hold) => (hold.reason ? refusal(hold, hold.reason) : [])),
    ...findingOnAll('drain.pdb', 'info', pacers, {
      title: text`The drain would wait for replacements to become ready, because of ${pacers.length > 1 ? 'PDBs' : 'PDB'} ${names(pacers)}.`,
      evidence: paced
        .slice(0, 4)
        .map(
          ({ budgets: [budget], covered }) =>
            text`${ref(budget)}: ${count(covered.length, 'pod')} to move, ${Math.max(1, budget.disruptionsAllowed)} at a time.`,
        ),
      advice: '',
    }),
  ];
};
