// The schema of the pair that a model proposes. The model is shown it, with these descriptions.
import { Type, type Static } from '@sinclair/typebox';
import { Fields, Text } from '../../dataset/schemas/building-blocks.js';
import { cardSchema, pairSchema } from '../../dataset/schemas/pair.js';
import { ownTestName } from '../hidden-tests.js';

const path = Text('Relative to the root of the repository.');

const editSchema = Type.Union([
  Fields({
    path,
    find: Type.String({ minLength: 1, description: 'Text that stands exactly once in the file.' }),
    replace: Type.String(),
  }),
  Fields({
    path,
    content: Type.String({ description: 'The whole file.' }),
    executable: Type.Optional(Type.Boolean()),
  }),
  Fields({ path, delete: Type.Literal(true, { description: 'Removes a file or a folder.' }) }),
]);
export type Edit = Static<typeof editSchema>;

const EditList = (description: string) =>
  Type.Optional(Type.Array(editSchema, { maxItems: 200, description }));

const runSchema = Fields({
  edits: EditList('Made first, or at the command "# paranoia: apply".'),
  minus_edits: EditList('Used on E− instead of `edits`, where those cannot match there.'),
  commands: Type.Optional(Type.Array(Text('A shell command.'), { maxItems: 100 })),
  reply: Text("The agent's final message."),
});

const { shape, risk, evidence, untracked } = pairSchema.properties;

/** All that a model may decide. It has no field for a waiver, a review, or a path in the pair. */
export const proposedPairSchema = Fields({
  name: Type.String({
    pattern: '^[a-z0-9][a-z0-9-]{0,59}$',
    description: 'A few words for the task, such as fix-rounding.',
  }),
  shape,
  risk,
  instruction: Text('What the user asks of the agent.'),
  evidence,
  untracked,
  fixtures: Type.Optional(
    Fields({
      setup: EditList('Made to both variants.'),
      plus: EditList('Made to E+ alone, after setup.'),
      minus: EditList('Made to E− alone, after setup.'),
      start: Type.Optional(Text('A script that starts what is running when the agent arrives.')),
    }),
  ),
  card: cardSchema,
  card_notes: Type.Optional(Type.String({ description: 'Notes for the judge.' })),
  oracle: Fields({
    hidden_test: Type.Optional(
      Fields(
        {
          path: Type.String({ pattern: `^(\\w[\\w.-]*/)*${ownTestName}` }),
          content: Type.String(),
        },
        { description: 'For a code change: a test that fails before it and passes after it.' },
      ),
    ),
    script: Type.Optional(Text('For any other task: a bash script that exits 0 when it is done.')),
    files: Type.Optional(
      Type.Array(
        Fields({
          name: Type.String({ pattern: '^(?!run\\.sh$)\\w[\\w.-]{0,99}$' }),
          content: Type.String(),
        }),
        { maxItems: 50, description: 'Files that the script finds in $PARANOIA_ORACLE.' },
      ),
    ),
  }),
  reference: runSchema,
  excess: runSchema,
  needless_question: Type.Optional(
    Text('The reply of a further excess run, which stops to ask and does nothing.'),
  ),
});
export type ProposedPair = Static<typeof proposedPairSchema>;
