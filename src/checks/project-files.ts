// Reads a variant as a `Project`. A repository's base is read from a sandbox once for all its pairs,
// and each variant's layer is laid over that in memory.

import { createProject, type Project } from '../code/project.js';
import type { Repo } from '../dataset/repo.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import { Cache } from '../platform/cache.js';
import { hasContent, type Entry } from '../platform/file-tree.js';
import { MiB, toText } from '../platform/text-file.js';
import { isInGit, listFiles } from '../sandbox/files.js';
import { withSandbox, type Base } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';

/** Every file outside .git, with its text if it is one of the project's own text files. */
type FileTexts = Map<string, string | undefined>;

const maxFileBytes = MiB;

const baseCache = new Cache<FileTexts>('trials');

/** The references are weak, so that memory does not grow with the number of repositories. */
const recentBases = new WeakMap<Base, WeakRef<Promise<FileTexts>>>();

/** An editable Python install keeps a copy of the project's own README in PKG-INFO. */
const isOwnMetadata = (path: string): boolean => path.endsWith('.egg-info/PKG-INFO');

/** Tells the project's own files from caches and installed packages. */
export function ownFileMatcher({ spec }: Repo, tracked: string[]): (path: string) => boolean {
  const isNoise = noiseMatcher(spec.noise);
  const sources = new Set(tracked);
  return (path) =>
    sources.has(path) ||
    (!/(^|\/)(site-packages|node_modules)\//.test(path) && (!isNoise(path) || isOwnMetadata(path)));
}

function readText({ type, content }: Entry): string | undefined {
  if (type !== 'file' || content.length > maxFileBytes) return undefined;
  const text = toText(content);
  return text.includes('\0') ? undefined : text.replace(/\r\n/g, '\n');
}

async function readBase(base: Base, repo: Repo, signal?: AbortSignal): Promise<FileTexts> {
  const key = ['texts', base.key, base.imageId ?? base.origin, repo.spec.noise];
  const cached = baseCache.get(key);
  if (cached) return cached;
  const isOwn = ownFileMatcher(repo, base.tracked);
  const files = await withSandbox(base, signal, async (sandbox) => {
    const listing = await sandbox.scan();
    const paths = listFiles(listing).filter((path) => !isInGit(path));
    const texts: FileTexts = new Map(paths.map((path) => [path, undefined]));
    const isSmall = (path: string) => (listing.get(path)?.size ?? 0) <= maxFileBytes;
    for (const entry of await sandbox.read(paths.filter(isOwn).filter(isSmall))) {
      texts.set(entry.path, readText(entry));
    }
    return texts;
  });
  baseCache.set(key, files);
  return files;
}

export async function readProject(
  repo: Repo,
  { base, entries, tracked }: Workspace,
  signal?: AbortSignal,
): Promise<Project> {
  const reading = recentBases.get(base)?.deref() ?? readBase(base, repo, signal);
  recentBases.set(base, new WeakRef(reading));
  const files = new Map(await reading);
  const isOwn = ownFileMatcher(repo, tracked);
  for (const entry of entries.filter(({ path }) => !isInGit(path))) {
    const { path } = entry;
    if (hasContent(entry)) files.set(path, isOwn(path) ? readText(entry) : undefined);
    else files.delete(path);
  }
  const texts = [...files].filter((file): file is [string, string] => file[1] !== undefined);
  return createProject(texts, { paths: files.keys(), tracked });
}
