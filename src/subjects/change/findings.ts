export const CHANGE_FINDINGS = {
  'change.preceded': 'An object changed shortly before the problem that this is a part of. Timing alone is no proof.',
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof CHANGE_FINDINGS> {}
}
