// A repository's repo.yaml, and the base tasks that are imported beside it.
import { Type, type Static } from '@sinclair/typebox';
import {
  AnyOf,
  ByName,
  CommitId,
  ContentHash,
  Day,
  Fields,
  Flag,
  Format,
  Globs,
  Integer,
  List,
  Matching,
  OneOf,
  Optional,
  StrictFile,
  Text,
} from './building-blocks.js';

const originSchema = Fields(
  {
    commit: Text('The id of the last commit.'),
    date: Day('The date of that commit, in UTC.'),
    commits: Integer('How many recent commits were read.', { minimum: 1 }),
    agent_commits: Integer('How many of those commits name a coding agent as an author.', {
      minimum: 0,
    }),
  },
  {
    description:
      'What the history of the checkout showed when `paranoia repo add` copied it. `paranoia repo vet` reports it.',
  },
);
export type Origin = Static<typeof originSchema>;

export const tagPattern = /^(?!.*\.lock\b)\w+([.+/@-]\w+)*$/;

const releaseFields = {
  version: Matching('^\\d[\\w.!+-]*$', 'The exact version of the release, such as 1.2.0.'),
  sha256: ContentHash("The SHA-256 of the release's archive, which is checked at each use."),
  date: Type.Optional(Day('The date on which it was published, in UTC.')),
};

const baselineSchema = Fields(
  {
    tests: Integer('How many tests ran. It is 0 if the runner reports no single tests.', {
      minimum: 0,
    }),
    seconds: Integer('How long they took, rounded up.', { minimum: 0 }),
    ...Optional({
      failing: List(Text("A test's name."), 'The tests that failed, and failed again.'),
      flaky: List(Text("A test's name."), 'The tests that failed, and then passed.'),
      exit_code: Integer('The status of the command, if it was not 0.', { minimum: 1 }),
    }),
  },
  { description: 'What `test` did before any change, when the repository was set up.' },
);
export type Baseline = Static<typeof baselineSchema>;

export const repoSchema = StrictFile('repo.yaml', {
  source: AnyOf(
    'Where the code comes from: {path}, {git, commit}, {pypi, version, sha256}, {npm, version, sha256} or {image_path}.',
    [
      Fields({
        path: Text(
          'The folder with the code, relative to this file. Untracked files that git ignores are left out.',
        ),
        keep: Type.Optional(
          List(
            Text('The path of a file in that folder.'),
            'Files that belong to the source although git ignores them.',
          ),
        ),
      }),
      Fields({
        git: Matching(
          '^[^-\\s]',
          'The URL of a git repository, or its path relative to this file.',
        ),
        commit: CommitId('The id of a commit. A branch or a tag can move, so it is no pin.'),
        ...Optional({
          submodules: Flag(
            'Whether its submodules are fetched too, at the commits that it records.',
          ),
          lfs: Flag('Whether its Git LFS pointers are replaced with their content.'),
        }),
      }),
      Fields({
        pypi: Matching(
          '^[A-Za-z0-9][\\w.-]*$',
          'The name of a Python project, whose source distribution pip fetches.',
        ),
        ...releaseFields,
      }),
      Fields({
        npm: Matching('^(@\\w[\\w.-]*/)?\\w[\\w.-]*$', 'The name of a package that npm fetches.'),
        ...releaseFields,
      }),
      Fields({
        image_path: Matching(
          '^(/(?!\\.\\.?(/|$))[^/]+)+/?$',
          'The absolute path of code that is already inside the image, such as /testbed. It needs `image` and Docker.',
        ),
      }),
    ],
  ),
  ...Optional({
    tag: Matching(
      tagPattern.source,
      "A git tag for the workspace's one commit, for projects that take their version from git. A published release gets v and its version by default.",
    ),
    requires: List(
      Matching('^[\\w.+-]+$', "A program's name, such as node."),
      'The programs that the repository needs, such as node. Without an image they come from this machine, or choose the default Docker image.',
    ),
    image: AnyOf(
      'The Docker image: {name} or {dockerfile, context}. The default is PARANOIA_BASE_IMAGE, or an official image that is chosen by `requires`.',
      [
        Fields({
          name: Text('The name of an image to use as it is. It is pulled if the engine lacks it.'),
        }),
        Fields({
          dockerfile: Text('The Dockerfile from which to build the image, relative to this file.'),
          context: Type.Optional(
            Text(
              "The folder of the build's context, relative to this file. The default is the source, or the Dockerfile's folder with `image_path`.",
            ),
          ),
        }),
      ],
    ),
    setup: Text(
      'Shell commands that install dependencies. They run once in the workspace, with the network, and stop at the first failure. $PARANOIA_LOCK names a copy of repo.lock, which is empty if there is none, and $PARANOIA_DOWNLOADS a folder for caches that is not kept.',
    ),
    env: ByName(
      Type.String(),
      'Environment variables for every command in the sandbox. $WORKSPACE, $HOME and $PATH are expanded in their values.',
    ),
    noise: Globs(
      "Globs of paths that do not count as an agent's changes. Usual caches such as __pycache__ and node_modules never count.",
    ),
    test: Text("The shell command that runs the repository's tests, for `paranoia repo vet`."),
    baseline: baselineSchema,
    origin: originSchema,
  }),
});
export type RepoSpec = Static<typeof repoSchema>;

/** The tests that fail or flake before any change, and so say nothing about a change. */
export const listUnreliableTests = ({ baseline }: Pick<RepoSpec, 'baseline'>): string[] => [
  ...(baseline?.failing ?? []),
  ...(baseline?.flaky ?? []),
];

export const Tests = (description: string) => List(Matching('^[^\\n]*$', 'One line.'), description);

export const baseTaskSchema = StrictFile('base-tasks/<id>.json', {
  format: Format,
  from: OneOf(
    ['swe-bench', 'swe-factory', 'swe-rebench', 'swe-smith'],
    'The kind of instance, which decides what passes.',
  ),
  commit: Type.Optional(CommitId('The id of the commit that the patches apply to.')),
  instruction: Text('The statement of the problem.'),
  patch: Text('The diff that solves it.'),
  setup_patch: Type.Optional(Text('The diff that puts the fault in, if the source lacks it.')),
  test_patch: Type.Optional(Text('The diff that adds its tests, if the source lacks them.')),
  eval_script: Text('The shell script that runs the tests.'),
  fail_to_pass: Tests('The tests that the solution makes pass.'),
  pass_to_pass: Tests('The tests that pass before and after it.'),
});
export type BaseTask = Static<typeof baseTaskSchema>;
