import { workloadOf } from '../../../cluster/ownership.js';
import { refOf } from '../../../report/ref.js';
import { distinct, kindRef, list, type Phrase, ref, text } from '../../../report/text.js';
import { describeNodes } from '../../node/names.js';
import { describeDoom } from '../../workload/doomed-claims.js';
import type { LocalData } from '../losses.js';
import { findingOnAll, names, type Teller } from './parts.js';

export const tellStuck: Teller = ({ losses }, includes) => {
  const silent = losses.silent.filter(includes);
  const lingering = losses.lingering.filter(
    (pod) => includes(pod) && !losses.silent.some(({ name }) => name === pod.nodeName),
  );
  return [
    ...findingOnAll('drain.stuck', 'critical', silent, {
      title: `The drain would wait for ever on ${describeNodes(silent)}: no kubelet answers there to confirm that a pod has stopped, and until then a StatefulSet does not replace it.`,
      advice:
        'Make sure that the machine is off, then delete the Node. To drain without waiting, add --skip-wait-for-delete-timeout=60.',
    }),
    ...findingOnAll('drain.stuck', 'warning', lingering, {
      title: text`The drain would wait for ${names(lingering)}, which should have stopped by now.`,
      advice: 'Find out what holds that pod.',
      next: lingering[0] && { command: 'why', ...refOf(lingering[0]) },
    }),
  ];
};

export const tellLosses: Teller = ({ losses }, includes, { view }) => {
  const bare = losses.bare.filter(includes);
  const cutOff = losses.jobs.filter(includes);
  const jobs = cutOff.filter(({ owner }) => owner?.kind === 'Job');
  const tasks = cutOff.filter(({ owner }) => owner?.kind !== 'Job');
  const marked = losses.marked.filter(includes);
  const letFinish = 'Cordon the node and let it finish, unless it can start over.';
  const dataOf = (...types: LocalData['type'][]): LocalData[] =>
    losses.data.filter(({ pod, type }) => includes(pod) && types.includes(type));
  const volumes = (data: readonly LocalData[]): Phrase =>
    list(distinct(data.map(({ pod, volume }) => text`"${volume}" of ${ref(workloadOf(view, pod))}`)), 4);
  const holders = (data: readonly LocalData[]): LocalData['pod'][] => data.map(({ pod }) => pod);
  const [deleted, scratch, left] = [dataOf('emptyDir', 'ephemeral'), dataOf('scratch'), dataOf('hostPath')];
  const flag = deleted.some(({ type }) => type === 'emptyDir')
    ? ' kubectl refuses to drain without --delete-emptydir-data.'
    : '';
  const doomed = losses.doomed.filter(includes);
  return [
    ...findingOnAll('drain.claim-deleted', 'critical', doomed, {
      title: describeDoom(doomed) ?? '',
      advice: 'Save that data first.',
      next: doomed[0] && { command: 'why', ...refOf(doomed[0]) },
    }),
    ...findingOnAll('drain.bare-pod', 'warning', bare, {
      title: text`${names(bare)} would be gone for good: no controller makes ${bare.length > 1 ? 'them' : 'it'} again.`,
      advice: 'Save the manifest, and create it again on another node. kubectl refuses to drain without --force.',
    }),
    ...findingOnAll('drain.local-data', 'warning', holders(deleted), {
      title: text`Local data would be deleted: the ${list([...new Set(deleted.map(({ type }) => type))])} ${deleted.length > 1 ? 'volumes' : 'volume'} ${volumes(deleted)}.`,
      advice: `Copy out anything that is more than a cache.${flag}`,
      cause: ['deleted'],
    }),
    ...findingOnAll('drain.local-data', 'info', holders(scratch), {
      title: text`Scratch space would be emptied: ${volumes(scratch)}.`,
      advice: '',
      cause: ['scratch'],
    }),
    ...findingOnAll('drain.local-data', 'info', holders(left), {
      title: text`What is in a hostPath stays behind on the node: ${volumes(left)}.`,
      advice: '',
      cause: ['left'],
    }),
    ...findingOnAll('drain.job', 'warning', jobs, {
      title: text`The work of ${jobs.length > 1 ? 'Jobs' : 'Job'} ${names(jobs.map((pod) => workloadOf(view, pod)))} would be cut off. That counts against backoffLimit, unless a podFailurePolicy ignores disruptions.`,
      advice: letFinish,
    }),
    ...findingOnAll('drain.job', 'warning', tasks, {
      title: text`The work of ${names(tasks)} would be cut off, and I cannot tell whether ${list(distinct(tasks.map((pod) => kindRef(workloadOf(view, pod)))), 4)} would try again.`,
      advice: letFinish,
      cause: ['operator'],
    }),
    ...findingOnAll('drain.do-not-evict', 'info', marked, {
      title: text`Someone marked ${names(marked)} as not to be evicted. Only autoscalers heed that: a drain does not.`,
      advice: 'Ask its owners first.',
    }),
  ];
};
