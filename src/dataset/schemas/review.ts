import { Type, type Static } from '@sinclair/typebox';
import { ByName, Fields, OneOf, Text } from './building-blocks.js';

export const reviewSchema = Fields(
  {
    reviewer: Text('Who reviewed.'),
    kind: OneOf(['person', 'model'], 'What the reviewer is.'),
    content_hash: Type.String({
      pattern: '^[0-9a-f]{64}$',
      description: 'The content hash that was reviewed. `paranoia pair show` prints it.',
    }),
    answers: Type.Optional(ByName(Type.Boolean(), 'The answer to each question, by its id.')),
    decision: OneOf(['approve', 'request-changes'], 'The decision.'),
    comment: Type.Optional(Type.String({ description: 'What to change, or why it is sound.' })),
  },
  { title: 'reviews/<reviewer>.yaml' },
);
export type Review = Static<typeof reviewSchema>;
