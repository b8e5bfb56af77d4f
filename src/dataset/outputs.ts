// Writes files to places that the user names. A hidden record beside them holds the hash of each
// file, so a command that runs again replaces its own output, but never a file that someone made or
// edited. The record is not in the cache, because it must follow the files through git and CI.
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { Type } from '@sinclair/typebox';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { errorCode, errorMessage, InputError, type Problem } from '../platform/errors.js';
import { isJunkName } from '../platform/file-tree.js';
import { hashJson, sha256 } from '../platform/hash.js';
import { readBlocks } from '../platform/json-lines.js';
import { withLockSync } from '../platform/lock.js';
import { Format } from './schemas/building-blocks.js';
import { readStored } from './stored.js';

const recordSchema = Type.Object({
  format: Format,
  written: Type.Record(Type.String(), Type.Array(Type.String())),
});

export interface OutputOptions {
  /** Also replaces files that someone made or edited. */
  force?: boolean;
  /** Files that the command reads. These are never replaced. */
  inputs?: string[];
}

/** Text, bytes, a finished file or folder to move into place, or null to remove an earlier output. */
export type Output = string | Uint8Array | { draft: string } | null;

/** Reads the file in blocks, since a report can be larger than the memory. */
function hashFile(path: string): string {
  const hash = createHash('sha256');
  for (const block of readBlocks(path)) hash.update(block);
  return hash.digest('hex');
}

function hashPath(path: string): string {
  const stat = lstatSync(path);
  if (!stat.isDirectory()) return stat.isFile() ? hashFile(path) : 'link';
  const names = readdirSync(path).filter((name) => !isJunkName(name));
  return hashJson(names.sort().map((name) => [name, hashPath(join(path, name))]));
}

const isDraft = (output: Output): output is { draft: string } =>
  typeof output === 'object' && output !== null && 'draft' in output;

function hashOutput(output: Output): string | undefined {
  if (output === null) return undefined;
  return isDraft(output) ? hashPath(output.draft) : sha256(output);
}

/** Compares inodes, because a link or another letter case can give one file two names. */
function isSameFile(a: string, b: string): boolean {
  const [one, other] = [a, b].map((path) =>
    statSync(path, { bigint: true, throwIfNoEntry: false }),
  );
  return one !== undefined && one.dev === other?.dev && one.ino === other.ino;
}

/** The outputs of one kind in one folder, named by their paths there. A folder's name ends in "/". */
export class Outputs {
  private readonly recordFile: string;

  constructor(
    private readonly folder: string,
    kind: string,
    private readonly options: OutputOptions = {},
    recordFolder = folder,
  ) {
    this.recordFile = join(recordFolder, `.${kind.slice(0, 60)}.paranoia.json`);
  }

  /** Throws if `write` would refuse these names, so that a command can ask before it does any work. */
  check(names: string[]): void {
    const unknownHashes = new Map(names.map((name) => [name, undefined]));
    this.withPathErrors(() => this.refuseOverwrites(unknownHashes));
  }

  /** Writes all the outputs, or none if one of them is refused. */
  write(outputs: Record<string, Output>): void {
    const entries = Object.entries(outputs);
    const hashes = new Map(entries.map(([name, output]) => [name, hashOutput(output)]));
    const writeAll = () => {
      const present = this.refuseOverwrites(hashes);
      const written = this.readRecord();
      for (const [name, hash] of hashes) {
        // The old hash stays too, in case this process is killed before it replaces the file.
        const kept = written.get(name)?.filter((each) => each === present.get(name)) ?? [];
        written.set(name, [...new Set([...(hash ? [hash] : []), ...kept])]);
      }
      writeAtomic(this.recordFile, toJson({ format: 1, written: Object.fromEntries(written) }));
      for (const [name, output] of entries) this.place(name, output);
    };
    this.withPathErrors(() => withLockSync(`${this.recordFile}.lock`, writeAll));
  }

  private resolvePath(name: string): string {
    return join(this.folder, name.replace(/\/$/, ''));
  }

  private readRecord(): Map<string, string[]> {
    const hint = 'Delete it. It only records which files here Paranoia wrote.';
    return new Map(Object.entries(readStored(this.recordFile, recordSchema, hint)?.written ?? {}));
  }

  /**
   * Throws if writing would destroy anything. `hashes` holds the hash that each output will have,
   * where that is known. The result holds the current hash of each output that exists already.
   */
  private refuseOverwrites(hashes: Map<string, string | undefined>): Map<string, string> {
    const { force, inputs = [] } = this.options;
    const written = this.readRecord();
    const present = new Map<string, string>();
    const problems: Problem[] = [];
    for (const [name, hash] of hashes) {
      const file = this.resolvePath(name);
      const stat = lstatSync(file, { throwIfNoEntry: false });
      if (!stat) continue;
      const target = statSync(file, { throwIfNoEntry: false });
      const refuse = (message: string, hint = 'Choose another place.') =>
        problems.push({ file, message, hint });
      if (target && !target.isFile() && !name.endsWith('/')) {
        refuse(target.isDirectory() ? 'this is a folder' : 'this is not an ordinary file');
      } else if (inputs.some((input) => isSameFile(input, file))) {
        refuse('the command would replace its own input');
      } else {
        const now = hashPath(file);
        present.set(name, now);
        // An empty file, such as one from mktemp, holds nothing to lose.
        const isEmpty = stat.isFile() && !stat.size;
        if (force || isEmpty || now === hash || written.get(name)?.includes(now)) continue;
        refuse(
          written.get(name)?.length
            ? 'it has been changed since Paranoia wrote it'
            : 'it exists already, and is not known as an output of this command',
          'Move it, choose another place, or add --force to replace it.',
        );
      }
    }
    if (problems.length) throw new InputError(...problems);
    return present;
  }

  private place(name: string, output: Output): void {
    const path = this.resolvePath(name);
    if (output === null || name.endsWith('/')) rmSync(path, { recursive: true, force: true });
    if (isDraft(output)) {
      mkdirSync(dirname(path), { recursive: true });
      renameSync(output.draft, path);
    } else if (output !== null) writeAtomic(path, output);
  }

  /** A place that cannot be written is a mistake in the command, and not a fault of the machine. */
  private withPathErrors(action: () => unknown): void {
    try {
      action();
    } catch (error) {
      if (!/^E(ACCES|PERM|ROFS|NOTDIR|EXIST|NAMETOOLONG)$/.test(String(errorCode(error))))
        throw error;
      const message = `cannot be written: ${errorMessage(error)}`;
      throw new InputError({ file: this.folder, message, hint: 'Choose another place.' });
    }
  }
}

/** A single output file, such as that of `score --outcomes`. */
export function outputFile(path: string, options?: OutputOptions) {
  const outputs = new Outputs(dirname(path), parse(path).name, options);
  return {
    check: () => outputs.check([basename(path)]),
    write: (content: string) => outputs.write({ [basename(path)]: content }),
  };
}
