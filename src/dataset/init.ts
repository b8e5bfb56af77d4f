// Starts a new dataset from the files that ship with the package.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, isJunkName, readTree, type Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { sizeLimits } from '../platform/text-file.js';
import { configFile } from './dataset.js';

export interface InitOptions {
  /** The dataset's name. The default is the folder's name. */
  name?: string;
  /** Copies in four pairs that need only Node, to learn from. */
  examples?: boolean;
  /** Copies in the whole starter dataset. */
  starter?: boolean;
}

/**
 * Reads a bundled folder, with the paths that its files get below `destination`. `npm pack` drops some
 * dotfiles, so a bundled name has "dot-" in place of the dot.
 */
const readBundled = (folder: string, destination = folder): Entry[] =>
  readTree(bundled(folder), {
    file: folder,
    limit: sizeLimits.source,
    skip: (path) => isJunkName(basename(path)),
  }).map((file) => ({ ...file, path: join(destination, file.path.replace(/(^|\/)dot-/g, '$1.')) }));

function readStartingPairs({ examples, starter }: InitOptions): Entry[] {
  if (!starter && !examples) return [fileEntry('pairs/.gitkeep', '')];
  const folder = starter ? 'pairs' : 'pairs/timesheet';
  // The published package has the pairs only in dist/, where scripts/starter.js puts them.
  const source = existsSync(bundled(folder)) ? folder : `dist/${folder}`;
  const about = starter ? [fileEntry('ABOUT.md', readFileSync(bundled('ABOUT.md')))] : [];
  return [...readBundled(source, folder), ...about];
}

/** Makes a dataset in `folder`, and overwrites nothing. It adds to .gitignore and .gitattributes. */
export async function initDataset(folder: string, options: InitOptions = {}) {
  const root = resolve(folder);
  const file = join(root, configFile);
  if (existsSync(file)) {
    const hint = '`paranoia status` shows what it holds.';
    throw new InputError({ file, message: 'this is a dataset already', hint });
  }
  if (statSync(root, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError({ file: root, message: 'this is a file', hint: 'Name a folder.' });
  }
  const name = options.name?.trim() || basename(root);
  const template = readBundled('templates/dataset', '.');
  const files = [
    ...readBundled('taxonomy'),
    ...readBundled('schemas'),
    ...readStartingPairs(options),
    // paranoia.yaml is written last, so that an interrupted `init` can be run again.
    ...template.sort((a, b) => Number(a.path === configFile) - Number(b.path === configFile)),
  ];

  for (const { path, content, mode } of files) {
    const target = join(root, path);
    if (!existsSync(target)) {
      const withName = () =>
        content.toString().replace('{{name}}', () => stringify(name, { lineWidth: 0 }).trim());
      writeAtomic(target, path === configFile ? withName() : content);
      if (mode & 0o100) await chmod(target, mode);
    } else if (/^\.git(ignore|attributes)$/.test(path)) {
      const present = readFileSync(target, 'utf8');
      if (!present.includes(content.toString()))
        writeAtomic(target, `${present}\n${content.toString()}`);
    }
  }
  return { root, name };
}
