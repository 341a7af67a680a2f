import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { container, node, times, workload } from '../../lab/objects.js';
import { answer } from '../../src/commands/answer.js';
import { parseCommand } from '../../src/commands/grammar.js';
import { renderText } from '../../src/report/terminal.js';
import { ago, app, ask, crashing, event, optionsOf, running, unready, withFailing } from '../support/dumps.js';
import { problems } from '../support/problems.js';

const DAY = 1440;
const WHY = 'why deploy/web -n shop';

/** `log` is every pod's log, or gives it by the pod's name. */
async function examine(command: string, objects, log?: string | ((pod: string) => string)) {
  const options = optionsOf([node('a'), node('b'), objects], { complete: true });
  const reads = { logs: 0, events: 0 };
  const eventsOf = options.source.eventsOf.bind(options.source);
  options.source.eventsOf = (about) => {
    if (about.kind === 'Pod') reads.events++;
    return eventsOf(about);
  };
  if (log !== undefined)
    options.source.logOf = async ({ pod }) => {
      reads.logs++;
      return typeof log === 'string' ? log : log(pod.name);
    };
  const report = await answer(parseCommand(command), options);
  const causes = report.findings.filter(({ severity, folded }) => severity !== 'info' && !folded);
  return { ...report, reads, causes, problems: problems(report), text: renderText(report, false) };
}

/** Asks `why`, and holds `triage` to the same causes. */
async function both(objects, log?: string | ((pod: string) => string)) {
  const [why, triage] = [await examine(WHY, objects, log), await examine('triage', objects, log)];
  const ofPods = ({ causes }) => causes.filter(({ id }) => id.startsWith('pod.')).map(({ cause }) => cause);
  expect(ofPods(triage)).toEqual(ofPods(why));
  return why;
}

const web = (status: object, more = {}, nodes = ['a']) =>
  withFailing(app('shop/web', nodes, { containers: [container('app', {}, more)] }), status);
const upFor = (minutes: number, more = {}) => ({
  name: 'app',
  state: { running: { startedAt: ago(minutes) } },
  ...more,
});
const http = (port: number, more = {}) => ({ httpGet: { path: '/healthz', port }, ...more });
const unhealthy = (result: string, when: object) =>
  event('Pod', 'shop/web-7d9f8-0', 'Unhealthy', `Readiness probe failed: ${result}`, when);

describe('a container that is up just now', () => {
  const OOM = { exitCode: 137, reason: 'OOMKilled' };
  const REBOOT = { exitCode: 255, reason: 'Unknown' };
  const restarted = (restartCount: number, age: number, ran: number, up: number, exit = {}) => {
    const terminated = { exitCode: 1, startedAt: ago(up + ran), finishedAt: ago(up), ...exit };
    const status = upFor(up, { ready: true, restartCount, lastState: { terminated } });
    return web({ startTime: ago(age), containerStatuses: [status] });
  };

  test.each([
    [
      'is OOM-killed thrice a day',
      'pod.oom-killed',
      restarted(60, 20 * DAY, 420, 90, OOM),
      restarted(60, 22 * DAY, 420, 2 * DAY, OOM),
    ],
    ['exits daily', 'pod.restarts', restarted(20, 20 * DAY, DAY, 600), restarted(6, 300 * DAY, DAY, 600)],
    [
      'had one short run among its usual ones',
      'pod.restarts',
      restarted(60, 20 * DAY, 20, 90),
      restarted(60, 20 * DAY, 0.1, 90),
    ],
    [
      'began to exit after quiet months',
      'pod.restarts',
      restarted(9, 300 * DAY, 120, 60),
      restarted(9, 300 * DAY, 120, 600),
    ],
    [
      'exited, and did not go down with its node',
      'pod.restarts',
      restarted(6, 600, 199, 100),
      restarted(6, 600, 199, 100, REBOOT),
    ],
    [
      'exits four times in an hour, not in weeks',
      'pod.restarts',
      restarted(4, 60, 14, 4),
      restarted(4, 30 * DAY, 7 * DAY, 4),
    ],
    [
      'exits every few minutes, not only at its start',
      'pod.restarts',
      restarted(4, 45, 8, 13),
      restarted(4, 45, 0.5, 40),
    ],
    ['exits hourly, not once since a bad start', 'pod.restarts', restarted(3, 200, 65, 5), restarted(3, 200, 193, 5)],
    ['has not outlasted its hourly runs', 'pod.restarts', restarted(3, 280, 60, 100), restarted(3, 580, 60, 400)],
    ['has not outlasted its second short run', 'pod.restarts', restarted(2, 2, 0.4, 0.03), restarted(2, 4, 0.02, 2.1)],
  ])('%s', async (_, id, broken, sound) => {
    expect((await both(broken, 'ok')).problems).toEqual([id]);
    const report = await both(sound, 'ok');
    expect([report.verdict, report.reads]).toEqual(['healthy', { logs: 0, events: 0 }]);
  });

  test.each([
    ['along with its node', restarted(6, 600, 199, 100, REBOOT)],
    ['after an OOM kill', restarted(1, 30 * DAY, 29 * DAY, 90, OOM)],
  ])('gets a note: %s', async (words, objects) => {
    const report = await both(objects, 'ok');
    expect(report.verdict).toBe('healthy');
    expect(report.text).toContain(words);
  });

  test.each([
    ['probe-kill-exits-0', 'problem'],
    ['probe-kill-exits-2', 'problem'],
    ['probe-liveness-other-port', 'problem'],
    ['healthy-recovered', 'healthy'],
    ['healthy-started-slowly', 'healthy'],
  ])('%s without its events: %s', async (name, verdict) => {
    const { items } = JSON.parse(readFileSync(`test/recordings/${name}/cluster.json`, 'utf8'));
    const options = optionsOf(items.filter(({ kind }) => kind !== 'Event'));
    const { namespace } = items.find(({ kind }) => kind === 'Pod').metadata;
    expect((await answer(parseCommand(`triage -n ${namespace}`), options)).verdict).toBe(verdict);
  });
});

describe('a Ready pod whose readiness probe has failed', () => {
  const ready = (since: number, up = 500, nodes = ['a']) =>
    web(
      {
        conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: ago(since) }],
        containerStatuses: [upFor(up, { ready: true })],
      },
      { ports: [{ containerPort: 8080 }], readinessProbe: http(8081) },
      nodes,
    );
  const failed = (count: number, first: number, last: number, result = 'HTTP probe failed with statuscode: 503') =>
    unhealthy(result, { count, first, last });

  test.each([
    ['for hours, half of the time', 'answers 503', [ready(0.2), failed(900, 300, 0.3)]],
    ['again since it turned Ready', 'answers 503', [ready(1), failed(60, 10, 0.1)]],
    ['on a port that is closed at times', 'has answered before', [ready(1), failed(90, 60, 2, 'connection refused')]],
  ])('flaps: %s', async (_, words, objects) => {
    const report = await both(objects);
    expect(report.problems).toEqual(['pod.probe']);
    expect(report.text).toMatch(new RegExp(`flaps.*${words}`, 's'));
  });

  test.each([
    ['during a slow start', [ready(1, 6), failed(30, 6, 1.1)]],
    ['in one outage that is over', [ready(3), failed(60, 13, 3.1)]],
    ['a few times', [ready(1), failed(4, 60, 1.1)]],
    ['now and then over weeks', [ready(1), failed(40, 20 * DAY, 1.1)]],
  ])('is well: %s', async (_, objects) => {
    expect((await both(objects)).verdict).toBe('healthy');
  });

  test.each([
    ['steady', 499.9, 500],
    ['new', 0.5, 1],
  ])('triage reads nothing for %s pods', async (_, since, up) => {
    const pods = ready(
      since,
      up,
      times(50, () => 'a'),
    );
    expect((await examine('triage', pods, '')).reads).toEqual({ logs: 0, events: 0 });
  });
});

describe('a probe that has not passed yet', () => {
  const starting = (port: number, up: number, result = 'connect: connection refused') => [
    web(
      {
        conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(up) }],
        containerStatuses: [upFor(up)],
      },
      { ports: [{ containerPort: 8080 }], readinessProbe: http(port, { periodSeconds: 5 }) },
    ),
    unhealthy(result, { count: 5, first: up, last: 0 }),
  ];

  test.each([
    [8080, undefined, 'metrics server listening on :9090', /nothing listens on port 8080/, /Set the probe's port|9090/],
    [8081, undefined, 'Starting App', /asks port 8081.*unless the program is meant to serve 8081/s, /listens on/],
    [8080, 'HTTP probe failed with statuscode: 404', '', /no such path/, /Set the probe's port/],
  ])('port %s, %s, "%s"', async (port, result, log, said, unsaid) => {
    const early = await both(starting(port, 0.5, result), log);
    expect(early.problems).toEqual([]);
    expect(early.text).toContain('has not passed its readiness probe yet');
    const { text } = await both(starting(port, 5, result), log);
    expect(text).toMatch(said);
    expect(text).not.toMatch(unsaid);
  });

  test('is a problem at once where no start looks like it', async () => {
    const objects = starting(8080, 0.5, 'http: server gave HTTP response to HTTPS client');
    expect((await both(objects, '')).problems).toContain('pod.probe');
  });
});

describe('an exit that no event explains', () => {
  const live = { livenessProbe: http(8080) };

  test.each([
    [0, 30, live, 'signal 3 (SIGQUIT) received, shutting down\nexit', /told to stop.*liveness probe/, /as a Job/],
    [0, 2, {}, 'received SIGTERM, shutting down', /told to stop.*postStart hook/, /as a Job|liveness/],
    [2, 30, live, 'Handling signal: term', /told to stop.*liveness probe/, /last words/],
    [0, 30, live, 'serving', /either its liveness probe.*or its command finishes/, /as a Job/],
    [137, 60, live, 'serving', /either its liveness probe/, /last words/],
    [0, 2, live, 'done', /as a Job/, /liveness/],
    [0, 30, {}, 'done', /as a Job/, /hook/],
    [1, 30, live, 'fatal: bad flag', /bad flag/, /liveness/],
    [139, 30, live, 'received signal 11 (SIGSEGV)', /segmentation/, /told to stop/],
  ])('code %s after %s s, %j, "%s"', async (code, seconds, probes, log, said, unsaid) => {
    const { text } = await both(web(unready(crashing(code, { startedAt: ago(1 + seconds / 60) })), probes), log);
    expect(text).toMatch(said);
    expect(text).not.toMatch(unsaid);
  });
});

describe('failed liveness probes, with no word of a kill', () => {
  const FATAL = 'starting\nFATAL: schema version 7 is newer than this build';
  const BANNER = 'APPLICATION FAILED TO START\nDescription:\nThe bean ledger is defined twice';
  const looping = (code: number, seconds = 30, nodes = ['a']) =>
    web(
      unready({ ...crashing(code, { startedAt: ago(1 + seconds / 60) }), restartCount: 12 }),
      { livenessProbe: http(8080) },
      nodes,
    );
  const failed = (count: number, first = 50, last = 1, pod = 0) =>
    event('Pod', `shop/web-7d9f8-${pod}`, 'Unhealthy', 'Liveness probe failed: connection refused', {
      count,
      first,
      last,
    });
  const killing = event('Pod', 'shop/web-7d9f8-0', 'Killing', 'Container app failed liveness probe, will be restarted');

  test.each([
    ['too few for each run', 'pod.crash-loop', 'starting', [looping(1), failed(30)]],
    ['too few for one run', 'pod.crash-loop', 'starting', [looping(0), failed(1, 1.2)]],
    ['only in its first run', 'pod.crash-loop', 'starting', [looping(1), failed(3, 50, 49)]],
    ['enough for each run', 'pod.probe', FATAL, [looping(2), failed(39)]],
    ['a Killing event after all', 'pod.probe', FATAL, [looping(1), failed(2), killing]],
    ['enough until they were throttled', 'pod.probe', 'starting', [looping(2), failed(30, 50, 16)]],
    ['the same, but a fatal log', 'pod.crash-loop', FATAL, [looping(2), failed(30, 50, 16)]],
    ['the same, but a failed start', 'pod.crash-loop', BANNER, [looping(1), failed(30, 50, 16)]],
    [
      'the same, fatal only once told to stop',
      'pod.probe',
      `received SIGTERM\n${FATAL}`,
      [looping(2), failed(30, 50, 16)],
    ],
    ['enough since the older ones expired', 'pod.probe', 'starting', [looping(137), failed(6, 7)]],
    ['strays over long runs, and a fatal log', 'pod.crash-loop', FATAL, [looping(1, 3000), failed(60, 600)]],
  ])('%s: %s', async (_, id, log, objects) => {
    const { causes, text } = await both(objects, log);
    expect(causes.map((cause) => cause.id)).toEqual([id]);
    if (id === 'pod.crash-loop') expect(text).toContain(log.split('\n').at(-1));
  });

  test('a replica whose log was not read follows those whose logs were', async () => {
    const pods = looping(
      1,
      30,
      times(7, () => 'a'),
    );
    const { causes } = await examine(WHY, [pods, times(7, (pod) => failed(30, 50, 16, pod))], FATAL);
    expect(causes.map(({ id }) => id)).toEqual(['pod.crash-loop']);
  });
});

describe('replicas that exit alike', () => {
  const replicas = (number: number) =>
    web(
      unready(crashing()),
      {},
      times(number, () => 'a'),
    );
  const LOGIN = 'FATAL: password authentication failed for user "app"';

  test.each([
    ['two known causes', 2, (pod) => (pod.endsWith('0') ? LOGIN : 'fatal: write /data/x: no space left on device')],
    ['two unknown causes', 2, (pod) => (pod.endsWith('0') ? 'fatal: bad flag' : 'fatal: corrupt index')],
    ['one known cause', 1, () => LOGIN],
    ['one cause at other times', 1, (pod) => `12:00:0${pod.at(-1)} ${pod} fatal: bad flag`],
  ])('%s', async (_, causes, log) => {
    const report = await both(replicas(2), log);
    expect(report.causes).toHaveLength(causes);
    expect(report.text.includes('have one cause')).toBe(causes === 1);
  });

  test('only a few of 500 logs are read, and the answer says so', async () => {
    const report = await examine(WHY, replicas(500), LOGIN);
    expect(report.reads.logs).toBe(5);
    expect(report.causes).toHaveLength(1);
    expect(report.text).toContain('5 pods of shop/web have one cause');
    expect(report.text).toContain('495 more pods fail alike, but their logs were not read');
  });
});

describe('advice from siblings', () => {
  const database = (type: string, own: string, updateRevision: string) => {
    const status = { readyReplicas: 1, updatedReplicas: 0, currentRevision: 'db-a', updateRevision };
    const set = workload('StatefulSet', 'shop/db', { replicas: 2, status });
    const member = (index: number, revision: string, status = {}) =>
      running(`shop/db-${index}`, 'a', {
        owner: 'StatefulSet/db',
        labels: { app: 'db', 'controller-revision-hash': revision },
        status,
      });
    return [
      { ...set, spec: { ...set.spec, updateStrategy: { type } } },
      member(0, 'db-a'),
      member(1, own, unready(crashing())),
    ];
  };

  test.each([
    ['OnDelete', 'db-a', 'db-b', /^Enlarge.*only if you mean to/s, false],
    ['OnDelete', 'db-b', 'db-c', /^Enlarge/, false],
    ['RollingUpdate', 'db-a', 'db-b', /^Enlarge.*Only if the change/s, true],
    ['RollingUpdate', 'db-b', 'db-a', /^Delete the pod.*Enlarge/s, true],
    ['RollingUpdate', 'db-a', 'db-a', /^Enlarge/, false],
  ])('%s, a pod on %s, the template at %s', async (type, own, update, advice, deletes) => {
    const { causes } = await examine('triage', database(type, own, update), 'PANIC: No space left on device');
    expect(causes[0].advice).toMatch(advice);
    expect(causes[0].advice.includes('kubectl delete')).toBe(deletes);
  });

  test.each([
    ['at their own limit', crashing(137, { reason: 'OOMKilled' }), /^Raise that limit[^\n]*$/],
    ['for a reason that may be the node', crashing(), /^Start from that line.*cordon/s],
  ])('two pods on one node fail %s', async (_, status, advice) => {
    const containers = [container('app', {}, { resources: { limits: { memory: '64Mi' } } })];
    const pods = withFailing(
      app('shop/web', ['a', 'a', 'b'], { containers }),
      unready(status),
      (pod) => pod.spec.nodeName === 'a',
    );
    expect((await both(pods, 'fatal: too slow')).causes[0].advice).toMatch(advice);
  });
});

const waiting = async (reason: string, message: string, more = {}) =>
  (await ask(WHY, [node('a'), web(unready({ name: 'app', state: { waiting: { reason, message } } }), more)]))
    .findings[0].title;

describe('pulls', () => {
  const NO_TAG = 'that tag or repository does not exist';
  const resolving = 'failed to pull and unpack image "IMAGE": failed to resolve reference "IMAGE"';
  const anonymous = `${resolving}: failed to authorize: failed to fetch anonymous token: unexpected status from GET request to https://acme.io/oauth2/token?scope=repository%3Aweb%3Apull: 401 Unauthorized`;
  const crio = 'initializing source docker://IMAGE: reading manifest TAG in acme.io/shop/web';

  const MESSAGES = [
    [NO_TAG, `rpc error: code = NotFound desc = ${resolving}: IMAGE: not found`],
    [NO_TAG, `[rpc error: code = NotFound desc = ${resolving}: IMAGE: not found, ${anonymous}]`],
    [NO_TAG, `${crio}: manifest unknown`],
    [NO_TAG, `${crio}: name unknown: The repository does not exist in the registry`],
    [NO_TAG, 'Error response from daemon: manifest for IMAGE not found'],
    ['wants credentials', anonymous],
    ['wants credentials', `${crio}: unauthorized: authentication required`],
    ['wants credentials', `(Mirrors also failed: [mirror.test/shop/web:TAG: manifest unknown]): ${crio}: unauthorized`],
    ['or the repository does not exist', `${crio}: requested access to the resource is denied`],
    [
      'has lost one of its layers',
      'failed to extract layer sha256:abc: failed to get reader from content store: content digest sha256:def: not found',
    ],
    [
      'lacks part of the image',
      'httpReadSeeker: failed open: could not fetch content descriptor sha256:abc (application/octet-stream) from remote: not found',
    ],
    [
      'unpacking the image on a was too slow',
      'rpc error: code = DeadlineExceeded desc = failed to pull and unpack image "IMAGE": failed to extract layer sha256:abc: context deadline exceeded',
    ],
    ['unpacking the image on a was too slow', 'failed to register layer: context canceled'],
    ['the download was too slow', 'failed to pull and unpack image "IMAGE": failed to copy: context deadline exceeded'],
    ['cannot reach', `${resolving}: Head "https://acme.io/v2/shop/web/manifests/TAG": context deadline exceeded`],
    ['cannot reach', 'failed to extract layer sha256:abc: Get "https://acme.io/v2/blobs/x": context deadline exceeded'],
    ['cannot be unpacked', 'failed to extract layer sha256:abc: archive/tar: invalid tar header'],
    ["the node's disk is full", 'failed to extract layer sha256:abc: write /var/lib/x: no space left on device'],
    ['signature policy', 'Source image rejected: A signature was required, but no signature exists'],
    ['signature policy', 'image verifier bindir blocked pull of IMAGE with digest sha256:abc for reason: unsigned'],
    [
      'has expired',
      'pinging container registry acme.io: Get "https://acme.io/v2/": x509: certificate has expired or is not yet valid',
    ],
    ['is for another name', 'x509: certificate is valid for other.test, not acme.io'],
    ['speaks plain HTTP', 'Get "https://acme.io/v2/": http: server gave HTTP response to HTTPS client'],
    ['acme.io does not resolve', 'Get "https://acme.io/v2/": dial tcp: lookup acme.io: no such host'],
    ['DNS does not answer', 'dial tcp: lookup acme.io on 10.0.0.2:53: server misbehaving'],
    [
      'cannot reach',
      `${resolving}: Head "https://acme.io/v2/shop/web/manifests/TAG": dial tcp 10.0.0.9:443: i/o timeout`,
    ],
    ['rate limited', `${crio}: toomanyrequests: slow down`],
    [
      'server error',
      `${resolving}: unexpected status from HEAD request to https://acme.io/v2/shop/web/manifests/TAG: 503 Service Unavailable`,
    ],
    [
      "the node's platform",
      'choosing image instance: no image found in image index for architecture "arm64", variant "v8", OS "linux"',
    ],
    ['for container app.', 'error getting credentials: exec: "helper": executable file not found in $PATH'],
  ];

  test.each(MESSAGES)('%s, whatever the tag: %s', async (words, message) => {
    for (const tag of ['1', 'fix-timeout', 'timeout', 'denied']) {
      const image = `acme.io/shop/web:${tag}`;
      const said = message.replaceAll('IMAGE', image).replaceAll('TAG', tag);
      expect(await waiting('ErrImagePull', said, { image })).toContain(words);
    }
  });

  test.each([
    ['timeout', 'docker.io/library/timeout:latest'],
    ['acme/forbidden:1', 'docker.io/acme/forbidden:1'],
    ['unreachable.test/web@sha256:abc', 'unreachable.test/web@sha256:abc'],
  ])('the name %s is no error', async (image, full) => {
    const message = `Failed to pull image "${image}": failed to resolve reference "${full}": ${full}: not found`;
    expect(await waiting('ErrImagePull', message, { image })).toContain(NO_TAG);
  });

  test('an image that may not be pulled', async () => {
    expect(await waiting('ErrImageNeverPull', '')).toContain('imagePullPolicy is Never');
  });
});

test.each([
  [
    'serve is not in the image',
    'container create failed: executable file `serve` not found in $PATH: No such file or directory',
  ],
  ['volume conf is mounted over /conf', 'exec: "/conf/run": stat /conf/run: no such file or directory'],
  ['/run.sh is not executable', 'exec container process `/run.sh`: Permission denied'],
  ['its command is not executable', 'container create failed: open executable: Operation not permitted'],
  ['wrong architecture', 'exec container process `/serve`: Exec format error'],
  ['loader or interpreter', 'exec container process (missing dynamic library?) `/serve`: No such file or directory'],
  ['its mount at /etc/a.conf fails', 'mount `/var/lib/kubelet/x` to `/etc/a.conf`: Not a directory'],
  ['its mount at /conf/a fails', 'error mounting "/x" to rootfs at "/conf/a": mkdir /y: read-only file system'],
  ['names a command', 'failed to generate spec: no command specified'],
  ['both runAsNonRoot and runAsUser: 0', "container's runAsUser breaks non-root policy"],
  ['the runtime says "setgroups', 'unable to start container process: setgroups: invalid argument'],
])('a refused start: %s', async (words, message) => {
  const volumeMounts = [{ name: 'conf', mountPath: '/conf' }];
  expect(await waiting('CreateContainerError', message, { volumeMounts })).toContain(words);
});
