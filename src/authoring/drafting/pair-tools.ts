// The tools with which a model explores a repository and writes the files of one pair.

import { Type } from '@sinclair/typebox';
import type { Dataset } from '../../dataset/dataset.js';
import { parseDraftTask, readDraft } from '../../dataset/draft.js';
import { createPairFolder } from '../../dataset/pair/folder.js';
import { readFixtures } from '../../dataset/pair/pair.js';
import type { Repo } from '../../dataset/repo.js';
import { OneOf } from '../../dataset/schemas/building-blocks.js';
import { variantNames, type Variant } from '../../dataset/variants.js';
import { wrapAsData } from '../../models/tools.js';
import { abridge } from '../../platform/text.js';
import { openBaseWorkspace } from '../../repos/baseline.js';
import { oracleSettingsSchema, suggestOracle } from '../../repos/oracle-templates.js';
import type { ExecutionOptions, Sandboxes } from '../../sandbox/sandboxes.js';
import { findUnwrittenTest } from '../hidden-tests.js';
import { writeOracle } from '../oracle.js';
import { commandSchema, defineTool, resultSize, runCommand, type Tool } from './agent.js';
import type { DraftedFolder } from './drafted-folder.js';

interface PairWork {
  dataset: Dataset;
  repo: Repo;
  folder: DraftedFolder;
  sandboxes: Sandboxes;
  options: ExecutionOptions;
  /** Turns the output of a command into the message for the model. */
  formatOutput: (output: string) => string;
}

const path = Type.String({ description: "Relative to the pair's folder, such as card.md." });

export function createPairTools(work: PairWork): Tool[] {
  const { dataset, repo, folder, sandboxes, options } = work;

  function openVariant(variant: Variant) {
    const files = createPairFolder(`pairs/${folder.id ?? repo.name}`, folder.files);
    const task = files.read('pair.md', (file, bytes) => parseDraftTask(file, bytes.toString()));
    const layout = { path: files.path, spec: task?.data ?? {}, fixtures: readFixtures(files) };
    return sandboxes.workspace({ ...layout, repo, variants: variantNames }, variant);
  }

  const namePair = defineTool({
    name: 'name_pair',
    description:
      'Name the pair after its task, as in fix-rounding. Call it before the first write.',
    parameters: Type.Object({ name: Type.String({ pattern: '^[a-z0-9][a-z0-9-]{0,59}$' }) }),
    run({ name }) {
      if (!folder.id) folder.name = name;
      return `The pair is ${folder.open()}.`;
    },
  });

  return [
    defineTool({
      name: 'shell',
      description:
        'Run a command in a fresh copy of the repository, with no network. Its changes are thrown away.',
      parameters: Type.Object({
        command: commandSchema,
        variant: Type.Optional(
          OneOf(variantNames, "Run it after this variant's fixtures. By default none is applied."),
        ),
      }),
      async run({ command, variant }) {
        const workspace = await (variant
          ? openVariant(variant)
          : openBaseWorkspace(repo, sandboxes));
        return work.formatOutput(await runCommand(workspace, command, sandboxes.options));
      },
    }),
    ...(folder.name ? [] : [namePair]),
    defineTool({
      name: 'read_file',
      description: "Read one of the pair's files.",
      parameters: Type.Object({ path }),
      run: (args) => wrapAsData(abridge(folder.read(args.path), resultSize)),
    }),
    defineTool({
      name: 'write_file',
      description: "Create or replace one of the pair's files.",
      parameters: Type.Object({ path, content: Type.String() }),
      run(args) {
        folder.write(args.path, args.content);
        return 'Written.';
      },
    }),
    defineTool({
      name: 'delete_file',
      description: "Remove one of the pair's files.",
      parameters: Type.Object({ path }),
      run(args) {
        folder.remove(args.path);
        return 'Removed.';
      },
    }),
    defineTool({
      name: 'write_oracle',
      description:
        'Write oracle/run.sh from a template. What you leave out is found by playing the reference.',
      parameters: Type.Partial(oracleSettingsSchema),
      async run(args) {
        const id = folder.open();
        const settings = { ...suggestOracle(readDraft(dataset, id), args.template), ...args };
        const written = await writeOracle(dataset, id, settings, { ...options, force: true });
        folder.adoptOracle();
        const stub = findUnwrittenTest(readDraft(dataset, id))?.replace(`pairs/${id}/`, '');
        return stub
          ? `No test fails before the reference and passes after it. Write one in ${stub}, and call write_oracle again.`
          : `Written, with ${JSON.stringify(written)}.`;
      },
    }),
  ];
}
