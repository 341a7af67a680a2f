import type { Pod } from '../cluster/objects/pod.js';
import type { Workload } from '../cluster/objects/workload.js';
import { list, type Phrase, quoted, text } from '../report/text.js';
import { count } from '../report/words.js';
import { earlierNumbersOf } from '../subjects/change/revisions.js';
import { configMapsIn, missingConfigMaps } from '../subjects/change/surroundings.js';
import type { CheckContext } from '../subjects/context.js';
import { isStruggling } from '../subjects/node/common-factor.js';
import { isCrashing } from '../subjects/pod/containers/runs.js';
import type { Reader } from '../subjects/reader.js';
import { isServing } from '../subjects/workload/serving.js';
import { present, unique } from '../util/collections.js';
import type { KeptRevision } from './revisions.js';

export interface RecordInput {
  reader: Reader;
  workload: Workload;
  /** Newest first. */
  revisions: readonly KeptRevision[];
  revision: KeptRevision;
}

const FAILED_START = /Err|BackOff|Invalid/;
const FAILED_PULL = /ImagePull|ImageName|ImageNever/;

export function isFailing(context: CheckContext, pod: Pod): boolean {
  return (
    !isServing(context.view, pod) &&
    (pod.refusal !== undefined ||
      isStruggling(context, pod) ||
      pod.troubled.some(
        (status) => isCrashing(context, status) || FAILED_START.test(status.state?.waiting?.reason ?? ''),
      ))
  );
}

function unpulledImages(pods: readonly Pod[]): string[] {
  return pods.flatMap(({ troubled, spec }) =>
    spec.containers
      .filter(({ name }) =>
        troubled.some((one) => one.name === name && FAILED_PULL.test(one.state?.waiting?.reason ?? '')),
      )
      .map(({ image }) => image),
  );
}

/** Each completes "Revision 3 may fail too: …". The surest sign comes first. */
const SIGNS: ((input: RecordInput) => Phrase | false | undefined | Promise<Phrase | false>)[] = [
  ({ reader, revision: { pods } }) => {
    const failing = pods.filter((pod) => isFailing(reader.context, pod));
    return (
      failing.length > 0 &&
      `${failing.length} of its ${count(pods.length, 'pod')} fail${failing.length === 1 ? 's' : ''} now`
    );
  },
  ({ revisions, revision }) => {
    const unpulled = unpulledImages(revisions.flatMap(({ pods }) => pods));
    const image = revision.source.template?.spec.containers.find((one) => unpulled.includes(one.image))?.image;
    return image && text`it has the image ${quoted(image, 200)} too, which cannot be pulled`;
  },
  ({ reader: { context }, workload, revision }) => {
    const { view } = context;
    const spec = revision.source.template?.spec;
    if (!spec) return false;
    const inUse = configMapsIn(workload.template.spec);
    const gone = missingConfigMaps(view, workload.namespace, spec).filter((name) => !inUse.includes(name));
    return gone.length > 0 && `it uses ConfigMap ${list(gone)}, which no longer exists`;
  },
  ({ reader: { context }, workload, revisions, revision }) => {
    const serves = ({ pods }: KeptRevision): boolean => pods.some((pod) => isServing(context.view, pod));
    const older = revisions.find(
      (other) => other.number < revision.number && (serves(other) || other.source.name === workload.revisions.current),
    );
    return (
      older && !serves(revision) && `its rollout never finished, and revision ${older.number} is the last that did`
    );
  },
  ({ revisions, revision }) => {
    // A template that is used again keeps its age, and gets the next number. Only a ReplicaSet records that.
    const next = revisions.findLast(({ number }) => number > revision.number);
    const wasLeft =
      next && (earlierNumbersOf(next.source).length > 0 || (next.source.created ?? 0) < (revision.source.created ?? 0));
    return wasLeft && 'someone has rolled back from it before';
  },
  async ({ reader, workload, revision: { source, pods } }) => {
    // Only a ReplicaSet lends its name to its pods.
    if (workload.kind !== 'Deployment' || pods.some(({ ready }) => ready)) return false;
    const warnings = await reader.want("its pods' events", () =>
      reader.source.eventsOf({ kind: 'Pod', namespace: workload.namespace, warnings: true }),
    );
    const reasons = (warnings ?? [])
      .filter(({ about, reason }) => about.name?.startsWith(`${source.name}-`) && /^(BackOff|Failed)$/.test(reason))
      .map(({ reason }) => reason);
    return reasons.length > 0 && `its pods left ${list(unique(present(reasons)))} events`;
  },
];

/** What shows that a revision failed, or would. */
export async function signOfFailure(input: RecordInput): Promise<Phrase | undefined> {
  for (const sign of SIGNS) {
    const seen = await sign(input);
    if (seen) return seen;
  }
  return undefined;
}
