import { isTrue } from '../../cluster/objects/meta.js';
import type { ClusterEvent } from '../../cluster/objects/on-demand.js';
import { type Revision, revisions } from '../../cluster/objects/revision.js';
import { WORKLOADS, type Workload, type WorkloadKind } from '../../cluster/objects/workload.js';
import { autoscalersOf, hpasOf, podsOf, replicaSetsOf } from '../../cluster/ownership.js';
import { may } from '../../cluster/permissions.js';
import type { ClusterView } from '../../cluster/view.js';
import { NoAnswer } from '../../report/no-answer.js';
import { count } from '../../report/words.js';
import { present } from '../../util/collections.js';
import type { CheckContext } from '../context.js';
import { type DependencyEvidence, dependencyChecks } from '../dependency/checks.js';
import { gatherDependencies, mayCall, unseenBy } from '../dependency/gather.js';
import { hasStoppedScaling } from '../hpa/scaled-object.js';
import type { Reader } from '../reader.js';
import { reportsFailure } from '../resource/conventions.js';
import { isStuckDeleting, stuckDeleting } from '../resource/deletion.js';
import { servicesOf } from '../service/subject.js';
import { type Check, type CheckInput, hasNoProblem, type Standing, type Subject, when } from '../subject.js';
import { WORKLOAD_FINDINGS } from './findings.js';
import { failedJob, jobStanding } from './job.js';
import { lacksPods, refused } from './refused.js';
import { isStalled, isUnobserved, notObserved, paused, stalled } from './rollout.js';
import { readyPods } from './serving.js';
import { staleConfig } from './stale-config.js';
import { unavailable } from './unavailable.js';
export interface WorkloadEvidence extends DependencyEvidence {
  workload: Workload;
  /** Those of whatever creates its pods, while it has too few. */
  events: readonly ClusterEvent[];
  /** The newest ReplicaSet and the one before it, for a stalled rollout. */
  history: readonly Revision[];
}

async function lastRevisions(workload: Workload, reader: Reader): Promise<Revision[]> {
  const sets = replicaSetsOf(reader.context.view, workload).slice(0, 2);
  const read = await reader.want('what changed from the last revision', async () => {
    if (sets.length < 2) throw new NoAnswer('that needs two ReplicaSets of a Deployment');
    return Promise.all(sets.map((set) => reader.source.read(revisions, set)));
  });
  return read?.flat() ?? [];
}

/** A Deployment answers for its ReplicaSets. */
function deploymentAbove(view: ClusterView, { owner, namespace }: Workload): Workload | undefined {
  return owner?.kind === 'Deployment' ? view.get('Deployment', owner.name, namespace) : undefined;
}

function suspect(workload: Workload, context: CheckContext): boolean {
  const { kind, ready, updated, wanted, paused, conditions } = workload;
  if (kind === 'Job') return !isTrue(conditions.Complete);
  if (isUnobserved(context, workload) || isStuckDeleting(context, workload)) return true;
  if (deploymentAbove(context.view, workload)) return false;
  const isFailing = Object.entries(conditions).some(([type, condition]) => reportsFailure(type, condition));
  return (
    ready < wanted ||
    (updated < wanted && !kind.startsWith('Replica')) ||
    paused ||
    isFailing ||
    mayCall(workload.template.spec)
  );
}

async function gather(workload: Workload, reader: Reader): Promise<WorkloadEvidence> {
  const { context } = reader;
  const creator = replicaSetsOf(context.view, workload)[0] ?? workload;
  const [dependencies, events, history] = await Promise.all([
    gatherDependencies(workload, reader, !deploymentAbove(context.view, workload)),
    lacksPods(context, workload) ? reader.events(creator) : [],
    isStalled(context, workload) ? lastRevisions(workload, reader) : [],
  ]);
  return { ...dependencies, workload, events, history };
}

function standing({ context, workload }: CheckInput<WorkloadEvidence>): Standing {
  const { view } = context;
  if (workload.kind === 'Job') return jobStanding(context, workload);
  const ready = readyPods(view, workload);
  const state = `${ready} of ${count(workload.wanted, 'pod')} ready`;
  const unseen = unseenBy(context, workload);
  if (ready >= workload.wanted) return { state, unseen };
  const why = view.covers('Pod', workload.namespace)
    ? 'none has failed so far; ask again in a minute'
    : 'I cannot see all its pods';
  return { state, unseen, doubt: { what: 'whether the other pods will come up', why } };
}

const checks: Check<WorkloadEvidence>[] = [
  when(({ context, workload }) => !deploymentAbove(context.view, workload), refused, paused, failedJob, stalled),
  notObserved,
  ({ context, workload }) => stuckDeleting(context, workload),
  when((input) => hasNoProblem(input) && !deploymentAbove(input.context.view, input.workload), unavailable),
  ...dependencyChecks,
  staleConfig,
];

function workloadSubject(kind: WorkloadKind, ...shortNames: string[]): Subject<Workload, WorkloadEvidence> {
  return {
    resource: WORKLOADS[kind],
    shortNames,
    noun: kind,
    needs: ['Pod'],
    permissions: () => [may('get', revisions)],
    findings: WORKLOAD_FINDINGS,
    suspect,
    gather,
    checks,
    related: (workload, { view }) =>
      present([
        ...podsOf(view, workload),
        ...hpasOf(view, workload),
        ...autoscalersOf(view, 'ScaledObject', workload).filter((one) => hasStoppedScaling(view, one)),
        ...servicesOf(view, workload),
        deploymentAbove(view, workload),
      ]),
    standing,
  };
}

export const workloadSubjects = [
  workloadSubject('Deployment', 'deploy'),
  workloadSubject('StatefulSet', 'sts'),
  workloadSubject('DaemonSet', 'ds'),
  workloadSubject('Job'),
  workloadSubject('ReplicaSet', 'rs'),
  workloadSubject('ReplicationController', 'rc'),
];
