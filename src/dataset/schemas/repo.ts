import { Type, type Static } from '@sinclair/typebox';
import { ByName, Fields, Globs, Text } from './building-blocks.js';

export const repoSchema = Fields(
  {
    source: Type.Union(
      [
        Fields({ path: Text('A folder, relative to this file.') }),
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
  },
  { title: 'repo.yaml' },
);
export type RepoSpec = Static<typeof repoSchema>;
