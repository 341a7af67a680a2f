import { z } from 'zod';
import type { ApiClient } from './api.js';
import { type Endpoint, groupOf } from './resource.js';

const resourceListSchema = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })),
});

/** Where the server keeps a kind that is known only by name, such as an HPA's custom target. */
export async function discover(api: ApiClient, apiVersion: string, kind: string): Promise<Endpoint | undefined> {
  const path = apiVersion.split('/').map(encodeURIComponent).join('/');
  const { resources } = resourceListSchema.parse(await api.json(`/${groupOf(apiVersion) ? 'apis' : 'api'}/${path}`));
  const found = resources.find((entry) => entry.kind === kind && !entry.name.includes('/'));
  return found && { apiVersion, kind, plural: found.name, namespaced: found.namespaced };
}
