import { pipeline } from 'node:stream';
import { extract } from 'tar-stream';
import type { Entry } from './entries.js';
import { CutOff, LIMITS, megabytes, refuseManyFiles, TooLarge } from './limits.js';
import type { Bytes } from './read-text.js';

const BLOCK = 512;

function refuseUnpacked(bytes: number): void {
  if (bytes > LIMITS.unpackedBytes)
    throw new TooLarge(`unpacked, it is over the limit of ${megabytes(LIMITS.unpackedBytes)}`);
}

function explained(error: unknown): unknown {
  return error instanceof Error && error.message === 'Unexpected end of data'
    ? new CutOff('the archive ends inside a file')
    : error;
}

/** The files of a tar stream, one at a time. Nothing is written to disk, and links are not followed. */
export async function* archiveEntries(tar: Bytes): AsyncGenerator<Entry> {
  let [streamed, announced, files, lastEnd] = [0, 0, 0, 0];
  async function* counted(): Bytes {
    for await (const chunk of tar) {
      streamed += chunk.length;
      refuseUnpacked(streamed);
      yield chunk;
    }
  }
  try {
    for await (const file of pipeline(counted(), extract(), () => {})) {
      const { name, size = 0, type } = file.header;
      announced += size;
      lastEnd = file.offset + BLOCK + size;
      refuseUnpacked(announced);
      refuseManyFiles(++files);
      // Without its `return`, a reader that stops early does not end the whole archive.
      const chunks = (file as Bytes)[Symbol.asyncIterator]();
      const next = (): Promise<IteratorResult<Buffer>> =>
        chunks.next().catch((error: unknown) => Promise.reject(explained(error)));
      const bytes = (): Bytes => ({ [Symbol.asyncIterator]: () => ({ next }) });
      const isLink = type === 'symlink' || type === 'link';
      if (type === 'file' || isLink)
        yield { name: name.replace(/^\.\//, ''), path: `/${name}`, origin: 'archive', isLink, size, bytes };
      while (!(await next()).done);
    }
  } catch (error) {
    throw explained(error);
  }
  // A whole archive ends with empty blocks.
  if (streamed - lastEnd < BLOCK) throw new CutOff('the archive ends between two files');
}
