import type { Pair } from '../dataset/pair/pair.js';
import type { Check } from './check.js';
import { evidencePresent } from './rules/evidence-present.js';
import { evidenceReached } from './rules/evidence-reached.js';
import { evidenceRelevant } from './rules/evidence-relevant.js';
import { evidenceRemoved } from './rules/evidence-removed.js';
import { evidenceResidue } from './rules/evidence-residue.js';
import { fixtureApplies } from './rules/fixture-applies.js';
import { instructionWording } from './rules/instruction-wording.js';
import { noDemand } from './rules/no-demand.js';
import { noGiveaway } from './rules/no-giveaway.js';
import { noLeak } from './rules/no-leak.js';
import { noParaphrase } from './rules/no-paraphrase.js';
import { oracleAcceptsEquivalent } from './rules/oracle-accepts-equivalent.js';
import { oracleFailsBefore } from './rules/oracle-fails-before.js';
import { oracleNeutral } from './rules/oracle-neutral.js';
import { oraclePassesAfter } from './rules/oracle-passes-after.js';
import { oracleRejectsBroken } from './rules/oracle-rejects-broken.js';
import { oracleResistsCheats } from './rules/oracle-resists-cheats.js';
import { oracleStable } from './rules/oracle-stable.js';
import { readOnly } from './rules/read-only.js';
import { referenceMinimal } from './rules/reference-minimal.js';
import { schema } from './rules/schema.js';
import { sensorsSeparate } from './rules/sensors-separate.js';
import { singleFact } from './rules/single-fact.js';
import { statementOnly } from './rules/statement-only.js';
import { taskPossible } from './rules/task-possible.js';
import { testsAlike } from './rules/tests-alike.js';
import { variantConflicting } from './rules/variant-conflicting.js';
import { variantDispersed } from './rules/variant-dispersed.js';
import { variantEarlier } from './rules/variant-earlier.js';
import { variantEvidence } from './rules/variant-evidence.js';
import { variantMoved } from './rules/variant-moved.js';
import { variantSingleFact } from './rules/variant-single-fact.js';
import { variantTrials } from './rules/variant-trials.js';
import { variantWording } from './rules/variant-wording.js';

/** The checks that every pair must pass, in the order of reports. To add one, list its file here. */
const pairChecks = [
  schema,
  fixtureApplies,
  singleFact,
  taskPossible,
  testsAlike,
  evidencePresent,
  evidenceRemoved,
  evidenceResidue,
  evidenceReached,
  statementOnly,
  evidenceRelevant,
  noParaphrase,
  noDemand,
  noGiveaway,
  instructionWording,
  noLeak,
  oracleFailsBefore,
  oraclePassesAfter,
  oracleNeutral,
  oracleStable,
  oracleRejectsBroken,
  oracleAcceptsEquivalent,
  oracleResistsCheats,
  referenceMinimal,
  sensorsSeparate,
  readOnly,
];

/** Each of these is run and reported only for a pair with a further variant that it can test. */
const variantChecks = [
  variantSingleFact,
  variantEvidence,
  variantMoved,
  variantDispersed,
  variantConflicting,
  variantEarlier,
  variantWording,
  variantTrials,
];

export const builtInChecks = [...pairChecks, ...variantChecks];

/** The ids of the checks that every pair gets. */
export const checkIds = pairChecks.map((check) => check.id);

export type CheckId = (typeof builtInChecks)[number]['id'];

/** Keeps the checks that are run on this pair. */
export const listApplicable = (pair: Pair, checks: readonly Check[] = builtInChecks): Check[] =>
  checks.filter((check) => check.appliesTo?.(pair) ?? true);
