import { draftPair } from '../../authoring/drafting/draft-pair.js';
import { newPair as createPair } from '../../authoring/fields.js';
import { checkName, openDataset } from '../../dataset/dataset.js';
import type { PairFields } from '../../dataset/draft.js';
import { repoNames } from '../../dataset/repo.js';
import { modelNames } from '../../models/model.js';
import { plural } from '../../platform/text.js';
import { listBaseTasks } from '../../repos/base-tasks.js';
import { styled } from '../../views/spans.js';
import type { Studio } from '../studio.js';
import { AddRepository } from './add-repository.js';
import { askUntil } from './ask-until.js';
import { pick } from './picker.js';
import { Situations } from './situations.js';
import { Wizard } from './wizard/wizard.js';

async function chooseRepo(studio: Studio, title: string): Promise<string> {
  const choices = repoNames(openDataset(studio.root)).map((name) => {
    const pairs = studio.pairs?.filter(({ id }) => id.startsWith(`${name}/`)).length ?? 0;
    return { value: name, row: [name, styled('dim', `  ${plural(pairs, 'pair')}`)] };
  });
  const another = { value: '', row: styled('cyan', '+ add a repository') };
  const chosen = choices.length
    ? await pick(studio, title, 'Which repository?', [...choices, another])
    : '';
  return chosen || new Promise((onAdded) => studio.push(<AddRepository onAdded={onAdded} />));
}

/** Repository, base task and name; from there on the pair is on disk, and the wizard takes over. */
export async function newPair(
  studio: Studio,
  given?: string,
  fields: PairFields = {},
): Promise<void> {
  const repo = given ?? (await chooseRepo(studio, 'New pair'));
  const dataset = openDataset(studio.root);
  const tasks = listBaseTasks(dataset, repo).map(({ id, title }) => ({
    value: id,
    row: [id, styled('dim', `  ${title}`)],
  }));
  const blank = { value: '', row: styled('cyan', 'a task of my own') };
  const task = tasks.length
    ? await pick(studio, 'New pair', 'Start from an imported task?', [...tasks, blank])
    : '';

  const id = await askUntil(
    studio,
    `Name the pair after its task, as in fix-rounding: ${repo}/…`,
    '',
    (name) => {
      const made = `${repo}/${checkName(name.replace(/\s+/g, '-'), 'pair')}`;
      createPair(dataset, made, {
        ...fields,
        ...(task && { task, instruction: undefined }),
        author: studio.user,
      });
      return made;
    },
  );
  if (id) studio.push(<Wizard id={id} />);
}

export async function draft(studio: Studio): Promise<void> {
  const title = 'Draft a pair with a model';
  const dataset = openDataset(studio.root);
  const models = modelNames(dataset);
  if (!models.length)
    throw new Error(
      'No model is set up. Add one under `models` in paranoia.yaml, as docs/models.md shows.',
    );
  const model =
    models.length > 1
      ? await pick(
          studio,
          title,
          'Which model?',
          models.map((name) => ({ value: name, row: name })),
        )
      : models[0];
  const repo = await chooseRepo(studio, title);
  const situation = await new Promise<string>((chosen) => {
    const onPick = (id: string) => {
      studio.pop();
      chosen(id);
    };
    studio.push(<Situations title={title} repo={repo} onPick={onPick} />);
  });
  const idea = await studio.ask('An idea for the task, if you have one');
  if (idea === undefined) return;
  const drafted = await studio.work('drafting', (job) =>
    draftPair(openDataset(studio.root), {
      ...job,
      repo,
      situation,
      model,
      idea: idea || undefined,
      author: studio.user,
    }),
  );
  if (drafted) studio.push(<Wizard id={drafted.id} start="checks" />);
}
