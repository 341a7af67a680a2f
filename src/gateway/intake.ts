import { setTimeout as sleep } from 'node:timers/promises';
import { matchesPattern, visibleNamespaces, whyHidden } from '../config/access.js';
import { type Config, findCluster } from '../config/config.js';
import type { Task } from '../jobs/job.js';
import type { Services } from '../jobs/services.js';
import { messageOf, NoAnswer } from '../report/no-answer.js';
import type { Request } from '../request/request.js';
import { countCommand, hasWorker } from '../store/presence.js';
import { FORMAT, type Person, type Place } from '../store/records.js';
import { newId } from '../store/redis.js';

/** Leaves time to say so within 2 s, and well within Slack's 3. */
const DEADLINE = 1700;

export interface Sender {
  person: Person;
  place: Place;
}

export function allowedClusters(config: Config, { person, place }: Sender): string[] {
  return config.clusters
    .map(({ name }) => name)
    .filter((name) => visibleNamespaces(config, { user: person.id, channel: place.channel }, name).length > 0);
}

/** One payload on its way into a queue. Every refusal is a NoAnswer, for the sender's eyes. */
export class Intake {
  readonly services: Services;
  readonly sender: Sender;
  readonly #id: string;
  /** Refusing after this point cannot promise that nothing runs. */
  #sent = false;
  #abandoned = false;

  constructor(services: Services, sender: Sender, id = newId()) {
    this.services = services;
    this.sender = sender;
    this.#id = id;
  }

  /** Runs `work` within the deadline. Returns the refusal, if there is one. */
  async run(work: () => Promise<unknown>): Promise<NoAnswer | undefined> {
    const timer = new AbortController();
    const late = sleep(DEADLINE, undefined, timer).then(() => Promise.reject(new Error('no reply in time')));
    try {
      await Promise.race([this.#affiliate().then(work), late]);
      return undefined;
    } catch (error) {
      this.#abandoned = true;
      this.services.telemetry.log[error instanceof NoAnswer ? 'info' : 'error'](
        { id: this.#id, user: this.sender.person.id, reason: messageOf(error) },
        'refused',
      );
      if (error instanceof NoAnswer) return error;
      return new NoAnswer(
        this.#sent
          ? 'Redis stopped answering just as this was being queued. If no answer comes within a minute, ask again.'
          : 'Redis is unreachable, so nothing was queued and nothing will run later. Try again shortly; the kubetriage program needs no Redis.',
      );
    } finally {
      timer.abort();
    }
  }

  /** The cluster to ask, if the sender may. */
  authorise(name: string | undefined, { namespace }: Pick<Request, 'namespace'> = {}): string {
    const { config, directory } = this.services;
    const { person, place } = this.sender;
    if (!directory.isInsider(person)) throw new NoAnswer('Only members of this workspace can use kubetriage.');
    const allowed = allowedClusters(config, this.sender);
    if (allowed.length === 0) throw new NoAnswer('No access rule allows you to use kubetriage in this channel.');
    const cluster = findCluster(config, name ?? allowed[0]).name;
    if (!allowed.includes(cluster))
      throw new NoAnswer(
        `No access rule allows you to ask about cluster ${cluster} here. You may ask about: ${allowed.join(', ')}.`,
      );
    const visible = visibleNamespaces(config, { user: person.id, channel: place.channel }, cluster);
    if (namespace && !matchesPattern(visible, namespace)) throw new NoAnswer(whyHidden(namespace, visible));
    return cluster;
  }

  async enqueue(cluster: string, task: Task): Promise<string> {
    const { config, redis, queues, telemetry } = this.services;
    const { person, place } = this.sender;
    const isCounted = !['decide', 'suggest', 'inspect'].includes(task.type);
    // These reads also prove that Redis answers, so that a job is not sent into a frozen connection.
    const [alive, sent] = await Promise.all([
      hasWorker(redis, cluster),
      isCounted ? countCommand(redis, person.id) : 0,
    ]);
    if (sent > config.commandsPerMinute)
      throw new NoAnswer(`That is more than ${config.commandsPerMinute} commands in a minute. Wait a moment.`);
    if (!alive) throw new NoAnswer(`Cluster ${cluster} has no live worker, so nothing was queued.`);
    if (this.#abandoned) throw new Error('no reply in time');
    this.#sent = true;
    await queues.add({ v: FORMAT, id: this.#id, cluster, asker: person, place, createdAt: Date.now(), task });
    if (task.type !== 'suggest')
      telemetry.log.info({ id: this.#id, cluster, user: person.id, channel: place.channel, type: task.type }, 'queued');
    return this.#id;
  }

  async #affiliate(): Promise<void> {
    this.sender.person = await this.services.directory.withAffiliation(this.sender.person);
  }
}
