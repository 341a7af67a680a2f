import { hash } from 'node:crypto';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { requestSchema } from '../request/request.js';
import { DAY } from '../util/time.js';
import { FORMAT, formatSchema, type Place } from './records.js';
import { key } from './redis.js';

const KEEP = 7 * DAY;

/** One of the answers that a follow stands for. */
const interestSchema = z.object({
  v: formatSchema,
  request: requestSchema,
  causes: z.array(z.string()),
  until: z.number(),
});
export type Interest = Omit<z.infer<typeof interestSchema>, 'v'>;

const JOIN = `
redis.call('hsetnx', KEYS[1], 'leader', ARGV[1])
redis.call('hset', KEYS[1], ARGV[2], ARGV[3])
redis.call('pexpire', KEYS[1], ARGV[4])
return redis.call('hgetall', KEYS[1])`;

const LEAVE = "if redis.call('hget', KEYS[1], 'leader') == ARGV[1] then redis.call('del', KEYS[1]) end";

const ANNOUNCE = `
local news = false
for index = 5, #ARGV do
  local at, by = string.match(redis.call('hget', KEYS[1], ARGV[index]) or '0 ', '(%d+) (.*)')
  news = news or by == ARGV[1] or tonumber(at) < tonumber(ARGV[2])
end
if not news then return 0 end
for index = 5, #ARGV do redis.call('hset', KEYS[1], ARGV[index], ARGV[3] .. ' ' .. ARGV[1]) end
redis.call('pexpire', KEYS[1], ARGV[4])
return 1`;

/** What one thread follows in one cluster, as one follow sees it. */
export class Follows {
  readonly #redis: Redis;
  readonly #thread: string[];
  readonly #own: string;

  constructor(redis: Redis, { channel, thread = '' }: Place, cluster: string, own: string) {
    this.#redis = redis;
    this.#thread = [channel, thread, cluster];
    this.#own = own;
  }

  #key(what: string): string {
    return key('follow', ...this.#thread, hash('sha1', what));
  }

  /** The first to follow something leads, and gets every interest in it. The others leave theirs, and get nothing. */
  async join(what: string, interest: Interest, keep: number): Promise<Interest[] | undefined> {
    const record = JSON.stringify({ v: FORMAT, ...interest });
    const reply = await this.#redis.eval(
      JOIN,
      1,
      this.#key(what),
      this.#own,
      `by ${this.#own}`,
      record,
      Math.ceil(keep),
    );
    const flat = z.array(z.string()).parse(reply);
    if (flat[flat.indexOf('leader') + 1] !== this.#own) return undefined;
    return flat
      .filter((_, index) => index % 2 === 1 && flat[index - 1] !== 'leader')
      .map((text) => interestSchema.parse(JSON.parse(text)));
  }

  async leave(what: string): Promise<void> {
    await this.#redis.eval(LEAVE, 1, this.#key(what), this.#own);
  }

  /** Takes the right to say something about these names, unless others have said it of them all since `after`. */
  async announce(news: string, names: readonly string[], after: number): Promise<boolean> {
    const said = key('announced', ...this.#thread, news);
    return (await this.#redis.eval(ANNOUNCE, 1, said, this.#own, after, Date.now(), KEEP, ...names)) === 1;
  }

  async wasAnnounced(news: string, names: readonly string[], after: number): Promise<boolean> {
    const said = await this.#redis.hmget(key('announced', ...this.#thread, news), ...names);
    return said.every((one) => one !== null && Number.parseInt(one, 10) >= after);
  }
}
