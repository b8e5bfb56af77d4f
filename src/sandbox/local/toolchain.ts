import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { EnvironmentError } from '../../platform/errors.js';
import { findProgram } from '../../platform/programs.js';
import { systemPath } from '../environment.js';

/** The programs of this machine that a repository uses when it runs without an image. */
export interface Toolchain {
  /** The path of each program. */
  programs: string[];
  /** A PATH on which all of them are found. */
  path: string;
  /** Changes when one of the programs is replaced, so that the base is built again. */
  fingerprint: string[];
}

/** A version manager's `node` is a shim that needs the user's home folder, so ours is used. */
export const locateProgram = (name: string): string | undefined =>
  name === 'node' ? process.execPath : findProgram(name);

export function findRepoToolchain({ name, file, spec, source }: Repo): Toolchain {
  if (source.kind === 'image') {
    throw new EnvironmentError(
      `the code of ${name} is inside its image`,
      'Use `--sandbox docker`.',
    );
  }
  if (spec.image && !spec.requires) {
    throw new EnvironmentError(
      `${name} has an image, and does not say what it needs without`,
      `Use \`--sandbox docker\`, or list its programs under \`requires\` in ${file}.`,
    );
  }
  return findToolchain(spec.requires ?? [], name);
}

/** Finds these programs, and bash and git. An error says that `neededBy` requires them. */
export function findToolchain(requires: readonly string[], neededBy: string): Toolchain {
  const names = [...new Set([...requires, 'bash', 'git'])];
  const missing = names.filter((name) => !locateProgram(name));
  if (missing.length) {
    const message = `${neededBy} requires ${missing.join(' and ')}, which this machine lacks`;
    throw new EnvironmentError(message, 'Put it on the PATH, or use `--sandbox docker`.');
  }
  const programs = names.flatMap((name) => locateProgram(name) ?? []);
  const systemBins = systemPath.split(':');
  const otherBins = programs.map(dirname).filter((bin) => !systemBins.includes(bin));
  return {
    programs,
    path: [...new Set([...otherBins, ...systemBins.filter(existsSync)])].join(':'),
    fingerprint: programs.map((program) => {
      const { size, mtimeMs } = statSync(program);
      return `${realpathSync(program)} ${size} ${mtimeMs}`;
    }),
  };
}
