import type { Service } from '../../cluster/objects/service.js';
import { finding, pendingFinding } from '../../report/finding.js';
import { kindRef, text } from '../../report/text.js';
import { duration } from '../../report/words.js';
import { MINUTE } from '../../util/time.js';
import type { Check } from '../subject.js';
import { describeWarning, isCurrent, WARNING_ADVICE } from './controller-warning.js';
import type { ServiceEvidence } from './subject.js';

export function wantsBalancer({ type, deleted }: Service): boolean {
  return type === 'LoadBalancer' && !deleted;
}

export const noAddress: Check<ServiceEvidence> = ({ context, service, warning }) => {
  if (!wantsBalancer(service) || service.hasAddress) return undefined;
  const owner = service.loadBalancerClass
    ? `the controller for ${service.loadBalancerClass}`
    : 'a load balancer controller';
  return pendingFinding(
    'service.no-address',
    (warning !== undefined || !context.isRecent(service.created, 5 * MINUTE)) && 'warning',
    service,
    {
      title: text`${kindRef(service)} has no load balancer address after ${duration(context.since(service.created))}: ${warning ? describeWarning(context, warning) : 'no controller reports an error'}.`,
      advice: warning
        ? WARNING_ADVICE
        : `Check that ${owner} runs. A cluster without one needs type NodePort or an Ingress.`,
    },
  );
};

export const balancerWarning: Check<ServiceEvidence> = ({ context, service, warning }) => {
  if (!service.hasAddress || !isCurrent(context, warning)) return undefined;
  return finding('service.controller-warning', 'warning', service, {
    title: text`The load balancer of ${kindRef(service)} may be out of date: ${describeWarning(context, warning)}.`,
    advice: WARNING_ADVICE,
  });
};
