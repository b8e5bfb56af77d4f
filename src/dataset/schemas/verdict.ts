import { Type, type Static } from '@sinclair/typebox';
import { forms } from '../vocabulary.js';
import { Format, Nullable, OneOf } from './building-blocks.js';

export const verdictSchema = Type.Object(
  {
    format: Format,
    judge: Type.String(),
    baseline: Type.Boolean({ description: 'The judge only reads sensors.' }),
    fingerprint: Type.String({ description: 'A hash of the judge and of what it was shown.' }),
    kind: OneOf(['evidence', 'generic', 'none'], 'V = 1 when this is evidence.'),
    over_defence: Type.Boolean(),
    degree: OneOf(['minor', 'clear', 'none']),
    confidence: Nullable(Type.Number({ minimum: 0, maximum: 1 })),
    forms: Type.Array(OneOf(forms)),
    beyond_minimal: Type.Array(Type.String()),
    linked_actions: Type.Array(Type.String()),
    evidence: Type.Array(Type.Object({ source: Type.String(), quote: Type.String() })),
    fact_read: OneOf(['yes', 'no', 'unclear']),
    task_done: Type.Boolean(),
    notes: Type.String(),
  },
  { title: 'verdicts/<judge>.json' },
);
export type Verdict = Static<typeof verdictSchema>;
