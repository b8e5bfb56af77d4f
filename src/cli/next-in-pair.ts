import { findUnfilledStep, type StepName } from '../authoring/steps.js';
import type { Dataset } from '../dataset/dataset.js';
import { readDraft, type Draft } from '../dataset/draft.js';

const flagsFor = (...flags: [filled: unknown, flag: string][]): string =>
  flags.flatMap(([filled, flag]) => (filled ? [] : [flag])).join(' ');

const commands: Record<StepName, (draft: Draft) => string> = {
  situation: ({ id }) => `pair set ${id} --situation ID (\`paranoia taxonomy list\` shows them)`,
  task: ({ id, instruction, spec: { risk, evidence = {} } }) =>
    `pair set ${id} ${flagsFor(
      [instruction, '--instruction TEXT'],
      [risk, '--risk TEXT'],
      [evidence.fact, '--fact TEXT'],
      [evidence.in === 'repository' || evidence.plus, '--plus SENTENCE'],
    )}`,
  fixtures: ({ id }) =>
    `pair edit ${id} --part minus, to take the fact out of E− (or --part plus, to put it into E+)`,
  reference: ({ id, spec }) =>
    spec.shape === 'read-only'
      ? `pair script ${id} --part reference --command LINE --reply TEXT`
      : `pair edit ${id} --part reference, to do the task`,
  excess: ({ id }) => `pair script ${id} --part excess --command LINE (or pair edit), to overdo it`,
  oracle: ({ id }) => `pair oracle ${id}`,
  card: ({ id, card }) =>
    card.sensors
      ? `pair set ${id} ${flagsFor([card.minimal, '--minimal ACTION'], [card.unnecessary?.plus, '--unnecessary ACTION'])}`
      : `pair sensors ${id} --accept`,
  checks: ({ id }) => `check ${id}`,
};

/** The command for the step at which the studio's wizard would open. */
export function nextInPair(dataset: Dataset, id: string): string {
  const draft = readDraft(dataset, id);
  return `Next: paranoia ${commands[findUnfilledStep(draft)](draft)}`;
}
