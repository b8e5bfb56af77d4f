// Searches E− for the pair's fact, with no need for the author to say how.

import { contrastProjects, type Contrast } from '../code/facts/contrast.js';
import type { Residue } from '../code/facts/remaining-places.js';
import { searchForFact } from '../code/facts/residue.js';
import { instructionPath } from '../code/facts/restatements.js';
import type { Pair } from '../dataset/pair/pair.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { getSharedInstruction } from '../dataset/pair/task.js';
import { eMinus, ePlus } from '../dataset/variants.js';
import { uniqueBy } from '../platform/collections.js';
import { globMatcher } from '../platform/paths.js';
import { plural, toWholeWordPattern } from '../platform/text.js';
import { compareFiles } from '../sandbox/patches.js';
import type { CheckContext } from './check.js';
import { listEvidencePlaces } from './evidence.js';

export type { Residue, ResidueMatch } from '../code/facts/remaining-places.js';

const contrasts = new WeakMap<CheckContext, Promise<Contrast>>();

/** Compares the projects of E+ and E−, once for all the checks of a pair. */
export function contrastVariants(context: CheckContext): Promise<Contrast> {
  const { pair, snapshot, readProject } = context;
  async function compare() {
    const { situation, evidence } = pair.spec;
    const claim = {
      situation,
      fact: evidence.fact,
      terms: evidence.terms ?? [],
      places: listEvidencePlaces(pair, ePlus),
      reversals: listEvidencePlaces(pair, eMinus),
    };
    const changes = compareFiles((await snapshot(ePlus)).files, (await snapshot(eMinus)).files);
    const paths = changes.map(({ path }) => path);
    return contrastProjects(claim, await readProject(ePlus), await readProject(eMinus), paths);
  }
  const contrast = contrasts.get(context) ?? compare();
  contrasts.set(context, contrast);
  return contrast;
}

/** The paths that the instruction names or the reference's patches change. */
export function listTaskPaths({ reference }: Pair, instruction: string): string[] {
  const patched = reference[ePlus].actions.flatMap((action) =>
    'patch' in action ? action.patch.files.map(getPatchedPath) : [],
  );
  return [...patched, ...(instruction.match(/[\w.-]*\w(\/[\w./-]*\w|\.\w+)/g) ?? [])];
}

/** Finds the author's own terms, and whole quotes that the setup copied among installed packages. */
async function findTerms({ pair, snapshot }: CheckContext, instruction: string): Promise<Residue> {
  const { terms = [] } = pair.spec.evidence;
  const inInstruction = terms
    .filter((term) => toWholeWordPattern(term).test(instruction))
    .map((text) => ({ path: instructionPath, line: 0, text }));
  const found = [...inInstruction, ...(await snapshot(eMinus)).residue];
  return {
    searched: terms.length ? [plural(terms.length, 'listed term')] : [],
    matches: found.map((match) => ({
      ...match,
      text: match.text.trim(),
      reason: 'it has a term or a quote of the evidence',
      isWeak: false,
    })),
  };
}

/** Lists what remains of the fact in E−, with each line once and the weak matches last. */
export async function findResidue(context: CheckContext): Promise<Residue> {
  const { pair } = context;
  const { evidence } = pair.spec;
  const contrast = await contrastVariants(context);
  // E−'s own sentence is left out, since a reversal has to name the thing that it denies.
  const instruction = getSharedInstruction(pair.task.body);

  const statements = [evidence.fact, ...(evidence.in === 'instruction' ? [evidence[ePlus]] : [])];

  const taskPaths = listTaskPaths(pair, instruction);
  // An exact copy of a sentence that nothing reverses is for evidence-removed to report.
  const isDropped = evidence.in === 'instruction' && !evidence[eMinus];
  const rest = isDropped ? instruction.replace(evidence[ePlus], '') : instruction;
  const searches = [
    searchForFact(contrast, { statements, instruction: rest, taskPaths }),
    await findTerms(context, instruction),
  ];
  const isExcepted = globMatcher(evidence.terms_except);
  const matches = searches
    .flatMap((search) => search.matches)
    .map((match) => ({
      ...match,
      isWeak: match.isWeak || (match.path !== instructionPath && isExcepted(match.path)),
    }))
    .sort((a, b) => Number(a.isWeak) - Number(b.isWeak));
  return {
    searched: searches.flatMap(({ searched }) => searched),
    matches: uniqueBy(
      matches,
      ({ path, line, text }) => `${path}:${line || (path === instructionPath ? text : '')}`,
    ),
  };
}
