import type { ProbeKind } from '../../../cluster/objects/container.js';
import { toTime } from '../../../cluster/objects/meta.js';
import type { ClusterEvent } from '../../../cluster/objects/on-demand.js';
import { sum } from '../../../util/collections.js';
import { MINUTE, SECOND } from '../../../util/time.js';
import type { ContainerInput } from '../evidence.js';
import { endsFatally, lastWordsOf } from '../logs/lines.js';
import { hasExitCodeOfKill, KILLING_PROBES, logsStopSignal, soonestKill } from './kills.js';
import { endedRuns, lastExit, lastRunLength, runsEndedSince } from './runs.js';

export const PREAMBLE = /^(Startup|Liveness|Readiness) probe (?:failed|errored[^:]*):? ?/;

export function failuresOf({ events }: ContainerInput, kind: ProbeKind): ClusterEvent[] {
  return events.filter(
    ({ reason, message }) => reason === 'Unhealthy' && PREAMBLE.exec(message)?.[1]?.toLowerCase() === kind,
  );
}

type Proof = 'strong' | 'weak';

/** How well the events show that this probe ended the last run. Its exit code is the program's answer to SIGTERM, and can be anything. */
function proofOfKill(input: ContainerInput, kind: ProbeKind): Proof | undefined {
  const { context, pod, container, status, events } = input;
  const probe = container.probes[kind];
  const lastRun = lastRunLength(status);
  const started = toTime(lastExit(status)?.startedAt) ?? 0;
  if (
    events.some(
      ({ reason, message, last }) => reason === 'Killing' && message.includes(`${kind} probe`) && last >= started,
    )
  )
    return 'strong';
  const failures = failuresOf(input, kind);
  if (failures.length === 0 || (lastRun !== undefined && lastRun < soonestKill(probe))) return undefined;
  const { delay = 0, period = 10, timeout = 1, failures: needed = 3 } = probe ?? {};
  const latestEnd = delay + (needed + 1) * Math.max(period, timeout) + pod.spec.graceSeconds + 10;
  const endsOnTime = lastRun !== undefined && lastRun <= latestEnd * SECOND;
  const failed = sum(failures, (event) => event.count);
  const isEnoughFor = (runs: number): boolean => failed >= needed * Math.max(1, runs);
  // Stray failures add up over a long run, too.
  if (isEnoughFor(status.restartCount)) return endsOnTime ? 'strong' : 'weak';
  // Events expire, and the kubelet throttles them in a long loop, so a count speaks only for the runs of its own time.
  const [first, last] = [Math.min(...failures.map((one) => one.first)), Math.max(...failures.map((one) => one.last))];
  const stoppedBy = last + (pod.spec.graceSeconds + period) * SECOND;
  const counted = runsEndedSince(status, first) - runsEndedSince(status, stoppedBy);
  const looksKilled = hasExitCodeOfKill(input) && (endsOnTime || context.since(last) < 15 * MINUTE);
  return isEnoughFor(counted) && (looksKilled || 2 * counted >= endedRuns(status)) ? 'weak' : undefined;
}

/** The probe that ended the last run. A fatal error in the log outweighs weak proof. */
export function killingProbe(input: ContainerInput): { kind: ProbeKind; proof: Proof } | undefined {
  const suspects = KILLING_PROBES.flatMap((kind) => {
    const proof = proofOfKill(input, kind);
    return proof ? [{ kind, proof }] : [];
  });
  const proven = suspects.find(({ proof }) => proof === 'strong');
  if (proven || suspects.length === 0) return proven;
  return endsFatally(lastWordsOf(input)) && !logsStopSignal(input) ? undefined : suspects[0];
}
