// The questions that come before the wizard: which repository, which task, and what name.
import { useState } from 'react';
import { draftPair, type DraftOptions } from '../../../authoring/drafting/draft-pair.js';
import { newPair } from '../../../authoring/fields.js';
import { checkName, type Dataset } from '../../../dataset/dataset.js';
import type { PairFields } from '../../../dataset/draft.js';
import { repoNames } from '../../../dataset/repo.js';
import { modelNames } from '../../../models/model.js';
import { plural } from '../../../platform/text.js';
import { addRepo } from '../../../repos/add.js';
import { listBaseTasks } from '../../../repos/base-tasks.js';
import { recipeNames } from '../../../repos/recipes.js';
import { renderDraft } from '../../../views/drafting.js';
import { styled } from '../../../views/spans.js';
import { choiceField, Form, useForm, useTextFields } from '../../components/form.js';
import { pick, pickName } from '../../components/picker.js';
import { openPage, Screen } from '../../components/screen.js';
import { useDataset, useStudio } from '../../hooks.js';
import type { Studio } from '../../studio.js';
import { parseTypedPath } from '../../text-buffer.js';
import { openWizard } from '../wizard/wizard.js';
import { Taxonomy } from './taxonomy.js';

/** Creates a pair on disk, with any `fields` filled in, and opens it in the wizard. */
export async function startNewPair(
  studio: Studio,
  givenRepo?: string,
  fields: PairFields = {},
): Promise<void> {
  const repo = givenRepo ?? (await chooseRepository(studio, 'New pair'));
  const dataset = studio.openDataset();
  const task = await chooseBaseTask(studio, dataset, repo);
  const question = `Name the pair after its task, as in fix-rounding: ${repo}/…`;
  const created = await studio.askUntilValid(question, '', (name) => {
    const id = `${repo}/${checkName(name.replace(/\s+/g, '-'), 'pair')}`;
    // An imported task brings its own instruction.
    const fromTask = task ? { task, instruction: undefined } : {};
    newPair(dataset, id, { ...fields, ...fromTask, author: studio.user });
    return id;
  });
  if (created) openWizard(studio, created);
}

export async function chooseDrafter(studio: Studio, title: string): Promise<string> {
  const models = modelNames(studio.openDataset());
  if (!models.length) {
    throw new Error(
      'No model is set up. Add one under `models` in paranoia.yaml, as docs/install.md shows.',
    );
  }
  return pickName(studio, title, 'Which model?', models);
}

/** Has a model draft a pair, and opens the pair's checks. */
export async function draftNewPair(studio: Studio): Promise<void> {
  const title = 'Draft a pair with a model';
  const model = await chooseDrafter(studio, title);
  const repo = await chooseRepository(studio, title);
  const situation = await new Promise<string>((resolve) => {
    function onPick(id: string): void {
      studio.pop();
      resolve(id);
    }
    studio.push(<Taxonomy title={title} repo={repo} onPick={onPick} />);
  });
  const idea = await studio.ask('An idea for the task, if you have one');
  if (idea === undefined) return;
  await runDraft(studio, { repo, situation, model, idea });
}

/** If findings are left, a page over the checks says why the model stopped. */
export async function runDraft(studio: Studio, request: DraftOptions): Promise<void> {
  const drafted = await studio.runJob('drafting', (job) =>
    draftPair(studio.openDataset(), { ...job, ...request, author: studio.user }),
  );
  if (!drafted) return;
  openWizard(studio, drafted.id, 'checks');
  if (drafted.stopped) openPage(studio, drafted.id, renderDraft(drafted));
}

async function chooseRepository(studio: Studio, title: string): Promise<string> {
  const choices = repoNames(studio.openDataset()).map((name) => {
    const pairs = studio.pairs?.filter(({ id }) => id.startsWith(`${name}/`));
    return {
      value: name,
      row: [name, styled('dim', pairs ? `  ${plural(pairs.length, 'pair')}` : '')],
    };
  });
  if (choices.length) {
    const another = { value: '', row: styled('cyan', '+ add a repository') };
    const chosen = await pick(studio, title, 'Which repository?', [...choices, another]);
    if (chosen) return chosen;
  }
  return new Promise((onAdded) => studio.push(<AddRepository onAdded={onAdded} />));
}

/** Resolves to the id of an imported task, or to an empty string for a task of the author's own. */
async function chooseBaseTask(studio: Studio, dataset: Dataset, repo: string): Promise<string> {
  const choices = listBaseTasks(dataset, repo).map(({ id, title }) => ({
    value: id,
    row: [id, styled('dim', `  ${title}`)],
  }));
  if (!choices.length) return '';
  const own = { value: '', row: styled('cyan', 'a task of my own') };
  return pick(studio, 'New pair', 'Start from an imported task?', [...choices, own]);
}

export function AddRepository({ onAdded }: { onAdded: (name: string) => void }) {
  const studio = useStudio();
  const dataset = useDataset();
  const { values, textField } = useTextFields({ from: '', name: '', commit: '', imagePath: '' });
  const recipeChoices = ['detect', ...recipeNames] as const;
  const [recipe, setRecipe] = useState<(typeof recipeChoices)[number]>('detect');

  async function add(): Promise<void> {
    if (!values.from.trim()) throw new Error('Say where the repository comes from.');
    const added = await studio.runJob('adding the repository', (job) =>
      addRepo(dataset, {
        ...job,
        from: parseTypedPath(values.from),
        name: values.name.trim() || undefined,
        commit: values.commit.trim() || undefined,
        imagePath: values.imagePath.trim() || undefined,
        recipe: recipe === 'detect' ? undefined : recipe,
      }),
    );
    if (!added) return;
    studio.pop();
    onAdded(added.name);
  }

  const fromHelp = 'A folder, which is copied; pypi:NAME or npm:NAME; a git URL; or an image.';
  const form = useForm([
    { ...textField('from', 'From', fromHelp), optional: false },
    {
      label: 'Add it',
      help: 'The fields below are rarely needed.',
      lines: [styled('dim', 'press enter')],
      hint: 'add',
      run: add,
    },
    textField('commit', 'Commit', 'For a git URL: the commit, branch or tag to pin.'),
    textField('imagePath', 'Image path', 'Where the code is inside an image, such as /testbed.'),
    textField('name', 'Name', 'Its name in the dataset. By default that of the folder or URL.'),
    {
      label: 'Recipe',
      help: 'How its dependencies are installed and its tests are run.',
      ...choiceField(recipe, recipeChoices, setRecipe),
    },
  ]);
  return (
    <Screen title="Add a repository" keys={form.keys}>
      <Form form={form} />
    </Screen>
  );
}
