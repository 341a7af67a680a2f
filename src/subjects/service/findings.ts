export const SERVICE_FINDINGS = {
  'service.selector': "A Service's selector matches no pod.",
  'service.no-ready-endpoint': 'None of the pods behind a Service is ready.',
  'service.scaled-to-zero': 'The workload behind a Service is scaled to 0.',
  'service.target-port': "A Service's port leads to a number, name or protocol that its pods do not serve.",
  'service.missing-target': 'An ExternalName points to a Service that does not exist.',
  'service.no-address': 'A load balancer has no address.',
  'service.controller-warning': "A load balancer's controller reports an error, though it has an address.",
  'service.no-local-endpoint': 'A Local traffic policy leaves some traffic without a pod.',
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof SERVICE_FINDINGS> {}
}
