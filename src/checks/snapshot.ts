import { posix } from 'node:path';
import type { Pair } from '../dataset/pair/pair.js';
import type { AddedLine } from '../dataset/pair/patch.js';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { Place } from '../dataset/schemas/pair.js';
import type { Variant } from '../dataset/variants.js';
import type { Entry } from '../platform/file-tree.js';
import { globMatcher, isUnder, normalizePath } from '../platform/paths.js';
import { MiB } from '../platform/text-file.js';
import { escapeRegExp } from '../platform/text.js';
import { joinNul } from '../sandbox/commands.js';
import { isInGit, listFiles } from '../sandbox/delta.js';
import { withSandbox, type FileListing, type Sandbox } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';

/** One variant as laid out, with the content of the files that fixtures or the evidence name. */
export interface Tree {
  paths: string[];
  emptyFolders: string[];
  tracked: string[];
  files: Entry[];
}

export interface Survey extends Record<Variant, Tree> {
  /** The same files before any fixture. */
  original: Entry[];
  /** Where the evidence's terms stand in E−. Line 0 is a file's name. */
  residue: AddedLine[];
}

export const placesOf = ({ spec: { evidence } }: Pair, variant: Variant): Place[] =>
  evidence.in === 'repository'
    ? (evidence[variant] ?? []).map((place) => ({ ...place, path: normalizePath(place.path) }))
    : [];

export const wholeWord = (term: string): RegExp =>
  new RegExp(`(?<![\\p{L}\\p{N}_])${escapeRegExp(term.trim())}(?![\\p{L}\\p{N}_])`, 'iu');

async function search(sandbox: Sandbox, paths: string[], phrases: string[]): Promise<AddedLine[]> {
  if (!phrases.length || !paths.length) return [];
  const grep = [
    'grep',
    '-HnIiwF',
    '--null',
    '-m',
    '3',
    ...phrases.flatMap((text) => ['-e', text.trim()]),
  ];
  const options = { seconds: 600, maxBytes: 64 * MiB, stdin: joinNul(paths) };
  const { stdout } = await sandbox.exec(['xargs', '-0', ...grep, '--'], options);
  return stdout.split('\n').flatMap((hit) => {
    const [, path, line, text = ''] = /^([^\0]+)\0(\d+):(.*)$/s.exec(hit) ?? [];
    return path ? [{ path, line: Number(line), text }] : [];
  });
}

/** Where an editable install keeps a copy of the project's own README. */
const isOwnMetadata = (path: string): boolean =>
  /\.egg-info\/PKG-INFO$/.test(path) && !path.includes('site-packages/');

/**
 * Installed packages use every word, so a term there means nothing. A whole quoted phrase does:
 * it is a copy that the setup made before the fixture took the original away.
 */
async function findResidue(
  sandbox: Sandbox,
  listing: FileListing,
  pair: Pair,
): Promise<AddedLine[]> {
  const { terms = [], terms_except } = pair.spec.evidence;
  const [isNoise, isExcepted] = [noiseMatcher(pair.repo.spec.noise), globMatcher(terms_except)];
  const paths = listFiles(listing).filter((path) => !isInGit(path) && !isExcepted(path));
  const isOwn = (path: string) => !isNoise(path) || isOwnMetadata(path);
  const files = paths.filter((path) => listing.get(path)?.type === 'file');
  const removed = placesOf(pair, 'minus').length ? [] : placesOf(pair, 'plus');
  const phrases = removed
    .flatMap(({ quote = '' }) => quote.split('\n'))
    .filter((line) => /\S\s+\S+\s+\S/.test(line));
  const words = terms.map(wholeWord);
  return [
    ...paths
      .filter((path) => isOwn(path) && words.some((word) => word.test(path)))
      .map((path) => ({ path, line: 0, text: '' })),
    ...(await search(sandbox, files.filter(isOwn), terms)),
    ...(await search(sandbox, files.filter(isNoise), phrases)),
  ];
}

/** Looks at both variants as an agent would find them. */
export async function takeSurvey(
  pair: Pair,
  { plus, minus }: Record<Variant, Workspace>,
  signal: AbortSignal | undefined,
): Promise<Survey> {
  const touched = new Set([...plus.entries, ...minus.entries].map(({ path }) => path));
  const quoted = [...placesOf(pair, 'plus'), ...placesOf(pair, 'minus')].filter(
    ({ quote }) => quote,
  );
  const isWanted = (path: string) =>
    !isInGit(path) && (touched.has(path) || quoted.some((place) => isUnder(place.path, path)));

  async function look(sandbox: Sandbox, tracked: string[]) {
    const listing = await sandbox.scan();
    const files = await sandbox.read(listFiles(listing).filter(isWanted));
    const paths = [...listing.keys()].filter((path) => !isInGit(path));
    const parents = new Set(paths.map((path) => posix.dirname(path)));
    const emptyFolders = paths.filter(
      (path) => path && listing.get(path)?.type === 'folder' && !parents.has(path),
    );
    return { listing, tree: { paths, emptyFolders, tracked, files } };
  }

  const first = await withSandbox(plus.base, signal, async (sandbox) => {
    const original = (await look(sandbox, [])).tree.files;
    await sandbox.write('workspace', plus.entries);
    return { original, plus: (await look(sandbox, plus.tracked)).tree };
  });
  return withSandbox(minus, signal, async (sandbox) => {
    const { listing, tree } = await look(sandbox, minus.tracked);
    return { ...first, minus: tree, residue: await findResidue(sandbox, listing, pair) };
  });
}
