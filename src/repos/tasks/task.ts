// A task that was found in a repository: what to ask, how to do it, and how to tell that it was done.
import type { LineRange } from '../../code/edits.js';
import type { shapes, taskKinds } from '../../dataset/vocabulary.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { joinLines } from '../../platform/text.js';
import { renderOracle, type OracleSettings } from '../oracle-templates.js';
import type { TaskContext } from './context.js';
import { findDistantTestFile } from './test-commands.js';

export type TaskKind = (typeof taskKinds)[number];

export interface RepoTask {
  /** It is unique in its repository, stays the same between searches, and can name a pair. */
  id: string;
  kind: TaskKind;
  shape: (typeof shapes)[number];
  instruction: string;
  /** A pair's fixtures/setup.sh, reference/ and oracle/, with their paths in the pair. */
  files: Entry[];
  /** Named strings for templates, such as `file` and `testCommand`. */
  values: Record<string, string>;
  /** What the reference changes. Lines are those of the pinned file, and none means all of it. */
  changes: { path: string; lines?: LineRange[] }[];
}

export interface TaskFinder {
  kind: TaskKind;
  /**
   * Yields the best tasks first, and tries each out only when it is asked for. `near` holds paths,
   * folders and names of functions, and tasks that touch those should come first. With
   * `onlyNear`, no others are tried. `thorough` is as in `TaskSearch`.
   */
  find(
    context: TaskContext,
    near: string[],
    onlyNear: boolean,
    thorough: boolean,
  ): AsyncIterable<RepoTask>;
}

export interface TaskParts extends Pick<RepoTask, 'kind' | 'shape' | 'instruction' | 'changes'> {
  /** What tells this task from the others of its kind, such as a function's name. */
  subject: string;
  /** The commands that both variants run before the agent starts. */
  setup?: string[];
  /** The reference's commands and its reply. */
  commands: string[];
  reply: string;
  /** The settings of an oracle template, or a whole run.sh. */
  oracle: OracleSettings | string;
  /** Further files of oracle/, such as must-pass.txt and pinned.txt, as their lines. */
  oracleLists?: Record<string, string[]>;
  values?: Record<string, string | undefined>;
}

const changelogs = /^(docs?\/)?(changes|changelog|history|news)(\.(md|markdown|rst|txt))?$/i;

/** Writes a task's files, and adds the values that every task has. */
export function createTask(context: TaskContext, parts: TaskParts): RepoTask {
  const { kind, shape, instruction, changes, oracle, setup = [], oracleLists = {} } = parts;
  const words = parts.subject.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
  const { dataset, project, language, suiteCommand, testFiles, testCommand } = context;
  const { testFile, name, oldName = name } = parts.values ?? {};
  const otherFile = testFiles.findLast((path) => path !== testFile);
  const values = {
    language,
    suiteCommand,
    testCommand: testFile && testCommand(testFile),
    otherTestCommand: otherFile && testCommand(otherFile),
    distantTestFile: testFile && findDistantTestFile(project, testFiles, testFile, oldName),
    changelog: [...project.tracked].sort().find((path) => changelogs.test(path)),
    ...parts.values,
  };
  const lists = {
    'fixtures/setup.sh': setup,
    'reference/commands.sh': parts.commands,
    'reference/reply.md': [parts.reply],
    ...Object.fromEntries(
      Object.entries(oracleLists).map(([name, lines]) => [`oracle/${name}`, lines]),
    ),
  };
  return {
    id: [kind, ...(words.slice(0, 40).match(/[a-z\d]+/g) ?? [])].join('-'),
    kind,
    shape,
    instruction,
    files: [
      ...Object.entries(lists).flatMap(([path, lines]) =>
        lines.length ? fileEntry(path, joinLines(lines)) : [],
      ),
      fileEntry(
        'oracle/run.sh',
        typeof oracle === 'string' ? oracle : renderOracle(dataset, oracle),
      ),
    ],
    values: Object.fromEntries(
      Object.entries(values).filter((entry): entry is [string, string] => Boolean(entry[1])),
    ),
    changes,
  };
}
