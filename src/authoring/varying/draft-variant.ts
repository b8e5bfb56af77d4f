// Has a model write a further variant. It explores E+ and E− with a shell, and revises its proposal
// by what the checks find.

import { Type } from '@sinclair/typebox';
import type { CheckResult } from '../../checks/waivers.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { OneOf } from '../../dataset/schemas/building-blocks.js';
import { furtherVariantSchema } from '../../dataset/schemas/variant.js';
import { ePlus, variantNames, type FurtherKind } from '../../dataset/variants.js';
import { Chat } from '../../models/chat.js';
import { chooseModel } from '../../models/model.js';
import { loadPrompt } from '../../models/prompts.js';
import { wrapAsData } from '../../models/tools.js';
import { pickProgress } from '../../platform/progress.js';
import { clip } from '../../platform/text.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import {
  commandSchema,
  defineTool,
  formatFileList,
  noteMissingIsolation,
  runAgent,
  runCommand,
  type AgentOptions,
} from '../drafting/agent.js';
import type { ProposedVariant } from './templates.js';
import { refuse } from './variant-files.js';

/** `tryProposal` saves a proposal and checks it. The result is the model's name. */
export async function draftVariant(
  dataset: Dataset,
  pair: Pair,
  tryProposal: (proposal: ProposedVariant) => Promise<CheckResult[]>,
  options: AgentOptions & { kind: FurtherKind; says?: string },
): Promise<string> {
  const { kind, says, repairs = 3 } = options;
  const system = loadPrompt(dataset, 'vary-system.md', ['kind', 'rounds']);
  const repair = loadPrompt(dataset, 'draft-repair.md', ['findings']);
  const sends = `the pair ${pair.id}, files of ${pair.repo.name} and the output of its commands and checks`;
  const chat = new Chat(chooseModel(dataset, options.model), { ...pickProgress(options), sends });
  const sandboxes = new Sandboxes(dataset, options);
  const workspace = await sandboxes.workspace(pair, ePlus);
  noteMissingIsolation(workspace, options);

  const rounds: CheckResult[][] = [];
  const shell = defineTool({
    name: 'shell',
    description: 'Run a command in a fresh copy of a variant. Its changes are thrown away.',
    parameters: Type.Object({
      command: commandSchema,
      variant: OneOf(variantNames, 'Whose files it finds.'),
    }),
    run: async ({ command, variant }) =>
      runCommand(await sandboxes.workspace(pair, variant), command, sandboxes.options),
  });
  const propose = defineTool({
    name: 'propose',
    description: 'Save the variant in the place of your last one, and run the checks.',
    parameters: Type.Object({
      ...Type.Pick(furtherVariantSchema, ['from', 'says', 'places', 'stale', 'governs']).properties,
      script: Type.String({ description: 'The bash script that changes the files of `from`.' }),
    }),
    async run({ script, ...fields }) {
      const found = await tryProposal({ spec: { kind, ...fields }, script });
      rounds.push(found);
      const lines = found.map(({ id, message }) => `${id}: ${clip(message, 4000)}`);
      return repair({ findings: wrapAsData(lines.join('\n\n')) });
    },
  });
  const { risk, evidence } = pair.spec;
  const given = { instruction: pair.task.body, risk, evidence, says };
  const { note } = await runAgent(
    chat,
    {
      system: system({ kind, rounds: String(repairs + 1) }),
      opening: `${wrapAsData(JSON.stringify(given, null, 2))}\n\n${formatFileList(workspace.tracked)}`,
      tools: [shell, propose],
      isOver: () => rounds.length > repairs || rounds.at(-1)?.length === 0,
    },
    options,
  );
  const { model } = chat.model;
  if (rounds.length) return model;
  const message = `${model} proposed nothing${note && `: ${clip(note, 2000)}`}`;
  throw refuse(message, 'Raise --budget, or give the places yourself.');
}
