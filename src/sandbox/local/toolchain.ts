import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { EnvironmentError } from '../../platform/errors.js';
import { systemPath } from '../environment.js';
import type { Platform } from '../sandbox.js';
import { findInstallation, locateProgram, type Installation } from './installation.js';

/** The programs of this machine that a repository needs when it has no image. */
export interface Toolchain {
  /** The PATH on which they are found. */
  path: string;
  /** What must be visible, beyond the system's folders, for them to run. */
  installations: Installation[];
  /** Changes when one of them is replaced. */
  fingerprint: string[];
}

export function findToolchain(requires: readonly string[], who: string): Toolchain {
  const names = [...new Set([...requires, 'bash', 'git'])];
  const missing = names.filter((name) => !locateProgram(name));
  if (missing.length) {
    const message = `${who} requires ${missing.join(' and ')}, which this machine lacks`;
    throw new EnvironmentError(message, 'Put it on the PATH, or use `--sandbox docker`.');
  }
  const programs = names.flatMap((name) => locateProgram(name) ?? []);
  const system = systemPath.split(':');
  const own = programs.map((program) => dirname(program)).filter((bin) => !system.includes(bin));
  return {
    path: [...new Set([...own, ...system.filter(existsSync)])].join(':'),
    installations: programs.map((program) => findInstallation(program)),
    fingerprint: programs.map((program) => {
      const { size, mtimeMs } = statSync(program);
      return `${realpathSync(program)} ${size} ${mtimeMs}`;
    }),
  };
}

export function toolchainFor({ name, file, spec, source }: Repo): Toolchain {
  if (source.kind === 'image') {
    throw new EnvironmentError(
      `the code of ${name} is inside its image`,
      'Use `--sandbox docker`.',
    );
  }
  if (spec.image && !spec.requires) {
    const hint = `Use \`--sandbox docker\`, or list its programs under \`requires\` in ${file}.`;
    throw new EnvironmentError(
      `${name} has an image, and does not say what it needs without`,
      hint,
    );
  }
  return findToolchain(spec.requires ?? [], name);
}

export function localPlatform(): Promise<Platform> {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return Promise.resolve({ arch: process.arch, musl: !header.glibcVersionRuntime });
}
