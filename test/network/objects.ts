import { GATEWAY_API, ingress, networkPolicy, ofApp, service, WITH_ADDRESS } from '../../lab/network-objects.js';
import { object } from '../../lab/objects.js';
import { ago } from '../support/dumps.js';
import { calling, served, serving } from '../support/traffic.js';

export const site = (backend = 'web:80', more = {}) => ingress('shop/site', 'shop.example.com', { '/': backend }, more);
export const web = (options = {}) => served('shop/web', options);
export const stopped = (id: string) => serving(id, {}, {}, []);
export const port = (more: object) => ({ ports: [{ port: 80, ...more }] });
export const old = { creationTimestamp: ago(600) };
export const caller = (address = 'http://web', spec = {}) => calling('shop/front', { WEB_URL: address }, spec);
export const ingressClass = (name: string) => object('networking.k8s.io/v1', 'IngressClass', name);
export const condition = (type: string, status: string, reason = type) => ({
  type,
  status,
  reason,
  message: 'as it says',
  lastTransitionTime: ago(60),
});
export const gateway = (programmed = 'True') =>
  object(GATEWAY_API, 'Gateway', 'shop/edge', { status: { conditions: [condition('Programmed', programmed)] } });
export const httpRoute = (backend: object, ...conditions: object[]) =>
  object(GATEWAY_API, 'HTTPRoute', 'shop/site', {
    metadata: old,
    spec: {
      parentRefs: [{ name: 'edge' }],
      hostnames: ['shop.example.com'],
      rules: [{ backendRefs: [{ port: 80, ...backend }] }],
    },
    status: { parents: [{ parentRef: { name: 'edge' }, conditions }] },
  });
export const ACCEPTED = condition('Accepted', 'True');
export const twoListeners = httpRoute({ name: 'web' });
twoListeners.spec.parentRefs = ['http', 'https'].map((sectionName) => ({ name: 'edge', sectionName }));
twoListeners.status.parents = [ACCEPTED, condition('Accepted', 'False', 'NoMatchingParent')].map((one, index) => ({
  parentRef: twoListeners.spec.parentRefs[index],
  conditions: [one],
}));
export const grant = (namespace: string) =>
  object('gateway.networking.k8s.io/v1beta1', 'ReferenceGrant', 'data/g', {
    spec: { from: [{ kind: 'HTTPRoute', namespace }], to: [{ kind: 'Service' }] },
  });
export const slice = (name: string, ready: boolean) =>
  object('discovery.k8s.io/v1', 'EndpointSlice', `shop/${name}-x`, {
    metadata: { labels: { 'kubernetes.io/service-name': name } },
    endpoints: [{ conditions: { ready } }],
  });
export const mounting = (text: string) => [
  serving('shop/front', {}, { volumes: [{ name: 'conf', configMap: { name: 'proxy' } }] }),
  object('v1', 'ConfigMap', 'shop/proxy', { data: { 'proxy.conf': text } }),
];
export const DENY = networkPolicy('shop/deny', {});
export const NO_EGRESS = networkPolicy('shop/closed', {
  podSelector: ofApp('front'),
  policyTypes: ['Egress'],
  egress: [{ to: [{ podSelector: {} }] }],
});

/** The Service of an ingress controller, at the address that `site` publishes. */
export const entrance = (more = {}) => service('data/proxy', { type: 'LoadBalancer', status: WITH_ADDRESS, ...more });
