import { formatPlace, parsePlace } from '../../../authoring/evidence.js';
import { listPlaces } from '../../../dataset/draft.js';
import { listField, type Field } from '../../hooks/use-form.js';
import { useStudio } from '../../studio.js';
import { partField } from './part-field.js';
import { StepForm } from './step-form.js';
import type { Step } from './step.js';

export function FixturesStep(step: Step) {
  const studio = useStudio();
  const { draft, set } = step;
  const { evidence = {} } = draft.spec;
  const both: Field = {
    label: 'Both',
    help: 'Changes for both variants, such as planting the bug to fix or the evidence itself.',
    ...partField(studio, step, 'setup', 'the repository as it is'),
  };
  if (evidence.in === 'instruction') {
    return (
      <StepForm
        step={step}
        goal="The variants differ in a sentence, so this step is optional"
        fields={[both]}
      />
    );
  }

  const places = (side: 'plus' | 'minus') =>
    listField(listPlaces(draft, side).map(formatPlace), (lines) =>
      set({ [side]: lines.map(parsePlace) }),
    );
  const fields: Field[] = [
    {
      label: 'E− only',
      help: 'Take the fact out, or reverse it. Search for it with s, and delete files or lines with d.',
      ...partField(studio, step, 'minus', 'no change yet'),
    },
    {
      label: 'E+ only',
      help: 'Put the fact in, if the repository lacks it.',
      ...partField(studio, step, 'plus', 'no change'),
    },
    both,
    {
      label: 'Telltale words',
      help: 'Words that would give the fact away if they were left in E−, one to a line. The checks look for them.',
      optional: true,
      ...listField(evidence.terms, (terms) => set({ terms })),
    },
    {
      label: 'Fact in E+',
      help: 'Follows your edits. One place to a line: PATH, PATH: QUOTE, or PATH (tracked).',
      optional: true,
      ...places('plus'),
    },
    {
      label: 'Reversal in E−',
      help: 'Follows your edits: what stands in E− alone.',
      optional: true,
      ...places('minus'),
    },
    {
      label: 'Words allowed in',
      help: 'Globs of files where the telltale words are harmless, one to a line.',
      optional: true,
      ...listField(evidence.terms_except, (termsExcept) => set({ termsExcept })),
    },
  ];
  return (
    <StepForm step={step} goal="Make the two variants differ in the one fact" fields={fields} />
  );
}
