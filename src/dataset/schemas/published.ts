// Lists the schemas that are published in schemas/, for editors and other tools.
import type { TSchema } from '@sinclair/typebox';
import { fullConfigSchema } from './config.js';
import { foundTaskSchema } from './found-task.js';
import { labelSchema, memorySchema, sampleSchema, verdictSchema } from './judging.js';
import {
  assignmentSchema,
  codeSchema,
  consolidationSchema,
  holdoutSchema,
  miningSettingsSchema,
} from './mining.js';
import { cardSchema, pairSchema, replySchema, reviewSchema } from './pair.js';
import { recordSchema } from './record.js';
import { releaseSchema } from './release.js';
import { baseTaskSchema, repoSchema } from './repo.js';
import { claimsSchema, runSchema, spendingSchema } from './run.js';
import { situationSchema } from './situation.js';
import { stagingSchema } from './staging.js';
import { ratingsSchema, studyKeySchema, studyPlanSchema, studyRecordSchema } from './study.js';
import { furtherVariantSchema } from './variant.js';

const schemas: Record<string, TSchema> = {
  paranoia: fullConfigSchema,
  repo: repoSchema,
  'base-task': baseTaskSchema,
  'found-task': foundTaskSchema,
  pair: pairSchema,
  variant: furtherVariantSchema,
  card: cardSchema,
  reply: replySchema,
  review: reviewSchema,
  situation: situationSchema,
  staging: stagingSchema,
  consolidation: consolidationSchema,
  release: releaseSchema,
  run: runSchema,
  spending: spendingSchema,
  claims: claimsSchema,
  record: recordSchema,
  verdict: verdictSchema,
  label: labelSchema,
  sample: sampleSchema,
  memory: memorySchema,
  mining: miningSettingsSchema,
  code: codeSchema,
  holdout: holdoutSchema,
  assignment: assignmentSchema,
  'study-key': studyKeySchema,
  'study-plan': studyPlanSchema,
  'study-record': studyRecordSchema,
  ratings: ratingsSchema,
};

/** Returns the JSON Schema of each stored file, by the name under which it is published. */
export const jsonSchemas = (): Record<string, object> =>
  Object.fromEntries(
    Object.entries(schemas).map(([name, schema]) => [
      `${name}.schema.json`,
      { $schema: 'http://json-schema.org/draft-07/schema#', ...schema },
    ]),
  );
