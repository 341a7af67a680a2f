import { isProblem, nameOf, type Report } from '../report/report.js';
import { clip, duration } from '../report/words.js';
import type { Digest } from '../store/records.js';

const MOST_PROBLEMS = 30;

/** About one subject, a cause is its id, since pods are replaced under it. In a sweep its namespace counts too. */
export function digestOf({ findings, subject }: Report, visible: readonly string[]): Digest {
  const problems = findings
    .filter((finding) => isProblem(finding) && !finding.folded)
    .slice(0, MOST_PROBLEMS)
    .map(({ id, object, title }) => ({
      key: subject ? id : `${id} ${object.kind === 'Pod' ? object.namespace : nameOf(object)}`,
      title: clip(title, 200),
    }));
  return { at: Date.now(), visible: visible.join(), problems };
}

/** Empty when the causes are the same. */
export function changesBetween(before: Digest, now: Digest): string[] {
  const only = (a: Digest, b: Digest): string[] =>
    a.problems.filter(({ key }) => !b.problems.some((other) => other.key === key)).map(({ title }) => title);
  return [
    ...only(before, now).map((title) => `Cleared: ${title}`),
    ...only(now, before).map((title) => `New: ${title}`),
  ];
}

export function describeChanges(before: Digest, now: Digest): string[] {
  if (before.visible !== now.visible) return [];
  const changes = changesBetween(before, now);
  const when = `the check ${duration(now.at - before.at)} ago`;
  if (changes.length > 0) return [`Since ${when}:`, ...changes];
  const [was] = before.problems;
  return [
    was && was.title !== now.problems[0]?.title
      ? `The same cause as in ${when}, which said: ${was.title}`
      : `Nothing has changed since ${when}.`,
  ];
}
