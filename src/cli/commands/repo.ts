import { movePin } from '../../authoring/working-copy/move-pin.js';
import { loadableRepos, loadRepo, repoNames } from '../../dataset/repo.js';
import { collectProblems, formatProblem, InputError, type Problem } from '../../platform/errors.js';
import { indent } from '../../platform/text.js';
import { addRepos, type AddEvent, type AddOutcome } from '../../repos/add-and-set-up.js';
import { importInstances } from '../../repos/import.js';
import { buildRepos, listRepos } from '../../repos/repos.js';
import { validateCutoff, vetRepo, type VetReport } from '../../repos/vet.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { marks, renderFailure, renderTable } from '../../views/blocks.js';
import {
  renderAddedRepo,
  renderRebasedPatches,
  renderSetUpOutcome,
  renderVetReport,
} from '../../views/repos.js';
import { styled, type Line } from '../../views/spans.js';
import { argument, defineCommand, flag } from '../command.js';
import { sandboxFlag } from '../flags.js';
import { repoEvidenceCommand } from './repo-evidence.js';
import { repoRepairCommand } from './repo-repair.js';
import { setUp } from './repo-set-up.js';
import { repoTasksCommand } from './repo-tasks.js';

const cutoffFlag = flag(
  '--cutoff <date>',
  'models may know earlier commits (default: policy.cutoff)',
);

const reposArgument = argument('[repo...]', 'their names (default: all)');

const add = defineCommand({
  name: 'add',
  description: 'add repositories, set them up and vet them',
  args: {
    from: argument(
      '<from...>',
      'folders, git URLs, pypi:NAME==VERSION, npm:NAME@VERSION or, with --image-path, images',
    ),
  },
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
  async run({ args: { from }, options, dataset, terminal, progress }) {
    const isSingle = from.length === 1;
    function onEvent(event: AddEvent): void {
      if (event.type === 'building') progress.onStep?.(`building ${event.name}`);
      if (event.type === 'testing') progress.onStep?.(`${event.name}: ${event.command.trim()}`);
      if (event.type === 'retrying') terminal.note(`${event.name}: trying again, ${event.reason}`);
      if (event.type === 'added') terminal.print(...renderAddedRepo(event));
      if (event.type !== 'finished') return;
      const { outcome } = event;
      if (!('error' in outcome)) terminal.print(...renderSetUpOutcome(outcome));
      else if (isSingle) throw outcome.error;
      else
        terminal.print(
          renderFailure(`${outcome.from} was not added`),
          indent(outcome.error.message),
        );
    }
    const outcomes = await addRepos(dataset, from, { ...options, ...progress, onEvent });
    const repos = outcomes.map((outcome) =>
      'error' in outcome ? { ...outcome, error: outcome.error.message } : outcome,
    );
    const unfit = outcomes.filter((outcome) => getAddStatus(outcome) !== 'fine');
    const fine = outcomes.find((outcome) => !unfit.includes(outcome));
    const names = unfit.map((outcome) => ('name' in outcome ? outcome.name : outcome.from));
    const summary = `${from.length - unfit.length} of ${from.length} are ${options.vet ? 'ready' : 'added'}.`;
    return {
      data: isSingle ? { ...repos[0] } : { repos },
      render: () => [
        ...(isSingle ? [] : [unfit.length ? `${summary} Failed: ${names.join(', ')}` : summary]),
        ...(fine && 'name' in fine ? [`Next: paranoia pair propose ${fine.name}`] : []),
      ],
      status: unfit.map(getAddStatus)[0],
    };
  },
});

function getAddStatus(outcome: AddOutcome) {
  if ('error' in outcome) return outcome.error instanceof InputError ? 'input' : 'environment';
  const status = getVetStatus([{ name: outcome.name, findings: outcome.findings ?? [] }]);
  // A project with no tests only gets a warning, unless it is a release, which can never gain any.
  const failure = outcome.set_up?.ok === false ? outcome.set_up.failure : undefined;
  const isUnfit = failure && (failure.step !== '' || outcome.source === 'release');
  return status === 'fine' && isUnfit ? 'failed' : status;
}

const importRepos = defineCommand({
  name: 'import',
  description:
    'make repositories and base tasks of SWE-bench, SWE-rebench, SWE-smith or SWE-Factory instances',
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
    to: argument(
      '<to>',
      'a commit, a version, a folder or an image: the same kind as its present source',
    ),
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
  subcommands: [
    add,
    importRepos,
    list,
    setUp,
    repoRepairCommand,
    vet,
    repoTasksCommand,
    repoEvidenceCommand,
    pin,
    build,
  ],
});
