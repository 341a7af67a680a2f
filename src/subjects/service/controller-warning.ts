import type { Meta } from '../../cluster/objects/meta.js';
import { type ClusterEvent, latest } from '../../cluster/objects/on-demand.js';
import { type Phrase, quoted, text } from '../../report/text.js';
import { count } from '../../report/words.js';
import { MINUTE } from '../../util/time.js';
import type { CheckContext } from '../context.js';
import type { Reader } from '../reader.js';

/** Controllers back off for up to 17 minutes between attempts. */
const RETRY_TIME = 30 * MINUTE;
const MOST_SINGLE_READS = 3;

/** What Kubernetes says of a Service's endpoints and cluster IP, and notices that stop nothing. */
const BESIDE_THE_POINT = /^FailedTo\w+Endpoint|^TopologyAware|^ClusterIP|^PortNotAllocated|Deprecat/;
/** They remark on an object, and serve none. */
const BYSTANDERS = /kyverno|gatekeeper|cert-manager|external-dns/;
const FAILURE = /Fail|Error|Reject|Invalid|^Sync$|^Translate$/;
const SUCCESS = /Success|Succeeded|Ensured|Updated|Synced|Reconciled|Allocated|Assigned/;

/** An Ingress or a LoadBalancer Service. Its status has no place for an error, so its controller writes events. */
type Balanced = Meta & { hasAddress: boolean };

/** Past the first few objects, one list of the kind's warnings tells which are worth a read. */
async function mayBeWarned({ kind, name, namespace }: Balanced, reader: Reader): Promise<boolean> {
  if (reader.mayRead(`warnings of ${kind}`, MOST_SINGLE_READS)) return true;
  const within = reader.options.namespace && namespace;
  const warned = await reader.once(`warnings of ${kind} in ${within}`, async () => {
    const all = await reader.need('events', () => reader.source.eventsOf({ kind, namespace: within, warnings: true }));
    return new Set(all?.map(({ about }) => about.name));
  });
  return warned.has(name);
}

/** Its controller's last warning, unless that controller has succeeded since. */
export async function readWarning(object: Balanced, reader: Reader): Promise<ClusterEvent | undefined> {
  if (object.hasAddress && !(await mayBeWarned(object, reader))) return undefined;
  const events = await reader.events(object);
  const isOvercome = (warning: ClusterEvent): boolean =>
    events.some(
      ({ isWarning, reason, source, last }) =>
        !isWarning && SUCCESS.test(reason) && source === warning.source && last >= warning.last,
    );
  // An object that is served needs more than a remark against it.
  const counts = ({ reason, source }: ClusterEvent): boolean =>
    !BESIDE_THE_POINT.test(reason) && !BYSTANDERS.test(source) && (!object.hasAddress || FAILURE.test(reason));
  return latest(events, (one) => one.isWarning && counts(one) && !isOvercome(one));
}

export function isCurrent(context: CheckContext, warning: ClusterEvent | undefined): warning is ClusterEvent {
  return context.isRecent(warning?.last, RETRY_TIME);
}

export function describeWarning(context: CheckContext, warning: ClusterEvent): Phrase {
  const when = `${warning.count > 1 ? `${count(warning.count, 'time')}, last ` : ''}${context.ago(warning.last)}`;
  return text`its controller says "${quoted(warning.message, 300)}" (${quoted(warning.reason, 60)}, ${when})`;
}

export const WARNING_ADVICE = 'Correct what that message names; the controller tries again by itself.';
