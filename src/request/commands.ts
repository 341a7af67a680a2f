export const DIAGNOSES = {
  'why-pending': ['[POD]', 'why a pod has not started; a workload means its pods'],
  capacity: ['[NODE] [--max-pods N]', 'pod slots and pod addresses, per pool and node'],
  hpa: ['[NAME]', "why an HPA misbehaves; takes its name or its target's"],
  'why-no-scale-down': ['[NODE]', 'what keeps a node from being removed'],
  'can-drain': ['NODE|-l SELECTOR', 'what would block, break or find no room if those nodes went'],
  controllers: ['[NAME]', 'where kube-controller-manager is waiting'],
  why: ['KIND/NAME|HOST|URL', 'any object, or the path from a hostname to its pods'],
  reach: ['FROM TO[:PORT]', 'whether a pod or workload can connect to another, or to a Service'],
  triage: ['', 'everything wrong in scope, grouped by cause'],
} as const;

export const RECORDS = {
  changes: ['[KIND/NAME] [--since 1h]', 'what changed in scope, newest first'],
  logs: ['NAME [-c CONTAINER]', "the failing container's log, from the run that failed"],
  events: ['[NAME]', "an object's events, or all warnings in scope"],
} as const;

/** None of these writes. In Slack they post an approval card, and in a terminal they print the kubectl command. */
export const CHANGES = {
  rollback: ['WORKLOAD [--to N]', 'propose going back to an earlier revision'],
  restart: ['WORKLOAD', 'propose a rolling restart'],
  scale: ['WORKLOAD N', 'propose a number of replicas'],
  uncordon: ['NODE', 'propose letting a node take pods again'],
} as const;

export const SERVICE_COMMANDS = {
  approvals: ['', 'proposals that wait for approval'],
  audit: ['', 'who changed what'],
  doctor: ['', 'whether the installation works'],
  help: ['', 'this list'],
} as const;

export const THREAD_COMMANDS = {
  again: ['', 'in a thread: repeat the last check, and say what changed'],
  summary: ['', 'in a thread: its timeline, for a hand-over'],
} as const;

export const COMMANDS = { ...DIAGNOSES, ...RECORDS, ...CHANGES, ...SERVICE_COMMANDS, ...THREAD_COMMANDS };
export type Command = keyof typeof COMMANDS;
export type Diagnosis = keyof typeof DIAGNOSES;

export type ClusterCommand = Diagnosis | keyof typeof RECORDS;

export function readsCluster(command: string): command is ClusterCommand {
  return isDiagnosis(command) || Object.hasOwn(RECORDS, command);
}

export type ChangeCommand = keyof typeof CHANGES;

export function isChange(command: string): command is ChangeCommand {
  return Object.hasOwn(CHANGES, command);
}

/** Whether `answer` takes it, rather than the service. */
export function needsCluster(command: string): command is ClusterCommand | ChangeCommand {
  return readsCluster(command) || isChange(command);
}

export function isDiagnosis(command: string): command is Diagnosis {
  return Object.hasOwn(DIAGNOSES, command);
}

export function usageRows(commands: Record<string, readonly [string, string]>): string[][] {
  return Object.entries(commands).map(([command, [takes, answers]]) => [`${command} ${takes}`.trim(), answers]);
}
