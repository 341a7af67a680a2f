import type { Pod } from '../../cluster/objects/pod.js';
import { isHeadless, type Service, type ServicePort } from '../../cluster/objects/service.js';
import { revisionOf } from '../../cluster/objects/workload.js';
import { workloadOf } from '../../cluster/ownership.js';
import type { ClusterView } from '../../cluster/view.js';
import { selectedPods, targetOn } from '../../network/endpoints.js';
import { finding } from '../../report/finding.js';
import { kubectl } from '../../report/kubectl.js';
import { keyOf } from '../../report/ref.js';
import { distinct, kindRef, list, type Phrase, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { groupBy, present, unique } from '../../util/collections.js';
import type { Check } from '../subject.js';
import { isServing } from '../workload/serving.js';
import { faultOn, type PortFault, portFault } from './ports.js';
import type { ServiceEvidence } from './subject.js';
import { describeUsers, usersOfService } from './users.js';

/** Pods with the same containers, and what is wrong with a port on them. */
interface Group {
  pods: [Pod, ...Pod[]];
  fault: PortFault | undefined;
}

function groupsOf(view: ClusterView, service: Service, port: ServicePort): Group[] {
  const ready = selectedPods(view, service).filter((pod) => isServing(view, pod));
  return [...groupBy(ready, ({ spec }) => spec.containers).values()].map((pods) => ({
    pods,
    fault: faultOn(pods[0].spec, service, port),
  }));
}

/** Pods that declare only a side port may serve this one too, unless they lack the container that serves it elsewhere. */
function evidentGroups(groups: readonly Group[], { targetPort }: ServicePort): Group[] {
  const servers = groups
    .filter(({ fault }) => !fault)
    .flatMap(({ pods: [{ spec }] }) => spec.containers)
    .filter(({ ports }) => ports.some(({ port }) => port === targetPort))
    .map(({ name }) => name);
  const isStranger = ({ spec }: Pod): boolean =>
    servers.length > 0 && !spec.containers.some(({ name }) => servers.includes(name));
  return groups.filter(({ fault, pods }) => fault && (fault.isEvident || isStranger(pods[0])));
}

function describeRevision(view: ClusterView, pod: Pod): Phrase {
  const set = pod.owner?.kind === 'ReplicaSet' && view.get('ReplicaSet', pod.owner.name, pod.namespace);
  const revision = set && revisionOf(set);
  return text`${revision ? `revision ${revision}` : 'one revision'} of ${kindRef(workloadOf(view, pod))}`;
}

/** A name that leads to the target on the pods that serve it, and to some port on all the others. */
function sharedName(groups: readonly Group[], { targetPort, protocol }: ServicePort): string | undefined {
  const names = groups.flatMap(({ pods }) =>
    pods[0].spec.containers.flatMap(({ ports }) => ports.map(({ name }) => name)),
  );
  return present(names).find((name) =>
    groups.every(({ pods, fault }) => {
      const target = targetOn(pods[0].spec, { targetPort: name, protocol });
      return fault ? target !== undefined : target === targetPort;
    }),
  );
}

/** A number is sent to every ready pod, whereas the controller leaves out those that lack a named port. */
export const mixedTargets: Check<ServiceEvidence> = ({ context, service }) => {
  const { view } = context;
  const numbered = isHeadless(service) ? [] : service.ports.filter(({ targetPort }) => typeof targetPort === 'number');
  return numbered.flatMap((port) => {
    const groups = groupsOf(view, service, port);
    const failing = evidentGroups(groups, port);
    const fault = failing[0]?.fault;
    if (!fault || portFault(view, service, port)?.isEvident) return [];
    const lost = failing.flatMap(({ pods }) => pods);
    const rest = groups.filter((group) => !failing.includes(group)).flatMap(({ pods }) => pods);
    const working = new Set(rest.map((pod) => keyOf(workloadOf(view, pod))));
    const isRevision = (pod: Pod): boolean => working.has(keyOf(workloadOf(view, pod)));
    const whose = distinct(
      lost.map((pod) => (isRevision(pod) ? describeRevision(view, pod) : kindRef(workloadOf(view, pod)))),
    );
    const instead = list(unique(present(failing.map((group) => group.fault?.instead))), 2, 'or');
    const users = describeUsers(service, usersOfService(context, service, port));
    const name = lost.every(isRevision) && sharedName(groups, port);
    const advice = name
      ? text`Set targetPort to ${name}, which is right for each of them: ${kubectl('edit', service)}`
      : lost.some(isRevision) || rest.length === 0
        ? `Run only revisions that serve ${port.targetPort}, or give the port one name in all and target that.`
        : text`Narrow the selector so that it leaves those pods out: ${kubectl('edit', service)}`;
    return finding('service.target-port', users ? 'warning' : 'info', service, {
      title: text`Port ${port.port} of ${kindRef(service)} ${fault.asks}, but on ${lost.length} of its ${count(lost.length + rest.length, 'ready pod')} the containers ${instead}: ${list(whose, 3)}.${users ? text` That share of connections fails for ${users}.` : ''}`,
      advice,
      cause: [service, port.port, port.protocol],
    });
  });
};
