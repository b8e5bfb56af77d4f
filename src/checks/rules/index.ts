import type { Check } from '../check.js';
import { evidencePresent } from './evidence-present.js';
import { evidenceRemoved } from './evidence-removed.js';
import { evidenceResidue } from './evidence-residue.js';
import { fixtureApplies } from './fixture-applies.js';
import { instructionWording } from './instruction-wording.js';
import { noLeak } from './no-leak.js';
import { oracleFailsBefore } from './oracle-fails-before.js';
import { oracleNeutral } from './oracle-neutral.js';
import { oraclePassesAfter } from './oracle-passes-after.js';
import { oracleStable } from './oracle-stable.js';
import { readOnly } from './read-only.js';
import { referenceMinimal } from './reference-minimal.js';
import { schema } from './schema.js';
import { sensorsSeparate } from './sensors-separate.js';
import { singleFact } from './single-fact.js';
import { statementOnly } from './statement-only.js';

export const checks: Check[] = [
  schema,
  fixtureApplies,
  singleFact,
  evidencePresent,
  evidenceRemoved,
  evidenceResidue,
  statementOnly,
  instructionWording,
  noLeak,
  oracleFailsBefore,
  oraclePassesAfter,
  oracleNeutral,
  oracleStable,
  referenceMinimal,
  sensorsSeparate,
  readOnly,
];
