import { isCalled } from '../cluster/discovery.js';
import { type Catalog, SHARED_RESOURCES } from '../cluster/kinds.js';
import { controllerRevisions } from '../cluster/objects/controller-revision.js';
import { events, leases } from '../cluster/objects/on-demand.js';
import { may, type Permission } from '../cluster/permissions.js';
import type { ClusterConfig } from '../config/config.js';
import type { ObjectRef } from '../report/ref.js';
import { groupBy } from '../util/collections.js';
import { ALERT_FINDINGS } from './alert/findings.js';
import { apiServiceSubject } from './api-service/subject.js';
import { CHANGE_FINDINGS } from './change/findings.js';
import { CONTROLLER_MANAGER_FINDINGS } from './controller-manager/findings.js';
import { cronJobSubject } from './cronjob/subject.js';
import { DRAIN_FINDINGS } from './drain/findings.js';
import { scaledObjectSubject } from './hpa/scaled-object.js';
import { hpaSubject } from './hpa/subject.js';
import { namespaceSubject } from './namespace/subject.js';
import { networkPolicySubject } from './network-policy/subject.js';
import { nodeSubject } from './node/subject.js';
import { pdbSubject } from './pdb/subject.js';
import { podSubject } from './pod/subject.js';
import { quotaSubject } from './quota/subject.js';
import { operatorSubjects } from './resource/operators.js';
import { routeSubjects } from './route/subject.js';
import { serviceSubject } from './service/subject.js';
import { claimSubject } from './storage/claim.js';
import { volumeSubject } from './storage/volume.js';
import type { AnySubject } from './subject.js';
import { USAGE_FINDINGS } from './usage/findings.js';
import { webhookSubjects } from './webhook/subject.js';
import { workloadSubjects } from './workload/subject.js';
/** One line for each kind. Among problems of equal weight, a sweep tells them in this order. */
export const SUBJECTS: readonly AnySubject[] = [
  podSubject,
  nodeSubject,
  ...workloadSubjects,
  cronJobSubject,
  hpaSubject,
  scaledObjectSubject,
  serviceSubject,
  ...routeSubjects,
  networkPolicySubject,
  ...webhookSubjects,
  claimSubject,
  volumeSubject,
  quotaSubject,
  pdbSubject,
  apiServiceSubject,
  namespaceSubject,
  ...operatorSubjects,
];

const BY_KIND = new Map(SUBJECTS.map((subject) => [subject.resource.kind, subject]));

export const CATALOG: Catalog = new Map(
  [...Object.values(SHARED_RESOURCES), ...SUBJECTS.map(({ resource }) => resource)].map((one) => [one.kind, one]),
);

/** The catalog, less what the config file switches off. */
export function catalogFor({ configMaps }: Pick<ClusterConfig, 'configMaps'>): Catalog {
  return new Map([...CATALOG].filter(([kind]) => configMaps || kind !== 'ConfigMap'));
}

export const FINDINGS: Readonly<Record<string, string>> = Object.assign(
  {},
  ...SUBJECTS.map(({ findings }) => findings),
  CONTROLLER_MANAGER_FINDINGS,
  DRAIN_FINDINGS,
  CHANGE_FINDINGS,
  ALERT_FINDINGS,
  USAGE_FINDINGS,
);

/** Nothing for a kind without checks of its own. */
export function registered({ kind, group }: Pick<ObjectRef, 'kind' | 'group'>): AnySubject | undefined {
  return group ? undefined : BY_KIND.get(kind);
}

/** The kind that one of kubectl's words stands for. */
export function kindCalled(word: string): string | undefined {
  return SUBJECTS.find(({ resource, shortNames }) => {
    const plurals = shortNames.filter((name) => name.length > 2).map((name) => `${name}s`);
    return isCalled({ ...resource, shortNames: [...shortNames, ...plurals] }, word);
  })?.resource.kind;
}

/** The word for a kind in a command. */
export function wordFor({ kind, group }: Pick<ObjectRef, 'kind' | 'group'>): string {
  return registered({ kind, group })?.shortNames[0] ?? kind.toLowerCase() + (group ? `.${group}` : '');
}

/** Every right that reading needs. The chart's rules are written from this, and doctor tests them. */
export function readPermissions(settings: Pick<ClusterConfig, 'logs' | 'configMaps'>): Permission[] {
  const indexed = [...catalogFor(settings).values()];
  const all = [
    ...indexed.flatMap((resource) => [may('list', resource), may('watch', resource)]),
    // `why` reads these as it does any other kind.
    ...indexed.filter((resource) => !registered(resource)).map((resource) => may('get', resource)),
    may('list', events),
    may('list', controllerRevisions),
    may('get', leases, { namespace: 'kube-system' }),
    ...SUBJECTS.flatMap((subject) => subject.permissions?.(settings) ?? []),
  ];
  return [...groupBy(all, (permission) => JSON.stringify(permission)).values()].map(([first]) => first);
}
