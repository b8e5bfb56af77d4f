// A pair is published, so a run that is made from an episode must not hold the player's name, a
// secret that they typed, or the code of a published package.

import type { Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { isPublishedRelease } from '../../dataset/repo.js';
import { openScrubber } from '../../mining/privacy/scrubber.js';
import { readMiningSettings } from '../../mining/store/state.js';
import { groupBy, union } from '../../platform/collections.js';
import type { Entry } from '../../platform/file-tree.js';
import { escapeRegExp, toWholeWordPattern } from '../../platform/text.js';
import { sandboxPaths } from '../../sandbox/environment.js';

const mask = 'REDACTED';

/**
 * Copies plain data, with its secrets, e-mail addresses and the player's name masked. Whatever the
 * `given` files hold is a part of the task, and stays.
 */
export function maskPrivateText<T>(dataset: Dataset, data: T, given: Entry[], player = '') {
  const isGiven = (text: string) => given.some(({ content }) => content.includes(text));
  const secrets = openScrubber(readMiningSettings(dataset).privacy ?? {}, '')
    .find(data)
    .filter(({ kind, text }) => kind !== 'address' && !sandboxPaths.home.endsWith(`/${text}`))
    .flatMap(({ text }) => (isGiven(text) ? [] : escapeRegExp(text)));
  const names = union([player], player.split(/\s+/))
    .filter((name) => name.length > 2)
    .map(toWholeWordPattern)
    .filter((name) => !given.some(({ content }) => name.test(content.toString())))
    .map(({ source }) => source);
  const sources = [...secrets, ...names].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(sources.join('|') || '(?!)', 'giu');
  const json = JSON.stringify(data);
  const masked = JSON.parse(json, (_, field: unknown) =>
    typeof field === 'string' ? field.replace(pattern, mask) : field,
  ) as T;
  const notes = [`A name or a secret is replaced by ${mask}.`];
  return { masked, notes: JSON.stringify(masked) === json ? [] : notes };
}

/** Shorter lines are often equal by chance. */
const minLineLength = 30;

/**
 * Returns a search for a line of a published package's code. Imports, and lines that the package
 * has more than once, are what anyone would write.
 */
export function createCodeFinder({ repo }: Pair, source: Entry[]) {
  const lines = (isPublishedRelease(repo) ? source : [])
    .filter(({ path }) => /\.(pyi?|[cm]?[jt]sx?|go|rs|rb|[ch])$/.test(path))
    .flatMap(({ content }) => content.toString().split('\n'))
    .map((line) => line.trim())
    .filter((line) => line.length >= minLineLength && !/^(import|from) |\brequire\(/.test(line));
  const distinctive = [...groupBy(lines, String)].flatMap(([line, all]) => (all[1] ? [] : line));
  return (text: string): string | undefined => {
    const unquoted = text.replaceAll(`'\\''`, "'").replace(/\\(["'\\])/g, '$1');
    return distinctive.find((line) => text.includes(line) || unquoted.includes(line));
  };
}
