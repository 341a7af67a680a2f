import { isFinished } from '../../../cluster/objects/pod.js';
import { type Finding, type FindingId, finding } from '../../../report/finding.js';
import { kubectl } from '../../../report/kubectl.js';
import type { Severity } from '../../../report/report.js';
import { type Phrase, quoted, text } from '../../../report/text.js';
import { count, duration } from '../../../report/words.js';
import { HOUR } from '../../../util/time.js';
import { blameCallees } from '../addresses.js';
import { type ContainerCheck, type ContainerInput, containerName, type Explanation } from '../evidence.js';
import { excerptOf, lastWordsOf, logCommand, tellingLine } from '../logs/lines.js';
import { recogniseLastWords } from '../logs/signatures.js';
import { isGrave } from '../logs/sorts.js';
import { restingOnLog } from './from-log.js';
import { hasExitCodeOfKill, logsStopSignal, possibleKill } from './kills.js';
import {
  describeExit,
  exitedAt,
  isCrashing,
  lastExit,
  lastRunLength,
  MANY_RESTARTS,
  restartsOften,
  uptime,
  wasInterrupted,
} from './runs.js';

function willRestart({ pod, container, status }: ContainerInput): boolean {
  if (container.role === 'sidecar') return !isFinished(pod);
  const succeeded = lastExit(status)?.exitCode === 0;
  return (
    !isFinished(pod) &&
    pod.spec.restartPolicy !== 'Never' &&
    (!succeeded || (container.role === 'app' && pod.spec.restartPolicy === 'Always'))
  );
}

/** Why it exited, as far as its last words or its exit code tell. */
function explainExit(input: ContainerInput): Explanation | undefined {
  const { pod, container, status } = input;
  if (wasInterrupted(status))
    return {
      why: "the runtime lost it, as when its node reboots or the pod's sandbox dies",
      advice: `Look at ${pod.nodeName} and its container runtime, rather than at the program.`,
      ofTemplate: false,
    };
  const kill = container.role === 'init' ? undefined : possibleKill(input);
  // What a program complains of while it obeys a signal is not why it ended.
  const known = hasExitCodeOfKill(input) && logsStopSignal(input) ? kill : (recogniseLastWords(input) ?? kill);
  if (known) return known;
  if (lastExit(status)?.exitCode === 0) {
    return {
      why: `its command finishes, but ${container.role === 'sidecar' ? 'a sidecar' : 'restartPolicy Always'} needs one that keeps running`,
      advice: 'Give it a command that stays in the foreground, or run it as a Job if it is meant to finish.',
    };
  }
  const line = tellingLine(lastWordsOf(input));
  return line === undefined
    ? undefined
    : {
        why: text`its last words were "${quoted(line, 240)}"`,
        advice: text`Start from that line. The whole log: ${logCommand(pod, status)}`,
        causedBy: blameCallees(input),
      };
}

/** A later run's log tells why an earlier one ended only if it has come to a fatal end as well. */
function withLogOfEnd(input: ContainerInput): ContainerInput {
  const isUnrelated = input.laterRuns.has(input.status.name) && !isGrave(tellingLine(lastWordsOf(input)) ?? '');
  return isUnrelated ? { ...input, log: undefined, sampled: [] } : input;
}

function exitFinding(given: ContainerInput, id: FindingId, severity: Severity, what: Phrase, after = ''): Finding {
  const input = withLogOfEnd(given);
  const { pod, status, context } = input;
  const { why, advice, causedBy, ofTemplate } = explainExit(input) ?? { causedBy: blameCallees(input) };
  const lastRun = lastRunLength(status);
  const found = finding(id, severity, pod, {
    title: text`${containerName(input)} ${what}${why ? text`: ${why}` : ''}.${after}`,
    evidence:
      status.restartCount > 0
        ? [
            `${count(status.restartCount, 'restart')} so far${lastRun === undefined ? '' : `; its last run took ${duration(lastRun)} and ended ${context.ago(exitedAt(status))}`}.`,
          ]
        : [],
    excerpt: excerptOf(lastWordsOf(input)),
    advice:
      advice ??
      (input.log
        ? text`It wrote nothing, so check its command and arguments: ${kubectl('describe', pod)}`
        : text`Only its log can tell why: ${logCommand(pod, status)}`),
    cause: [pod, status.name, lastExit(status)?.exitCode],
    causedBy,
    ofTemplate,
  });
  return restingOnLog(input, why, found);
}

export const exited: ContainerCheck = (input) => {
  const { context, pod, container, status } = input;
  const restarts = willRestart(input);
  if (!isCrashing(context, status) && !(status.state?.terminated && restarts)) return undefined;
  if (container.role === 'init')
    return exitFinding(
      input,
      'pod.init-container',
      'critical',
      `fails with ${describeExit(status)}, so the pod cannot start`,
    );
  if (restarts || !status.state?.terminated)
    return exitFinding(
      input,
      'pod.crash-loop',
      'critical',
      `${status.restartCount > 0 ? 'keeps exiting' : 'exited'} with ${describeExit(status)}`,
    );
  const after = isFinished(pod)
    ? ''
    : ' With restartPolicy Never it is not run again, while its other containers keep the pod Running.';
  return exitFinding(input, 'pod.failed', 'warning', `failed with ${describeExit(status)}`, after);
};

function describeRestarts({ context, status }: ContainerInput): string {
  const how = wasInterrupted(status)
    ? 'along with its node or sandbox'
    : lastExit(status)?.reason === 'OOMKilled'
      ? 'after an OOM kill'
      : `with ${describeExit(status)}`;
  return `has restarted ${count(status.restartCount, 'time')}, last ${context.ago(exitedAt(status))} ${how}`;
}

export const restartedOften: ContainerCheck = (input) =>
  input.container.role !== 'init' && restartsOften(input.context, input.status, input.pod)
    ? exitFinding(input, 'pod.restarts', 'warning', describeRestarts(input), ' It is up just now.')
    : undefined;

export const recovered: ContainerCheck = (input) => {
  const { context, pod, status } = input;
  const wasLooping =
    status.restartCount > 1 && context.isRecent(exitedAt(status), HOUR) && (lastRunLength(status) ?? 0) < HOUR;
  const mayRecur =
    (status.restartCount >= MANY_RESTARTS || lastExit(status)?.reason === 'OOMKilled') &&
    context.isRecent(exitedAt(status), 24 * HOUR);
  if (!(wasLooping || mayRecur) || !status.state?.running) return undefined;
  return finding('pod.restarts', 'info', pod, {
    title: text`${containerName(input)} ${describeRestarts(input)}, and has been up for ${duration(uptime(context, status))} since.`,
    advice: '',
    cause: [pod, status.name],
  });
};

const USUAL_WAITS = /^(ContainerCreating|PodInitializing|)$/;

/** What the kubelet reports is never overruled, whether or not a check knows the reason. */
export const unexplainedWait: ContainerCheck = (input) => {
  const { pod, status } = input;
  const { reason = '', message = '' } = status.state?.waiting ?? {};
  if (USUAL_WAITS.test(reason)) return undefined;
  return finding(pod.phase === 'Pending' ? 'pod.not-started' : 'pod.unexplained', 'critical', pod, {
    title: text`${containerName(input)} does not run (${reason})${message ? text`: "${quoted(message, 300)}"` : ', and the kubelet says no more.'}`,
    advice: text`I have no check for that. All that the kubelet reports: ${kubectl('describe', pod)}`,
    cause: [pod, status.name, reason],
  });
};
