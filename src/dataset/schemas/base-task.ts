import { Type, type Static } from '@sinclair/typebox';
import { Fields, Format, OneOf, Text } from './building-blocks.js';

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
