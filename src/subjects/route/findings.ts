export const ROUTE_FINDINGS = {
  'route.missing-service': "A route's Service does not exist.",
  'route.missing-port': "A route's Service lacks the port that it names.",
  'route.missing-class': "An Ingress's class does not exist, or it has none.",
  'route.not-accepted': "A route's Gateway is missing, or does not accept it.",
  'route.unresolved': "A route's controller cannot resolve one of its references.",
  'route.controller-warning': "An Ingress's controller reports an error.",
  'route.controller-down': "Nothing answers behind the load balancer of an Ingress's controller.",
  'route.no-grant': 'A route uses a Service in another namespace without a ReferenceGrant.',
  'route.conflict': 'Two rules claim one host and path.',
  'route.no-endpoint': "Nothing answers behind a route's Service.",
  'route.no-match': "No rule takes the URL's path.",
};

declare module '../../report/finding.js' {
  interface FindingMeanings extends Readonly<typeof ROUTE_FINDINGS> {}
}
