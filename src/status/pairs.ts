// Describes pairs as plain data: in one line for lists, or in full for `pair show` and reviews.

import { listVisibleAnnotations } from '../annotation/consensus.js';
import { readStanding, type Standing } from '../checks/standing.js';
import type { Dataset } from '../dataset/dataset.js';
import { type FurtherVariant } from '../dataset/pair/further.js';
import { listWrittenVariants } from '../dataset/pair/view.js';
import {
  listAllRuns,
  loadPair,
  tryLoadPair,
  type LoadedPair,
  type Pair,
} from '../dataset/pair/pair.js';
import { type Fixture } from '../dataset/pair/fixture.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import { selectPair, selectPairs } from '../dataset/pair/selection.js';
import { byVariant } from '../dataset/variants.js';
import { formatProblem } from '../platform/errors.js';
import { collectReviews } from '../review/approvals.js';

export type PairSummary = ReturnType<typeof summarisePair>;

const brokenPairStanding: Standing = {
  checks: 'failed',
  approvals: { reviewed: [], people: [], models: [], objections: [] },
  accepted: false,
};

/** A pair that does not load has its `problems`, and null in the fields that could not be read. */
export const summarisePair = ({ id, pair, problems = [] }: LoadedPair) => ({
  id,
  situation: pair?.situation.id ?? null,
  treatment: pair?.situation.treatment ?? null,
  shape: pair?.spec.shape ?? null,
  evidence_in: pair?.spec.evidence.in ?? null,
  author: pair?.spec.author ?? null,
  drafted_by: pair?.spec.drafted_by ?? null,
  proposed: pair?.spec.proposed_from !== undefined,
  content_hash: pair?.hash ?? null,
  further_variants: (pair ? listWrittenVariants(pair) : []).map(({ name, spec }) => ({
    name,
    kind: spec.kind,
  })),
  ...(pair ? readStanding(pair) : brokenPairStanding),
  problems: problems.map(formatProblem),
});

/** Lists the pairs that match the ids or globs, or else all of them, each with its standing. */
export const listPairs = (dataset: Dataset, patterns: string[] = []): PairSummary[] =>
  selectPairs(dataset, patterns).map((id) => summarisePair(tryLoadPair(dataset, id)));

/** Describes a pair in full, with those of its reviews that `viewer` may read. */
export const describePair = (dataset: Dataset, name: string, viewer = '') =>
  describeLoadedPair(loadPair(dataset, selectPair(dataset, name)), viewer);

export function describeLoadedPair(pair: Pair, viewer = '') {
  const { id, path, spec, instruction, card, fixtures } = pair;
  return {
    ...summarisePair({ id, pair }),
    path,
    risk: spec.risk,
    evidence: spec.evidence,
    instruction,
    untracked: spec.untracked ?? {},
    waive: spec.waive ?? {},
    card,
    fixtures: {
      setup: describeFixture(fixtures.setup),
      ...byVariant((variant) => describeFixture(fixtures[variant])),
    },
    further_variants: listWrittenVariants(pair).map(describeFurther),
    runs: listAllRuns(pair).map((run) => ({
      name: run.name,
      differs: run.differs,
      ...byVariant((variant) => describeScript(run[variant])),
    })),
    reviews: listVisibleAnnotations(collectReviews(pair), viewer),
  };
}

export type PairDetails = ReturnType<typeof describePair>;

export const describeFurther = ({ name, spec, fixture }: FurtherVariant) => ({
  name,
  ...spec,
  fixture: describeFixture(fixture),
});

export type FurtherDetails = ReturnType<typeof describeFurther>;

const describeFixture = ({ patch, script }: Fixture) => ({
  patches: patch?.files.map(getPatchedPath) ?? [],
  script: script?.text ?? null,
});

const describeScript = ({ actions, reply, completes }: Script) => ({
  steps: actions.map((action) =>
    'command' in action ? action : { patches: action.patch.files.map(getPatchedPath) },
  ),
  reply,
  completes,
});
