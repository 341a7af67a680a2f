import { type Fix, type ObjectRef, refOf } from './report.js';

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A kubectl command about one object, safe to paste into a shell whatever the object is called. */
export function kubectl(verb: string, { kind, namespace, name }: ObjectRef, ...rest: string[]): string {
  const resource = kind === 'HorizontalPodAutoscaler' ? 'hpa' : kind.toLowerCase();
  const words = [`${resource}/${name}`, ...(namespace ? ['-n', namespace] : []), ...rest];
  return `kubectl ${verb} ${words.map(shellWord).join(' ')}`;
}

export function fix(parts: Omit<Fix, 'command'>): Fix {
  const command = kubectl('patch', parts.target, '--type', 'merge', '-p', JSON.stringify(parts.patch));
  return { ...parts, target: refOf(parts.target), command };
}
