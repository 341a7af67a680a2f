import type { z } from 'zod';

/** Where a kind of object lives in the API. */
export interface Endpoint {
  kind: string;
  /** `group/version`, or `v1` for the core group. */
  apiVersion: string;
  plural: string;
  namespaced: boolean;
}

export interface Resource<Parsed> extends Endpoint {
  /** Not every cluster serves it, so a 404 means "none". */
  optional?: boolean;
  /** The fields that checks read, still in the API's shape. Snapshots hold exactly this. */
  trim(raw: unknown): object;
  parse(raw: unknown): Parsed;
}

export function resource<Schema extends z.ZodType<object>, Parsed>(
  endpoint: Endpoint & { optional?: boolean },
  schema: Schema,
  build: (trimmed: z.output<Schema>, kind: string) => Parsed,
): Resource<Parsed> {
  return { ...endpoint, trim: (raw) => schema.parse(raw), parse: (raw) => build(schema.parse(raw), endpoint.kind) };
}

export function namespaced(apiVersion: string, kind: string, plural = `${kind.toLowerCase()}s`): Endpoint {
  return { apiVersion, kind, plural, namespaced: true };
}

export function clusterWide(apiVersion: string, kind: string, plural?: string): Endpoint {
  return { ...namespaced(apiVersion, kind, plural), namespaced: false };
}

export function groupOf(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

export function pathOf(endpoint: Endpoint, { namespace, name }: { namespace?: string; name?: string } = {}): string {
  const scope = endpoint.namespaced && namespace ? ['namespaces', namespace] : [];
  const parts = [...endpoint.apiVersion.split('/'), ...scope, endpoint.plural, ...(name ? [name] : [])];
  return `/${groupOf(endpoint.apiVersion) ? 'apis' : 'api'}/${parts.map(encodeURIComponent).join('/')}`;
}
