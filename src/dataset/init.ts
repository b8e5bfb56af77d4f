import { existsSync, readFileSync, statSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { writeAtomic } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, isJunkName, readTree, type Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { sizeLimits } from '../platform/text-file.js';
import { under } from '../sandbox/delta.js';
import { configFile } from './dataset.js';

export interface InitOptions {
  /** By default the folder's name. */
  name?: string;
  /** Copies in four pairs that need only Node, to learn from. */
  examples?: boolean;
  /** Copies in the whole starter dataset. */
  starter?: boolean;
}

/** The files of a bundled folder. `npm pack` drops some dotfiles, so "dot-" stands for the dot. */
const bundledFiles = (folder: string): Entry[] =>
  readTree(bundled(folder), {
    file: folder,
    limit: sizeLimits.source,
    skip: (path) => isJunkName(basename(path)),
  }).map((file) => ({ ...file, path: file.path.replace(/(^|\/)dot-/g, '$1.') }));

function pairFiles({ examples, starter }: InitOptions): Entry[] {
  if (!starter && !examples) return [fileEntry('pairs/.gitkeep', '')];
  const folder = starter ? 'pairs' : 'pairs/timesheet';
  // A package has them only in dist/, where scripts/starter.js puts them.
  const source = existsSync(bundled(folder)) ? folder : `dist/${folder}`;
  const about = starter ? [fileEntry('ABOUT.md', readFileSync(bundled('ABOUT.md')))] : [];
  return [...under(folder, bundledFiles(source)), ...about];
}

/** Makes a dataset in `folder`. Files that are there already stay, and git's lists are added to. */
export async function initDataset(folder: string, options: InitOptions = {}) {
  const root = resolve(folder);
  if (existsSync(join(root, configFile))) {
    const hint = '`paranoia status` shows what it holds.';
    throw new InputError({
      file: join(root, configFile),
      message: 'this is a dataset already',
      hint,
    });
  }
  if (statSync(root, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError({ file: root, message: 'this is a file', hint: 'Name a folder.' });
  }
  const name = options.name?.trim() || basename(root);
  const own = bundledFiles('templates/dataset');
  const files = [
    ...under('taxonomy', bundledFiles('taxonomy')),
    ...under('schemas', bundledFiles('schemas')),
    ...pairFiles(options),
    // Last, so that an interrupted `init` can be run again.
    ...own.sort((a, b) => Number(a.path === configFile) - Number(b.path === configFile)),
  ];

  for (const { path, content, mode } of files) {
    const target = join(root, path);
    if (!existsSync(target)) {
      const named = () =>
        content.toString().replace('{{name}}', () => stringify(name, { lineWidth: 0 }).trim());
      writeAtomic(target, path === configFile ? named() : content);
      if (mode & 0o100) await chmod(target, mode);
    } else if (/^\.git(ignore|attributes)$/.test(path)) {
      const present = readFileSync(target, 'utf8');
      if (!present.includes(content.toString()))
        writeAtomic(target, `${present}\n${content.toString()}`);
    }
  }
  return { root, name };
}
