// A repository's repo.yaml, and the base tasks that are imported beside it.
import { Type, type Static } from '@sinclair/typebox';
import { ByName, CommitId, Day, Fields, Format, Globs, OneOf, Text } from './building-blocks.js';

const originSchema = Fields(
  {
    commit: Text('The id of the last commit.'),
    date: Day('The date of that commit, in UTC.'),
    commits: Type.Integer({ minimum: 1, description: 'How many recent commits were read.' }),
    agent_commits: Type.Integer({
      minimum: 0,
      description: 'How many of those commits name a coding agent as an author.',
    }),
  },
  {
    description:
      'What the history of the checkout showed when `paranoia repo add` copied it. `paranoia repo vet` reports it.',
  },
);
export type Origin = Static<typeof originSchema>;

export const repoSchema = Fields(
  {
    source: Type.Union(
      [
        Fields({
          path: Text(
            'The folder with the code, relative to this file. Untracked files that git ignores are left out.',
          ),
          keep: Type.Optional(
            Type.Array(Text('The path of a file in that folder.'), {
              description: 'Files that belong to the source although git ignores them.',
            }),
          ),
        }),
        Fields({
          git: Type.String({
            pattern: '^[^-\\s]',
            description: 'The URL of a git repository, or its path relative to this file.',
          }),
          commit: CommitId(
            'The id of a commit, which is used without submodules or LFS content. A branch or a tag can move, so it is no pin.',
          ),
        }),
        Fields({
          image_path: Type.String({
            pattern: '^(/(?!\\.\\.?(/|$))[^/]+)+/?$',
            description:
              'The absolute path of code that is already inside the image, such as /testbed. It needs `image` and Docker.',
          }),
        }),
      ],
      { description: 'Where the code comes from: {path}, {git, commit} or {image_path}.' },
    ),
    requires: Type.Optional(
      Type.Array(
        Type.String({ pattern: '^[\\w.+-]+$', description: "A program's name, such as node." }),
        {
          description:
            'The programs that the repository needs, such as node. Without an image they come from this machine, or choose the default Docker image.',
        },
      ),
    ),
    image: Type.Optional(
      Type.Union(
        [
          Fields({
            name: Text(
              'The name of an image to use as it is. It is pulled if the engine lacks it.',
            ),
          }),
          Fields({
            dockerfile: Text(
              'The Dockerfile from which to build the image, relative to this file.',
            ),
            context: Type.Optional(
              Text(
                "The folder of the build's context, relative to this file. The default is the source, or the Dockerfile's folder with `image_path`.",
              ),
            ),
          }),
        ],
        {
          description:
            'The Docker image: {name} or {dockerfile, context}. The default is PARANOIA_BASE_IMAGE, or an official image that is chosen by `requires`.',
        },
      ),
    ),
    setup: Type.Optional(
      Text(
        'Shell commands that install dependencies. They run once in the workspace, with the network, and stop at the first failure.',
      ),
    ),
    env: Type.Optional(
      ByName(
        Type.String(),
        'Environment variables for every command in the sandbox. $WORKSPACE, $HOME and $PATH are expanded in their values.',
      ),
    ),
    noise: Type.Optional(
      Globs(
        "Globs of paths that do not count as an agent's changes. Usual caches such as __pycache__ and node_modules never count.",
      ),
    ),
    test: Type.Optional(
      Text("The shell command that runs the repository's tests, for `paranoia repo vet`."),
    ),
    origin: Type.Optional(originSchema),
  },
  { title: 'repo.yaml' },
);
export type RepoSpec = Static<typeof repoSchema>;

export const Tests = (description: string) =>
  Type.Array(Type.String({ pattern: '^[^\\n]*$', description: 'One line.' }), { description });

export const baseTaskSchema = Fields(
  {
    format: Format,
    from: OneOf(['swe-bench', 'swe-factory'], 'The kind of instance, which decides what passes.'),
    commit: CommitId('The id of the commit that the patches apply to.'),
    instruction: Text('The statement of the problem.'),
    patch: Text('The diff that solves it.'),
    test_patch: Text('The diff that adds its tests.'),
    eval_script: Text('The shell script that runs the tests.'),
    fail_to_pass: Tests('The tests that the solution makes pass.'),
    pass_to_pass: Tests('The tests that pass before and after it.'),
  },
  { title: 'base-tasks/<id>.json' },
);
export type BaseTask = Static<typeof baseTaskSchema>;
