// Fetches a published release with the user's own pip or npm, keeps its archive in the cache, and
// unpacks it in memory. None of the package's code runs.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { formatRelease, type PublishedRelease } from '../dataset/repo.js';
import { writeAtomic } from '../platform/atomic.js';
import { cachePath } from '../platform/cache.js';
import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import { byPath, fileEntry, type Entry } from '../platform/file-tree.js';
import { sha256 } from '../platform/hash.js';
import { bundled } from '../platform/locations.js';
import { normalizePath } from '../platform/paths.js';
import { ProgramError, runProgram } from '../platform/programs.js';
import type { ProgressOptions } from '../platform/progress.js';
import { fromTar } from '../platform/tar.js';
import { refuseLarger, sizeLimits } from '../platform/text-file.js';
import { indent, tail } from '../platform/text.js';
import { findUnsafePath, isInGit } from './files.js';
import { withScratch } from './scratch.js';

/** A release before it is pinned. Without a version, it is the newest. */
export type WantedRelease = Pick<PublishedRelease, 'registry' | 'name'> & { version?: string };

/** Runs a client in an empty folder, and returns what it printed. */
type RunClient = (...argv: string[]) => Promise<string>;

/** Each downloader leaves an archive in the folder. `uploaded` is a time, where the index has it. */
const downloaders = {
  async pypi({ name, version }: WantedRelease, run: RunClient, folder: string) {
    const listVersions = ['-m', 'pip', 'index', 'versions', '--ignore-requires-python', name];
    version ??= /\((.+)\)/.exec(await run('python3', ...listVersions))?.[1] ?? '';
    await run('python3', bundled('templates/repos/fetch-sdist.py'), name, version);
    return { version, file: 'archive', uploaded: readFileSync(join(folder, 'uploaded'), 'utf8') };
  },
  async npm({ name, version = 'latest' }: WantedRelease, run: RunClient) {
    const packed = await run('npm', 'pack', '--json', '--ignore-scripts', `${name}@${version}`);
    const [found] = Object.values(JSON.parse(packed) as object) as [Record<string, string>];
    const times = await run('npm', 'view', '--json', `${name}@${found.version}`, 'time');
    const [byVersion] = [JSON.parse(times || '{}')].flat() as [Record<string, string>];
    const { version: exact = '', filename = '' } = found;
    return { version: exact, file: filename, uploaded: byVersion[exact] ?? '' };
  },
};

function download(wanted: WantedRelease, { signal, onStep }: ProgressOptions) {
  const label = formatRelease(wanted);
  onStep?.(`fetching ${label}`);
  return withScratch(async (cwd) => {
    const env = { ...process.env, TMPDIR: cwd, PIP_REQUIRE_VIRTUALENV: 'false' };
    const run: RunClient = async (...argv) =>
      (await runProgram(argv, { cwd, env, signal })).toString();
    try {
      const { file, ...found } = await downloaders[wanted.registry](wanted, run, cwd);
      return { ...found, archive: readFileSync(join(cwd, file)) };
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      const hint =
        wanted.registry === 'pypi'
          ? "Check the name, the version and pip's index settings. A release that has only wheels must be added from git."
          : "Check the name, the version and npm's registry settings.";
      throw new EnvironmentError(`cannot fetch ${label}:\n${indent(tail(error.stderr, 6))}`, hint);
    }
  });
}

/** Downloads a release, and returns its pin, its files and its date if that can be told. */
export async function pinRelease(wanted: WantedRelease, progress: ProgressOptions) {
  const { archive, version, uploaded } = await download(wanted, progress);
  const release: PublishedRelease = { ...wanted, version, sha256: sha256(archive) };
  const entries = await unpack(archive, formatRelease(release));
  writeAtomic(cachePath('archives', release.sha256), archive);
  const date = uploaded.slice(0, 10) || findBuildDate(entries);
  return { release, date, files: toSourceFiles(entries) };
}

/** The date of the newest file. A reproducible build gives all files one time, which says nothing. */
function findBuildDate(entries: Entry[]): string | undefined {
  const times = [...new Set(entries.map(({ mtime = 0 }) => mtime))].sort((a, b) => b - a);
  const [newest = 0, next] = times;
  return next ? new Date(newest * 1000).toISOString().slice(0, 10) : undefined;
}

/** Returns a pinned release's files. Its hash is checked each time. Errors name `file`. */
export async function readReleaseFiles(
  release: PublishedRelease,
  file: string,
  progress: ProgressOptions,
): Promise<Entry[]> {
  const path = cachePath('archives', release.sha256);
  let archive = existsSync(path) ? readFileSync(path) : undefined;
  if (!archive || sha256(archive) !== release.sha256) {
    ({ archive } = await download(release, progress));
    if (sha256(archive) !== release.sha256) {
      const message = `${formatRelease(release)} has the hash ${sha256(archive)}, which is not the pinned one`;
      const hint = 'Check your index settings. To accept this file, use `paranoia repo pin`.';
      throw new InputError({ file, message, hint });
    }
    writeAtomic(path, archive);
  }
  return toSourceFiles(await unpack(archive, file));
}

/** Reads the files and links of a .tar.gz or a .zip, and refuses paths that lead out of it. */
async function unpack(archive: Buffer, file: string): Promise<Entry[]> {
  const hint = 'Add the project from git instead.';
  const maxOutputLength = sizeLimits.source.bytes;
  let entries: Entry[];
  try {
    if (archive.toString('latin1', 0, 2) === 'PK') {
      let bytes = 0;
      const unzipped = unzipSync(archive, {
        filter({ name, originalSize }) {
          refuseLarger(file, (bytes += originalSize), maxOutputLength, hint);
          return !name.endsWith('/');
        },
      });
      entries = Object.entries(unzipped).map(([path, content]) =>
        fileEntry(normalizePath(path), Buffer.from(content)),
      );
    } else {
      entries = await fromTar(gunzipSync(archive, { maxOutputLength }));
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError({ file, message: `cannot be unpacked: ${errorMessage(error)}`, hint });
  }
  const files = entries.filter(({ type }) => type !== 'folder');
  const unsafe = findUnsafePath(files);
  if (unsafe === undefined) return files;
  const message = `the archive's path ${JSON.stringify(unsafe)} leads out of it`;
  throw new InputError({ file, message, hint });
}

/** Drops the archive's top folder, and gives the files the modes that git would. */
function toSourceFiles(entries: Entry[]): Entry[] {
  const top = `${entries[0]?.path.split('/')[0]}/`;
  const start = entries.every(({ path }) => path.startsWith(top)) ? top.length : 0;
  const files = entries.map(({ path, type, mode, content }): [string, Entry] => {
    const fileMode = mode & 0o100 ? 0o755 : 0o644;
    const entry = { path: path.slice(start), type, content };
    return [path, { ...entry, mode: type === 'symlink' ? 0o777 : fileMode }];
  });
  // Of two entries with one path, the later counts, as it does for tar.
  return [...new Map(files).values()]
    .filter(({ path }) => !isInGit(path.toLowerCase()))
    .sort(byPath);
}
