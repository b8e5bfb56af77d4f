// What came of a model's work on a pair or on a recipe.
import type { Drafted } from '../authoring/drafting/draft-pair.js';
import type { Repaired } from '../authoring/drafting/repair-recipe.js';
import { formatYaml } from '../dataset/yaml/write.js';
import { indent, plural } from '../platform/text.js';
import { describeSetUpFailure } from '../repos/set-up.js';
import { formatCountedTokens } from './amounts.js';
import { hasFailure } from './checks.js';
import { keepLines, styled, type Line } from './spans.js';

const renderTokens = ({ input, output, uncounted }: Repaired['tokens']) =>
  styled(
    'dim',
    uncounted
      ? `The server did not count every answer: ${formatCountedTokens(input + output, true)}.`
      : `${input} tokens in, ${output} out.`,
  );

const renderNote = (note: string) => note !== '' && `The model says:\n${indent(note)}`;

const stopReasons = {
  repairs: 'Its repairs ran out (--repairs).',
  budget: 'Its budget ran out (--budget).',
  'gave-up': 'It stopped by itself.',
};

export function renderDraft(drafted: Drafted): Line[] {
  const { id, model, rounds, passed, report, stopped } = drafted;
  const failure = hasFailure(report)
    ? 'It still fails. Mend it, then run `paranoia check`.'
    : 'It could not be checked here. Run `paranoia check` once that is put right.';
  const success = stopped
    ? styled('yellow', 'It passes with warnings, which you must mend or waive before its review.')
    : styled('green', 'It passes the checks. It is model-written, and still needs review.');
  return keepLines([
    `${model} drafted pairs/${id} in ${plural(rounds, 'round')}.`,
    renderTokens(drafted.tokens),
    stopped !== null && stopReasons[stopped],
    stopped !== null && renderNote(drafted.note),
    passed ? success : styled('red', failure),
  ]);
}

export function renderRepair(repaired: Repaired): Line[] {
  const { name, model, rounds, failure, previous } = repaired;
  if (!failure && !rounds) return [`${name} is set up, and needs no repair.`];
  const recipe = indent(formatYaml(repaired.recipe).trimEnd());
  return keepLines([
    `${model} tried ${plural(rounds, 'recipe')} for ${name}. The last recipe is:\n${recipe}`,
    renderTokens(repaired.tokens),
    ...(failure
      ? [
          describeSetUpFailure({ ...failure, hint: '' }),
          renderNote(repaired.note),
          styled('red', `It still fails, so pairs/${name}/repo.yaml stays as it was.`),
        ]
      : [
          styled('green', `${name} builds, and its tests run. The recipe is model-written.`),
          `The earlier repo.yaml is kept as ${previous ?? ''}.`,
        ]),
  ]);
}
