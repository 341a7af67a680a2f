import type { Agent, OutgoingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { maskCredentials } from '../report/mask.js';
import { messageOf } from '../report/no-answer.js';
import { yieldToEventLoop } from '../util/event-loop.js';
import { ApiError, refusal } from './api-error.js';
import { type Reply, send, textOf } from './http.js';
import type { Credential } from './kubeconfig/credentials.js';
import { agentFor } from './kubeconfig/proxy.js';
import type { ClusterAccess } from './kubeconfig.js';
import { type Endpoint, pathOf } from './resource.js';

export interface CallOptions {
  method?: 'GET' | 'POST' | 'PATCH';
  query?: Record<string, string | undefined>;
  body?: unknown;
  accept?: string;
  /** The longest silence, in milliseconds. */
  timeout?: number;
  signal?: AbortSignal;
  /** Takes what must not be kept out of a refusal. */
  scrub?: (message: string) => string;
}

const pageSchema = z.object({
  metadata: z
    .object({
      resourceVersion: z.string().default(''),
      continue: z.string().optional(),
      remainingItemCount: z.number().optional(),
    })
    .prefault({}),
  items: z
    .array(z.unknown())
    .nullable()
    .transform((items) => items ?? []),
});
export type Page = z.infer<typeof pageSchema>;

const SMALLEST_PAGE = 500;
/** Parsing a page blocks the event loop, and an ack must not wait long. */
const LARGEST_PAGE = 1200;
const EARLY_TOKEN = /^\{[^{]*"metadata":\{[^{}]*"continue":"([\w=-]+)"/;
/** Each watched kind holds one. A burst of questions shares the rest, and so opens no flood of TLS sessions. */
const MOST_SOCKETS = 96;
const TIMEOUT = 10_000;

/**
 * No check reads a pod's managed fields, and they are the slowest part of it to parse. Inside a string
 * these quotes would be escaped, so only the real field matches; one with a bracket in it is left alone.
 */
export function withoutManagedFields(json: string): string {
  return json.replace(/,"managedFields":\[[^\]]*\](?=\},"spec":)/g, '');
}

/** Raw JSON from one API server, over shared connections. */
export class ApiClient {
  readonly server: string;
  /** Where kubectl would look without -n. */
  readonly homeNamespace: string;
  readonly #access: ClusterAccess;
  #agent: Promise<Agent> | undefined;

  constructor(access: ClusterAccess) {
    this.#access = access;
    this.homeNamespace = access.namespace || 'default';
    this.server = access.url.href.replace(/\/+$/, '');
  }

  async credential(patience = TIMEOUT): Promise<Credential> {
    try {
      return (await this.#access.credentials?.current(patience)) ?? {};
    } catch (error) {
      throw new ApiError(0, `No credentials for the cluster at ${maskCredentials(this.server)}: ${messageOf(error)}`);
    }
  }

  async open(path: string, call: CallOptions = {}): Promise<Reply> {
    for (let attempt = 0; ; attempt++) {
      const credential = await this.credential(call.timeout);
      const reply = await this.#reaching(this.#send(path, call, credential));
      if (reply.status !== 401) this.#access.credentials?.accepted();
      if (reply.status < 300) return reply;
      const body = await this.#reaching(textOf(reply.body));
      // The server did nothing with a request that it answered 401 or 429, so even a write may go again.
      const again = reply.status === 429 || (reply.status === 401 && this.#access.credentials?.replace(credential));
      if (!again || attempt === 2) throw refusal(reply.status, body, call.scrub);
      if (reply.status === 429)
        await sleep(Math.min(Number(reply.headers['retry-after']) || 1, 3) * 1000, undefined, { signal: call.signal });
    }
  }

  async text(path: string, call?: CallOptions): Promise<string> {
    return this.#reaching(textOf((await this.open(path, call)).body));
  }

  async json(path: string, call?: CallOptions): Promise<unknown> {
    return JSON.parse(await this.text(path, call));
  }

  /** Lists in pages, fetching the next while the caller works on this one. */
  async *pages(endpoint: Endpoint, namespace?: string, call: CallOptions = {}): AsyncGenerator<Page> {
    const fetchPage = (token: string | undefined, size: number): Promise<string> => {
      const query = { limit: String(size), ...call.query, continue: token };
      const fetching = this.text(pathOf(endpoint, { namespace }), { timeout: 60_000, ...call, query });
      // A failure is thrown where the page is awaited, not left unhandled meanwhile.
      fetching.catch(() => {});
      return fetching;
    };
    let size = SMALLEST_PAGE;
    let next: Promise<string> | undefined = fetchPage(undefined, size);
    while (next) {
      const text: string = await next;
      // The token comes before the items, so the server can work while this page is parsed.
      const early: string | undefined = EARLY_TOKEN.exec(text.slice(0, 2000))?.[1];
      next = early ? fetchPage(early, size) : undefined;
      if (early) await sleep(0).then(yieldToEventLoop);
      const page = pageSchema.parse(JSON.parse(endpoint.kind === 'Pod' ? withoutManagedFields(text) : text));
      const { continue: token, remainingItemCount = 0 } = page.metadata;
      if (token && !early) next = fetchPage(token, size);
      // etcd counts all the remaining keys for each page, so a long list needs fewer, larger ones.
      size = Math.max(size, Math.min(LARGEST_PAGE, Math.round(remainingItemCount / 100)));
      yield page;
    }
  }

  async #send(
    path: string,
    { method = 'GET', query = {}, body, accept, timeout = TIMEOUT, signal }: CallOptions,
    { authorization, cert, key }: Credential,
  ): Promise<Reply> {
    const url = new URL(this.server + path);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    const headers: OutgoingHttpHeaders = {
      ...this.#access.impersonation,
      ...(authorization && { authorization }),
      accept: accept ?? 'application/json',
      'user-agent': 'kubetriage',
    };
    if (!query.watch && this.#access.compression) headers['accept-encoding'] = 'gzip';
    if (body) headers['content-type'] = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    this.#agent ??= agentFor(this.#access, { keepAlive: true, maxSockets: MOST_SOCKETS });
    const options = { agent: await this.#agent, cert, key, headers, method, timeout, signal };
    return send(url, options, body ? JSON.stringify(body) : undefined);
  }

  async #reaching<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      const { proxy } = this.#access;
      const way = proxy ? ` through the proxy ${proxy.host}` : '';
      throw new ApiError(
        0,
        `The cluster at ${maskCredentials(this.server)} is unreachable${way}: ${maskCredentials(messageOf(error))}`,
      );
    }
  }
}
