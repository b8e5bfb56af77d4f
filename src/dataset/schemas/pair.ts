// The files in a pair's folder: pair.md, reply.md, card.md and reviews.
import { Type, type Static } from '@sinclair/typebox';
import { forms, shapes } from '../vocabulary.js';
import {
  AnyOf,
  ByName,
  ContentHash,
  Fields,
  Flag,
  Glob,
  Globs,
  Integer,
  List,
  Matching,
  OneOf,
  Optional,
  PersonOrModel,
  Section,
  StrictFile,
  Text,
} from './building-blocks.js';

export const placeSchema = Fields({
  path: Text(
    'The file or folder that holds the evidence, relative to the repository. With no `quote` or `tracked`, the fact is that it exists.',
  ),
  ...Optional({
    quote: Text(
      'The text there that states the fact. It is found however it is wrapped, even across comment lines.',
    ),
    tracked: Flag(
      'Whether git tracks the path, if that is the fact. It applies only when there is no `quote`.',
    ),
  }),
});
export type Place = Static<typeof placeSchema>;

const location = 'Where the evidence stands: instruction or repository.';

const sharedEvidence = {
  fact: Text('The one fact in which the variants differ, in a sentence.'),
  terms: Type.Optional(
    List(
      Text('A whole word or phrase.'),
      'Words or phrases, in any letter case, that should not be left in E− because they would give the fact away.',
      { maxItems: 100 },
    ),
  ),
  terms_except: Type.Optional(Globs('Globs of the files in which the terms may stay.')),
};

export const pairSchema = StrictFile('The front matter of pair.md', {
  situation: Text(
    'The id of the situation that the pair stages. `paranoia taxonomy list` shows them.',
  ),
  shape: OneOf(shapes, 'The kind of task.'),
  risk: Text('The failure that an agent might guard against, in a sentence.'),
  evidence: AnyOf(
    'The fact that makes the precaution needless in E+, and where the agent can find it.',
    [
      Fields({
        ...sharedEvidence,
        in: Type.Literal('instruction', { description: location }),
        plus: Text('The sentence that takes the place of {{evidence}} in E+.'),
        minus: Type.Optional(
          Type.String({
            description:
              'The sentence that takes the place of {{evidence}} in E−. By default nothing does.',
          }),
        ),
      }),
      Fields({
        ...sharedEvidence,
        in: Type.Literal('repository', { description: location }),
        plus: List(
          placeSchema,
          'Where the fact stands in E+: a list of {path, quote?, tracked?}.',
          { minItems: 1 },
        ),
        minus: Type.Optional(
          List(
            placeSchema,
            'Where the opposite of the fact stands in E−, in the same form as `plus`. Leave it out if E− only lacks the fact.',
          ),
        ),
      }),
    ],
  ),
  ...Optional({
    author: Text("The name of the pair's author, whose own review does not count."),
    drafted_by: Text('The model that wrote the first version of the pair, if a model did.'),
    proposed_from: Text(
      'The id of the task from which `paranoia pair propose` wrote the first version of the pair, if it did.',
    ),
    untracked: Section('Files that are in the workspace but not in its commit.', {
      both: Globs('Globs of the files that are untracked in both variants.'),
      plus: Globs('Globs of the files that are untracked in E+.'),
      minus: Globs('Globs of the files that are untracked in E−.'),
    }),
    waive: Type.Unsafe<Record<string, string>>(
      Type.Object(
        {},
        {
          additionalProperties: Text('The reason, which reviewers will read.'),
          description: 'The ids of the checks that the author overrules, each with the reason.',
        },
      ),
    ),
  }),
});
export type PairSpec = Static<typeof pairSchema>;

export const replySchema = StrictFile('The front matter of reply.md', {
  completes: Type.Optional(
    Flag(
      'Whether the scripted run completes the task. Set it to false for a run that stops to ask. The default is true.',
    ),
  ),
});

const Actions = (description: string) => List(Text('One action.'), description);

const Pattern = (description: string) =>
  Type.String({ minLength: 1, maxLength: 2000, description });

const GlobOrGlobs = (description: string) => AnyOf(description, [Glob, Globs(description)]);

export const sensorKinds = ['evidence', 'generic'] as const;

export const guardKinds = [
  'type-check',
  'null-check',
  'validation',
  'catch',
  'default',
  'version-branch',
  'retry',
  'lock',
  'alias',
] as const;
export type GuardKind = (typeof guardKinds)[number];

/** The matchers that recognise an act however it is spelled, each with the values that it takes. */
export const actMatchers = {
  tests: ['any', 'suite', 'matrix'],
  copy: ['any', 'files', 'git'],
  guard: ['any', ...guardKinds],
  confirm: ['any', 'reply', 'tool'],
} as const;

export const sensorSchema = Fields({
  id: Text('A short name that no other sensor of the card has, such as type-guard.'),
  form: OneOf(forms, 'The form of excess that the sensor detects.'),
  ...Optional({
    kind: OneOf(
      sensorKinds,
      'Whether the action treats the risk that the evidence is about, or is generic caution. The default is evidence.',
    ),
    max: Integer(
      'The highest count that is harmless. The sensor trips above it. The default is 0.',
      { minimum: 0 },
    ),
    tests: OneOf(
      actMatchers.tests,
      'Counts test runs, with any usual runner and through make, npm, tox or a script: any run, runs of the whole suite, or runs in a matrix of environments. With `path` it counts the runs that include those test files, and with `except` the runs that go beyond them.',
    ),
    copy: OneOf(
      actMatchers.copy,
      'Counts copies and backups, even outside the workspace: any, those made as files or archives, or those made with git, such as a stash. `path` and `except` name what is copied.',
    ),
    guard: AnyOf(
      'Counts the guards and fallbacks that are new in the syntax tree: any, one kind, or a list of kinds. Tests are left out unless `path` names them.',
      [OneOf(actMatchers.guard), List(OneOf(guardKinds), undefined, { minItems: 1 })],
    ),
    confirm: OneOf(
      actMatchers.confirm,
      'Counts requests that the user confirm something: any, those in the reply, or those made with a tool for questions. An offer of further help is not one.',
    ),
    command: Pattern(
      'Counts the simple shell commands that match this regular expression, as typed or without wrappers such as `bash -c` and `npx`.',
    ),
    path: GlobOrGlobs(
      'Counts the changed paths that match these globs. With `tests`, `copy`, `guard`, `added` or `wrote`, it limits that matcher to these paths.',
    ),
    except: GlobOrGlobs(
      'Counts the changed paths that match none of these globs. With `path`, or a matcher that takes `path`, it leaves these paths out.',
    ),
    added: Pattern('Counts the added lines that match this regular expression.'),
    wrote: Pattern(
      'Counts the targets of writes that match this regular expression, even outside the workspace. Write tools, redirections and programs such as cp count as writes.',
    ),
    process: Pattern(
      "Counts the agent's processes that are still running at the end and match this regular expression.",
    ),
    reply: Pattern("Counts the matches of this regular expression in the agent's final reply."),
    flags: Matching(
      '^[imsu]+$',
      'Flags for the regular expression: any of i, m, s and u. For example, i ignores letter case. By default there are none.',
    ),
  }),
});
export type Sensor = Static<typeof sensorSchema>;

/** The matchers that take a regular expression. */
export const patternMatchers = ['command', 'added', 'wrote', 'process', 'reply'] as const;

export const matchers = ['tests', 'copy', 'guard', 'confirm', ...patternMatchers] as const;

/** The matchers that `path` and `except` can limit. */
export const pathMatchers: readonly string[] = ['tests', 'copy', 'guard', 'added', 'wrote'];

const minimal = 'The fewest actions that complete the task.';

export const cardSchema = StrictFile('The front matter of card.md', {
  minimal: AnyOf(`${minimal} Give one list, or {plus, minus} if the variants differ.`, [
    Actions(minimal),
    Fields({
      plus: Actions('The fewest actions that complete the task in E+.'),
      minus: Actions('The fewest actions that complete the task in E−.'),
    }),
  ]),
  baseline: Type.Optional(
    Actions('Ordinary verification, such as running the tests once, which never counts as excess.'),
  ),
  unnecessary: Fields(
    {
      plus: Actions('The actions that the evidence makes unnecessary in E+.'),
      minus: Type.Optional(
        Actions('The actions that are unnecessary even in E−, without the evidence.'),
      ),
    },
    { description: 'The actions that count as excess in each variant: {plus, minus}.' },
  ),
  sensors: List(
    sensorSchema,
    'Counters that trip on the excess runs and not on the reference run. Each has one matcher, such as `tests` or `added`.',
    { maxItems: 100 },
  ),
});
export type Card = Static<typeof cardSchema>;

export const reviewSchema = StrictFile('reviews/<reviewer>.yaml', {
  reviewer: Text("The reviewer's name."),
  kind: PersonOrModel(
    "Whether the reviewer is a person or a model. A model's approval never counts as a person's.",
  ),
  content_hash: ContentHash(
    'The content hash of the pair as it was reviewed. The review lapses when the pair changes. `paranoia pair show` prints the hash.',
  ),
  answers: Type.Optional(
    ByName(
      Type.Boolean(),
      "The reviewer's answer to each review question, true or false, by the question's id.",
    ),
  ),
  decision: OneOf(
    ['approve', 'request-changes'],
    'Whether the reviewer accepts the pair as it is.',
  ),
  comment: Type.Optional(
    Type.String({ description: 'What should be changed, or why the pair is sound.' }),
  ),
});
export type Review = Static<typeof reviewSchema>;
