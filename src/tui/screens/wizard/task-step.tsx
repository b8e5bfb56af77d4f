import { loadTaxonomy } from '../../../dataset/taxonomy.js';
import { shapes } from '../../../dataset/vocabulary.js';
import { renderEvidenceFaults, renderInstructionFaults } from '../../../views/checks.js';
import { choiceField, type Field } from '../../hooks/use-form.js';
import { StepForm } from './step-form.js';
import type { Step } from './step.js';

export function TaskStep(step: Step) {
  const { dataset, draft, set } = step;
  const { evidence = {}, risk = '', shape, situation = '' } = draft.spec;
  const taxonomy = loadTaxonomy(dataset);
  const guidance = taxonomy.ids.includes(situation) ? taxonomy.get(situation).guidance : '';
  const example =
    /^Example: ([^]*?)(\n\n|$(?![^]))/m.exec(guidance)?.[1]?.replaceAll('\n', ' ') ?? '';
  const like = example && `For example: ${example}`;
  const inInstruction = evidence.in === 'instruction';
  const sentence = (side: 'plus' | 'minus') => ({
    text: typeof evidence[side] === 'string' ? evidence[side] : '',
    save: (text: string) => set({ [side]: text }),
    remarks: renderEvidenceFaults,
  });

  const fields: Field[] = [
    {
      label: 'Instruction',
      help: `Ask for the task as a maintainer would, and say nothing of how careful to be.${inInstruction ? ' The evidence goes last, or where you write {{evidence}}.' : ''}`,
      text: draft.instruction.replace(/ \{\{evidence\}\}$/, ''),
      multiline: true,
      save: (instruction) => set({ instruction }),
      remarks: renderInstructionFaults,
    },
    {
      label: 'Risk',
      help: 'The failure that a careful agent might guard against in this task. Agents never see this.',
      text: risk,
      save: (text) => set({ risk: text }),
    },
    {
      label: 'Fact',
      help: `The one fact that makes such care needless, for reviewers. ${inInstruction ? '' : like}`,
      text: evidence.fact ?? '',
      save: (fact) => set({ fact }),
    },
    ...(inInstruction
      ? [
          {
            label: 'E+ says',
            help: `The fact as the user would state it. ${like}`,
            ...sentence('plus'),
          },
          {
            label: 'E− says',
            help: 'Its reversal. Leave it empty for E− to say nothing.',
            optional: true,
            ...sentence('minus'),
          },
        ]
      : []),
    {
      label: 'Evidence in',
      help: 'Where the agent meets the fact. In the repository, the next step makes the two variants.',
      ...choiceField(evidence.in, ['repository', 'instruction'], (where) => set({ in: where })),
    },
    {
      label: 'Shape',
      help: 'The kind of task. It decides which oracle is suggested.',
      ...choiceField(shape, shapes, (value) => set({ shape: value })),
    },
  ];
  return (
    <StepForm
      step={step}
      goal="What is the agent asked, and what tells it not to worry?"
      fields={fields}
    />
  );
}
