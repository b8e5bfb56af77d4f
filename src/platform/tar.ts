// Converts between a tree in memory and a tar archive.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { extract, pack } from 'tar-stream';
import type { Entry } from './file-tree.js';
import { normalizePath } from './paths.js';

export function toTar(entries: Entry[]): Readable {
  const archive = pack();
  for (const { path, type, mode, content, mtime } of entries) {
    const date = mtime === undefined ? new Date() : new Date(mtime * 1000);
    // The plain header holds only whole seconds, so a finer time needs a PAX header.
    const pax = mtime === undefined || Number.isInteger(mtime) ? null : { mtime: mtime.toFixed(6) };
    const header = { name: path || '.', mode, mtime: date, pax };
    if (type === 'file') archive.entry(header, content);
    if (type === 'folder') archive.entry({ ...header, type: 'directory' });
    if (type === 'symlink') archive.entry({ ...header, type, linkname: content.toString() });
  }
  archive.finalize();
  return Readable.from(archive as AsyncIterable<Buffer>, { objectMode: false });
}

const entryTypes: Record<string, Entry['type']> = {
  file: 'file',
  directory: 'folder',
  symlink: 'symlink',
};

export async function fromTar(bytes: Buffer): Promise<Entry[]> {
  const archive = extract();
  archive.end(bytes);
  const entries: Entry[] = [];
  for await (const source of archive) {
    const data = await buffer(source);
    const { name, mode, mtime, linkname } = source.header;
    const type = entryTypes[source.header.type];
    if (source.header.type === 'link') {
      const original = entries.find(({ path }) => path === normalizePath(linkname));
      if (original) entries.push({ ...original, path: normalizePath(name) });
    }
    if (!type) continue;
    const content = type === 'symlink' ? Buffer.from(linkname) : data;
    const path = normalizePath(name);
    const { pax } = source.header as { pax?: { mtime?: string } | null };
    const seconds = Number(pax?.mtime ?? mtime.getTime() / 1000);
    entries.push({ path, type, mode: mode & 0o777, content, mtime: seconds });
  }
  return entries;
}

export const toTarGz = async (entries: Entry[]): Promise<Buffer> =>
  promisify(gzip)(await buffer(toTar(entries)), { level: 1 });

export const fromTarGz = async (bytes: Buffer): Promise<Entry[]> =>
  fromTar(await promisify(gunzip)(bytes));
