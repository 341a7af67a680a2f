import { NoAnswer } from '../report/no-answer.js';
import { clip } from '../report/words.js';
import { isChange, needsCluster } from '../request/commands.js';
import type { Destination, Request } from '../request/request.js';
import { kindCalled } from '../subjects/registry.js';
import { takeFigure } from './change-words.js';
import { checkName } from './flags.js';

type Target = Pick<Request, 'kind' | 'name' | 'namespace' | 'orNamespace'>;

/** With `anyKind`, a word that the registry does not know may still be a kind, which only the cluster can tell. */
function readTarget(words: string[], anyKind: boolean, namespace: string | undefined): Target {
  const parts = words.flatMap((word) => word.split('/'));
  const [first = ''] = parts;
  const isOpen = anyKind && (first !== namespace || parts.length > 2);
  const kind =
    parts.length > 1 ? (kindCalled(first) ?? (isOpen ? checkName('kind or namespace', first) : undefined)) : undefined;
  const path = kind ? parts.slice(1) : parts;
  if (path.length > 2 || words.length > (kind ? 2 : 1)) {
    throw new NoAnswer(`Name one object, as NAME, NAMESPACE/NAME or KIND/NAME; got "${clip(words.join(' '), 80)}".`);
  }
  return {
    ...(kind && { kind }),
    ...(kind && words.length === 1 && path.length === 1 && { orNamespace: first }),
    ...(path.length > 0 && { name: checkName('name', path.at(-1)) }),
    ...(path.length === 2 && { namespace: checkName('namespace name', path[0]) }),
  };
}

/** A port, a query, a closing slash or a long path tells a URL without its scheme from KIND.GROUP/NAMESPACE/NAME. */
const BARE_URL = /^[\w-]+\.[\w.-]+(:\d|.*[?#]|.*\/$|(\/[^/]*){3})/;

function readUrl([word = '', ...others]: string[]): Pick<Request, 'name' | 'path'> | undefined {
  const [, host, path = ''] =
    /^https?:\/\/(?:[^/]*@)?([^/:?#]*)(?::\d+)?([^?#]*)/.exec(BARE_URL.test(word) ? `http://${word}` : word) ?? [];
  return host === undefined || others.length > 0
    ? undefined
    : { name: checkName('hostname', host), path: clip(path, 300) };
}

/** Takes the last operand, and a "to" before it. */
function readDestination(operands: string[]): Destination {
  if (operands.length < 2) throw new NoAnswer('reach takes two names, as in: reach web db:5432');
  const [, target = '', port] = /^(.*?)(?::([a-z0-9-]{1,15}))?$/s.exec(operands.pop() ?? '') ?? [];
  if (operands.length > 1 && operands.at(-1) === 'to') operands.pop();
  if (/^\d+$/.test(port ?? '') && (Number(port) < 1 || Number(port) > 65_535))
    throw new NoAnswer(`${port} is not a port.`);
  const { kind, namespace, name = '' } = readTarget([target], false, undefined);
  return { ...(kind && { kind }), ...(namespace && { namespace }), name, ...(port && { port: Number(port) || port }) };
}

/** Adds what the words after a command name, and refuses a flag that the command does not take. */
export function withOperands({ command, ...flags }: Request, operands: string[]): Request {
  if (isChange(command)) Object.assign(flags, takeFigure(command, operands, flags));
  if (flags.revision !== undefined && command !== 'rollback') throw new NoAnswer('--to goes with rollback.');
  if (flags.replicas !== undefined && command !== 'scale') throw new NoAnswer('--replicas goes with scale.');
  if (operands.length > 0 && !needsCluster(command)) throw new NoAnswer(`${command} takes no name.`);
  if (flags.maxPods && command !== 'capacity') throw new NoAnswer('--max-pods goes with capacity.');
  if (flags.container && command !== 'logs') throw new NoAnswer('-c goes with logs.');
  if (flags.since && command !== 'changes') throw new NoAnswer('--since goes with changes.');
  const destination = command === 'reach' ? readDestination(operands) : undefined;
  const url = command === 'why' ? readUrl(operands) : undefined;
  if (url) return { command: 'why', ...flags, ...url };
  const target = readTarget(
    command === 'controllers' && operands.length > 1 ? [operands.join('-')] : operands,
    ['why', 'events', 'changes'].includes(command),
    flags.namespace,
  );
  if (target.namespace && flags.namespace && target.namespace !== flags.namespace) {
    throw new NoAnswer(`Two namespaces were given: ${target.namespace} and ${flags.namespace}.`);
  }
  const request = { command, ...flags, ...target, ...(destination && { to: destination }) };
  if (command !== 'triage' || !target.name) return request;
  if (target.kind && target.kind !== 'Namespace') return { ...request, command: 'why' };
  return { command, ...flags, namespace: target.name };
}
