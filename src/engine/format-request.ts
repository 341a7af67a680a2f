import type { Request } from '../request/request.js';
import { wordFor } from '../subjects/registry.js';
import { present } from '../util/collections.js';
import { MINUTE } from '../util/time.js';

/** The request as a command that parses back to it. */
export function formatRequest({
  command,
  kind,
  group,
  name,
  namespace,
  orNamespace,
  allNamespaces,
  cluster,
  path,
  to,
  selector,
  maxPods,
  container,
  revision,
  replicas,
  since,
  detail,
}: Request): string {
  const kindWord = orNamespace ?? (kind && wordFor({ kind, group }));
  return present([
    command,
    path !== undefined ? `https://${name}${path}` : name && (kindWord ? `${kindWord}/${name}` : name),
    to &&
      present([to.kind && wordFor({ kind: to.kind }), to.namespace, to.name]).join('/') +
        (to.port ? `:${to.port}` : ''),
    selector && `-l ${/^[\w./=,-]+$/.test(selector) ? selector : `'${selector}'`}`,
    replicas !== undefined && (name ? String(replicas) : `--replicas ${replicas}`),
    revision && `--to ${revision}`,
    namespace && `-n ${namespace}`,
    allNamespaces && '-A',
    maxPods && `--max-pods ${maxPods}`,
    container && `-c ${container}`,
    since && `--since ${Math.round(since / MINUTE)}m`,
    detail && '--detail',
    cluster && `--cluster ${cluster}`,
  ]).join(' ');
}
