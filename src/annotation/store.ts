// Stores annotations in files, and an annotator's unfinished drafts under .paranoia/.

import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Static, TSchema } from '@sinclair/typebox';
import { privatePath, withDatasetLock } from '../dataset/dataset.js';
import { readStored } from '../dataset/stored.js';
import { parseYaml } from '../dataset/yaml/read.js';
import { formatYaml } from '../dataset/yaml/write.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { decodeText } from '../platform/text-file.js';
import { toFileStem, type Signature } from './annotator.js';

/** How one kind of annotation is laid out in the files of a folder. */
export interface FileLayout<T> {
  /** Matches the names of the files that hold annotations. */
  extension: RegExp;
  /** Reads the file at `path`, and refuses it if it is damaged or newer. Errors call it `file`. */
  read: (path: string, file: string) => T[];
  format: (annotations: T[]) => string;
  chooseFile: (annotation: T, store: AnnotationStore<T>) => string;
  /** For files that hold several annotations: a new one replaces the old one with the same key. */
  getKey?: (annotation: T) => string;
}

/** The layout in which each annotation is a YAML file of its own. */
export const createYamlLayout = <S extends TSchema>(
  schema: S,
  chooseFile: FileLayout<Static<S>>['chooseFile'],
): FileLayout<Static<S>> => ({
  extension: /\.ya?ml$/,
  read: (path, file) => [parseYaml(file, decodeText(file, readFileSync(path)), schema).data],
  format: ([annotation]) => formatYaml(annotation),
  chooseFile,
});

/** Gives a value that changes whenever the file does, or undefined if there is no such file. */
function stampFile(path: string): string | undefined {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.size} ${stat.mtimeMs}`;
}

/**
 * A folder of annotations. No two annotators share a file, so work done on different machines
 * merges in git without conflicts.
 */
export class AnnotationStore<T> {
  /** A file is parsed again only after it changes, since one file can hold thousands of lines. */
  private readonly parsed = new Map<string, { stamp?: string; annotations: T[] }>();

  /** `folder` is relative to `root`. By default, the lock is that of the dataset at `root`. */
  constructor(
    private readonly root: string,
    private readonly folder: string,
    private readonly layout: FileLayout<T>,
    private readonly withLock = <R>(work: () => R): R => withDatasetLock({ root }, work),
  ) {}

  listFiles(): string[] {
    const path = join(this.root, this.folder);
    const names = existsSync(path) ? readdirSync(path) : [];
    return names.filter((name) => !name.startsWith('.') && this.layout.extension.test(name)).sort();
  }

  readFile(name: string): T[] {
    const path = join(this.root, this.folder, name);
    const stamp = stampFile(path);
    if (!stamp) return [];
    const known = this.parsed.get(name);
    if (known?.stamp === stamp) return known.annotations;
    const annotations = this.layout.read(path, `${this.folder}/${name}`);
    this.parsed.set(name, { stamp, annotations });
    return annotations;
  }

  readAll(): T[] {
    return this.listFiles().flatMap((name) => this.readFile(name));
  }

  /**
   * Saves the annotation that `make` returns. `make` runs under the lock, so whatever it checks is
   * still true when the file is written.
   */
  save(make: () => T): { file: string } {
    return this.withLock(() => this.write(make()));
  }

  /** Writes an annotation in place of its annotator's earlier one. The caller holds the lock. */
  write(annotation: T): { file: string } {
    const { chooseFile, format, getKey = () => '' } = this.layout;
    const name = chooseFile(annotation, this);
    const key = getKey(annotation);
    const annotations = [...this.readFile(name).filter((old) => getKey(old) !== key), annotation];
    const path = join(this.root, this.folder, name);
    writeAtomic(path, format(annotations));
    this.parsed.set(name, { stamp: stampFile(path), annotations });
    return { file: `${this.folder}/${name}` };
  }
}

/** Opens an annotator's draft for the annotations in `folder`. A draft never counts as one. */
export function openDraft<S extends TSchema>(
  dataset: { root: string },
  folder: string,
  signature: Signature,
  schema: S,
) {
  const path = privatePath(dataset, folder, `${toFileStem(signature)}.json`);
  return {
    read: (hint: string) => readStored(path, schema, hint),
    save: (draft: Static<S>) => writeAtomic(path, toJson(draft)),
    remove: () => rmSync(path, { force: true }),
  };
}
