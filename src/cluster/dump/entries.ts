import { opendir, stat } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { CutOff, refuseManyFiles } from './limits.js';
import { type Bytes, bytesOf, displayName, peek } from './read-text.js';

/** One file of a dump. */
export interface Entry {
  /** For people. */
  name: string;
  /** With forward slashes, and from the root, since the folders above it tell what it is. */
  path: string;
  /** Named with --from, or else found in a folder or in an archive. Only one in a folder can be read later. */
  origin: 'named' | 'folder' | 'archive';
  /** A link may lead out of the dump, so it is never read. */
  isLink?: boolean;
  /** Where it is known before reading. */
  size?: number;
  bytes(): Bytes;
}

/** Packing that is recognised only to say how to undo it: its first bytes, and the way. */
const OTHER_PACKING: Record<string, [magic: string, way: string]> = {
  xz: ['fd377a58', 'pipe it in: xz -dc FILE | kubetriage … --from -'],
  zstd: ['28b52ffd', 'pipe it in: zstd -dc FILE | kubetriage … --from -'],
  bzip2: ['425a6839', 'pipe it in: bzip2 -dc FILE | kubetriage … --from -'],
  zip: ['504b0304', 'unzip it, and name the folder'],
};

async function* gunzip(bytes: Bytes): Bytes {
  try {
    yield* pipeline(bytes, createGunzip({ chunkSize: 1 << 18 }), () => {});
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR' ? new CutOff('its gzip data ends early') : error;
  }
}

/** A packed file inside a bundle counts as what it holds. */
function unpacked(entry: Entry): Entry {
  if (!entry.path.endsWith('.gz')) return entry;
  return { ...entry, path: entry.path.slice(0, -'.gz'.length), size: undefined, bytes: () => gunzip(entry.bytes()) };
}

function fullPath(file: string): string {
  return resolve(file).split(sep).join('/');
}

async function* folderEntries(folder: string): AsyncGenerator<Entry> {
  const files: string[] = [];
  const links = new Set<string>();
  const closed = new Map<string, unknown>();
  const folders = [folder];
  for (const parent of folders) {
    const children = await opendir(parent, { bufferSize: 1024 }).catch((error) => void closed.set(parent, error));
    for await (const child of children ?? []) {
      const name = join(parent, child.name);
      if (child.isSymbolicLink()) links.add(name);
      if (child.isFile() || child.isSymbolicLink()) files.push(name);
      else if (child.isDirectory() && child.name !== '.git') folders.push(name);
      refuseManyFiles(files.length + folders.length);
    }
  }
  for (const name of files.sort())
    yield unpacked({
      name,
      path: fullPath(name),
      origin: 'folder',
      isLink: links.has(name),
      bytes: () => bytesOf(name),
    });
  // It may hold objects, so it is named like a file of them that cannot be read.
  for (const [name, error] of closed) {
    const bytes = (): never => {
      throw error;
    };
    yield { name, path: fullPath(name), origin: 'folder', bytes };
  }
}

/** The files behind one --from. What a file is packed with is told from its content, since a pipe has no name. */
export async function* entriesOf(path: string): AsyncGenerator<Entry> {
  const stats = path === '-' ? undefined : await stat(path);
  if (stats?.isDirectory()) return yield* folderEntries(path);
  const outer = await peek(bytesOf(path));
  const magic = outer.head.toString('hex', 0, 4);
  for (const [packing, [start, way]] of Object.entries(OTHER_PACKING))
    if (magic === start) throw new Error(`it is packed with ${packing}; ${way}`);
  const isPacked = magic.startsWith('1f8b');
  const { head, all } = isPacked ? await peek(gunzip(outer.all)) : outer;
  const name = displayName(path);
  if (head.toString('latin1', 257, 262) === 'ustar') {
    const { archiveEntries } = await import('./archive.js');
    for await (const entry of archiveEntries(all)) yield unpacked(entry);
  } else {
    const size = isPacked ? undefined : stats?.size;
    yield { name, path: fullPath(path).replace(/\.gz$/, ''), origin: 'named', size, bytes: () => all };
  }
}
