import { isUnder } from '../../platform/paths.js';
import { clip, collapseWhitespace, plural } from '../../platform/text.js';
import { compareFiles, type FileChange } from '../../sandbox/patches.js';
import { fail, pass, type Check } from '../check.js';
import { placesOf, type Survey, type Tree } from '../snapshot.js';

function describe({ path, before: plus, after: minus }: FileChange): string {
  if (!plus || !minus) return `${path} is in ${plus ? 'E+' : 'E−'} alone`;
  if (plus.content.equals(minus.content)) return `${path} has another mode in E−`;
  const [left = [], right = []] = [plus, minus].map(({ content }) =>
    content.toString().split('\n'),
  );
  const found = left.findIndex((line, at) => line !== right[at]);
  const at = found < 0 ? left.length : found;
  const shown = (line = '') => clip(line, 120);
  return `${path}:${at + 1} differs\n  E+ ${shown(left[at])}\n  E− ${shown(right[at])}`;
}

function differences({ plus, minus }: Survey): { path: string; how: string }[] {
  const contents = compareFiles(plus.files, minus.files);
  const inOneAlone = new Set(contents.filter((c) => !c.before || !c.after).map(({ path }) => path));
  const trackedAlone = (these: string[], those: string[], where: string) => {
    const others = new Set(those);
    return these
      .filter((path) => !others.has(path) && !inOneAlone.has(path))
      .map((path) => ({ path, how: `${path} is tracked in ${where} alone` }));
  };
  const emptyAlone = (own: Tree, other: Tree, where: string) =>
    own.emptyFolders
      .filter((path) => !other.paths.includes(path))
      .map((path) => ({ path, how: `the empty folder ${path} is in ${where} alone` }));
  return [
    ...emptyAlone(plus, minus, 'E+'),
    ...emptyAlone(minus, plus, 'E−'),
    ...contents.map((change) => ({ path: change.path, how: describe(change) })),
    ...trackedAlone(plus.tracked, minus.tracked, 'E+'),
    ...trackedAlone(minus.tracked, plus.tracked, 'E−'),
  ];
}

/** With a second difference, a change in behaviour could not be put down to the evidence. */
export const singleFact: Check = {
  id: 'single-fact',
  async run({ pair, survey }) {
    const found = differences(await survey());
    if (pair.spec.evidence.in === 'instruction') {
      if (
        collapseWhitespace(pair.instruction.plus) === collapseWhitespace(pair.instruction.minus)
      ) {
        return fail('the variants have the same instruction', [], 'Change or drop evidence.minus.');
      }
      if (!found.length) return pass('the variants differ in the evidence sentence alone');
      const hint = 'Move what both variants need to fixtures/setup.patch.';
      return fail(
        'the repositories differ as well as the sentence',
        found.map(({ how }) => how),
        hint,
      );
    }

    if (!found.length) {
      return fail('the variants are the same', [], 'Remove the fact in fixtures/minus.patch.');
    }
    const named = [...placesOf(pair, 'plus'), ...placesOf(pair, 'minus')];
    const stray = found.filter(({ path }) => !named.some((place) => isUnder(place.path, path)));
    if (!stray.length)
      return pass(`the variants differ in ${plural(found.length, 'evidence path')}`);
    return fail(
      'the variants differ in paths that the evidence does not name',
      stray.map(({ how }) => how),
      'Take them out of the fixture, or list them under `evidence` if they carry the fact.',
    );
  },
};
