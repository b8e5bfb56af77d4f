import { useState } from 'react';
import { addRepo } from '../../repos/add.js';
import { recipeNames } from '../../repos/recipes.js';
import { styled } from '../../views/spans.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { choiceField, useForm, type Field } from '../hooks/use-form.js';
import { useSize, useStudio } from '../studio.js';
import { typedPath } from './typed-path.js';

const recipes = ['detect', ...recipeNames] as const;

export function AddRepository({ onAdded }: { onAdded: (name: string) => unknown }) {
  const studio = useStudio();
  const dataset = useDataset();
  const [values, setValues] = useState({ from: '', name: '', commit: '', imagePath: '' });
  const [recipe, setRecipe] = useState<(typeof recipes)[number]>('detect');
  const text = (key: keyof typeof values) => ({
    text: values[key],
    save: (typed: string) => setValues({ ...values, [key]: typed }),
  });
  const given = (key: keyof typeof values) => values[key].trim() || undefined;

  async function add(): Promise<void> {
    if (!given('from')) throw new Error('Say where the repository comes from.');
    const added = await studio.work('adding the repository', (job) =>
      addRepo(dataset, {
        ...job,
        from: typedPath(values.from),
        name: given('name'),
        commit: given('commit'),
        imagePath: given('imagePath'),
        recipe: recipe === 'detect' ? undefined : recipe,
      }),
    );
    if (!added) return;
    studio.pop();
    await onAdded(added.name);
  }

  const fields: Field[] = [
    {
      label: 'From',
      help: 'A folder, a git URL, or an image. A folder is copied, and never written to.',
      ...text('from'),
    },
    {
      label: 'Add it',
      help: 'The fields below are rarely needed.',
      shows: [styled('dim', 'press enter')],
      verb: 'add',
      run: add,
    },
    {
      label: 'Commit',
      help: 'For a git URL: the commit, branch or tag to pin.',
      optional: true,
      ...text('commit'),
    },
    {
      label: 'Image path',
      help: 'For an image: where the code is inside it, such as /testbed.',
      optional: true,
      ...text('imagePath'),
    },
    {
      label: 'Name',
      help: 'Its name in the dataset. By default that of the folder or URL.',
      optional: true,
      ...text('name'),
    },
    {
      label: 'Recipe',
      help: 'How its dependencies are installed and its tests are run.',
      ...choiceField(recipe, recipes, setRecipe),
    },
  ];
  const form = useForm(fields, useSize());
  return <Frame title="Add a repository" body={() => form.draw('')} controls={[form.controls]} />;
}
