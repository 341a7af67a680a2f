export const STORAGE_FINDINGS = {
  'storage.claim-lost': 'A claim has lost its volume.',
  'storage.volume-failed': 'A volume could not be deleted or recycled.',
  'storage.volume-released': 'A volume has outlived its claim, and no other claim can have it.',
  'storage.resize': 'A claim cannot be resized or modified, or its resize has not finished.',
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof STORAGE_FINDINGS> {}
}
