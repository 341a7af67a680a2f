import { describe, expect, test } from 'vitest';
import { ingress, networkPolicy, ofApp, podWebhook, service, WITH_ADDRESS } from '../../lab/network-objects.js';
import { node, quota } from '../../lab/objects.js';
import { app, crashing, event, unready, withFailing } from '../support/dumps.js';
import { askCluster, calling, DNS_PODS, DNS_SERVICE, served, serving } from '../support/traffic.js';
import {
  ACCEPTED,
  caller,
  condition,
  DENY,
  gateway,
  grant,
  httpRoute,
  ingressClass,
  mounting,
  NO_EGRESS,
  old,
  port,
  site,
  slice,
  stopped,
  twoListeners,
  web,
} from './objects.js';

describe('triage leads with the broken link', () => {
  test.each([
    [
      'a selector with a slip',
      [web({ selector: { app: 'wbe' } })],
      'service.selector',
      /app=wbe.*shop\/web have app=web/,
    ],
    [
      'a wrong targetPort',
      [web(port({ targetPort: 3000 })), site()],
      'service.target-port',
      /3000.*8080.*shop\.example\.com/,
    ],
    [
      'a port name that no container has',
      [web(port({ targetPort: 'https' }))],
      'service.target-port',
      /named https.*name http/,
    ],
    ['the wrong protocol', [web(port({ targetPort: 8080, protocol: 'UDP' }))], 'service.target-port', /UDP.*TCP/],
    [
      'crashing pods',
      [withFailing(serving('shop/web'), unready(crashing())), service('shop/web'), site()],
      'pod.crash-loop',
      /shop\.example\.com/,
    ],
    [
      'a called workload at 0',
      [stopped('shop/web'), service('shop/web'), caller()],
      'service.scaled-to-zero',
      /scaled to 0.*shop\/front/,
    ],
    [
      'slices that lag behind ready pods',
      [web(), slice('web', false), site()],
      'service.no-ready-endpoint',
      /EndpointSlices have not followed/,
    ],
    [
      'a load balancer that fails',
      [
        web({ type: 'LoadBalancer', metadata: old }),
        { ...event('Service', 'shop/web', 'SyncLoadBalancerFailed', 'no subnet'), type: 'Warning' },
      ],
      'service.no-address',
      /no subnet/,
    ],
    [
      'no local pod',
      [serving('shop/web', {}, {}, ['b']), service('shop/web', { internalTrafficPolicy: 'Local' }), caller()],
      'service.no-local-endpoint',
      /no ready pod on a.*shop\/front/,
    ],
    [
      'pods only where no balancer sends',
      [
        node('c', { labels: { 'node.kubernetes.io/exclude-from-external-load-balancers': '' } }),
        serving('shop/web', {}, {}, ['c']),
        service('shop/web', { type: 'LoadBalancer', externalTrafficPolicy: 'Local', status: WITH_ADDRESS }),
      ],
      'service.no-local-endpoint',
      /excluded/,
    ],
    ['an Ingress to no Service', [web(), site('webb:80')], 'route.missing-service', /nearest is web\b/],
    ["an Ingress to the pods' port", [web(), site('web:8080')], 'route.missing-port', /no port 8080, only 80/],
    [
      'a class that does not exist',
      [web(), ingressClass('nginx'), site('web:80', { ingressClassName: 'ngnix', status: {}, metadata: old })],
      'route.missing-class',
      /ngnix[\s\S]*to nginx/,
    ],
    [
      'two rules for one host and path',
      [web(), served('shop/next'), site(), ingress('shop/second', 'shop.example.com', { '/': 'next:80' })],
      'route.conflict',
      /shop\/second.*shop\/site|shop\/site.*shop\/second/,
    ],
    [
      'a route that is refused',
      [web(), gateway(), httpRoute({ name: 'web' }, condition('Accepted', 'False', 'NotAllowedByListeners'))],
      'route.not-accepted',
      /NotAllowedByListeners/,
    ],
    ['a route to no Gateway', [web(), httpRoute({ name: 'web' })], 'route.not-accepted', /edge, which does not exist/],
    [
      'a reference that does not resolve',
      [web(), gateway(), httpRoute({ name: 'web' }, ACCEPTED, condition('ResolvedRefs', 'False', 'InvalidKind'))],
      'route.unresolved',
      /InvalidKind/,
    ],
    [
      'a grant for another namespace',
      [served('data/api'), grant('ops'), gateway(), httpRoute({ name: 'api', namespace: 'data' }, ACCEPTED)],
      'route.no-grant',
      /ReferenceGrant/,
    ],
    [
      'a default deny before a known caller',
      [web(), caller(), DENY],
      'network.blocked',
      /shop\/deny allows no such ingress \(TCP port 8080\)/,
    ],
    [
      "a policy that names the Service's port",
      [web(), caller(), networkPolicy('shop/in', { ingress: [{ ports: [{ port: 80 }] }] })],
      'network.blocked',
      /port 8080/,
    ],
    [
      'a policy that shuts one Service',
      [web(), networkPolicy('shop/shut', { podSelector: ofApp('web') })],
      'network.blocked',
      /lets nothing in/,
    ],
    ['a default deny before a route', [web(), site(), DENY], 'network.blocked', /shop\.example\.com/],
    ['egress without DNS', [web(), caller(), NO_EGRESS, DNS_SERVICE, DNS_PODS], 'network.dns-blocked', /UDP port 53/],
    ['DNS scaled to 0', [DNS_SERVICE, app('kube-system/kube-dns', [])], 'network.dns-down', /name lookups/],
    [
      'dnsPolicy Default',
      [web(), caller('http://web', { dnsPolicy: 'Default' })],
      'network.dns-bypassed',
      /cannot resolve web/,
    ],
    [
      'the host network',
      [web(), caller('http://web', { hostNetwork: true })],
      'network.dns-bypassed',
      /ClusterFirstWithHostNet/,
    ],
    [
      'a public name server',
      [web(), caller('http://web', { dnsPolicy: 'None', dnsConfig: { nameservers: ['8.8.8.8'] } })],
      'network.dns-bypassed',
      /8\.8\.8\.8/,
    ],
    ['a webhook without its Service', [podWebhook('data/gone')], 'webhook.no-endpoint', /refuses every create of pods/],
    [
      'a webhook that guards its own pods',
      [podWebhook('data/hook'), stopped('data/hook'), service('data/hook')],
      'webhook.deadlock',
      /its own pods/,
    ],
    [
      'an address with a slip',
      [web(), caller('http://web2.shop.svc.cluster.local')],
      'dependency.missing-service',
      /nearest is shop\/web/,
    ],
    [
      'a Service that a quota refuses',
      [serving('shop/web'), caller(), quota('shop/q', { services: '0' }, { services: '0' })],
      'dependency.missing-service',
      /quota shop\/q allows no more/,
    ],
    ["a call to the pods' port", [web(), caller('web:8080')], 'dependency.wrong-port', /no port 8080/],
    [
      'a variable that is named after another Service',
      [web(), calling('shop/front', { WEBSHOP_SERVICE_ADDR: 'billing:9999' }), served('shop/webshop')],
      'dependency.missing-service',
      /nearest is shop\/webshop/,
    ],
    [
      'a JSON config',
      [serving('shop/web'), mounting('{"web": {\n  "addr": "web",\n  "timeout_ms": 100,\n  "port": 80\n}}')],
      'dependency.missing-service',
      /though Deployment shop\/web does/,
    ],
    [
      'a caller whose workload is not in the dump',
      [web(), caller('web:81').filter(({ kind }) => kind === 'Pod')],
      'dependency.wrong-port',
      /no port 81/,
    ],
    [
      'a load balancer behind a default deny',
      [web({ type: 'LoadBalancer', status: WITH_ADDRESS }), DENY],
      'network.blocked',
      /its load balancer/,
    ],
    [
      'a slip in the class annotation',
      [
        web(),
        ingressClass('nginx'),
        site('web:80', { status: {}, metadata: { ...old, annotations: { 'kubernetes.io/ingress.class': 'ngnix' } } }),
      ],
      'route.missing-class',
      /ngnix/,
    ],
    [
      'an Ingress that its controller passed over',
      [
        web(),
        ingressClass('nginx'),
        ingress('shop/other', 'other.example.com', { '/': 'web:80' }, { ingressClassName: 'nginx' }),
        site('web:80', { ingressClassName: 'nginx', status: {}, metadata: old }),
      ],
      'route.not-accepted',
      /has no address/,
    ],
    [
      'a route that one of two listeners refuses',
      [web(), gateway(), twoListeners],
      'route.not-accepted',
      /NoMatchingParent/,
    ],
    [
      'a port in its own variable',
      [web(), calling('shop/front', { WEB_HOST: 'web', WEB_PORT: '81' })],
      'dependency.wrong-port',
      /no port 81/,
    ],
    [
      'an argument',
      [web(), serving('shop/front', { args: ['--upstream=web:81'] })],
      'dependency.wrong-port',
      /no port 81/,
    ],
    [
      "nginx's config",
      [web(), mounting('location / {\n  proxy_pass http://web:81;\n}')],
      'dependency.wrong-port',
      /proxy\.conf in ConfigMap proxy/,
    ],
    [
      "Envoy's config",
      [web(), mounting('socket_address:\n  address: web\n  port_value: 81')],
      'dependency.wrong-port',
      /no port 81/,
    ],
  ])('%s', async (_, objects, id, words) => {
    const report = await askCluster('triage --detail', objects);
    expect(report.problems[0]).toBe(id);
    expect(report.text).toMatch(words);
    expect(report.findings.filter(({ severity, causedBy }) => severity !== 'info' && !causedBy)).toHaveLength(1);
  });
});
