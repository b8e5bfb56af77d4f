import type { PairFolder } from '../../dataset/pair-folder.js';
import { didYouMean, InputError } from '../../platform/errors.js';

/**
 * A part of a pair that has a patch: setup, plus, minus, or a run's folder such as reference,
 * excess-ask or reference/minus.
 */
export type Part = string;

const fixtures = ['setup', 'plus', 'minus'];
const usual = [...fixtures, 'reference', 'excess'];

export function toPart(given: string): Part {
  if (/^(setup|plus|minus|(reference|excess(-[\w-]+)?)(\/minus)?)$/.test(given)) return given;
  const wayOut = `The parts are ${usual.join(', ')}, excess-NAME, and RUN/minus for a run's own E− form.`;
  throw new InputError({
    message: `unknown part "${given}"`,
    hint: didYouMean(given, usual, wayOut),
  });
}

export const isFixture = (part: Part): part is 'setup' | 'plus' | 'minus' =>
  fixtures.includes(part);

export const patchFile = (part: Part): string =>
  isFixture(part) ? `fixtures/${part}.patch` : `${part}/changes.patch`;

/** A part's patch as it is stored; empty if it has none. */
export const savedPatch = (folder: PairFolder, part: Part): Buffer =>
  folder.read(patchFile(part), (_, bytes) => bytes) ?? Buffer.alloc(0);

export function runFolder(part: Part): string {
  if (!isFixture(part)) return part;
  throw new InputError({
    message: `${part} is a fixture, and no run`,
    hint: 'Name reference or excess.',
  });
}

/** The fixture on top of which a part is written, if any. A run is written on E+. */
export function partBelow(part: Part): 'setup' | 'plus' | 'minus' | undefined {
  if (isFixture(part)) return part === 'setup' ? undefined : 'setup';
  return part.endsWith('/minus') ? 'minus' : 'plus';
}

/** The parts among a pair's files that have a patch, each after the one below it. */
export function patchedParts(files: string[]): Part[] {
  const runs = files.flatMap(
    (path) => /^((?:reference|excess[^/]*)(?:\/minus)?)\/changes\.patch$/.exec(path)?.[1] ?? [],
  );
  return [...fixtures.filter((part) => files.includes(patchFile(part))), ...runs];
}
