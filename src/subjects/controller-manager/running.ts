import { closest } from 'fastest-levenshtein';
import type { Draft } from '../../report/draft.js';
import { type Finding, finding } from '../../report/finding.js';
import { NoAnswer } from '../../report/no-answer.js';
import { kindRef, list, text } from '../../report/text.js';
import type { CheckContext } from '../context.js';
import { CONTROLLERS, type Controller, SEPARATE_PROGRAMS } from './catalog.js';
import { isGateOn } from './gates.js';
import { type Flags, isSelected, MANAGER_REF } from './groups.js';

/** Why the flags keep a controller from starting, if they do. */
function whyOff(controller: Controller, flags: Flags | undefined, minor: number): [string, string] | undefined {
  const { name, gate, offByDefault } = controller;
  const selection = flags?.get('controllers') ?? '*';
  if (gate && !isGateOn(gate, flags, minor)) {
    return [
      `it is behind the feature gate ${gate.name}${gate.onSince ? `, which is on by default from 1.${gate.onSince}` : ''}`,
      `Set --feature-gates=${gate.name}=true; naming it in --controllers is not enough.`,
    ];
  }
  if (isSelected(controller, selection)) return undefined;
  return offByDefault
    ? ['it is off by default', `Set --controllers=${selection},${name}-controller.`]
    : [`it is left out of --controllers=${selection}`, `Put ${name}-controller back into --controllers.`];
}

export interface Presence {
  /** Undefined where nothing shows either way. */
  running: boolean | undefined;
  finding?: Finding;
}

/** `started` is the leader's own list; `flagSets` has the flags of each group that could be read. */
export function presence(
  controller: Controller,
  started: readonly Controller[] | undefined,
  flagSets: readonly Flags[],
  minor: number,
): Presence {
  if (started?.includes(controller)) return { running: true };
  const reasons = (flagSets.length > 0 ? flagSets : [undefined]).map((flags) => whyOff(controller, flags, minor));
  // One group's list says nothing about the others'.
  const knownOff = started !== undefined && flagSets.length < 2;
  if (!knownOff && reasons.includes(undefined))
    return { running: flagSets.length > 0 && !controller.needs ? true : undefined };
  const [why, advice] =
    reasons[0] ??
    (controller.needs
      ? [`it needs ${controller.needs}`, '']
      : ['the leader does not list it', "Look for its name in the controller manager's start-up log."]);
  const certainty = knownOff || flagSets.length > 0 ? 'is not running' : 'is probably not running';
  const title = `The ${controller.name} controller ${certainty}: ${why}.`;
  return { running: false, finding: finding('controllers.not-running', 'warning', MANAGER_REF, { title, advice }) };
}

/** The answer for a name that is not one of the controller manager's. */
export function separateProgram(context: CheckContext, name: string): Draft {
  const { view } = context;
  const [, deployed, what] = SEPARATE_PROGRAMS.find(([asked]) => asked.test(name)) ?? [];
  if (!deployed) {
    const nearest = closest(
      name,
      CONTROLLERS.map((controller) => controller.name),
    );
    throw new NoAnswer(`kube-controller-manager has no controller named "${name}". Did you mean ${nearest}?`, [
      { label: nearest, request: { command: 'controllers', name: nearest } },
    ]);
  }
  const workloads = [...view.all('Deployment'), ...view.all('DaemonSet')].filter((workload) =>
    deployed.test(workload.name),
  );
  const running = workloads.some(({ ready }) => ready > 0);
  const title = `${what} is a separate program, not part of kube-controller-manager.`;
  const seen = list(
    workloads.map((workload) => text`${kindRef(workload)} (${workload.ready} of ${workload.wanted} ready)`),
  );
  const found = finding(
    'controllers.not-running',
    running || workloads.length === 0 ? 'info' : 'warning',
    MANAGER_REF,
    {
      title,
      evidence: [seen ? text`It seems to be ${seen}.` : 'No Deployment or DaemonSet with such a name is visible.'],
      advice: running
        ? ''
        : seen
          ? 'Find out why its pods are not ready.'
          : 'Install it, unless the provider runs it for you.',
    },
  );
  if (!seen) context.skip(`whether ${what} runs`, 'it may run under another name, or outside the cluster');
  return { findings: [found], checked: ['Deployments', 'DaemonSets'], healthy: title };
}
