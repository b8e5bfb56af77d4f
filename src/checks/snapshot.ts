// Reads a variant's files from a real sandbox, so that checks see what an agent would see.

import { posix } from 'node:path';
import type { Pair } from '../dataset/pair/pair.js';
import type { AddedLine } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import { eMinus, ePlus, type Variant } from '../dataset/variants.js';
import type { Entry } from '../platform/file-tree.js';
import { globMatcher, isUnder } from '../platform/paths.js';
import { toWholeWordPattern } from '../platform/text.js';
import { MiB } from '../platform/text-file.js';
import { joinNul } from '../sandbox/commands.js';
import { isInGit, listFiles } from '../sandbox/files.js';
import { withSandbox, type FileListing, type Sandbox } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { listAllPlaces, listEvidencePlaces } from './evidence.js';

export interface VariantSnapshot {
  /** Every file and folder outside .git. */
  paths: string[];
  emptyFolders: string[];
  tracked: string[];
  /** The contents of the files that any variant's fixtures touch, or that the evidence quotes. */
  files: Entry[];
  /** The same files as they were before any fixture. */
  originalFiles: Entry[];
  /** For E−, the lines that still mention the evidence. Line 0 stands for a file's name. */
  residue: AddedLine[];
}

/** `allWorkspaces` has those of every variant, so that all snapshots read the same files. */
export async function takeSnapshot(
  pair: Pair,
  variant: Variant,
  workspace: Workspace,
  allWorkspaces: Workspace[],
  signal?: AbortSignal,
): Promise<VariantSnapshot> {
  const touched = new Set(allWorkspaces.flatMap(({ entries }) => entries.map(({ path }) => path)));
  const quoted = listAllPlaces(pair).filter((place) => place.quote);
  const isWanted = (path: string) =>
    !isInGit(path) && (touched.has(path) || quoted.some((place) => isUnder(place.path, path)));

  return withSandbox(workspace.base, signal, async (sandbox) => {
    const originalFiles = await sandbox.read(listFiles(await sandbox.scan()).filter(isWanted));
    await sandbox.write('workspace', workspace.entries);
    const listing = await sandbox.scan();
    const paths = [...listing.keys()].filter((path) => !isInGit(path));
    const parents = new Set(paths.map((path) => posix.dirname(path)));
    return {
      paths,
      emptyFolders: paths.filter(
        (path) => path && listing.get(path)?.type === 'folder' && !parents.has(path),
      ),
      tracked: workspace.tracked,
      files: await sandbox.read(listFiles(listing).filter(isWanted)),
      originalFiles,
      residue: variant === eMinus ? await findTermLines(pair, sandbox, listing) : [],
    };
  });
}

/**
 * Searches the project's own files for the evidence's terms. Installed packages use every word, so
 * they are searched only for whole quoted phrases. Such a phrase is a copy that the setup made
 * before the fixture removed the original.
 */
async function findTermLines(pair: Pair, sandbox: Sandbox, listing: FileListing) {
  const { terms = [], terms_except } = pair.spec.evidence;
  const isNoise = noiseMatcher(pair.repo.spec.noise);
  const isExcepted = globMatcher(terms_except);
  const isOwn = (path: string) => !isNoise(path) || isOwnMetadata(path);
  const paths = listFiles(listing).filter((path) => !isInGit(path) && !isExcepted(path));
  const files = paths.filter((path) => listing.get(path)?.type === 'file');

  const isReversed = listEvidencePlaces(pair, eMinus).length > 0;
  const removedPlaces = isReversed ? [] : listEvidencePlaces(pair, ePlus);
  const phrases = removedPlaces
    .flatMap(({ quote = '' }) => quote.split('\n'))
    .filter((line) => line.trim().split(/\s+/).length >= 3);
  const termPatterns = terms.map(toWholeWordPattern);
  return [
    ...paths
      .filter((path) => isOwn(path) && termPatterns.some((pattern) => pattern.test(path)))
      .map((path) => ({ path, line: 0, text: '' })),
    ...(await grepFiles(sandbox, files.filter(isOwn), terms)),
    ...(await grepFiles(sandbox, files.filter(isNoise), phrases)),
  ];
}

/** An editable Python install keeps a copy of the project's own README in PKG-INFO. */
const isOwnMetadata = (path: string): boolean =>
  path.endsWith('.egg-info/PKG-INFO') && !path.includes('site-packages/');

/** Finds up to three lines in each file that have one of the phrases as whole words. */
async function grepFiles(sandbox: Sandbox, paths: string[], phrases: string[]) {
  if (!phrases.length || !paths.length) return [];
  const patterns = phrases.flatMap((phrase) => ['-e', phrase.trim()]);
  const { stdout } = await sandbox.exec(
    ['xargs', '-0', 'grep', '-HnIiwF', '--null', '-m', '3', ...patterns, '--'],
    { seconds: 600, maxBytes: 64 * MiB, stdin: joinNul(paths) },
  );
  return stdout.split('\n').flatMap((hit) => {
    const [, path, line, text = ''] = /^([^\0]+)\0(\d+):(.*)$/s.exec(hit) ?? [];
    return path ? [{ path, line: Number(line), text }] : [];
  });
}
