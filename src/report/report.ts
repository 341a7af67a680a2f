import type { FindingId, NextQuestion } from './finding.js';
import type { ObjectRef } from './ref.js';

export const SEVERITIES = ['critical', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export type Health = 'problem' | 'healthy' | 'unknown';

export const FIX_ACTIONS = [
  'hpa.behavior',
  'hpa.bounds',
  'pod.safe-to-evict',
  'workload.safe-to-evict',
  'workload.rollback',
  'workload.restart',
  'workload.scale',
  'workload.resources',
  'node.uncordon',
] as const;
export type FixAction = (typeof FIX_ACTIONS)[number];

/** A change, without its words. */
export interface Intent {
  action: FixAction;
  target: ObjectRef;
  /** A JSON merge patch. Empty where the patch is made from the object at the moment of writing. */
  patch: Record<string, unknown>;
  /** What such a patch is made with: a rollback's revision, or a container's new resources. */
  values?: Record<string, unknown>;
}

export interface Fix<Words = string> extends Intent {
  /** A few words, for a button. */
  label: string;
  effect: Words;
  /** The gravest first. */
  risks: Words[];
  /** What a rollback changes in the pod template. */
  differences?: Words[];
  /** The same change as a kubectl command. */
  command: Words;
}

export interface ReportedFinding {
  id: FindingId;
  severity: Severity;
  object: ObjectRef;
  culprit?: ObjectRef;
  affected: ObjectRef[];
  /** The affected objects, with each pod's workload in its place. */
  workloads: ObjectRef[];
  /** Opaque, and the same from one answer to the next. */
  cause: string;
  /** For an effect, the `cause` of the finding behind it. */
  causedBy?: string;
  /** The workloads that it leaves without a ready pod, and that as a sentence. */
  down?: ObjectRef[];
  impact?: string;
  title: string;
  evidence: string[];
  advice: string;
  fixes: Fix[];
  excerpt?: string[];
  /** The question that looks closer, and the same as a command. */
  next?: NextQuestion;
  closer?: string;
  /** The commands that show the object's logs and events. */
  records?: { logs: string; events: string };
  /** It is an effect or a part of another finding. */
  folded?: boolean;
  /** The summary holds its title. */
  inSummary?: boolean;
  transient?: boolean;
}

export interface Unchecked<Words = string> {
  what: Words;
  why: Words;
  /** The verdict does not rest on it. */
  aside?: boolean;
}

export interface Table<Words = string> {
  title: Words;
  /** The first row is the heading. */
  rows: Words[][];
}

export interface Placement {
  pod: string;
  nodes: { name: string; failed: string[] }[];
}

export interface Change<Words = string> {
  /** An ISO time. */
  at: string;
  object: ObjectRef;
  type: string;
  what: Words;
  /** The field manager, where one is known. */
  by?: string;
}

export interface Chart<Words = string> {
  title: Words;
  unit: string;
  /** Each has the same ISO times, oldest first, 20 at most. */
  series: { name: string; points: { at: string; value: number }[] }[];
}

/** The parts of a report that hold no prose. */
export interface ReportData {
  /** The one object that the question was about. */
  subject?: ObjectRef;
  /** A sweep: text and Slack give each finding one line. */
  brief?: boolean;
  /** There is more to see with `--detail`. */
  hasDetail?: boolean;
  /** The proven changes behind a Pending pod's advice, smallest first. */
  remedies?: { pod: string; changes: object[] }[];
  placements?: Placement[];
  /** With `unknown`, nothing is known to keep the node, but its fate rests on what cannot be seen. */
  removals?: { node: string; removable: boolean; unknown?: true }[];
  /** The nodes that can-drain was asked about, and those to add first. */
  drain?: { nodes: string[]; add: { like: string; pool: string; zone: string; count: number }[] };
}

/** An answer as its asker gets it: censored, masked and worded. This is the JSON output. */
export interface Report extends ReportData {
  schemaVersion: 1;
  verdict: Health;
  summary: string;
  /** Each cause is followed by its effects. The worst cause is first. */
  findings: ReportedFinding[];
  checked: string[];
  unchecked: Unchecked[];
  /** Facts that are no finding: what was assumed, which source was read. */
  notes: string[];
  tables: Table[];
  /** A log, or events, oldest first. */
  lines?: string[];
  /** Newest first. For programs: people get them as `lines`, or as a finding's evidence. */
  changes?: Change[];
  /** One or two, where they show a cause. */
  charts?: Chart[];
  /** The change that `rollback`, `restart`, `scale` or `uncordon` asks for. It has not been made. */
  fix?: Fix;
  /** Messages in Slack that the answer points to. */
  links?: { label: string; url: string }[];
  /** Set when the answer comes from data that is no longer current. */
  stale?: string;
}

export function isProblem({ severity }: { severity: Severity }): boolean {
  return severity !== 'info';
}

export function severityRank({ severity }: { severity: Severity }): number {
  return SEVERITIES.indexOf(severity);
}

/** For an answer that lists records, and judges nothing. */
export function listing(summary: string, checked: string, parts: Partial<Report> = {}): Report {
  const empty = { findings: [], unchecked: [], notes: [], tables: [] };
  return { schemaVersion: 1, verdict: 'healthy', summary, checked: [checked], ...empty, ...parts };
}
