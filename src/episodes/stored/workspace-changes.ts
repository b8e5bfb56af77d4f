// An episode's workspace.tar.gz holds everything that was written over the variant, so that a
// changed oracle can later run on exactly the same files.
import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import { OneOf } from '../../dataset/schemas/building-blocks.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { errorMessage, InputError } from '../../platform/errors.js';
import { byPath, fileEntry, type Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { normalizePath } from '../../platform/paths.js';
import { fromTarGz, toTarGz } from '../../platform/tar.js';
import { isInGit } from '../../sandbox/files.js';
import type { Layer } from '../../sandbox/layout.js';
import type { Sandbox } from '../../sandbox/sandbox.js';

export const workspaceFile = 'workspace.tar.gz';

export interface WorkspaceChanges {
  /** A hash of the variant below the layers. It differs next time if a fixture is random. */
  layout: string;
  /**
   * What start.sh wrote, and then what the agent changed. Unlike the episode's patch, the layers
   * hold noise, git's own files and file times.
   */
  layers: Entry[][];
}

/** Git's index holds inode numbers, so the id of the variant's commit stands for all of .git. */
export function hashLayout({ entries }: Layer): string {
  const files = entries.filter(
    ({ path, type }) => type !== 'folder' && (!isInGit(path) || path === '.git/refs/heads/main'),
  );
  return hashJson(files.map(({ path, type, content }) => [path, type, content]));
}

/** A tar cannot say that a path was deleted, so index.json describes the entries. */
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

/** The content of each entry is stored under the name LAYER/POSITION, such as 1/0. */
export function packWorkspaceChanges({ layout, layers }: WorkspaceChanges): Promise<Buffer> {
  const index = {
    layout,
    layers: layers.map((entries) => entries.map((entry) => ({ ...entry, content: undefined }))),
  };
  const contents = layers
    .flatMap((entries, layer) =>
      entries.map(({ content }, position) => fileEntry(`${layer}/${position}`, content)),
    )
    .filter(({ content }) => content.length > 0);
  return toTarGz([fileEntry('index.json', JSON.stringify(index)), ...contents]);
}

/** Returns undefined for an episode that was imported from Harbor or stored by version 0.1.0. */
export async function readWorkspaceChanges(folder: string): Promise<WorkspaceChanges | undefined> {
  const file = join(folder, workspaceFile);
  if (!existsSync(file)) return undefined;
  const bytes = readFileSync(file);
  try {
    const contents = new Map((await fromTarGz(bytes)).map(({ path, content }) => [path, content]));
    const text = contents.get('index.json')?.toString() ?? '';
    const index = JSON.parse(text) as Static<typeof indexSchema>;
    const [problem] = findSchemaProblems(indexSchema, index);
    if (problem) throw new Error(problem.message);
    const layers = index.layers.map((entries, layer) =>
      entries.map((entry, position) => ({
        ...entry,
        content: contents.get(`${layer}/${position}`) ?? Buffer.alloc(0),
      })),
    );
    return { layout: index.layout, layers };
  } catch (error) {
    const message = `it is damaged: ${errorMessage(error)}`;
    throw new InputError({ file, message, hint: 'Restore it.' });
  }
}

/**
 * Writes stored layers over a fresh variant. A run may come from someone else, so every path must
 * lie in a real folder of the workspace, and not behind a link or "..".
 */
export async function restoreWorkspace(sandbox: Sandbox, layers: Entry[][]): Promise<void> {
  for (const entries of layers) {
    if (!entries.length) continue;
    const listing = await sandbox.scan();
    const deleted = entries.filter(({ type, path }) => type === 'absent' && listing.has(path));
    const written = entries.filter(({ type }) => type !== 'absent').sort(byPath);
    const types = new Map<string, string>([...listing].map(([path, { type }]) => [path, type]));
    for (const { path, type } of [...deleted, ...written]) types.set(path, type);

    const isInFolder = (path: string): boolean => {
      const parent = normalizePath(posix.dirname(path));
      return types.get(parent) === 'folder' && (parent === '' || isInFolder(parent));
    };
    const outside = written.find(
      ({ path }) =>
        path !== normalizePath(path) || path.split('/').includes('..') || !isInFolder(path),
    );
    if (outside) {
      const message = `"${outside.path}" lies in no folder of the workspace`;
      throw new InputError({ file: workspaceFile, message, hint: 'Restore it.' });
    }
    await sandbox.write('workspace', [...deleted, ...written]);
  }
}
