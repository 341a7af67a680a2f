import { ApiError } from '../../cluster/api-error.js';
import { answer } from '../../commands/answer.js';
import type { AnswerOptions } from '../../commands/context.js';
import { Examination } from '../../engine/examination.js';
import { wordsFor } from '../../engine/redact.js';
import { reportedFix } from '../../engine/reported.js';
import { Refusal } from '../../fixes/refusal.js';
import { planFix } from '../../fixes/registry.js';
import type { RemediationContext } from '../../remediation/context.js';
import type { Wanted } from '../../remediation/proposal.js';
import { parseTarget, type Target } from '../../remediation/target.js';
import { NoAnswer } from '../../report/no-answer.js';
import { isSame } from '../../report/ref.js';
import type { Fix } from '../../report/report.js';
import { isChange } from '../../request/commands.js';
import { answerOptionsFor, type WorkerContext } from '../context.js';

/** A card is worded for its requester, from an index that has seen the version of the object that was just read. */
async function optionsFor(
  worker: WorkerContext,
  { requester, place, fix }: Wanted,
  target: Target,
): Promise<AnswerOptions> {
  if (!worker.live.loaded) throw new ApiError(0, 'The index of the cluster is still loading.');
  await worker.live.caughtUp(fix.target.kind, target.metadata.resourceVersion);
  return answerOptionsFor(worker, { asker: requester, place }).catch(() => {
    throw new Refusal('the access rules no longer cover whoever asked for it');
  });
}

async function plan(worker: WorkerContext, wanted: Wanted, target: Target): Promise<Fix> {
  const options = await optionsFor(worker, wanted, target);
  const { reader, view, scope } = new Examination(options, undefined);
  const { fix } = await planFix(reader, parseTarget(wanted.fix.target, target), wanted.fix);
  const stale = options.source.staleness() ? ['I am behind the cluster, so the counts of pods may be old.'] : [];
  return reportedFix({ ...fix, risks: [...fix.risks, ...stale] }, wordsFor(view, scope));
}

async function suggestions(worker: WorkerContext, wanted: Wanted, target: Target): Promise<Fix[]> {
  const { request, fix, undoes } = wanted;
  if (undoes || isChange(request.command)) return [];
  const report = await answer(request, await optionsFor(worker, wanted, target)).catch((error) =>
    error instanceof NoAnswer && !(error instanceof ApiError) ? undefined : Promise.reject(error),
  );
  return (report?.findings ?? [])
    .flatMap(({ fixes }) => fixes)
    .filter((other) => other.action === fix.action && isSame(other.target, fix.target));
}

export function remediationContext(worker: WorkerContext): RemediationContext {
  const { config, live, ledger, directory } = worker;
  return {
    config,
    api: live.api,
    ledger,
    directory,
    plan: (wanted, target) => plan(worker, wanted, target),
    suggestions: (wanted, target) => suggestions(worker, wanted, target),
  };
}
