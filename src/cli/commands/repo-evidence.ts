// The command that lists the facts of repositories, and shows the E− of one: repo evidence.
import { listEvidence, previewEvidence } from '../../authoring/found-evidence.js';
import { repoNames } from '../../dataset/repo.js';
import { InputError } from '../../platform/errors.js';
import { renderEvidenceList, renderEvidencePreview } from '../../views/evidence.js';
import { argument, defineCommand, flag } from '../command.js';
import { sandboxFlag } from '../flags.js';

export const floorFlags = {
  below: flag(
    '--below <version>',
    "for a version floor: the version that the task's feature needs",
  ),
  file: flag(
    '--file <path>',
    'for a version floor: the file that the task edits, which E− exempts',
  ),
};

export const repoEvidenceCommand = defineCommand({
  name: 'evidence',
  description: 'list the facts that repositories state, or show the E− of one',
  args: { words: argument('[repo...]', "their names (default: all), or one name and a fact's id") },
  flags: {
    situation: flag('--situation <id>', 'only the facts of this situation'),
    ...floorFlags,
    sandbox: sandboxFlag,
  },
  async run({ args: { words }, options, dataset, progress }) {
    const settings = { ...options, ...progress };
    // A fact's id has a slash, and a repository's name has none.
    if (words.some((word) => word.includes('/'))) {
      const [repo = '', id, ...rest] = words;
      if (id === undefined || rest.length || repo.includes('/')) {
        const hint = 'For example: paranoia repo evidence REPO ci/tests';
        throw new InputError({ message: "give one repository, and then one fact's id", hint });
      }
      const preview = await previewEvidence(dataset, repo, id, settings);
      return { data: { repo, ...preview }, render: () => renderEvidencePreview(repo, preview) };
    }
    const repos = [];
    for (const name of words.length ? words : repoNames(dataset))
      repos.push({ name, facts: await listEvidence(dataset, name, settings) });
    const data = { repos };
    return { data, render: () => renderEvidenceList(data.repos) };
  },
});
