import { Command, CommanderError, Option } from 'commander';
import { namesNoCommand } from '../commands/grammar.js';
import { NoAnswer } from '../report/no-answer.js';
import { tableLines } from '../report/terminal.js';
import { CHANGES, DIAGNOSES, RECORDS, SERVICE_COMMANDS, usageRows } from '../request/commands.js';
import { packageVersion } from '../util/version.js';

/** What tells the package's two executables apart. */
export interface Program {
  name: string;
  defaultCommand?: string;
}

export interface Invocation {
  /** The command and its own flags, for the shared grammar. */
  words: string[];
  from?: string[];
  output: 'text' | 'json';
  kubeconfig?: string;
  context?: string;
  config?: string;
  role: 'all' | 'gateway' | 'worker';
}

const PROGRAM_COMMANDS = {
  snapshot: ['[FILE]', 'write a dump for --from, without environment values'],
  mcp: ['', 'serve the checks to an AI assistant, on standard input and output'],
  serve: ['', 'run the Slack bot'],
} as const;

function help(): string {
  const rows = usageRows({ ...DIAGNOSES, ...RECORDS, ...CHANGES, ...SERVICE_COMMANDS, ...PROGRAM_COMMANDS });
  return [
    '\nCommands:',
    ...tableLines({ title: '', rows }).map((line) => `  ${line}`),
    '\nEvery check takes -n NAMESPACE, -A, --cluster NAME and --detail.',
    'Exit status: 0 no problem found (healthy or unknown), 1 a problem found, 2 no answer.',
  ].join('\n');
}

/** Returns nothing when it has printed the help or the version. */
export function parseArguments(argv: string[], { name, defaultCommand }: Program): Invocation | undefined {
  const program = new Command(name)
    .description('Computes why Kubernetes is stuck. It never writes to a cluster.')
    .version(packageVersion(), '--version')
    .argument('[command...]')
    .option(
      '--from <path>',
      'read a dump, folder or support bundle instead of a cluster (repeatable; - for standard input)',
      (file: string, files: string[] = []) => [...files, file],
    )
    .addOption(new Option('-o, --output <format>').choices(['text', 'json']).default('text'))
    .option('--kubeconfig <file>')
    .option('--context <name>')
    .addOption(new Option('--config <file>', 'the kubetriage config file').env('KUBETRIAGE_CONFIG'))
    .addOption(new Option('--role <role>', 'for serve').choices(['all', 'gateway', 'worker']).default('all'))
    .allowUnknownOption()
    .addHelpText('after', help())
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  try {
    // macOS turns a pasted "--" into a dash, and kubectl users write -o=json.
    program.parse(
      argv.map((word) => word.replace(/^[—–](?=[a-z]{2})/, '--').replace(/^-o=/, '-o')),
      { from: 'user' },
    );
    if (program.args[0] === 'help') program.help();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    throw new NoAnswer(error.message.replace(/^error: /, ''));
  }
  const options = program.opts<Omit<Invocation, 'words'>>();
  if (!namesNoCommand(program.args)) return { ...options, words: program.args };
  if (!defaultCommand) throw new NoAnswer(`Name a command; \`${name} help\` lists them.`);
  return { ...options, words: [defaultCommand, ...program.args] };
}
