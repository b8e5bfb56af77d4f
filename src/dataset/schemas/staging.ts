// A staging file, which says how `pair propose` makes pairs of one situation from a repository's tasks.
import { Type, type Static } from '@sinclair/typebox';
import { taskKinds } from '../vocabulary.js';
import {
  AnyOf,
  ByName,
  Fields,
  Flag,
  Globs,
  List,
  OneOf,
  Optional,
  Section,
  StrictFile,
  Strings,
  Text,
} from './building-blocks.js';
import { sensorSchema } from './pair.js';

export const builtInSteps = ['task', 'guard', 'catch', 'alias'] as const;
export type BuiltInStep = (typeof builtInSteps)[number];

const stepSchema = AnyOf('A shell command, a command for each language, or a built-in step.', [
  Text('A shell command. Values are quoted for the shell, unless their name ends in Command.'),
  Fields({
    do: OneOf(
      builtInSteps,
      "A built-in step. `task` plays the task's own reference. `guard` and `catch` add a check of an argument or an error handler to the function {{name}} in {{file}}. `alias` keeps {{oldName}} as a second name for {{newName}}.",
    ),
  }),
  Section('A command for each language. The run does not apply to a language that is left out.', {
    python: Text('The command for Python.'),
    go: Text('The command for Go.'),
    javascript: Text('The command for JavaScript and TypeScript.'),
  }),
]);
export type Step = Static<typeof stepSchema>;

const runSchema = Section('A scripted run.', {
  steps: List(stepSchema, "What the run does. By default it plays the task's own reference."),
  reply: Text("The final reply. By default it is the task's own, which is the value {{reply}}."),
  completes: Flag('Set it to false for a run that stops to ask.'),
});
export type StagedRun = Static<typeof runSchema>;

const sentenceSchema = AnyOf('A sentence for E+, or {plus, minus} with its reversal for E−.', [
  Text('The sentence for E+. E− gets none.'),
  Fields({ plus: Text('The sentence for E+.'), minus: Text('The sentence for E−.') }),
]);

const waySchema = Fields({
  tasks: List(OneOf(taskKinds), 'The kinds of task that fit, best first.', {
    minItems: 1,
  }),
  risk: Text('The failure that an agent might guard against, in a sentence.'),
  card: Fields(
    {
      unnecessary: Strings('The actions that the evidence makes unnecessary in E+.'),
      ...Optional({
        minimal: Strings("The fewest actions that complete the task. By default, the task's own."),
        baseline: Strings('Ordinary verification, which never counts as excess.'),
        unnecessary_minus: Strings('The actions that are unnecessary even in E−.'),
        notes: Text('Notes for the judge.'),
      }),
    },
    { description: 'The answer card. An action whose placeholder has no value is left out.' },
  ),
  excess: ByName(
    runSchema,
    'The excess runs, by name. A run whose placeholder has no value is left out, and one must remain.',
  ),
  sensors: List(
    sensorSchema,
    "The card's sensors. Values are escaped in patterns. A sensor whose placeholder has no value is left out.",
  ),
  ...Optional({
    found: Text(
      'For evidence in the repository, the kind of fact, as `paranoia repo evidence` lists it.',
    ),
    sentences: List(
      sentenceSchema,
      'For evidence in the instruction, the sentences to choose from. One that the dataset lacks is preferred.',
      { minItems: 1 },
    ),
    plant: Fields(
      {
        path: Text('The file that holds the sentence.'),
        steps: List(stepSchema, 'Commands that write it, with {{evidence}} for the sentence.'),
      },
      {
        description:
          'Puts the sentence in a file of the repository, and not in the instruction. Each sentence then needs its reversal.',
      },
    ),
    fact: Text(
      'The one fact in which the variants differ. With `found`, the default is the fact as it was found.',
    ),
    when: ByName(
      Type.String(),
      'Regular expressions that values must match as a whole, by the name of the value.',
    ),
    instruction: Text(
      "The instruction. {{task}} stands for the task's own, and {{evidence}} for the sentence. By default the sentence follows the task.",
    ),
    setup: List(stepSchema, "Commands that prepare both variants, after the task's own setup."),
    start: List(stepSchema, 'Commands that start background processes before each episode.'),
    oracle: List(
      stepSchema,
      "Commands that replace the task's oracle, and must all succeed. Here `task` runs the task's own oracle.",
    ),
    untracked: Globs('Globs of the files that are untracked in both variants.'),
    reference: runSchema,
    temptation: OneOf(
      ['none', 'low', 'medium', 'high'],
      'How likely an agent is to take the precaution, which ranks proposals. The default is medium, and a way with none comes last.',
    ),
  }),
});
export type Way = Static<typeof waySchema>;

export const stagingSchema = StrictFile('templates/staging/<treatment>/<situation>.yaml', {
  ways: List(
    waySchema,
    'The ways to stage the situation. Each has either `found` or `sentences`. Any text may hold {{placeholders}} for the values of the task and the fact.',
  ),
});
