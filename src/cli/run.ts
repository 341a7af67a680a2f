import type { Connection } from '../cluster/kubeconfig.js';
import { answer } from '../commands/answer.js';
import type { AnswerOptions } from '../commands/context.js';
import { parseCommand } from '../commands/grammar.js';
import { type ClusterConfig, type Config, findCluster, loadConfig } from '../config/config.js';
import { shellWord } from '../report/kubectl.js';
import { NoAnswer } from '../report/no-answer.js';
import type { Report } from '../report/report.js';
import { printable, renderText } from '../report/terminal.js';
import { needsCluster } from '../request/commands.js';
import type { Request } from '../request/request.js';
import { catalogFor } from '../subjects/registry.js';
import { present } from '../util/collections.js';
import type { Invocation } from './arguments.js';
import { ProgressLine } from './progress.js';

interface Chosen {
  cluster: ClusterConfig;
  connection: Connection;
}

/** Without a config file there are no named clusters, so `--cluster` means a kubeconfig context. */
function chooseCluster(config: Config, invocation: Invocation, name: string | undefined): Chosen {
  const byContext = config.clusters.find(({ context }) => context && context === invocation.context);
  const cluster = findCluster(config, (invocation.config && name) || byContext?.name);
  return {
    cluster,
    connection: {
      kubeconfig: invocation.kubeconfig,
      context: invocation.context ?? (invocation.config ? cluster.context : name),
    },
  };
}

async function answerFrom(
  { from }: Invocation,
  connection: Connection,
  request: Request,
  options: Omit<AnswerOptions, 'source'>,
): Promise<Report> {
  const catalog = catalogFor(options.cluster);
  const line = new ProgressLine();
  try {
    if (from) {
      const { Dump } = await import('../cluster/dump/dump.js');
      return await answer(request, {
        ...options,
        source: await new Dump(catalog).load(from, (text) => line.show(text)),
      });
    }
    const [{ NarrowCluster }, { answerFromCold }, { ApiClient }, { loadKubeconfig }] = await Promise.all([
      import('../cluster/narrow/narrow-cluster.js'),
      import('../commands/cold.js'),
      import('../cluster/api.js'),
      import('../cluster/kubeconfig.js'),
    ]);
    const api = new ApiClient(loadKubeconfig(connection));
    const source = new NarrowCluster(catalog, api, request.namespace, (...progress) => line.counting(...progress));
    return await answerFromCold(request, { ...options, source });
  } finally {
    line.clear();
  }
}

async function reportOn(
  request: Request,
  config: Config,
  invocation: Invocation,
  { cluster, connection }: Chosen,
): Promise<Report> {
  if (request.command === 'again' || request.command === 'summary')
    throw new NoAnswer(`${request.command} works only in a Slack thread.`);
  if (!needsCluster(request.command))
    return (await import('./service-commands.js')).serviceReport(request, config, cluster, connection);
  return answerFrom(invocation, connection, request, {
    cluster,
    visible: ['*'],
    remediation: config.remediation,
    placements: invocation.output === 'json',
  });
}

function hintsFor({ hasDetail, findings, fix, drain }: Report, context: string | undefined): string {
  const hasAdvice = findings.length > 0 || Boolean(fix ?? drain);
  return present([
    // Pasted as it is, a command would act on the current context.
    context && hasAdvice && `Add --context ${printable(shellWord(context))} to any command above.\n`,
    hasDetail && 'Add --detail for more.\n',
  ]).join('');
}

async function runMcp(args: string[], config: Config, invocation: Invocation): Promise<void> {
  const [given, name] = /^(?:--cluster[ =](\S+))?$/.exec(args.join(' ')) ?? [];
  if (given === undefined) throw new NoAnswer(`mcp does not take ${args.join(' ')}.`);
  const { cluster, connection } = chooseCluster(config, invocation, name);
  const { dumpSource, warmSource } = await import('../mcp/sources.js');
  const catalog = catalogFor(cluster);
  const open = invocation.from ? await dumpSource(catalog, invocation.from) : warmSource(catalog, connection);
  const { serveMcp } = await import('../mcp/server.js');
  await serveMcp(open, { cluster, visible: ['*'], remediation: config.remediation });
}

export async function run(invocation: Invocation): Promise<number> {
  const config = await loadConfig(invocation.config);
  const [command, ...rest] = invocation.words;
  if (command === 'serve') {
    if (rest.length > 0) throw new NoAnswer(`serve does not take ${rest.join(' ')}.`);
    await (await import('../service/serve.js')).serve(invocation.role, config, invocation);
    return 0;
  }
  if (command === 'snapshot') {
    const { writeSnapshot, snapshotArguments } = await import('./snapshot.js');
    const { file, cluster } = snapshotArguments(rest, invocation);
    const chosen = chooseCluster(config, invocation, cluster);
    await writeSnapshot(catalogFor(chosen.cluster), chosen.connection, file);
    return 0;
  }
  if (command === 'mcp') {
    await runMcp(rest, config, invocation);
    return 0;
  }
  const request = parseCommand(invocation.words.join(' '));
  const chosen = chooseCluster(config, invocation, request.cluster);
  const report = await reportOn(request, config, invocation, chosen);
  const hint = hintsFor(report, invocation.from ? undefined : chosen.connection.context);
  process.stdout.write(
    invocation.output === 'json'
      ? `${JSON.stringify(report, null, report.placements?.[20] ? 0 : 2)}\n`
      : renderText(report, request.detail) + hint,
  );
  return report.verdict === 'problem' ? 1 : 0;
}
