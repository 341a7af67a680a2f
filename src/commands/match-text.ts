import { isKind } from '../cluster/kinds.js';
import { isNotReady } from '../cluster/objects/node.js';
import { TOP_WORKLOADS } from '../cluster/objects/workload.js';
import { podsOf, workloadBehind } from '../cluster/ownership.js';
import { NoAnswer } from '../report/no-answer.js';
import { describeRef, type ObjectRef, refOf } from '../report/ref.js';
import { list } from '../report/text.js';
import { clip } from '../report/words.js';
import type { Request } from '../request/request.js';
import { ownLabels } from '../subjects/alert/labels.js';
import type { Alert } from '../subjects/alert/rule.js';
import { ALERT_RULES } from '../subjects/alert/table.js';
import { isStruggling } from '../subjects/node/common-factor.js';
import { kindCalled, registered, SUBJECTS } from '../subjects/registry.js';
import { isServing } from '../subjects/workload/serving.js';
import { groupBy, maxBy, unique } from '../util/collections.js';
import { alertSubject } from './alert-subject.js';
import { alertIn, alertNamedIn, membersIn } from './alert-text.js';
import { type AnswerOptions, CommandContext } from './context.js';
import { tidyWords } from './grammar.js';
import { isServedHost } from './host.js';
import { choicesOf, formerOwners, namedObjects } from './lookup.js';
import { choiceOf } from './takes.js';

export { alertIn };

const KINDS = SUBJECTS.map(({ resource }) => resource.kind).filter(
  (kind) => !/^(Namespace|Replica|NetworkPolicy)/.test(kind),
);
const MOST_WORDS = 600;
/** How far ahead the best match must be to be taken without asking. */
const CLEAR_LEAD = 2;

/** What an alert's name says it is about. */
const TOPICS: Record<string, RegExp> = {
  Pod: /kube(pod|container)|crashloop|oom/,
  Deployment: /kubedeployment/,
  StatefulSet: /kubestatefulset/,
  DaemonSet: /kubedaemonset/,
  Job: /kubejob/,
  HorizontalPodAutoscaler: /hpa|autoscaler/,
  PersistentVolumeClaim: /persistentvolume/,
  ResourceQuota: /kubequota/,
  PodDisruptionBudget: /kubepdb/,
  APIService: /aggregatedapi/,
  Node: /kubenode|kubelet[a-z]|\bnode[a-z]{4}/,
};

/** Alerts carry the names of what scraped and sent them. */
const MESSENGERS = /kube-state-metrics|prometheus|alertmanager|grafana|node-exporter|kube-rbac-proxy/;

interface Candidate {
  object: ObjectRef;
  score: number;
}

function isUnwell({ view, context }: CommandContext, object: ObjectRef): boolean {
  const found = view.find(object);
  if (isKind(found, 'Node')) return isNotReady(found);
  const pods = isKind(found, 'Pod') ? [found] : podsOf(view, object);
  return pods.some((pod) => pod.phase !== 'Succeeded' && (!isServing(view, pod) || isStruggling(context, pod)));
}

function score(command: CommandContext, text: string, namespaces: string[], word: string, object: ObjectRef): number {
  // "job" in an alert is the scrape job.
  const labels = (
    object.kind === 'Job' ? ['job_name'] : [object.kind.toLowerCase(), ...(registered(object)?.shortNames ?? [])]
  ).join('|');
  const labelled = new RegExp(`\\b(${labels})[\\s*\`"'=:/]+([\\w-]+/)?${word.replaceAll('.', '\\.')}(?![\\w-])`).test(
    text,
  );
  const namespace = !object.namespace ? 1 : namespaces.includes(object.namespace) ? 3 : namespaces.length > 0 ? -3 : 0;
  return (
    namespace +
    (labelled ? 2 : 0) +
    (TOPICS[object.kind]?.test(text) ? 3 : 0) +
    (object.kind === 'Pod' || object.name !== word ? 1 : 0) +
    (isUnwell(command, object) ? 2 : MESSENGERS.test(word) ? -8 : 0)
  );
}

/** The text writes this name only after another namespace. */
function isNamesake(text: string, word: string, { namespace }: ObjectRef): boolean {
  const uses = [
    ...text.matchAll(new RegExp(`(?<![\\w./-])(?:([\\w-]{1,63})/)?${word.replaceAll('.', '\\.')}(?![\\w-])`, 'g')),
  ];
  return (
    namespace !== undefined &&
    uses.length > 0 &&
    uses.every(([, before]) => before && before !== namespace && !kindCalled(before))
  );
}

/** A pod, its workload and what is named after that workload are one subject. */
function familyOf({ view }: CommandContext, object: ObjectRef): ObjectRef {
  const found = view.find(object);
  if (isKind(found, 'HorizontalPodAutoscaler')) return found.target;
  const namesake = TOP_WORKLOADS.map((kind) => view.workload({ ...object, kind })).find(Boolean);
  return isKind(found, 'Pod') || view.workload(object) ? workloadBehind(view, object) : (namesake ?? object);
}

function bestOfFamily(command: CommandContext, members: [Candidate, ...Candidate[]]): Candidate {
  const best = maxBy(members, (member) => member.score) ?? members[0];
  const family = familyOf(command, best.object);
  const severalPods =
    unique(members.filter(({ object }) => object.kind === 'Pod').map(({ object }) => object.name)).length > 1;
  return severalPods && command.view.workload(family) ? { ...best, object: family } : best;
}

/** What the words of a text could be about: the best match, or those too close to tell apart. */
function likelySubjects(command: CommandContext, prose: string): ObjectRef[] {
  const { view } = command;
  const text = prose.toLowerCase().replace(/\p{Pd}/gu, '-');
  const words = unique(text.match(/[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?/g) ?? []).slice(0, MOST_WORDS);
  // A hostname that a route serves says more than any other word. Links to dashboards are not among these words.
  const [host, ...otherHosts] = words.filter(
    (word) => word.includes('.') && !MESSENGERS.test(word) && isServedHost(command, word),
  );
  if (host && otherHosts.length === 0) return [{ kind: 'Host', name: host }];
  const namespaces = view.namespaces().filter((name) => words.includes(name));
  const candidates = words.flatMap((word) => {
    const named = KINDS.flatMap((kind) =>
      kind === 'Node' && !/\d/.test(word) ? view.named('Node', word) : namedObjects(view, kind, word),
    );
    return (named.length > 0 ? named : formerOwners(view, word))
      .filter((object) => command.scope.maySee(object.namespace) && !isNamesake(text, word, object))
      .map((object): Candidate => ({ object, score: score(command, text, namespaces, word, object) }));
  });
  const ranked = [...groupBy(candidates, ({ object }) => describeRef(familyOf(command, object))).values()]
    .map((members) => bestOfFamily(command, members))
    .filter((candidate) => candidate.score >= 0)
    .sort((a, b) => b.score - a.score);
  const likely = ranked
    .filter((candidate) => candidate.score > (ranked[0]?.score ?? 0) - CLEAR_LEAD)
    .map(({ object }) => object);
  const visible = namespaces.filter((name) => command.scope.maySee(name));
  // Alerts name the monitoring namespace too, as in prometheus=monitoring/k8s.
  const meant = visible.length > 1 ? visible.filter((name) => !/monitoring|observability/.test(name)) : visible;
  return likely.length > 0 ? likely : meant.map((name) => ({ kind: 'Namespace', name }));
}

interface Match {
  request: Request;
  matched: ObjectRef;
}

function asking(object: ObjectRef, alert: Request['alert']): Match {
  const target = object.kind === 'Host' ? { name: object.name } : refOf(object);
  return { request: { command: 'why', ...target, ...(alert && { alert }) }, matched: refOf(object) };
}

/** Labels say more than words do. A choice would lose the alert's claim, so in doubt the question is widened. */
function matchAlert(command: CommandContext, alert: Alert, prose: string): Match | undefined {
  const rule = ALERT_RULES.get(alert.name);
  const { object, missing } = alertSubject(command, ownLabels(alert.labels, rule), rule);
  const byLabels: Match = {
    request: { command: 'why', alert },
    matched: refOf(object ?? missing ?? { kind: 'Cluster', name: command.options.cluster.name }),
  };
  if (object || missing || (rule && !rule.kind)) return byLabels;
  const [first, ...others] = likelySubjects(command, prose);
  if (!first) return undefined;
  if (others.length === 0) return asking(first, alert);
  const isOneNamespace = others.every(({ namespace }) => namespace === first.namespace);
  return first.namespace && isOneNamespace ? asking({ kind: 'Namespace', name: first.namespace }, alert) : byLabels;
}

/** A group that names its match less often than it has members is also about something else. */
function withGroup(command: CommandContext, { request, matched }: Match, prose: string): Match {
  const mentions = prose.toLowerCase().split(familyOf(command, matched).name).length - 1;
  const hasOthers = mentions < membersIn(prose) || undefined;
  return {
    matched,
    request: { ...request, alert: request.alert && { ...request.alert, ...(hasOthers && { hasOthers }) } },
  };
}

/** Finds the object that an alert, or any prose, is about. Throws NoAnswer, with choices when it is unsure. */
export function matchText(prose: string, options: AnswerOptions): Match {
  const command = new CommandContext({ command: 'why' }, options);
  const alert = alertIn(prose) ?? alertNamedIn(prose);
  const ofAlert = alert && matchAlert(command, { name: alert.name, labels: alert.labels }, prose);
  if (ofAlert) return withGroup(command, ofAlert, prose);
  const subjects = likelySubjects(command, prose);
  const [first] = subjects;
  if (!first)
    throw new NoAnswer('Nothing in that text names an object that exists and that you may see. Try: triage, or help');
  if (subjects.length > 1)
    throw new NoAnswer(
      `That could be about ${list(subjects.map(describeRef))}. Which one?`,
      choicesOf(command, subjects),
    );
  return asking(first, undefined);
}

const ASKING =
  /^(check|diagnose|debug|explain|inspect|investigate|troubleshoot|status|about|is|what|how|the|re|and|please)$/;

/** `WORD NAME` is an order, not prose. Answering it with a diagnosis would pass for having carried it out. */
export function refuseUnknownVerb(typed: string, request: Request): void {
  const [verb = '', ...operands] = tidyWords(typed);
  const target = operands.filter((word, at) => !word.startsWith('-') && !operands[at - 1]?.startsWith('-'));
  const isOrder =
    target.length > 0 &&
    target.every((word) => word.split('/').at(-1) === request.name || kindCalled(word) || /^\d+$/.test(word));
  if (!isOrder || ASKING.test(verb) || kindCalled(verb) || verb === request.namespace || verb === request.name) return;
  const choice = choiceOf(request);
  const problem = `There is no command "${clip(verb, 40)}", so nothing was done.`;
  throw new NoAnswer(`${problem} Try: ${choice.label}, or help`, [choice]);
}
