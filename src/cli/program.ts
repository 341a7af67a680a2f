import { NoAnswer } from '../report/no-answer.js';
import { printable } from '../report/terminal.js';
import { type Program, parseArguments } from './arguments.js';

const NO_ANSWER = 2;

async function main(program: Program): Promise<number> {
  const invocation = parseArguments(process.argv.slice(2), program);
  if (!invocation) return 0;
  return (await import('./run.js')).run(invocation);
}

async function explain(error: unknown, { name }: Program): Promise<string> {
  if (!(error instanceof NoAnswer)) return `kubetriage: ${error instanceof Error ? error.stack : error}`;
  const { formatRequest } = await import('../engine/format-request.js');
  const choices = error.choices.length > 1 ? error.choices : [];
  return [`kubetriage: ${error.message}`, ...choices.map(({ request }) => `  ${name} ${formatRequest(request)}`)].join(
    '\n',
  );
}

export async function runProgram(program: Program): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) =>
    process.exit(error.code === 'EPIPE' ? process.exitCode : NO_ANSWER),
  );

  process.exitCode = await main(program).catch(async (error: unknown) => {
    process.stderr.write(`${printable(await explain(error, program))}\n`);
    return NO_ANSWER;
  });
  // A watch, or a read that lost a race, may still hold a socket.
  process.stdout.write('', () => process.exit());
}
