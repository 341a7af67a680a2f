import { toTime } from '../../../cluster/objects/meta.js';
import { latest } from '../../../cluster/objects/on-demand.js';
import { isFinished, type Pod } from '../../../cluster/objects/pod.js';
import { type CauseKey, type Finding, finding } from '../../../report/finding.js';
import type { ObjectRef } from '../../../report/ref.js';
import { kindRef, type Phrase, quoted, ref, text } from '../../../report/text.js';
import { firstMatch } from '../../../util/patterns.js';
import { type ContainerCheck, type ContainerInput, containerName, type Explanation } from '../evidence.js';
import { mountAt } from '../logs/files.js';
import { isOomAtStart } from './memory.js';
import { isCrashing, lastExit } from './runs.js';
export function missingConfig(message: string, namespace: string): { what: Phrase; cause: CauseKey } | undefined {
  const named = (word = '', name = ''): ObjectRef => ({
    kind: /secret/i.test(word) ? 'Secret' : 'ConfigMap',
    namespace,
    name,
  });
  const [, kind, name] = /(configmap|secret)s? "([^"]+)" not found/i.exec(message) ?? [];
  if (name) return { what: kindRef(named(kind, name)), cause: [named(kind, name)] };
  const [, key, holderKind, holder] = /couldn't find key (\S+) in (ConfigMap|Secret) \S+\/(\S+)/.exec(message) ?? [];
  if (key)
    return {
      what: text`the key ${key} in ${kindRef(named(holderKind, holder))}`,
      cause: [named(holderKind, holder), key],
    };
  const [, volume, source, item] = /volume "([^"]+)".*non-existent (config|secret) key: (\S+)/.exec(message) ?? [];
  return item
    ? { what: `the key ${item} in the ${named(source).kind} of volume ${volume}`, cause: [namespace, volume, item] }
    : undefined;
}

export function configFinding(pod: Pod, message: string, user: string): Finding | undefined {
  const missing = missingConfig(message, pod.namespace);
  return (
    missing &&
    finding('pod.config-missing', 'critical', pod, {
      title: text`${ref(pod)} cannot start: ${missing.what} does not exist.`,
      evidence: [`${user} needs it.`],
      advice: 'Create it, or correct the name in the pod. The kubelet retries by itself.',
      cause: missing.cause,
    })
  );
}

export const configMissing: ContainerCheck = ({ pod, status }) =>
  status.state?.waiting?.reason === 'CreateContainerConfigError'
    ? configFinding(pod, status.state.waiting.message, `Container ${status.name}`)
    : undefined;

function missingProgram({ container }: ContainerInput, program = ''): Explanation {
  const mount = mountAt(container, program);
  return {
    why: text`${quoted(program, 120)} is not ${mount ? `there; volume ${mount.name} is mounted over ${mount.mountPath}, and hides what the image has in it` : `in the image ${container.image}${program.includes('/') ? '' : ', or not on its PATH'}`}`,
    advice: /\s/.test(program)
      ? 'Split the command into one list item for each word, or run it through sh -c.'
      : mount
        ? 'Mount the volume elsewhere, or only one file of it with subPath.'
        : 'Correct the command, or use an image that has that program.',
  };
}

export function wrongArchitecture({ context, pod, container }: ContainerInput): Explanation {
  const architecture = context.view.get('Node', pod.nodeName ?? '')?.architecture || "the node's CPU";
  return {
    why: `its program has the wrong architecture for ${pod.nodeName} (${architecture}), or is a script without a #! line`,
    advice: `Build ${container.image} for ${architecture}. If it already is, give its entry script a #! line.`,
  };
}

/** In the words of the kubelet, runc and crun. */
const REFUSALS: [RegExp, (input: ContainerInput, match: (string | undefined)[]) => Explanation][] = [
  [
    /runAsNonRoot and image will run as root/,
    () => ({
      why: 'it sets runAsNonRoot, but its image runs as root and no runAsUser is given',
      advice: 'Set securityContext.runAsUser to a non-zero id that the image can run as.',
    }),
  ],
  [
    /non-numeric user \(([^)]*)\)/,
    (_, [, user = '']) => ({
      why: text`it sets runAsNonRoot, but its image names its user (${quoted(user, 60)}), and only a number can be verified`,
      advice: "Set securityContext.runAsUser to that user's numeric id.",
    }),
  ],
  [
    /runAsUser breaks non-root policy/,
    () => ({ why: 'it sets both runAsNonRoot and runAsUser: 0', advice: 'Set runAsUser to a non-zero id.' }),
  ],
  [/exec format error/i, wrongArchitecture],
  [
    /exec: \\?"([^"\\]+)\\?": (?:permission denied|is a directory)|(?:exec container process|the path) `([^`]+)`(?:: Permission denied| is not executable)|open executable: (?:Permission denied|Operation not permitted)/,
    (_, [, runc, crun]) => ({
      why: text`${quoted(runc ?? crun ?? 'its command', 120)} is not executable`,
      advice:
        'Make it executable in the image, or with defaultMode if a volume holds it; or run it through its interpreter.',
    }),
  ],
  [
    /exec: \\?"([^"\\]+)\\?": (?:executable file not found|stat .*no such file)|executable file `([^`]+)` not found/,
    (input, [, runc, crun]) => missingProgram(input, runc ?? crun),
  ],
  [
    /exec container process \(missing dynamic library\?\) `([^`]+)`/,
    (_, [, program = '']) => ({
      why: text`${quoted(program, 120)} is there, but the loader or interpreter that it names is not`,
      advice: "Build it for the image's C library, or correct its #! line and its line endings.",
    }),
  ],
  [/no command specified/, () => ({ why: 'neither it nor its image names a command', advice: 'Set its command.' })],
  [
    /(?:error mounting .* to rootfs at \\?"|mount `[^`]*` to `)([^"`\\]+).*(not a directory|read-only file system)/i,
    (_, [, path = '', error = '']) => ({
      why: text`its mount at ${quoted(path, 120)} fails (${error})`,
      advice: /directory/.test(error)
        ? 'Check its subPath: a key that the ConfigMap or Secret lacks is mounted as a directory.'
        : 'Move that mount out from under the read-only volume above it.',
    }),
  ],
];

/** The container's program never ran. */
export const cannotStart: ContainerCheck = (input) => {
  const { pod, container, status } = input;
  const { waiting } = status.state ?? {};
  const exit = status.state?.running ? undefined : lastExit(status);
  const wasRefused = /^(StartError|ContainerCannotRun)$/.test(exit?.reason ?? '');
  const message = /^(Create|Run)Container\w*Error$/.test(waiting?.reason ?? '')
    ? waiting?.message
    : wasRefused
      ? exit?.message
      : undefined;
  if (!message || isOomAtStart(message)) return undefined;
  const known = firstMatch(REFUSALS, message, input);
  const id =
    container.role === 'init'
      ? 'pod.init-container'
      : isFinished(pod)
        ? 'pod.failed'
        : exit
          ? 'pod.crash-loop'
          : 'pod.not-started';
  return finding(id, 'critical', pod, {
    title: text`${containerName(input)} cannot start: ${known?.why ?? text`the runtime says "${quoted(message.replace(/^.*unable to start container process: /, ''), 300)}"`}.`,
    evidence: known ? [text`The kubelet says: "${quoted(message)}"`] : [],
    advice: known?.advice ?? 'Its program never ran, so there is no log. Change what that message names.',
    cause: [pod, status.name, 'start'],
    ofTemplate: true,
  });
};

export const hookFailed: ContainerCheck = (input) => {
  const { context, pod, status, events } = input;
  const { reason, message } = status.state?.waiting ?? {};
  // Events are throttled in a long loop, but a hook that fails every time has been counted about as often as the restarts.
  const event = latest(
    events,
    (one) =>
      one.reason === 'FailedPostStartHook' &&
      (one.last >= (toTime(lastExit(status)?.startedAt) ?? 0) || 2 * one.count > status.restartCount),
  );
  if (reason !== 'PostStartHookError' && !(event && (isCrashing(context, status) || status.state?.terminated)))
    return undefined;
  // The kubelet quotes the hook's command line before its error.
  const error = /failed - error: (?:command '.*' )?(exited with .*|.*)/s.exec(
    reason === 'PostStartHookError' ? (message ?? '') : '',
  )?.[1];
  return finding('pod.crash-loop', 'critical', pod, {
    title: text`${containerName(input)} is killed at each start, because its postStart hook fails${error ? text`: "${quoted(error, 240)}"` : '.'}`,
    evidence: ['Its exit code comes from that kill, not from the program.'],
    advice:
      'Fix or remove lifecycle.postStart. It runs at the same time as the program, so it must not need the program to be up.',
    cause: [pod, status.name, 'postStart'],
  });
};
