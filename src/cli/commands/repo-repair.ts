// `paranoia repo repair`, in which a model mends a recipe that could not set its repository up.
import { repairRepo } from '../../authoring/drafting/repair-recipe.js';
import type { TrustError } from '../../dataset/consent.js';
import { renderRepair } from '../../views/drafting.js';
import { styled } from '../../views/spans.js';
import { argument, defineCommand } from '../command.js';
import { agentLoopFlags } from '../flags.js';

export const repoRepairCommand = defineCommand({
  name: 'repair',
  description: 'have a model mend a recipe, until the repository builds and its tests run',
  args: { repo: argument('<repo>', 'one of `paranoia repo list`') },
  flags: agentLoopFlags,
  async run({ args, options, dataset, terminal, progress, signal }) {
    function askForConsent({ lines }: TrustError): Promise<boolean> {
      terminal.note('The model has written a recipe.', ...lines.slice(1));
      return terminal.confirm('Trust it and run it?', signal);
    }
    const repaired = await repairRepo(dataset, args.repo, {
      ...options,
      ...progress,
      onStep: (step) => terminal.note(styled('dim', `${step}…`)),
      askForConsent: terminal.isInteractive ? askForConsent : undefined,
    });
    return {
      data: repaired,
      render: () => renderRepair(repaired),
      status: repaired.ok ? 'fine' : 'failed',
    };
  },
});
