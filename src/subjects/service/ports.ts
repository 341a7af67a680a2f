import type { PodSpec } from '../../cluster/objects/pod-spec.js';
import { isHeadless, type Service, type ServicePort } from '../../cluster/objects/service.js';
import type { ClusterView } from '../../cluster/view.js';
import { selectedPods, targetOn, workloadsBehind } from '../../network/endpoints.js';
import { finding } from '../../report/finding.js';
import { kindRef, list, text } from '../../report/text.js';
import { groupBy, present, unique } from '../../util/collections.js';
import { portsUsedBy } from '../pod/containers/probe-causes.js';
import type { Check } from '../subject.js';
import type { ServiceEvidence } from './subject.js';
import { describeUsers, usersOfService } from './users.js';

/** A port with such a name or number is beside the program's real one, which may well be undeclared. */
const SIDE_PORT =
  /metric|prom|health|admin|debug|probe|status|stats|manage|jmx|telemetry|monitor|^(9090|9091|9100|8081|15\d{3})$/;

export interface PortFault {
  /** What the Service's port asks for, and what the pods do instead. */
  asks: string;
  instead: string;
  advice: string;
  /** False where the port may work without being declared. */
  isEvident: boolean;
}

export function faultOn(spec: PodSpec, service: Service, port: ServicePort): PortFault | undefined {
  const running = spec.containers.filter(({ role }) => role !== 'init');
  const declared = running.flatMap(({ ports }) => ports);
  const { targetPort, protocol } = port;
  const same = declared.filter(({ name, port: number }) => name === targetPort || number === targetPort);
  if (same.some((one) => one.protocol === protocol)) return undefined;
  const [other] = same;
  // A Service that offers both protocols is often in front of a container that declares only one.
  const offersBoth = service.ports.some((one) => one.targetPort === targetPort && one.protocol === other?.protocol);
  if (other && (typeof targetPort === 'string' || !offersBoth))
    return {
      asks: `is ${protocol}`,
      instead: `serve ${targetPort} over ${other.protocol}`,
      advice: `Set its protocol to ${other.protocol}.`,
      isEvident: true,
    };
  if (typeof targetPort === 'string') {
    const names = list(present(declared.map(({ name }) => name)));
    return {
      asks: `goes to the port named ${targetPort}`,
      instead: `name ${names || 'no port'}`,
      advice: `Set targetPort to ${names ? 'one of those names' : 'a number'}.`,
      isEvident: true,
    };
  }
  const used = unique(running.flatMap(portsUsedBy));
  const isNamed = running.some(({ namedPorts }) => namedPorts.includes(targetPort));
  if (other || used.length === 0 || used.includes(targetPort) || isNamed) return undefined;
  const isSide = (number: number): boolean =>
    SIDE_PORT.test(declared.find((one) => one.port === number)?.name ?? String(number)) && number !== port.port;
  const targeted = service.ports.map((one) => targetOn(spec, one));
  const unserved = used.filter((number) => !targeted.includes(number) && !isSide(number));
  return {
    asks: `goes to targetPort ${targetPort}`,
    instead: `declare and probe only ${list(used.map(String))}`,
    advice: `Set targetPort to ${list((unserved.length > 0 ? unserved : used).map(String), 3, 'or')}, unless the program serves ${targetPort} without declaring it.`,
    isEvident: unserved.length > 0,
  };
}

/** What is wrong with a Service's port on every pod behind it. */
export function portFault(view: ClusterView, service: Service, port: ServicePort): PortFault | undefined {
  const pods = selectedPods(view, service);
  const specs = (
    pods.length > 0 || view.covers('Pod', service.namespace)
      ? pods
      : workloadsBehind(view, service).map(({ template }) => template)
  ).map(({ spec }) => spec);
  const faults = [...groupBy(specs, ({ containers }) => containers).values()].map(([spec]) =>
    faultOn(spec, service, port),
  );
  return !isHeadless(service) && faults.every(Boolean) ? faults[0] : undefined;
}

export const wrongTargets: Check<ServiceEvidence> = ({ context, service }) =>
  service.ports.flatMap((port) => {
    const fault = portFault(context.view, service, port);
    if (!fault) return [];
    const users = describeUsers(service, usersOfService(context, service, port));
    // Its only way in to a workload is surely used, even by callers that cannot be seen.
    const isOnlyWay =
      service.ports.length === 1 && workloadsBehind(context.view, service).some(({ name }) => name === service.name);
    const isProblem = fault.isEvident && Boolean(users || isOnlyWay);
    return finding('service.target-port', isProblem ? 'critical' : 'info', service, {
      title: text`Port ${port.port} of ${kindRef(service)} ${fault.asks}, but its pods ${fault.instead}.${isProblem && users ? text` That cuts off ${users}.` : ''}`,
      advice: fault.advice,
      cause: [service, port.port, port.protocol],
    });
  });
