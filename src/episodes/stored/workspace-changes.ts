import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { Type, type Static } from '@sinclair/typebox';
import { OneOf } from '../../dataset/schemas/building-blocks.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import { byPath, fileEntry, type Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { normalizePath } from '../../platform/paths.js';
import { fromTar, toTar } from '../../platform/tar.js';
import { isInGit } from '../../sandbox/files.js';
import type { Layer } from '../../sandbox/layout.js';
import type { Sandbox } from '../../sandbox/sandbox.js';

/**
 * All that was written over a variant before its oracle ran: what start.sh wrote, and then what the
 * agent changed. Unlike the patch, the layers hold noise, git's own files and file times.
 */
export interface WorkspaceChanges {
  /** A hash of the variant below the layers, which differs next time if a fixture is random. */
  layout: string;
  layers: Entry[][];
}

/** Git's index holds inode numbers, so the id of the variant's commit stands for all of .git. */
export const hashLayout = ({ entries }: Layer): string =>
  hashJson(
    entries
      .filter(
        ({ path, type }) =>
          type !== 'folder' && (!isInGit(path) || path === '.git/refs/heads/main'),
      )
      .map(({ path, type, content }) => [path, type, content]),
  );

export const workspaceFile = 'workspace.tar.gz';

/** A tar cannot say that a path was deleted, so an index describes the entries. */
const indexSchema = Type.Object({
  layout: Type.String(),
  layers: Type.Array(
    Type.Array(
      Type.Object({
        path: Type.String(),
        type: OneOf(['file', 'symlink', 'folder', 'absent']),
        mode: Type.Integer({ minimum: 0, maximum: 0o777 }),
        mtime: Type.Optional(Type.Number()),
      }),
    ),
  ),
});

/** The content of each entry is stored under `<layer>/<position in the layer>`. */
export async function packWorkspaceChanges({ layout, layers }: WorkspaceChanges): Promise<Buffer> {
  const index = {
    layout,
    layers: layers.map((entries) => entries.map((entry) => ({ ...entry, content: undefined }))),
  };
  const contents = layers.flatMap((entries, layer) =>
    entries.flatMap(({ content }, at) =>
      content.length ? fileEntry(`${layer}/${at}`, content) : [],
    ),
  );
  const tar = await buffer(toTar([fileEntry('index.json', JSON.stringify(index)), ...contents]));
  return promisify(gzip)(tar, { level: 1 });
}

async function unpack(bytes: Buffer): Promise<WorkspaceChanges> {
  const files = await fromTar(await promisify(gunzip)(bytes));
  const contents = new Map(files.map(({ path, content }) => [path, content]));
  const index: unknown = JSON.parse(contents.get('index.json')?.toString() ?? '');
  const [problem] = findSchemaProblems(indexSchema, index);
  if (problem) throw new Error(problem.message);
  const { layout, layers } = index as Static<typeof indexSchema>;
  const contentAt = (path: string) => contents.get(path) ?? Buffer.alloc(0);
  return {
    layout,
    layers: layers.map((entries, layer) =>
      entries.map((entry, at) => ({ ...entry, content: contentAt(`${layer}/${at}`) })),
    ),
  };
}

/** Undefined for an episode that was imported from Harbor or stored by release 0.1.0. */
export async function readWorkspaceChanges(folder: string): Promise<WorkspaceChanges | undefined> {
  const file = join(folder, workspaceFile);
  if (!existsSync(file)) return undefined;
  return unpack(readFileSync(file)).catch((error: unknown) => {
    throw new InputError({
      file,
      message: `it is damaged: ${errorMessage(error)}`,
      hint: 'Restore it.',
    });
  });
}

/**
 * Writes stored layers over a fresh variant. A run may come from someone else, so every path must
 * lie in a real folder of the workspace, and not behind a link or "..".
 */
export async function restoreWorkspace(sandbox: Sandbox, layers: Entry[][]): Promise<void> {
  for (const entries of layers.filter(({ length }) => length)) {
    const listing = await sandbox.scan();
    const deleted = entries.filter(({ type, path }) => type === 'absent' && listing.has(path));
    const written = entries.filter(({ type }) => type !== 'absent').sort(byPath);
    const types = new Map<string, string>([...listing].map(([path, { type }]) => [path, type]));
    for (const { path, type } of [...deleted, ...written]) types.set(path, type);
    const isInside = (path: string): boolean => {
      const parent = normalizePath(posix.dirname(path));
      return types.get(parent) === 'folder' && (parent === '' || isInside(parent));
    };
    const stray = written.find(
      ({ path }) =>
        path !== normalizePath(path) || path.split('/').includes('..') || !isInside(path),
    );
    if (stray) {
      const message = `"${stray.path}" lies in no folder of the workspace`;
      throw new InputError({ file: workspaceFile, message, hint: 'Restore it.' });
    }
    await sandbox.write('workspace', [...deleted, ...written]);
  }
}
