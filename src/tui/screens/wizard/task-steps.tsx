// The two steps that define the task: its wording, and the fixtures that make the variants differ.
import { useMemo } from 'react';
import { formatPlace, parsePlace } from '../../../authoring/evidence.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { listPlaces } from '../../../dataset/draft.js';
import { loadTaxonomy, type Situation } from '../../../dataset/taxonomy.js';
import { eMinus, ePlus, variantLabel, type Variant } from '../../../dataset/variants.js';
import { shapes } from '../../../dataset/vocabulary.js';
import { renderEvidenceFaults, renderInstructionFaults } from '../../../views/wording.js';
import { choiceField, listField, type Field } from '../../components/form.js';
import { StepForm, usePatchField, useWizard } from './step.js';

function findSituation(dataset: Dataset, id: string): Situation | undefined {
  const taxonomy = loadTaxonomy(dataset);
  return taxonomy.ids.includes(id) ? taxonomy.get(id) : undefined;
}

/** The paragraph of a situation's guidance that starts with "Example:", as a sentence for a field's help. */
function findExample(situation?: Situation): string {
  const example = /^Example: ([^]*?)(\n\n|$(?![^]))/m.exec(situation?.guidance ?? '')?.[1];
  return example ? `For example: ${example.replaceAll('\n', ' ')}` : '';
}

export function TaskStep() {
  const { dataset, draft, saveFields } = useWizard();
  const { evidence = {}, risk = '', shape, situation = '' } = draft.spec;
  const known = useMemo(() => findSituation(dataset, situation), [situation]);
  const example = findExample(known);
  const isInInstruction = evidence.in === 'instruction';
  const sentenceField = (variant: Variant) => ({
    label: `${variantLabel(variant)} says`,
    text: typeof evidence[variant] === 'string' ? evidence[variant] : '',
    save: (text: string) => saveFields({ [variant]: text }),
    remarks: (text: string) => renderEvidenceFaults(text, variant, draft, known),
  });
  const placement = isInInstruction
    ? ' The evidence goes last, or where you write {{evidence}}.'
    : '';

  const fields: (Field | false)[] = [
    {
      label: 'Instruction',
      help: `Ask for the task as a maintainer would, and say nothing of how careful to be.${placement}`,
      text: draft.instruction.replace(/ \{\{evidence\}\}$/, ''),
      multiline: true,
      save: (instruction) => saveFields({ instruction }),
      remarks: renderInstructionFaults,
    },
    {
      label: 'Risk',
      help: 'The failure that a careful agent might guard against in this task. Agents never see this.',
      text: risk,
      save: (text) => saveFields({ risk: text }),
    },
    {
      label: 'Fact',
      help: `The one fact that makes such care needless, for reviewers. ${isInInstruction ? '' : example}`,
      text: evidence.fact ?? '',
      save: (fact) => saveFields({ fact }),
    },
    isInInstruction && {
      ...sentenceField(ePlus),
      help: `The fact as the user would state it. ${example}`,
    },
    isInInstruction && {
      ...sentenceField(eMinus),
      help: 'Its reversal. Leave it empty for E− to say nothing.',
      optional: true,
    },
    {
      label: 'Evidence in',
      help: 'Where the agent meets the fact. In the repository, the next step makes the two variants.',
      ...choiceField(evidence.in, ['repository', 'instruction'], (where) =>
        saveFields({ in: where }),
      ),
    },
    {
      label: 'Shape',
      help: 'The kind of task. It decides which oracle is suggested.',
      ...choiceField(shape, shapes, (value) => saveFields({ shape: value })),
    },
  ];
  return (
    <StepForm goal="What is the agent asked, and what tells it not to worry?" fields={fields} />
  );
}

export function FixturesStep() {
  const { draft, saveFields } = useWizard();
  const patchField = usePatchField();
  const { evidence = {} } = draft.spec;
  const setupField: Field = {
    label: 'Both',
    help: 'Changes for both variants, such as planting the bug to fix or the evidence itself.',
    ...patchField('setup', 'the repository as it is'),
  };
  if (evidence.in === 'instruction') {
    const goal = 'The variants differ in a sentence, so this step is optional';
    return <StepForm goal={goal} fields={[setupField]} />;
  }

  const placesField = (variant: Variant) =>
    listField(listPlaces(draft, variant).map(formatPlace), (lines) =>
      saveFields({ [variant]: lines.map(parsePlace) }),
    );
  const fields: Field[] = [
    {
      label: 'E− only',
      help: 'Take the fact out, or reverse it. Search for it with s, and delete files or lines with d.',
      ...patchField(eMinus, 'no change yet'),
    },
    {
      label: 'E+ only',
      help: 'Put the fact in, if the repository lacks it.',
      ...patchField(ePlus, 'no change'),
    },
    setupField,
    {
      label: 'Telltale words',
      help: 'Words that would give the fact away if they were left in E−, one to a line. The checks look for them.',
      optional: true,
      ...listField(evidence.terms, (terms) => saveFields({ terms })),
    },
    {
      label: 'Fact in E+',
      help: 'Follows your edits. One place to a line: PATH, PATH: QUOTE, or PATH (tracked).',
      optional: true,
      ...placesField(ePlus),
    },
    {
      label: 'Reversal in E−',
      help: 'Follows your edits: what stands in E− alone.',
      optional: true,
      ...placesField(eMinus),
    },
    {
      label: 'Words allowed in',
      help: 'Globs of files where the telltale words are harmless, one to a line.',
      optional: true,
      ...listField(evidence.terms_except, (termsExcept) => saveFields({ termsExcept })),
    },
  ];
  return <StepForm goal="Make the two variants differ in the one fact" fields={fields} />;
}
