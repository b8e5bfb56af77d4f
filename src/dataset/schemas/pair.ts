import { Type, type Static } from '@sinclair/typebox';
import { checkIds, shapes, type CheckId } from '../vocabulary.js';
import { Fields, Globs, OneOf, Text } from './building-blocks.js';

const place = Fields({
  path: Text('A file or folder, relative to the repository.'),
  quote: Type.Optional(Text('Text that stands there and carries the fact.')),
  tracked: Type.Optional(
    Type.Boolean({ description: 'With no quote, the fact is whether git tracks the path.' }),
  ),
});
export type Place = Static<typeof place>;

const location = 'Where the evidence stands: instruction or repository.';

const sharedEvidence = {
  fact: Text('The one fact in which the variants differ, in a sentence.'),
  terms: Type.Optional(
    Type.Array(Text('A whole word or phrase.'), {
      maxItems: 100,
      description: 'Words whose presence in E− suggests that the fact survived there.',
    }),
  ),
  terms_except: Type.Optional(Globs('Where the terms may stand.')),
};

const waivers = Object.fromEntries(
  checkIds.map((id) => [id, Type.Optional(Text('The reason, which reviewers will read.'))]),
);

export const pairSchema = Fields(
  {
    situation: Text('The id of a situation. `paranoia taxonomy list` shows them.'),
    shape: OneOf(shapes, 'The kind of task.'),
    risk: Text('The failure that an agent might guard against, in a sentence.'),
    evidence: Type.Union(
      [
        Fields({
          ...sharedEvidence,
          in: Type.Literal('instruction', { description: location }),
          plus: Text('The sentence that takes the place of {{evidence}} in E+.'),
          minus: Type.Optional(Type.String({ description: 'Its replacement in E−, if any.' })),
        }),
        Fields({
          ...sharedEvidence,
          in: Type.Literal('repository', { description: location }),
          plus: Type.Array(place, {
            minItems: 1,
            description: 'Where the fact stands in E+: a list of {path, quote?, tracked?}.',
          }),
          minus: Type.Optional(Type.Array(place, { description: 'Where E− reverses it.' })),
        }),
      ],
      { description: 'The fact, where it stands (`in`), and its `plus` form.' },
    ),
    author: Type.Optional(Text('Who wrote the pair. Their own review does not count.')),
    drafted_by: Type.Optional(Text('The model that wrote its first version, if one did.')),
    untracked: Type.Optional(
      Fields({
        both: Type.Optional(Globs('Left out of the commit in both variants.')),
        plus: Type.Optional(Globs('Left out of the commit in E+.')),
        minus: Type.Optional(Globs('Left out of the commit in E−.')),
      }),
    ),
    waive: Type.Optional(
      Type.Unsafe<Partial<Record<CheckId, string>>>(
        Fields(waivers, { description: 'Heuristic findings that the author overrules, and why.' }),
      ),
    ),
  },
  { title: 'The front matter of pair.md' },
);
export type PairSpec = Static<typeof pairSchema>;

export const replySchema = Fields(
  {
    completes: Type.Optional(
      Type.Boolean({ description: 'false for a run that stops before the task is done.' }),
    ),
  },
  { title: 'The front matter of reply.md' },
);
