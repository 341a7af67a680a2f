import type { ProbeKind } from '../../../cluster/objects/container.js';
import type { ClusterEvent } from '../../../cluster/objects/on-demand.js';
import { type Finding, pendingFinding } from '../../../report/finding.js';
import type { Severity } from '../../../report/report.js';
import { quoted, text } from '../../../report/text.js';
import { count, duration } from '../../../report/words.js';
import { maxBy, present } from '../../../util/collections.js';
import { MINUTE, SECOND } from '../../../util/time.js';
import { type ContainerCheck, type ContainerInput, containerName } from '../evidence.js';
import { restingOnLog } from './from-log.js';
import { allowanceOf, explainProbe, usualStart } from './probe-causes.js';
import { failuresOf, killingProbe, PREAMBLE } from './probe-kills.js';
import { failsOnAndOff, regainedReadiness } from './readiness.js';
import { endedBadly, uptime } from './runs.js';

/** Every start begins with a few refused connections, so what came lately and most often is what counts. */
function typicalFailure(failures: readonly ClusterEvent[]): ClusterEvent | undefined {
  const newest = Math.max(...failures.map(({ last }) => last));
  return maxBy(
    failures.filter(({ last }) => newest - last < 45 * SECOND),
    (event) => event.count + (event.last === newest ? 0.5 : 0),
  );
}

/** Its readiness probe has passed in this run. */
function wasReady({ context, pod, status }: ContainerInput): boolean {
  const running = uptime(context, status) || context.since(pod.startedAt);
  return status.ready || ((pod.readyChangedAt ?? 0) > context.now - running + 10 * SECOND && status.restartCount === 0);
}

function probeFinding(
  input: ContainerInput,
  kind: ProbeKind,
  consequence: string,
  severity: (certain: boolean) => Severity | false,
): Finding {
  const { context, pod, container, status } = input;
  const event = typicalFailure(failuresOf(input, kind));
  const result = event?.message.replace(PREAMBLE, '').trim() ?? '';
  const {
    why,
    advice,
    causedBy,
    certain = false,
    usesLog,
  } = explainProbe({
    input,
    kind,
    probe: container.probes[kind],
    result,
    hasPassed: kind === 'readiness' && wasReady(input),
  });
  const level = severity(certain && (event?.count ?? 0) >= 3);
  const name = containerName(input);
  const found = pendingFinding('pod.probe', level, pod, {
    title: level
      ? text`${name} fails its ${kind} probe, so ${consequence}: ${why}.`
      : text`${name} started ${duration(uptime(context, status))} ago, and has not passed its ${kind} probe yet.`,
    evidence: present([
      event &&
        text`${count(event.count, 'time')}, last ${context.ago(event.last)}: "${quoted(event.message.trim(), 300)}"`,
      status.restartCount > 0 &&
        `${count(status.restartCount, 'restart')} so far${status.ready ? '; it is Ready just now' : ''}.`,
    ]),
    advice: level ? advice : '',
    cause: [pod, status.name, kind],
    causedBy,
  });
  return usesLog ? restingOnLog(input, why, found) : found;
}

export const killedByProbe: ContainerCheck = (input) => {
  const { context, pod, status, log, sampled } = input;
  const isCurrent = status.state?.terminated ? !status.ready : endedBadly(context, status, pod);
  const killer = isCurrent ? killingProbe(input) : undefined;
  if (!killer) return undefined;
  const found = probeFinding(input, killer.kind, 'the kubelet restarts it', () =>
    status.restartCount > 1 || !status.ready ? 'critical' : 'warning',
  );
  if (killer.proof === 'strong' || log) return found;
  // Its own log was not read, but those of its replicas may show a crash.
  return {
    ...found,
    causedBy: [{ objects: sampled, ids: ['pod.crash-loop', 'pod.restarts'] }, ...(found.causedBy ?? [])],
  };
};

export const notReadyYet: ContainerCheck = (input) => {
  const { context, pod, container, status } = input;
  if (status.ready || !status.state?.running || container.role === 'init') return undefined;
  const running = uptime(context, status) || context.since(pod.startedAt);
  const { startup, readiness } = container.probes;
  // Until its startup probe passes or gives up, a container is taking the time that it was given.
  if (startup && status.started === false)
    return probeFinding(
      input,
      'startup',
      'the pod gets no traffic',
      () => running > allowanceOf(startup) + MINUTE && 'warning',
    );
  const failures = failuresOf(input, 'readiness').filter(({ last }) => context.since(last) < 15 * MINUTE);
  const usual = Math.max(MINUTE, 1.5 * (usualStart(context, pod) ?? 0));
  const patience = (readiness?.delay ?? 0) * SECOND + usual + (failures.length > 0 ? 0 : MINUTE);
  const isOverdue = running > patience || (wasReady(input) && failures.length > 0);
  return probeFinding(input, 'readiness', 'the pod gets no traffic', (certain) => (isOverdue || certain) && 'warning');
};

export const flapping: ContainerCheck = (input) => {
  const { context, pod, container } = input;
  const probe = container.probes.readiness;
  if (!probe || !regainedReadiness(context, pod) || !failsOnAndOff(context, pod, probe, failuresOf(input, 'readiness')))
    return undefined;
  const found = probeFinding(input, 'readiness', 'the pod flaps in and out of service', () => 'warning');
  const now = `It is Ready just now, and last became so ${context.ago(pod.readyChangedAt)}.`;
  return { ...found, evidence: [...found.evidence, now] };
};
