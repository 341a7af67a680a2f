import { number } from '../report/words.js';

const QUIET_MILLISECONDS = 700;

/** One line on standard error, only on a terminal and only once a load has proved slow. */
export class ProgressLine {
  readonly #started = performance.now();
  #shown = false;

  show(text: string): void {
    if (!process.stderr.isTTY || performance.now() - this.#started < QUIET_MILLISECONDS) return;
    process.stderr.write(`\r\x1b[K${text}`);
    this.#shown = true;
  }

  counting(kind: string, loaded: number, remaining: number): void {
    this.show(`Loading ${kind} objects: ${number(loaded)}${remaining > 0 ? ` of ${number(loaded + remaining)}` : ''}`);
  }

  clear(): void {
    if (this.#shown) process.stderr.write('\r\x1b[K');
  }
}
