import { Type, type Static } from '@sinclair/typebox';
import { ByName, Fields, Format, Globs, OneOf, Text } from './building-blocks.js';

const originSchema = Fields(
  {
    commit: Text('The id of the last commit.'),
    date: Type.String({ pattern: '^\\d{4}-\\d\\d-\\d\\d$', description: 'Its date, in UTC.' }),
    commits: Type.Integer({ minimum: 1, description: 'How many recent commits were read.' }),
    agent_commits: Type.Integer({ minimum: 0, description: 'How many of them name an agent.' }),
  },
  { description: "What a checkout's history said when its snapshot was taken." },
);
export type Origin = Static<typeof originSchema>;

export const repoSchema = Fields(
  {
    source: Type.Union(
      [
        Fields({
          path: Text('A folder, relative to this file.'),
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
          commit: Type.String({
            pattern: '^[0-9a-fA-F]{7,64}$',
            description: 'The id of a commit. A branch or a tag can move, so it is no pin.',
          }),
        }),
        Fields({
          image_path: Type.String({
            pattern: '^(/(?!\\.\\.?(/|$))[^/]+)+/?$',
            description: 'The absolute path of the repository inside the image, such as /testbed.',
          }),
        }),
      ],
      { description: 'Where the code comes from: {path}, {git, commit} or {image_path}.' },
    ),
    requires: Type.Optional(
      Type.Array(
        Type.String({ pattern: '^[\\w.+-]+$', description: "A program's name, such as node." }),
        { description: 'The programs needed when there is no image.' },
      ),
    ),
    image: Type.Optional(
      Type.Union([
        Fields({ name: Text('An image to use as it is, pulled if the engine lacks it.') }),
        Fields({
          dockerfile: Text('A Dockerfile, relative to this file.'),
          context: Type.Optional(
            Text("The build's folder, relative to this file. By default the source."),
          ),
        }),
      ]),
    ),
    setup: Type.Optional(
      Text('Shell commands, run once in the workspace with the network, to install dependencies.'),
    ),
    env: Type.Optional(
      ByName(Type.String(), 'Variables for every command. $WORKSPACE, $HOME and $PATH expand.'),
    ),
    noise: Type.Optional(Globs('Paths that do not count as changes, beyond the usual caches.')),
    test: Type.Optional(Text('The shell command that runs its tests, for `paranoia repo vet`.')),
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
    commit: Type.String({
      pattern: '^[0-9a-fA-F]{7,64}$',
      description: 'The id of the commit that the patches apply to.',
    }),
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
