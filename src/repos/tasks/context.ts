// What a task finder works with: the repository's files, its test commands, and sandboxes of its base.
import { readProject } from '../../checks/project-files.js';
import type { Project } from '../../code/project.js';
import { guessTestCommand } from '../../code/test-suite.js';
import type { Dataset } from '../../dataset/dataset.js';
import { loadRepo, type Repo } from '../../dataset/repo.js';
import { runTestsIn, type TestRun } from '../../episodes/project-tests.js';
import { countOccurrences } from '../../platform/collections.js';
import { toExecLimits } from '../../sandbox/commands.js';
import { withSandbox, type Sandbox, type SandboxOptions } from '../../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../../sandbox/sandboxes.js';
import { openBaseWorkspace, runBaseTests } from '../baseline.js';
import { findFamily, formatTestCommand, listTestFiles, type Family } from './test-commands.js';

/** Runs shell text under `set -e`, and reads the outcomes of any tests that it runs. */
export type Run = (command: string, seconds?: number) => Promise<TestRun>;

export interface TaskContext {
  dataset: Dataset;
  repo: Repo;
  options: SandboxOptions;
  /** The workspace as an agent would get it from a pair with no fixtures. */
  project: Project;
  /** The language of most files. TypeScript counts as `javascript`. */
  language?: Family;
  suiteCommand?: string;
  /** The tracked files in that language that hold tests. */
  testFiles: string[];
  /** The command that runs one test file. Give its `text` if the task changes which tests it has. */
  testCommand: (path: string, text?: string) => string;
  /** Runs a command in a fresh sandbox. */
  run: Run;
  /** Opens one sandbox for many commands, each of which sees what the earlier ones left. */
  withSandbox: <T>(use: (run: Run, sandbox: Sandbox) => Promise<T>) => Promise<T>;
  /** The whole suite's result on the untouched workspace. It is run once, on first use. */
  runSuite: () => Promise<TestRun | undefined>;
}

/** Builds the repository unless it is cached. Pass `sandboxes` to share them with other work. */
export async function openTaskContext(
  dataset: Dataset,
  name: string,
  given: ExecutionOptions & { sandboxes?: Sandboxes } = {},
): Promise<TaskContext> {
  const repo = loadRepo(dataset, name);
  const sandboxes = given.sandboxes ?? new Sandboxes(dataset, given);
  const { options } = sandboxes;
  const { limits, signal } = options;
  const workspace = await openBaseWorkspace(repo, sandboxes);
  const project = await readProject(repo, workspace, signal);
  const [language] = countOccurrences(
    [...project.tracked].flatMap((path) => findFamily(path) ?? []),
  ).keys();
  const suiteCommand = repo.spec.test?.trim() ?? guessTestCommand(project);

  const open: TaskContext['withSandbox'] = (use) =>
    withSandbox(workspace, signal, (sandbox) => {
      const runHere: Run = (command, seconds = limits.script_seconds) =>
        runTestsIn(sandbox, command, toExecLimits(seconds, limits));
      return use(runHere, sandbox);
    });
  const run: Run = (command, seconds) => open((runHere) => runHere(command, seconds));
  let suite: Promise<TestRun> | undefined;
  return {
    dataset,
    repo,
    options,
    project,
    language,
    suiteCommand,
    testFiles: listTestFiles(project).filter((path) => findFamily(path) === language),
    testCommand: (path, text) => formatTestCommand(project, suiteCommand ?? '', path, text),
    run,
    withSandbox: open,
    runSuite: async () =>
      suiteCommand ? (suite ??= runBaseTests(repo, sandboxes, suiteCommand)) : undefined,
  };
}
