import { describe, expect, test } from 'vitest';
import { ingress, networkPolicy, ofApp, podWebhook, service } from '../../lab/network-objects.js';
import { container, object } from '../../lab/objects.js';
import { ago, app } from '../support/dumps.js';
import { askCluster, calling, DNS_PODS, DNS_SERVICE, served, serving } from '../support/traffic.js';
import {
  ACCEPTED,
  caller,
  condition,
  DENY,
  gateway,
  grant,
  httpRoute,
  mounting,
  port,
  site,
  slice,
  stopped,
  web,
} from './objects.js';

describe('triage blames no look-alike', () => {
  const fresh = {
    metadata: { creationTimestamp: ago(0.2) },
    status: { conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(0.2) }] },
  };
  const knative = { labels: { 'serving.knative.dev/service': 'web' } };
  test.each([
    ['a working path', [web(), site(), caller(), DNS_SERVICE, DNS_PODS, podWebhook('shop/web')]],
    [
      'a headless Service, called on a port that it does not list',
      [web({ clusterIP: 'None', ports: [] }), caller('web:8080')],
    ],
    [
      'an ExternalName',
      [service('shop/web', { type: 'ExternalName', externalName: 'x.example.com', ports: [] }), site(), caller()],
    ],
    [
      'a Service without a selector',
      [service('shop/web', { selector: undefined }), slice('web', true), site(), caller()],
    ],
    [
      "an agent in kube-system that names the API server and bypasses the cluster's DNS",
      [
        service('default/kubernetes', { selector: undefined, ports: [{ port: 443 }] }),
        calling('kube-system/calico', { K8S_API: 'https://kubernetes.default:443' }, { hostNetwork: true }),
      ],
    ],
    ['a port that is not declared', [app('shop/web', ['a']), service('shop/web'), site()]],
    [
      'a pod that declares only its metrics port',
      [serving('shop/web', { ports: [{ name: 'metrics', containerPort: 9090 }] }), service('shop/web'), site()],
    ],
    [
      "a sidecar's named port",
      [
        serving(
          'shop/web',
          {},
          {
            initContainers: [
              container('proxy', {}, { restartPolicy: 'Always', ports: [{ name: 'tls', containerPort: 8443 }] }),
            ],
          },
        ),
        service('shop/web', port({ targetPort: 'tls' })),
        site(),
      ],
    ],
    [
      'a port that an argument names',
      [serving('shop/web', { args: ['--port=3000'] }), service('shop/web', port({ targetPort: 3000 })), site()],
    ],
    [
      'a port that a variable names',
      [calling('shop/web', { HTTP_PORT: '3000' }), service('shop/web', port({ targetPort: 3000 })), site()],
    ],
    [
      'a URL with its port apart',
      [web(port({ port: 8080 })), calling('shop/front', { WEB_HOST: 'http://web', WEB_PORT: '8080' })],
    ],
    [
      'a shared file whose address only one reader may use',
      [
        web(),
        mounting('server web:80;'),
        serving('shop/other', {}, { volumes: [{ name: 'conf', configMap: { name: 'proxy' } }] }),
        networkPolicy('shop/in', { podSelector: ofApp('web'), ingress: [{ from: [{ podSelector: ofApp('front') }] }] }),
      ],
    ],
    [
      'outside hosts',
      [
        calling('shop/front', {
          A_URL: 'https://stripe.com/v1',
          DB_HOST: 'db.abc.rds.amazonaws.com',
          B_URL: 'http://localhost:9000',
          C_ADDR: '10.0.0.4:80',
        }),
      ],
    ],
    ['an optional part that was left out', [calling('shop/front', { TRACING_ADDR: 'jaeger:4317' })]],
    ['a name in hostAliases', [web(), caller('web:81', { hostAliases: [{ ip: '10.0.0.4', hostnames: ['web'] }] })]],
    ['a line that is commented out', [web(), mounting('# proxy_pass http://web:81;')]],
    [
      'KEDA at 0',
      [
        stopped('shop/web'),
        service('shop/web'),
        site(),
        object('keda.sh/v1alpha1', 'ScaledObject', 'shop/s', {
          spec: { scaleTargetRef: { name: 'web' } },
          status: { conditions: [condition('Ready', 'True')] },
        }),
      ],
    ],
    [
      'Knative at 0',
      [serving('shop/web', {}, { deployment: { metadata: knative } }, []), service('shop/web'), caller()],
    ],
    ['a preview Service', [web(), service('shop/web-preview', { selector: { app: 'web', track: 'preview' } })]],
    ['a standby at 0', [stopped('shop/web'), service('shop/web')]],
    ['a default deny with no known call', [web(), DENY]],
    [
      'a default deny with its opening',
      [
        web(),
        caller(),
        DENY,
        networkPolicy('shop/in', {
          podSelector: ofApp('web'),
          ingress: [{ from: [{ podSelector: ofApp('front') }], ports: [{ port: 'http' }] }],
        }),
      ],
    ],
    ['a first rollout', [serving('shop/web', {}, { pods: fresh }), service('shop/web'), site()]],
    ['a load balancer that was just made', [web({ type: 'LoadBalancer', metadata: { creationTimestamp: ago(1) } })]],
    [
      'a canary Ingress',
      [
        web(),
        served('shop/next'),
        site(),
        ingress(
          'shop/canary',
          'shop.example.com',
          { '/': 'next:80' },
          { metadata: { annotations: { 'nginx.ingress.kubernetes.io/canary': 'true' } } },
        ),
      ],
    ],
    [
      'one host on two classes',
      [
        web(),
        served('shop/next'),
        site(),
        ingress('shop/inner', 'shop.example.com', { '/': 'next:80' }, { ingressClassName: 'inner' }),
      ],
    ],
    [
      'a granted backend',
      [served('data/api'), grant('shop'), gateway(), httpRoute({ name: 'api', namespace: 'data' }, ACCEPTED)],
    ],
    ['a webhook that fails open', [podWebhook('data/gone', { failurePolicy: 'Ignore' })]],
    ['dnsPolicy Default with no call', [serving('shop/front', {}, { dnsPolicy: 'Default' })]],
  ])('%s', async (_, objects) => {
    const { problems, verdict } = await askCluster('triage', objects);
    expect([problems, verdict]).toEqual([[], 'healthy']);
  });
});
