export const RESOURCE_FINDINGS = {
  'resource.failing': "The object's own conditions or phase report a failure.",
  'resource.expired': 'A certificate is past its end, whatever its conditions say.',
  'resource.renewal-overdue': "A certificate's renewal is long overdue.",
  'resource.unsettled': "The object's status says neither that it is well nor that it fails.",
  'resource.out-of-sync': "What runs differs from what the object's source declares.",
  'resource.not-observed': "The object's controller has not seen its latest change.",
  'resource.stuck-deleting': 'A finalizer holds the object long after its deletion.',
  'resource.warnings': 'The object has recent Warning events.',
  'resource.suspended': "The object's controller is told to leave it alone.",
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof RESOURCE_FINDINGS> {}
}
