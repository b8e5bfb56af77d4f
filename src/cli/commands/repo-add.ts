import { openDataset } from '../../dataset/dataset.js';
import { addRepo, type AddOptions } from '../../repos/add.js';
import { validateCutoff, vetRepo } from '../../repos/vet.js';
import { renderVetReport } from '../../views/repos.js';
import { execution, exitStatus, type Invocation } from '../invocation.js';
import { vetStatus, type VetFlags } from './repo-vet.js';

type Flags = VetFlags & Omit<AddOptions, 'from'> & { vet: boolean };

export default async function repoAdd(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
  const dataset = openDataset(folder);
  const cutoff = options.cutoff === undefined ? undefined : validateCutoff(options.cutoff);
  const how = execution(invocation);
  const added = await addRepo(dataset, { ...options, ...how, from: args[0] ?? '' });
  const recipe = added.recipe === 'none' ? 'no recipe' : `the ${added.recipe} recipe`;
  terminal.print(`Added ${added.file}, with ${recipe}.`);
  if (added.ignored.length) {
    terminal.print(
      'These files belong to it, although git would ignore them:',
      ...added.ignored.map((path) => `  ${path}`),
    );
  }
  const report = options.vet ? await vetRepo(dataset, added.name, { ...how, cutoff }) : undefined;
  const status = report ? vetStatus([report]) : exitStatus.fine;
  terminal.result({ ...added, findings: report?.findings ?? null }, () => [
    ...(report ? renderVetReport(report) : []),
    status === exitStatus.fine
      ? `Next: paranoia pair new ${added.name}/NAME`
      : `It stays added. Once that is mended: paranoia repo vet ${added.name}`,
  ]);
  return status;
}
