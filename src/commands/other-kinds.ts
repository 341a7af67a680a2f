import { serviceCalled } from '../cluster/address.js';
import { isCalled, type Served } from '../cluster/discovery.js';
import type { Meta } from '../cluster/objects/meta.js';
import { type Endpoint, groupOf, namespaced } from '../cluster/resource.js';
import { matchesPattern } from '../config/access.js';
import { allRules, rulesForHost } from '../network/routes.js';
import { NoAnswer } from '../report/no-answer.js';
import { list } from '../report/text.js';
import type { Request } from '../request/request.js';
import { registered } from '../subjects/registry.js';
import { discoveredResource } from '../subjects/resource/object.js';
import type { AnswerOptions, CommandContext } from './context.js';
/** In `A/NAME`, the word A may be a kind, a namespace or a hostname. A namespace that holds such an object wins. */
export async function settleFirstWord(request: Request, { source, visible }: AnswerOptions): Promise<Request> {
  const { orNamespace: word, name = '', namespace, kind = '' } = request;
  const { view } = source;
  const service = request.command === 'why' && !kind && /\.svc(\.|$)/.test(name) && serviceCalled(name, '', []);
  if (service) return { ...request, ...service, path: undefined };
  if (
    request.command === 'why' &&
    kind.includes('.') &&
    rulesForHost(allRules(view), kind).some(({ rule }) => rule.host)
  ) {
    const path = `/${word || !namespace ? '' : `${namespace}/`}${name}`;
    return { ...request, kind: undefined, orNamespace: undefined, namespace: word && namespace, name: kind, path };
  }
  if (!word || namespace) return request;
  const asNamespace = { ...request, kind: undefined, orNamespace: undefined, namespace: word };
  const holds = [...view.catalog.keys()].some((one) => view.find({ kind: one, namespace: word, name }));
  if (holds && matchesPattern(visible, word)) return asNamespace;
  if (registered({ kind })) return request;
  const served = await source.served().catch(() => undefined);
  const isKindWord = served?.kinds.some((one) => isCalled(one, word));
  // A dump knows only the kinds that it holds, so there a word that is no namespace may still be a kind.
  return isKindWord || (!source.api && !view.namespaces().includes(word)) ? request : asNamespace;
}

function noSuchKind({ request, options }: CommandContext, word: string, { silent }: Served): NoAnswer {
  const { orNamespace, namespace } = request;
  const problem = options.source.api
    ? `The cluster serves no kind called "${word}"${silent.length > 0 ? `, unless it is in ${list(silent)}, which did not answer` : ''}.`
    : `The dump holds no kind${orNamespace && !namespace ? ' or namespace' : ''} called "${word}", so I cannot tell whether that object exists.`;
  return new NoAnswer(
    orNamespace && namespace
      ? `${problem} Two namespaces were given, if it is one: ${word} and ${namespace}.`
      : problem,
  );
}

async function readNamed({ request, scope, options }: CommandContext, endpoint: Endpoint): Promise<Meta[]> {
  const namespace = endpoint.namespaced ? scope.namespace : undefined;
  const found = await options.source.read(discoveredResource(endpoint), { namespace, name: request.name });
  return found.filter((object) => scope.covers(object));
}

/** Reads an object of a kind that is not in the registry. */
export async function lookUpOtherKind(command: CommandContext, kind: string): Promise<Meta[]> {
  const { group } = command.request;
  const word = group ? `${kind}.${group}` : kind;
  if (isCalled({ ...namespaced('v1', 'Secret'), shortNames: [] }, word))
    throw new NoAnswer('kubetriage never reads Secrets.');
  const served = await command.options.source.served();
  const endpoints = served.kinds.filter((one) => isCalled(one, word));
  const [first] = endpoints;
  if (!first) throw noSuchKind(command, word, served);
  // As in kubectl, a core kind wins over another group's kind of the same name.
  const meant = groupOf(first.apiVersion) ? endpoints : [first];
  return (await Promise.all(meant.map((endpoint) => readNamed(command, endpoint)))).flat();
}

/** A dump is small enough to look for a bare name in every kind. */
export async function searchDump(command: CommandContext): Promise<Meta[]> {
  const { source } = command.options;
  if (source.api) return [];
  const others = (await source.served()).kinds.filter(({ kind }) => !/^(Event|Secret)$|Metrics$/.test(kind));
  return (await Promise.all(others.map((endpoint) => readNamed(command, endpoint).catch(() => [])))).flat();
}
