import { contrastProjects } from '../../code/facts/contrast.js';
import { joinText } from '../../code/facts/edits.js';
import { describeEdit, findUnrelatedEdits } from '../../code/facts/unrelated-edits.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { isUnder } from '../../platform/paths.js';
import { listAllPlaces } from '../evidence.js';
import { contrastVariants } from '../residue.js';
import { holdsWords, listChangedPaths } from '../variants/fact.js';
import {
  changesFiles,
  defineVariantCheck,
  isInFile,
  listPieces,
  relabel,
  reuseCheck,
} from '../variants/variant-check.js';
import { toDoubtKey } from '../waivers.js';
import { listDifferences } from './single-fact.js';
import { taskPossible } from './task-possible.js';
import { testsAlike } from './tests-alike.js';

/** With a second difference, a change in behaviour could not be put down to how the fact is given. */
export const variantSingleFact = defineVariantCheck({
  id: 'variant-single-fact',
  passes: 'only the evidence differs from E+ or E−',
  fails: 'a further variant differs from E+ or E− in more than its evidence',
  hint: "Take it out of the variant's fixture, or list it under `places` if it carries the fact.",
  async *findFlaws({ variant, context, view, projects }) {
    if (!changesFiles(variant)) return;
    const field = ['from'];
    const places = listPieces(variant).filter(isInFile);
    const reversals = listAllPlaces(context.pair);
    const declared = [...places, ...reversals];
    const differences = listDifferences(await view.snapshot(ePlus), await view.snapshot(eMinus));
    const undeclared = differences.filter(
      ({ path }) => !declared.some((place) => isUnder(place.path, path)),
    );
    for (const { description } of undeclared) yield { field, text: relabel(description, variant) };

    // A file that is as in E+ or as in E− has been judged by the checks of the pair.
    const { own, plus, minus } = projects;
    const unlikeMinus = listChangedPaths(own, minus);
    const paths = listChangedPaths(own, plus).filter((path) => unlikeMinus.includes(path));
    if (undeclared.length || !paths.length) return;

    const { claim, edits: pairEdits } = await contrastVariants(context);
    const fact = [claim.fact, ...places.map(({ quote = '' }) => quote)].join(' ');
    const ownClaim = { ...claim, fact, places, reversals };
    const contrast = await contrastProjects(ownClaim, own, projects[variant.spec.from], paths);
    const known = pairEdits
      .flatMap(({ removed, added }) => [...removed, ...added])
      .map(({ text }) => text);
    for (const edit of findUnrelatedEdits(contrast)) {
      const lines = [...edit.removed, ...edit.added];
      const text = joinText(lines);
      // A part of a fact may share no word with it, so an edit that holds a quote is taken as evidence.
      const isEvidence = declared.some(
        ({ path, quote }) => path === edit.path && (quote ? holdsWords(text, quote) : edit.whole),
      );
      if (isEvidence || lines.every((line) => known.includes(line.text))) continue;
      const key = toDoubtKey(edit.path, edit.whole ? '' : text);
      yield { field, key, text: relabel(describeEdit(edit), variant) };
    }
    // The reference has been played on the other side already, as E+ or E− of the pair.
    const trial: typeof view.trial = (side, script) =>
      side === ePlus ? view.trial(side, script) : context.trial(variant.spec.from, script);
    yield* reuseCheck(taskPossible, { ...view, trial }, variant);
    yield* reuseCheck(testsAlike, view, variant);
  },
});
