import { listVisibleAnnotations } from '../annotation/consensus.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadPair, type Fixture } from '../dataset/pair/pair.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import { selectPair } from '../dataset/pair/selection.js';
import { byVariant } from '../dataset/variants.js';
import { collectReviews } from '../review/approvals.js';
import { summarisePair } from './status.js';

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

/** A pair as plain data, with the reviews that `viewer` may read. */
export function describePair(dataset: Dataset, name: string, viewer = '') {
  const pair = loadPair(dataset, selectPair(dataset, name));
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
    runs: [pair.reference, ...pair.excess].map((run) => ({
      name: run.name,
      differs: run.differs,
      ...byVariant((variant) => describeScript(run[variant])),
    })),
    reviews: listVisibleAnnotations(collectReviews(pair), viewer),
  };
}

export type PairDetails = ReturnType<typeof describePair>;
