import { openDataset } from '../../dataset/dataset.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { treatments } from '../../dataset/vocabulary.js';
import { mergeSituations, renameSituation, splitSituation } from '../../mining/taxonomy/edits.js';
import type { TaxonomyEdit } from '../../mining/taxonomy/revision.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { hasWords } from '../../platform/text.js';
import { toSearchText } from '../../status/coverage.js';
import { renderSituation } from '../../views/situation.js';
import { styled } from '../../views/spans.js';
import {
  argument,
  defineCommand,
  flag,
  repeatableFlag,
  required,
  type CommandResult,
} from '../command.js';

const situationArgument = argument('<situation>', 'its id');

const treatmentFlag = (description: string) =>
  flag('--treatment <name>', description, { choices: treatments });

const list = defineCommand({
  name: 'list',
  description: 'list the situations',
  flags: {
    treatment: treatmentFlag('only those of one treatment'),
    search: flag('--search <text>', 'only those whose name, summary or forms have these words'),
  },
  run({ options, optionalDataset }) {
    const taxonomy = loadTaxonomy(optionalDataset);
    const situations = taxonomy.ids
      .map((id) => taxonomy.get(id))
      .filter(({ treatment }) => !options.treatment || treatment === options.treatment)
      .filter((situation) => hasWords(toSearchText(situation), options.search ?? ''))
      .map((situation) => ({ ...situation, guidance: undefined }));
    return {
      data: { situations },
      render() {
        if (!situations.length) {
          return ['No situation matches. `paranoia taxonomy list` shows them all.'];
        }
        const byTreatment = groupBy(situations, ({ treatment }) => treatment);
        return [...byTreatment].flatMap(([treatment, group]) => [
          styled('bold', `${treatment} (${group.length})`),
          ...group.flatMap(({ id, summary }) => [styled('cyan', `  ${id}`), `    ${summary}`]),
        ]);
      },
    };
  },
});

const show = defineCommand({
  name: 'show',
  description: "show a situation's guidance",
  args: { id: situationArgument },
  run({ args, optionalDataset }) {
    const situation = loadTaxonomy(optionalDataset).get(args.id);
    return { data: situation, render: () => renderSituation(situation) };
  },
});

const rename = defineCommand({
  name: 'rename',
  description: "change a situation's id, name or treatment; its pairs follow",
  args: {
    from: situationArgument,
    id: argument('[new-id]', 'its id from now on (default: the same)'),
  },
  flags: {
    name: flag('--name <text>', 'its new name'),
    treatment: treatmentFlag('its new treatment'),
  },
  run({ args: { from, id }, options: { name, treatment }, folder }) {
    if ((id ?? name ?? treatment) === undefined) {
      const hint = 'Give a new id, --name or --treatment.';
      throw new InputError({ message: `nothing to change in "${from}"`, hint });
    }
    const edit = renameSituation(openDataset(folder), from, { id, name, treatment });
    const to = edit.situation;
    return reportEdit(edit, to === from ? `Saved ${from}.` : `Renamed ${from} to ${to}.`);
  },
});

const merge = defineCommand({
  name: 'merge',
  description: 'merge situations into another; their pairs follow',
  args: { ids: argument('<situation...>', 'the situations to remove') },
  flags: { into: required(flag('--into <situation>', 'the situation that remains')) },
  run({ args: { ids }, options: { into }, dataset }) {
    const edit = mergeSituations(dataset, ids, into);
    return reportEdit(edit, `Merged ${ids.join(', ')} into ${into}.`);
  },
});

const split = defineCommand({
  name: 'split',
  description: 'make a new situation from part of one',
  args: { from: situationArgument, id: argument('<new-id>', "the new one's id") },
  flags: {
    pairs: repeatableFlag('--pair <pair>', 'a pair, or a glob of pairs, that moves to the new one'),
    name: flag('--name <text>', "the new one's name (default: from its id)"),
    treatment: treatmentFlag("the new one's treatment (default: the same)"),
  },
  run({ args: { from, id }, options: { name, treatment, pairs = [] }, dataset }) {
    const edit = splitSituation(dataset, from, { id, name, treatment, pairs });
    return reportEdit(edit, `Split ${id} from ${from}.`);
  },
});

function reportEdit(edit: TaxonomyEdit, summary: string): CommandResult {
  return {
    data: edit,
    render: () => [
      `${summary} ${edit.pairs.length ? `Now in ${edit.situation}:` : 'No pair.md changed.'}`,
      ...edit.pairs.map((id) => `  ${id}`),
      ...edit.warnings.map((warning) => styled('yellow', warning)),
    ],
  };
}

export const taxonomyCommand = defineCommand({
  name: 'taxonomy',
  description: 'list, show and edit the situations',
  subcommands: [list, show, rename, merge, split],
});
