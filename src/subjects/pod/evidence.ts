import type { Container } from '../../cluster/objects/container.js';
import { isTrue } from '../../cluster/objects/meta.js';
import type { ClusterEvent } from '../../cluster/objects/on-demand.js';
import type { ContainerStatus, Pod } from '../../cluster/objects/pod.js';
import { endOf } from '../../cluster/objects/workload.js';
import { workloadOf } from '../../cluster/ownership.js';
import type { PossibleCause } from '../../report/finding.js';
import { type Phrase, ref, text } from '../../report/text.js';
import { HOUR } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import type { DependencyEvidence } from '../dependency/checks.js';
import type { AutoscalerStatus } from '../node/scale-down/cluster-autoscaler/status.js';
import { type Check, type CheckInput, runChecks, when } from '../subject.js';
import { isSuperseded } from '../workload/job.js';
export interface PodEvidence extends DependencyEvidence {
  pod: Pod;
  events: readonly ClusterEvent[];
  /** By container, the masked end of the run that matters. */
  logs: ReadonlyMap<string, readonly string[]>;
  /** The containers whose log is of their current run, since a dump lacks the one that failed. */
  laterRuns: ReadonlySet<string>;
  /** By container, the replicas that fail alike and whose logs were read. */
  samples: ReadonlyMap<string, readonly Pod[]>;
  /** For a pod without a node: the events of its unbound claims, and what Cluster Autoscaler says. */
  claimEvents: readonly ClusterEvent[];
  autoscaler: AutoscalerStatus | undefined;
}

export type PodInput = CheckInput<PodEvidence>;
export type PodCheck = Check<PodEvidence>;

export interface ContainerEvidence extends Omit<PodEvidence, 'logs' | 'samples'> {
  container: Container;
  status: ContainerStatus;
  log: readonly string[] | undefined;
  sampled: readonly Pod[];
}

export type ContainerInput = CheckInput<ContainerEvidence>;
export type ContainerCheck = Check<ContainerEvidence>;

/** A cause, before it is put into a finding. */
export interface Explanation {
  /** Completes "…: ". */
  why: Phrase;
  advice: Phrase;
  causedBy?: PossibleCause[];
  /** As in a finding. */
  ofTemplate?: boolean;
}

export function containerOf(pod: Pod, { name }: ContainerStatus): Container | undefined {
  return pod.spec.containers.find((container) => container.name === name);
}

/** A pod keeps no status for a container that is ready and has never restarted. */
function allStatuses({ spec, troubled }: Pod): ContainerStatus[] {
  return spec.containers
    .filter(({ role }) => role !== 'init')
    .map(({ name }) => troubled.find((status) => status.name === name) ?? { name, ready: true, restartCount: 0 });
}

/** Gives each troubled container the first finding that fits it, so that one container never hides another. */
export function forEachContainer(...checks: ContainerCheck[]): PodCheck {
  return forEachOf((pod) => pod.troubled, checks);
}

/** For faults that leave no trace in a container's status. */
export function forEvenSoundContainers(...checks: ContainerCheck[]): PodCheck {
  return forEachOf(allStatuses, checks);
}

function forEachOf(statusesOf: (pod: Pod) => readonly ContainerStatus[], checks: ContainerCheck[]): PodCheck {
  const firstOnly = checks.map((check) => when<ContainerEvidence>(({ found }) => found.length === 0, check));
  return ({ logs, samples, ...input }) =>
    statusesOf(input.pod).flatMap((status) => {
      const container = containerOf(input.pod, status);
      if (!container) return [];
      const events = input.events.filter(
        ({ about }) => !about.fieldPath || about.fieldPath.endsWith(`{${status.name}}`),
      );
      const [log, sampled = []] = [logs.get(status.name), samples.get(status.name)];
      return runChecks(firstOnly, { ...input, found: [], events, container, status, log, sampled });
    });
}

/** "Container web of shop/web-1" */
export function containerName({ pod, container }: Pick<ContainerEvidence, 'pod' | 'container'>): Phrase {
  return text`${container.role === 'init' ? 'Init container' : 'Container'} ${container.name} of ${ref(pod)}`;
}

/** Failed pods linger. One is history once something has taken its place. */
export function isHistory(context: CheckContext, pod: Pod): boolean {
  if (pod.phase !== 'Failed' || !pod.owner) return false;
  const job = pod.owner.kind === 'Job' ? context.view.workload(workloadOf(context.view, pod)) : undefined;
  if (job && endOf(job)) return isTrue(job.conditions.Complete) || isSuperseded(context.view, job);
  return context.since(pod.readyChangedAt ?? pod.startedAt) > HOUR;
}
