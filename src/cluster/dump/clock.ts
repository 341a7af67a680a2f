import { DAY, HOUR, MINUTE } from '../../util/time.js';
import { toTime } from '../objects/meta.js';
import { type Fields, fieldsOf, type RawObject, textOf } from './raw-object.js';

/** Times of things that have happened. A deletion timestamp lies in the future, so it is not one. */
const PAST_TIME =
  /^(creationTimestamp|first|last[A-Z]|eventTime|startTime|startedAt|finishedAt|renewTime|timeAdded|time$|timestamp$|deprecatedLast)/;

/** A kubelet reports every five minutes, and a large dump takes some to write. */
const PULSE = 15 * MINUTE;

/** Drops nulls, which YAML writers leave for empty fields, and returns the newest time in the object. */
export function tidy(fields: Fields): number {
  let newest = 0;
  for (const key in fields) {
    const field = fields[key];
    if (field === null) delete fields[key];
    else if (typeof field === 'object') {
      if (key !== 'labels' && key !== 'annotations' && key !== 'data') newest = Math.max(newest, tidy(field as Fields));
    } else if (typeof field === 'string' && field[10] === 'T' && PAST_TIME.test(key)) {
      newest = Math.max(newest, Date.parse(field) || 0);
    }
  }
  return newest;
}

function heartbeatOf({ kind, status }: RawObject): number {
  const { conditions } = fieldsOf(status);
  if (kind !== 'Node' || !Array.isArray(conditions)) return 0;
  const ready = conditions.map(fieldsOf).find(({ type }) => type === 'Ready');
  return (ready?.status === 'True' && toTime(textOf(ready.lastHeartbeatTime))) || 0;
}

function startOf(event: RawObject): number | undefined {
  return toTime(textOf(event.firstTimestamp ?? event.eventTime));
}

/** An event is dropped after an hour without a repeat, so its count bounds how long it can have lasted. */
function latestEndOf(event: RawObject): number {
  const repeats = Number(fieldsOf(event.series).count ?? event.count ?? 1) - 1;
  return repeats > 0 ? (startOf(event) ?? 0) + repeats * HOUR : 0;
}

/** The API server dates an event's creation, so one that began well after that was written by a wrong clock. */
function isSkewed(event: RawObject): boolean {
  const start = startOf(event) ?? 0;
  return start > (toTime(textOf(fieldsOf(event.metadata).creationTimestamp)) ?? start) + MINUTE;
}

/** When a dump was taken: its newest time. Any program may write an event, by any clock, so a few far ahead are not believed. */
export class Clock {
  #firm = 0;
  #heartbeat = 0;
  #events = 0;
  #skewed = 0;
  readonly #doubtful: { time: number; start: number; latestEnd: number }[] = [];

  /** `isKnownKind`: its times are known to be of things that have happened. */
  note(raw: RawObject, time: number, isKnownKind: boolean): void {
    if (isKnownKind) this.#firm = Math.max(this.#firm, time);
    else if (isSkewed(raw)) {
      this.#skewed++;
      return;
    } else if (time > 0) this.#doubtful.push({ time, start: startOf(raw) ?? time, latestEnd: latestEndOf(raw) });
    if (raw.kind === 'Event') this.#events++;
    this.#heartbeat = Math.max(this.#heartbeat, heartbeatOf(raw));
  }

  /** The time, and how many objects are dated after it. */
  read(): { now: number; ahead: number } {
    const later = this.#doubtful.filter(({ time }) => time > this.#firm).sort((a, b) => a.time - b.time);
    const few = Math.max(1, this.#doubtful.length / 10);
    let now = this.#firm;
    for (const [at, { time, start, latestEnd }] of later.entries()) {
      const hasPulse = now - this.#heartbeat < PULSE;
      const ahead = later.length - at;
      // Without a heartbeat, other events still tell the hour, since they would be gone after it.
      const leap = hasPulse ? PULSE : this.#events > ahead ? HOUR : DAY;
      const hasLasted = !hasPulse && start <= now + leap && time <= latestEnd;
      if (now > 0 && ahead <= few && time > now + leap && !hasLasted) return { now, ahead: ahead + this.#skewed };
      now = time;
    }
    return { now, ahead: this.#skewed };
  }
}
