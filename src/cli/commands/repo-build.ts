import { openDataset } from '../../dataset/dataset.js';
import { indent } from '../../platform/text.js';
import { buildRepos } from '../../repos/build.js';
import { marks } from '../../views/blocks.js';
import { styled, type Line } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

export default async function repoBuild(invocation: Invocation<ExecutionFlags>) {
  const { args, folder, terminal } = invocation;
  const repos = await buildRepos(openDataset(folder), { ...execution(invocation), repos: args });
  terminal.result({ repos }, () =>
    repos.flatMap((repo): Line[] => {
      if (!repo.built) return [[marks.fail, ` ${repo.name}`], indent(repo.message)];
      const how = `${repo.image ?? repo.sandbox}, ${repo.cached ? 'cached' : 'built'}`;
      return [[marks.pass, ` ${repo.name} `, styled('dim', `(${how})`)]];
    }),
  );
  const [cause] = repos.flatMap((repo) => (repo.built ? [] : [repo.cause]));
  return exitStatus[cause ?? 'fine'];
}
