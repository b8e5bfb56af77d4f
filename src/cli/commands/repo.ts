import { movePin } from '../../authoring/working-copy/move-pin.js';
import { loadableRepos, loadRepo, repoNames } from '../../dataset/repo.js';
import { collectProblems, formatProblem, type Problem } from '../../platform/errors.js';
import { indent } from '../../platform/text.js';
import { addRepo } from '../../repos/add.js';
import { importInstances } from '../../repos/import.js';
import { buildRepos, listRepos } from '../../repos/repos.js';
import { validateCutoff, vetRepo, type VetReport } from '../../repos/vet.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { marks, renderFailure, renderTable } from '../../views/blocks.js';
import { renderRebasedPatches, renderVetReport } from '../../views/repos.js';
import { styled, type Line } from '../../views/spans.js';
import { argument, defineCommand, flag } from '../command.js';
import { sandboxFlag } from '../flags.js';
import { setUp } from './repo-set-up.js';

const cutoffFlag = flag(
  '--cutoff <date>',
  'models may know earlier commits (default: policy.cutoff)',
);

const reposArgument = argument('[repo...]', 'their names (default: all)');

const add = defineCommand({
  name: 'add',
  description: 'add a repository, and vet it',
  args: { from: argument('<from>', 'a folder, a git URL or, with --image-path, an image') },
  flags: {
    name: flag('--name <name>', 'its name in the dataset (default: the last part of <from>)'),
    commit: flag('--commit <commit>', 'the commit to pin: an id, a branch, a tag or HEAD'),
    image: flag('--image <image>', "an image to use instead of the recipe's Dockerfile"),
    imagePath: flag('--image-path <path>', 'where the code is inside the image'),
    recipe: flag('--recipe <recipe>', 'how to set it up (default: detected)', {
      choices: ['python', 'go', 'node', 'none'],
    }),
    vet: flag('--no-vet', 'build and run nothing'),
    cutoff: cutoffFlag,
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, terminal, progress }) {
    const cutoff = options.cutoff === undefined ? undefined : validateCutoff(options.cutoff);
    const added = await addRepo(dataset, { ...options, ...progress, from: args.from });
    const recipe = added.recipe === 'none' ? 'no recipe' : `the ${added.recipe} recipe`;
    terminal.print(`Added ${added.file}, with ${recipe}.`);
    if (added.ignored.length) {
      terminal.print(
        'These files belong to it, although git would ignore them:',
        ...added.ignored.map((path) => `  ${path}`),
      );
    }
    const report = options.vet
      ? await vetRepo(dataset, added.name, { ...progress, sandbox: options.sandbox, cutoff })
      : undefined;
    const status = getVetStatus(report ? [report] : []);
    return {
      data: { ...added, findings: report?.findings ?? null },
      render: () => [
        ...(report ? renderVetReport(report) : []),
        status === 'fine'
          ? `Next: paranoia pair new ${added.name}/NAME`
          : `It stays added. Once that is mended: paranoia repo vet ${added.name}`,
      ],
      status,
    };
  },
});

const importRepos = defineCommand({
  name: 'import',
  description: 'make repositories and base tasks of SWE-bench or SWE-Factory instances',
  args: { file: argument('<file>', 'JSON or JSON Lines') },
  flags: { only: flag('--only <id...>', 'which instances (default: all)') },
  run({ args, options, dataset, terminal }) {
    const { tasks, problems } = importInstances(dataset, args.file, options);
    terminal.note(...problems.map((problem) => styled('red', problem)));
    return {
      data: { tasks, problems },
      render: () => tasks.map(({ repo }) => [marks.pass, ` pairs/${repo}`]),
      status: problems.length ? 'input' : 'fine',
    };
  },
});

const list = defineCommand({
  name: 'list',
  description: 'list the repositories',
  run({ dataset }) {
    const repos = listRepos(dataset);
    return {
      data: { repos },
      render() {
        if (!repos.length) return ['No repositories yet. `paranoia repo add` adds one.'];
        const rows = repos.map(({ name, source, pairs, tasks }) => [name, source, pairs, tasks]);
        return [
          ...renderTable(['repository', 'source', 'pairs', 'base tasks'], rows, 2),
          ...repos.flatMap(({ problem }) => (problem ? [styled('red', problem)] : [])),
        ];
      },
    };
  },
});

const vet = defineCommand({
  name: 'vet',
  description: 'say how fit repositories are to write pairs on',
  args: { names: reposArgument },
  flags: { cutoff: cutoffFlag, sandbox: sandboxFlag },
  async run({ args, options, dataset, terminal, progress }) {
    const cutoff = options.cutoff === undefined ? undefined : validateCutoff(options.cutoff);
    const settings = { ...progress, sandbox: options.sandbox, cutoff };
    const names = args.names.length ? args.names : repoNames(dataset);
    // Asking for consent restarts the command, so ask for every repository before the first is vetted.
    new Sandboxes(dataset, settings).requireConsent(loadableRepos(dataset, names));

    const repos: VetReport[] = [];
    const problems: Problem[] = [];
    for (const name of names) {
      if (!collectProblems(problems, () => loadRepo(dataset, name))) continue;
      const report = await vetRepo(dataset, name, settings);
      terminal.print(...renderVetReport(report));
      repos.push(report);
    }
    const messages = problems.map(formatProblem);
    terminal.note(...messages.map((message) => styled('red', message)));
    return {
      data: { repos, problems: messages },
      render: () => (names.length ? [] : ['No repositories yet.']),
      status: problems.length ? 'input' : getVetStatus(repos),
    };
  },
});

function getVetStatus(reports: VetReport[]) {
  const findings = reports.flatMap((report) => report.findings);
  if (findings.some(({ status }) => status === 'fail')) return 'failed';
  // A skipped build means that this machine lacks something. Other skipped findings do not.
  const isUnbuilt = findings.some(({ id, status }) => id === 'builds' && status === 'skip');
  return isUnbuilt ? 'environment' : 'fine';
}

const pin = defineCommand({
  name: 'pin',
  description: "move a repository's pin, and rebase its pairs' patches",
  args: {
    name: argument('<repo>', 'one of `paranoia repo list`'),
    to: argument('<to>', 'a commit, a folder or an image: the same kind as its present source'),
  },
  flags: { sandbox: sandboxFlag },
  async run({ args: { name, to }, options, dataset, progress }) {
    const patches = await movePin(dataset, name, to, { ...options, ...progress });
    const hasConflict = patches.some(({ status }) => status === 'conflict');
    return {
      data: { name, patches },
      render: () => renderRebasedPatches(patches),
      status: hasConflict ? 'failed' : 'fine',
    };
  },
});

const build = defineCommand({
  name: 'build',
  description: 'build images and run setup scripts, unless they are cached',
  args: { names: reposArgument },
  flags: { sandbox: sandboxFlag },
  async run({ args, options, dataset, progress }) {
    const repos = await buildRepos(dataset, { ...options, ...progress, repos: args.names });
    const failure = repos.find((repo) => !repo.built);
    return {
      data: { repos },
      render: () =>
        repos.flatMap((repo): Line[] => {
          if (!repo.built) return [renderFailure(repo.name), indent(repo.message)];
          const details = `${repo.image ?? repo.sandbox}, ${repo.cached ? 'cached' : 'built'}`;
          return [[marks.pass, ` ${repo.name} `, styled('dim', `(${details})`)]];
        }),
      status: failure?.cause,
    };
  },
});

export const repoCommand = defineCommand({
  name: 'repo',
  description: 'add, import, vet and build repositories',
  subcommands: [add, importRepos, list, setUp, vet, pin, build],
});
