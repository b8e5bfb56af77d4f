import { critiquePair, type Critique } from '../../checks/critic/critique.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import { renderCritique } from '../../views/critique.js';
import { argument, defineCommand, flag } from '../command.js';
import { sandboxFlag } from '../flags.js';

export const pairCritiqueCommand = defineCommand({
  name: 'critique',
  description: "have a model answer a review's questions, as advice for reviewers",
  args: { patterns: argument('<pair...>', 'ids or globs') },
  flags: {
    model: flag('--model <name>', 'one of the models in paranoia.yaml (default: the first)'),
    again: flag('--again', "ask even if this model's advice on the pair as it is now is stored"),
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, progress }) {
    const critiques: Critique[] = [];
    for (const id of selectPairs(dataset, args.patterns)) {
      critiques.push(await critiquePair(dataset, id, { ...options, ...progress }));
    }
    return {
      data: { critiques },
      render: () =>
        critiques.flatMap((critique, index) => [
          ...(index ? [''] : []),
          ...renderCritique(critique),
        ]),
    };
  },
});
