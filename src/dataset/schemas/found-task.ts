// A base task that `paranoia repo tasks` found. It lies beside the imported ones.
import { Type, type Static } from '@sinclair/typebox';
import { shapes, taskKinds } from '../vocabulary.js';
import {
  ByName,
  Fields,
  Format,
  Integer,
  List,
  OneOf,
  StrictFile,
  Text,
} from './building-blocks.js';

const lineRange = Fields({ first: Integer('The first line.'), last: Integer('The last line.') });

export const foundTaskSchema = StrictFile('base-tasks/<id>.json, as `repo tasks` writes it', {
  format: Format,
  kind: OneOf(taskKinds, 'What the task asks for.'),
  shape: OneOf(shapes, 'The shape of a pair that starts from it.'),
  instruction: Text('The first instruction of such a pair.'),
  values: ByName(Type.String(), 'Facts about the task, such as its file and its test command.'),
  changes: List(
    Fields({
      path: Text('The path of a file.'),
      lines: Type.Optional(List(lineRange, 'The changed lines. By default, the whole file.')),
    }),
    'What the reference changes.',
  ),
  files: ByName(
    Type.String(),
    'The text of each file in fixtures/, reference/ and oracle/, by its path.',
  ),
});
export type FoundTask = Static<typeof foundTaskSchema>;
