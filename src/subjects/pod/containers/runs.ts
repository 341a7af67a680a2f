import { toTime } from '../../../cluster/objects/meta.js';
import { type ContainerStatus, type Pod, runsToCompletion } from '../../../cluster/objects/pod.js';
import { HOUR, MINUTE, SECOND } from '../../../util/time.js';
import type { CheckContext } from '../../context.js';
export type Exit = NonNullable<NonNullable<ContainerStatus['state']>['terminated']>;

const EXIT_MEANINGS: Record<number, string> = {
  126: 'the command is not executable',
  127: 'the command was not found',
  128: 'the runtime could not start it',
  132: 'an illegal instruction',
  134: 'it aborted',
  137: 'killed by SIGKILL',
  139: 'a segmentation fault',
  143: 'stopped by SIGTERM',
};

/** The kubelet forgets its back-off after a run of this length, so shorter ones belong to a loop. */
const SHORT_RUN = 10 * MINUTE;
const BACK_OFF = { first: 10 * SECOND, longest: 5 * MINUTE };
/** Once a day, with room for a fault that does not keep time. */
const OFTEN = 36 * HOUR;
/** A run this short makes a pattern even in a pod that was quiet for months before. */
const OFTEN_OF_LATE = 6 * HOUR;
export const MANY_RESTARTS = 5;
/** The fewest restarts that have a rate. */
const SEVERAL_RESTARTS = 3;

export function lastExit({ state, lastState }: ContainerStatus): Exit | undefined {
  return state?.terminated ?? lastState?.terminated;
}

export function describeExit(status: ContainerStatus): string {
  const code = lastExit(status)?.exitCode;
  if (code === undefined) return 'an unknown exit code';
  return `exit code ${code}${EXIT_MEANINGS[code] ? ` (${EXIT_MEANINGS[code]})` : ''}`;
}

export function exitedAt(status: ContainerStatus): number | undefined {
  return toTime(lastExit(status)?.finishedAt);
}

/** Unknown for a container that never started, whose start the runtime dates to 1970. */
export function lastRunLength(status: ContainerStatus): number | undefined {
  const [started, ended] = [toTime(lastExit(status)?.startedAt), exitedAt(status)];
  return started && ended ? ended - started : undefined;
}

export function endedRuns({ state, restartCount }: ContainerStatus): number {
  return restartCount + (state?.running ? 0 : 1);
}

/** An estimate, since only the last run is on record: the others are taken to be as long, with the kubelet's back-off between. */
export function runsEndedSince(status: ContainerStatus, time: number): number {
  const [all, length] = [endedRuns(status), lastRunLength(status) ?? 0];
  let runs = 0;
  for (let end = exitedAt(status) ?? time; end >= time && runs < all; runs++) {
    const backOff = Math.min(BACK_OFF.longest, BACK_OFF.first * 2 ** (all - runs - 2));
    end -= length + (length < SHORT_RUN ? backOff : 0);
  }
  return runs;
}

export function uptime(context: CheckContext, status: ContainerStatus): number {
  return status.state?.running ? context.since(toTime(status.state.running.startedAt) ?? exitedAt(status)) : 0;
}

/** The runtime lost the container, as when its node reboots. The exit code and the log then say nothing of the program. */
export function wasInterrupted(status: ContainerStatus): boolean {
  return /^(ContainerStatus)?Unknown$/.test(lastExit(status)?.reason ?? '');
}

/** Its present run has far outlasted the last one. */
export function hasRecovered(context: CheckContext, status: ContainerStatus): boolean {
  return uptime(context, status) > Math.max(2 * MINUTE, 3 * (lastRunLength(status) ?? 0));
}

/** A crashing container is sometimes caught while it runs, so a run no longer than the last short ones counts too. */
export function isCrashing(context: CheckContext, status: ContainerStatus): boolean {
  const { state, restartCount } = status;
  if (state?.waiting?.reason === 'CrashLoopBackOff') return true;
  if (state?.terminated) return state.terminated.exitCode !== 0;
  const lastRun = lastRunLength(status) ?? 0;
  const isYoung = uptime(context, status) < Math.max(MINUTE, 1.5 * lastRun);
  return (
    Boolean(state?.running) &&
    restartCount >= (status.ready ? 3 : 2) &&
    lastRun < SHORT_RUN &&
    isYoung &&
    context.isRecent(exitedAt(status), 20 * MINUTE)
  );
}

/**
 * It is up, but has not yet outlasted its usual run. The count alone says nothing, since it covers the pod's whole
 * life.
 */
export function restartsOften(context: CheckContext, status: ContainerStatus, pod: Pod): boolean {
  const { restartCount } = status;
  const [lastRun, up] = [lastRunLength(status), uptime(context, status)];
  if (!status.state?.running || lastRun === undefined || wasInterrupted(status)) return false;
  const average = (context.since(pod.startedAt ?? pod.created) - up) / restartCount;
  // Where one run fills most of its life, the other restarts were a burst at its start.
  const isFrequent = restartCount >= SEVERAL_RESTARTS && average < OFTEN_OF_LATE && lastRun <= 2 * average;
  if (restartCount < MANY_RESTARTS && !isFrequent)
    return restartCount >= 2 && lastRun < SHORT_RUN && up < Math.max(15 * SECOND, 1.5 * lastRun);
  // A loop runs up its count in one burst, so its average is no guide.
  if (lastRun < SHORT_RUN) return !hasRecovered(context, status);
  if (average > OFTEN) return lastRun < OFTEN_OF_LATE && !hasRecovered(context, status);
  return lastRun < OFTEN && (up < average || !hasRecovered(context, status));
}

export function wasOomKilled(context: CheckContext, status: ContainerStatus, pod: Pod): boolean {
  const isCurrent =
    isCrashing(context, status) || restartsOften(context, status, pod) || context.isRecent(exitedAt(status), HOUR);
  return lastExit(status)?.reason === 'OOMKilled' && isCurrent;
}

/** Whether its last run, rather than its present one, is the one that went wrong. */
export function endedBadly(context: CheckContext, status: ContainerStatus, pod: Pod): boolean {
  const isFresh = !wasInterrupted(status) && !hasRecovered(context, status) && (lastRunLength(status) ?? 0) < HOUR;
  return (
    status.lastState?.terminated !== undefined &&
    !status.state?.terminated &&
    (!status.state?.running || isFresh || restartsOften(context, status, pod))
  );
}

/** The containers that have done their part, where nothing else keeps the pod from being ready. */
export function finishedEarly(pod: Pod): string[] {
  if (pod.phase !== 'Running' || !runsToCompletion(pod)) return [];
  const unready = pod.troubled.filter(({ ready }) => !ready);
  if (!unready.every(({ state }) => state?.terminated?.exitCode === 0)) return [];
  return pod.spec.containers
    .filter(({ name, role }) => role === 'app' && unready.some((status) => status.name === name))
    .map(({ name }) => name);
}
