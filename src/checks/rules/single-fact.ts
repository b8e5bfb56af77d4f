import { joinText } from '../../code/facts/edits.js';
import {
  describeEdit,
  findUnrelatedEdits,
  findUnrelatedTracking,
} from '../../code/facts/unrelated-edits.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { isUnder } from '../../platform/paths.js';
import { clip, collapseWhitespace, plural } from '../../platform/text.js';
import { compareFiles, type FileChange } from '../../sandbox/patches.js';
import { fail, pass, warnOfEach, type Check } from '../check.js';
import { listAllPlaces } from '../evidence.js';
import { contrastVariants } from '../residue.js';
import type { VariantSnapshot } from '../snapshot.js';
import { toDoubtKey } from '../waivers.js';

/** With a second difference, a change in behaviour could not be put down to the evidence. */
export const singleFact = {
  id: 'single-fact',
  section: 'fixtures',
  waivable: 'each-doubt',
  async run(context) {
    const { pair, snapshot } = context;
    const differences = listDifferences(await snapshot(ePlus), await snapshot(eMinus));
    const places = listAllPlaces(pair);
    const details = differences
      .filter(({ path }) => !places.some((place) => isUnder(place.path, path)))
      .map(({ description }) => description);

    if (pair.spec.evidence.in === 'instruction') {
      const { instruction } = pair;
      if (collapseWhitespace(instruction[ePlus]) === collapseWhitespace(instruction[eMinus])) {
        const hint = 'Change or drop evidence.minus.';
        return fail('the variants have the same instruction', { hint, section: 'evidence' });
      }
      if (!details.length) return pass('the variants differ in the evidence sentence alone');
      const hint = 'Move what both variants need to fixtures/setup.patch.';
      return fail('the repositories differ as well as the sentence', { details, hint });
    }

    if (!differences.length) {
      const hint = 'Remove the fact in fixtures/minus.patch.';
      return fail('the variants are the same', { hint });
    }
    if (details.length) {
      return fail('the variants differ in paths that the evidence does not name', {
        details,
        hint: 'Take them out of the fixture, or list them under `evidence` if they carry the fact.',
      });
    }
    const contrast = await contrastVariants(context);
    const doubts = [
      ...findUnrelatedEdits(contrast).map((edit) => ({
        key: toDoubtKey(edit.path, edit.whole ? '' : joinText([...edit.removed, ...edit.added])),
        text: describeEdit(edit),
      })),
      ...findUnrelatedTracking(contrast, pair.task.body).map((path) => ({
        key: path,
        text: `${path} is tracked in one variant alone`,
      })),
    ];
    if (doubts.length) {
      const hint = 'Undo them, or make them in fixtures/setup.patch, which both variants get.';
      return warnOfEach('the variants also differ in ways that do not bear on the fact', doubts, {
        hint,
      });
    }
    return pass(
      `the variants differ in ${plural(differences.length, 'evidence path')}, and each edit bears on the fact`,
    );
  },
} as const satisfies Check;

export function listDifferences(plus: VariantSnapshot, minus: VariantSnapshot) {
  const changes = compareFiles(plus.files, minus.files);
  const addedOrRemoved = changes.filter(({ before, after }) => !before || !after);

  function listEmptyFolders(own: VariantSnapshot, other: VariantSnapshot, label: string) {
    return own.emptyFolders
      .filter((path) => !other.paths.includes(path))
      .map((path) => ({ path, description: `the empty folder ${path} is in ${label} alone` }));
  }
  function listTracked(own: VariantSnapshot, other: VariantSnapshot, label: string) {
    const explained = new Set([...other.tracked, ...addedOrRemoved.map(({ path }) => path)]);
    return own.tracked
      .filter((path) => !explained.has(path))
      .map((path) => ({ path, description: `${path} is tracked in ${label} alone` }));
  }
  return [
    ...listEmptyFolders(plus, minus, 'E+'),
    ...listEmptyFolders(minus, plus, 'E−'),
    ...changes.map((change) => ({ path: change.path, description: describeChange(change) })),
    ...listTracked(plus, minus, 'E+'),
    ...listTracked(minus, plus, 'E−'),
  ];
}

function describeChange({ path, before: plus, after: minus }: FileChange): string {
  if (!plus || !minus) return `${path} is in ${plus ? 'E+' : 'E−'} alone`;
  if (plus.content.equals(minus.content)) return `${path} has another mode in E−`;
  const plusLines = plus.content.toString().split('\n');
  const minusLines = minus.content.toString().split('\n');
  const firstDifferent = plusLines.findIndex((line, index) => line !== minusLines[index]);
  const index = firstDifferent < 0 ? plusLines.length : firstDifferent;
  const show = (lines: string[]) => clip(lines[index] ?? '', 120);
  return `${path}:${index + 1} differs\n  E+ ${show(plusLines)}\n  E− ${show(minusLines)}`;
}
