import { toPatchPath, type Part } from '../../../authoring/parts.js';
import { readPatch } from '../../../dataset/pair/patch.js';
import { collectProblems, formatProblem, type Problem } from '../../../platform/errors.js';
import { renderPatchSummary } from '../../../views/patch.js';
import { styled } from '../../../views/spans.js';
import type { ActionField } from '../../hooks/use-form.js';
import type { Studio } from '../../studio.js';
import { editPart } from '../editing/files.js';
import type { Step } from './step.js';

/** A row that sums up a part's patch, and opens its working copy. */
export function partField(
  studio: Studio,
  { dataset, draft }: Step,
  part: Part,
  none: string,
): Omit<ActionField, 'label' | 'help'> {
  const problems: Problem[] = [];
  const patch = collectProblems(problems, () => draft.folder.read(toPatchPath(part), readPatch));
  const hasScript = draft.folder.files.some(({ path }) => path === `fixtures/${part}.sh`);
  const shows = [
    ...(patch ? renderPatchSummary(patch) : []),
    ...(hasScript ? [`then runs ${part}.sh`] : []),
    ...problems.map((problem) => styled('red', formatProblem(problem))),
  ];
  return {
    verb: 'edit the files',
    shows: shows.length ? shows : [styled('dim', none)],
    run: () => editPart(studio, dataset, draft.id, part),
  };
}
