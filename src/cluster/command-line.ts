/** The `--name=value`, `--name value` and bare `--name` flags of a container, also inside `sh -c "…"`. */
export function parseFlags(commandLine: readonly string[]): [string, string][] {
  const words = commandLine.flatMap((part) => part.trim().split(/\s+/));
  return words.flatMap((word, index): [string, string][] => {
    const [, name, value] = /^--?([a-z][\w-]*)(?:=(.*))?$/i.exec(word) ?? [];
    const next = words[index + 1];
    if (!name || word === '-c') return [];
    const text = value ?? (next === undefined || /^(--?[a-z]|\\$)/i.test(next) ? 'true' : next);
    return [[name, text.replace(/^(["'])(.*)\1$/, '$2')]];
  });
}
