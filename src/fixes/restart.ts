import type { Workload } from '../cluster/objects/workload.js';
import { kubectl } from '../report/kubectl.js';
import { describeRef } from '../report/ref.js';
import { list } from '../report/text.js';
import { missingConfigMaps } from '../subjects/change/surroundings.js';
import { livePodsOf } from '../subjects/workload/next-pod.js';
import { isServing } from '../subjects/workload/serving.js';
import { present } from '../util/collections.js';
import { outlookOf, refusePaused, whyHeld } from './outlook.js';
import type { Planner } from './plan.js';
import { Refusal } from './refusal.js';

export const planRestart: Planner<Workload> = ({ context }, workload) => {
  const { view } = context;
  const { updated, wanted, strategy, template } = workload;
  refusePaused(workload);
  const held = whyHeld(workload);
  if (held) throw new Refusal(`no pod of ${describeRef(workload)} would restart, because ${held}`);
  const { effect, risks, stalls, harms } = outlookOf(context, workload);
  const isMidway = updated < wanted - (strategy.rollingUpdate?.partition ?? 0);
  const isFailing = livePodsOf(view, workload).some((pod) => !isServing(view, pod) && pod.troubled.length > 0);
  const gone = missingConfigMaps(view, workload.namespace, template.spec);
  const scratch = template.spec.volumes.filter(({ emptyDir }) => emptyDir).map(({ name }) => name);
  return {
    label: 'Restart the pods',
    effect,
    risks: present([
      ...risks,
      gone.length > 0 && `ConfigMap ${list(gone)} does not exist. Unless it is optional, no new pod can start.`,
      isMidway && `A rollout is unfinished (${updated} of ${wanted} pods). This moves the others to its template too.`,
      isFailing && 'Some pods fail now. Unless the cause has gone, their replacements fail too.',
      scratch.length > 0 && `What the pods keep in emptyDir ${list(scratch)} is lost.`,
    ]),
    isFutile: stalls || harms,
    command: kubectl('rollout restart', workload),
  };
};
