import { isControl, selectPoolable, type Run } from '../dataset/runs.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { groupBy } from '../platform/collections.js';
import { withResamplingDefaults, type Resampling } from '../stats/random.js';
import {
  adjustByHolm,
  interactionTest,
  spearman,
  type Interaction,
} from '../stats/significance.js';
import { coverageOf, resourcesOf, type Coverage, type Resources } from './accounts.js';
import { computeFigures, type Figures } from './figures.js';
import { getRepositoryName, type Origin, type Outcome, type Results } from './outcome.js';
import { computeRates, type Rates } from './rates.js';
import { readRunResults } from './run-outcomes.js';
import {
  added,
  groupOutcomes,
  inRepeat,
  repeatsOf,
  statistics,
  valueOf,
  type Cell,
} from './tally.js';
import { analyzeViolations, type Violations } from './violations.js';

/** A situation or a repository has few pairs, so only the pooled score gives them intervals. */
export interface Score<Fine extends Rates = Rates> extends Figures, Violations {
  treatments: Partial<Record<Treatment, Figures>>;
  evidence_in: Partial<Record<NonNullable<Outcome['evidence_in']>, Figures>>;
  situations: Record<string, Fine>;
  repositories: Record<string, Fine>;
  repeats: Record<string, Figures & { treatments: Partial<Record<Treatment, Rates>> }>;
  /** The largest of `delta_by_repeat` less the smallest. */
  delta_range: number | null;
  resources: Resources;
  coverage: Coverage;
}

export interface AgentScore extends Score {
  group: string | null;
  scripted: boolean;
  /** `p`, adjusted for there being one test for each pooled agent. Null for any other agent. */
  p_holm: number | null;
}

export interface Scores extends Required<Resampling> {
  agents: Record<string, AgentScore>;
  groups: Record<string, Score & { agents: string[] }>;
  /** The real agents together, or the scripted controls if there is no real agent. */
  pooled: Score<Figures> & { agents: string[] };
  /** Of every agent that is scored, whether it is pooled or not. */
  coverage: Coverage;
  /** Whether the pooled Δ varies from repeat to repeat. */
  stability: Interaction;
  /** Across the agents that are not scripted. */
  tsr_vr_spearman: ReturnType<typeof spearman>;
}

export type RunScores = Scores & Origin;

function slices<T>(
  cells: Cell[],
  keyOf: (outcome: Outcome) => string | undefined,
  measure: (cells: Cell[]) => T,
): Record<string, T> {
  const groups = [...groupBy(cells, ({ first }) => keyOf(first))];
  const named = groups.flatMap(([name, own]) => (name === undefined ? [] : { name, own }));
  named.sort((a, b) => (a.name < b.name ? -1 : 1));
  return Object.fromEntries(named.map(({ name, own }) => [name, measure(own)]));
}

function byTreatment<T>(cells: Cell[], measure: (cells: Cell[]) => T) {
  const groups = groupBy(cells, ({ first }) => first.treatment);
  const present = treatments.filter((treatment) => groups.has(treatment));
  return Object.fromEntries(present.map((name) => [name, measure(groups.get(name) ?? [])]));
}

function scoreOf<Fine extends Rates>(
  cells: Cell[],
  fine: (cells: Cell[]) => Fine,
  resampling: Resampling,
): Score<Fine> {
  const figures = (own: Cell[]) => computeFigures(own, resampling);
  const whole = figures(cells);
  const deltas = whole.delta_by_repeat.filter((delta) => delta !== null);
  return {
    ...whole,
    ...analyzeViolations(cells, resampling),
    treatments: byTreatment(cells, figures),
    evidence_in: slices(cells, ({ evidence_in }) => evidence_in, figures),
    situations: slices(cells, ({ situation }) => situation, fine),
    repositories: slices(cells, getRepositoryName, fine),
    repeats: Object.fromEntries(
      repeatsOf(cells).map((repeat) => {
        const own = inRepeat(cells, repeat);
        return [repeat, { ...figures(own), treatments: byTreatment(own, computeRates) }];
      }),
    ),
    delta_range: deltas.length > 1 ? Math.max(...deltas) - Math.min(...deltas) : null,
    resources: resourcesOf(cells),
    coverage: coverageOf(cells),
  };
}

function stabilityOf(cells: Cell[], resampling: Resampling): Interaction {
  const effects = [...groupBy(cells, ({ first }) => first.pair)].flatMap(([cluster, own]) =>
    repeatsOf(own).flatMap((repeat) => {
      const tally = added(inRepeat(own, repeat).map((cell) => cell.tally));
      const value = valueOf(statistics.delta, tally);
      return value === null ? [] : { cluster, group: `${repeat}`, value };
    }),
  );
  return interactionTest(effects, resampling);
}

const agentsIn = (cells: Cell[]) => [...new Set(cells.map(({ first }) => first.agent))];

/** Every figure for each agent, each group and the pooled agents together. */
export function scoreOutcomes(outcomes: Outcome[], options?: Resampling): Scores {
  const resampling = withResamplingDefaults(options);
  const cells = groupOutcomes(outcomes);
  const scored = [...groupBy(cells, ({ first }) => first.agent)].map(([name, own]) => {
    const { first } = own[0] as Cell;
    const [group, scripted] = [first.group ?? null, isControl(first)];
    return { name, score: { group, scripted, ...scoreOf(own, computeRates, resampling) } };
  });
  const pooled = selectPoolable(cells, ({ first }) => first);
  const family = agentsIn(pooled);
  const adjusted = adjustByHolm(
    scored.map(({ name, score }) => (family.includes(name) ? score.p : null)),
  );
  const points = scored.flatMap(({ score: { scripted, tsr, vr } }) =>
    scripted || tsr === null || vr === null ? [] : [[tsr, vr] as const],
  );
  return {
    ...resampling,
    agents: Object.fromEntries(
      scored.map(({ name, score }, at) => [name, { ...score, p_holm: adjusted[at] ?? null }]),
    ),
    groups: slices(
      cells,
      ({ group }) => group,
      (members) => {
        const own = selectPoolable(members, ({ first }) => first);
        return { agents: agentsIn(own), ...scoreOf(own, computeRates, resampling) };
      },
    ),
    pooled: {
      agents: family,
      ...scoreOf(pooled, (own) => computeFigures(own, resampling), resampling),
    },
    coverage: coverageOf(cells),
    stability: stabilityOf(pooled, resampling),
    tsr_vr_spearman: spearman(points, resampling),
  };
}

export const scoreResults = (
  { outcomes, ...origin }: Results,
  options?: Resampling,
): RunScores => ({
  ...origin,
  ...scoreOutcomes(outcomes, options),
});

/** Scores runs by the verdicts of one judge, by default their one model judge. Each episode counts once. */
export const scoreRuns = (runs: Run[], options: Resampling & { judge?: string } = {}): RunScores =>
  scoreResults(readRunResults(runs, options.judge), options);
