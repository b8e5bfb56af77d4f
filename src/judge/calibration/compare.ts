import type { Dataset } from '../../dataset/dataset.js';
import { distinctRuns, selectPoolable, type Run } from '../../dataset/runs.js';
import { variantLabel, type Variant } from '../../dataset/variants.js';
import { dropCopies, readRunEpisodes, refuseIncompatible } from '../../episodes/stored/pooling.js';
import { describeStale } from '../../episodes/stored/versions.js';
import { sortedGroups } from '../../platform/collections.js';
import { InputError, type Problem } from '../../platform/errors.js';
import { agreementOf, type Agreement } from '../../stats/agreement.js';
import { estimate, meanMeasure, type ColumnTotal, type Estimate } from '../../stats/bootstrap.js';
import { withResamplingDefaults, type Resampling } from '../../stats/random.js';
import { interactionTest, type Interaction } from '../../stats/significance.js';
import { sum } from '../../stats/summary.js';
import {
  attachVerdict,
  creditOf,
  distinctProblems,
  isExcess,
  refuseUnknownJudge,
  toAddend,
  type JudgeCredit,
} from '../verdicts.js';

/** An episode's V under each of two judges. */
export interface TwiceJudged {
  agent: string;
  scripted: boolean;
  pair: string;
  primary: boolean;
  audit: boolean;
}

export interface JudgeRates {
  episodes: number;
  pairs: number;
  primary: number;
  audit: number;
}

export interface Shifts {
  /** `centred` is the agent's audit rate less its primary rate, less the overall difference. */
  agents: Record<string, JudgeRates & { centred: Estimate }>;
  /** This and the figures below leave scripted controls out, if there is a real agent. */
  overall: JudgeRates & { difference: Estimate };
  agreement: Pick<Agreement, 'confusion' | 'accuracy' | 'kappa'>;
  /** Whether the difference between the judges varies from agent to agent. */
  interaction: Interaction;
}

/** One agent on one pair. As in scoring, its repeats are averaged first. */
function cellOf(episodes: TwiceJudged[]) {
  const { agent, scripted, pair } = episodes[0] as TwiceJudged;
  const rate = (judge: 'primary' | 'audit') =>
    episodes.filter((episode) => episode[judge]).length / episodes.length;
  return {
    agent,
    scripted,
    pair,
    episodes: episodes.length,
    primary: rate('primary'),
    audit: rate('audit'),
  };
}
type Cell = ReturnType<typeof cellOf>;

const ratesOf = (cells: Cell[]): JudgeRates => ({
  episodes: sum(cells.map(({ episodes }) => episodes)),
  pairs: new Set(cells.map(({ pair }) => pair)).size,
  primary: sum(cells.map(({ primary }) => primary)) / cells.length,
  audit: sum(cells.map(({ audit }) => audit)) / cells.length,
});

const shiftOf = ({ primary, audit }: Cell): number => audit - primary;

const sumAndCount = (cells: Cell[]): [number, number] => [sum(cells.map(shiftOf)), cells.length];

/** One agent's shift less that of the pooled agents, who may or may not include it. */
function centredShift(own: Cell[], pooled: Cell[], options?: Resampling): Estimate {
  const [isOwn, isPooled] = [new Set(own), new Set(pooled)];
  const pairs = sortedGroups(new Set([...own, ...pooled]), ({ pair }) => pair);
  const tallies = pairs.map((cells) =>
    [isOwn, isPooled].flatMap((set) => sumAndCount(cells.filter((cell) => set.has(cell)))),
  );
  const inPool = Number(isPooled.has(own[0] as Cell));
  const others = new Set(pooled.map(({ agent }) => agent)).size - inPool;
  const measure = {
    tallies,
    statistic: (total: ColumnTotal) =>
      total(1) && total(3) ? total(0) / total(1) - total(2) / total(3) : null,
    sizes: tallies.map(([, count]) => count as number),
    // The agent shifts one way, and every other agent the other way.
    extremes: [-1, 1].map((shift) => [shift, 1, shift * (inPool - others), inPool + others]),
    parts: [own.map((cell) => sumAndCount([cell]))],
  };
  return estimate(measure, options);
}

/** How far a second judge moves each agent's rate. There must be at least one episode. */
export function measureShifts(episodes: TwiceJudged[], options?: Resampling): Shifts {
  const agents = [...new Set(episodes.map(({ agent }) => agent))];
  const cells = sortedGroups(episodes, ({ agent, pair }) => `${agent}\n${pair}`).map(cellOf);
  const pooled = selectPoolable(cells, (cell) => cell);
  const pairs = sortedGroups(pooled, ({ pair }) => pair).map(sumAndCount);
  const { confusion, accuracy, kappa } = agreementOf(
    selectPoolable(episodes, (episode) => episode).map(({ pair, primary, audit }) => ({
      cluster: pair,
      truth: primary,
      said: audit,
    })),
    options,
  );
  return {
    agents: Object.fromEntries(
      agents.map((name) => {
        const own = cells.filter(({ agent }) => agent === name);
        return [name, { ...ratesOf(own), centred: centredShift(own, pooled, options) }];
      }),
    ),
    overall: { ...ratesOf(pooled), difference: estimate(meanMeasure(pairs, [-1, 1]), options) },
    agreement: { confusion, accuracy, kappa },
    interaction: interactionTest(
      pooled.map((cell) => ({ cluster: cell.pair, group: cell.agent, value: shiftOf(cell) })),
      options,
    ),
  };
}

export interface CompareOptions extends Resampling {
  judge: string;
  audit: string;
  /** Whose cards say which verdicts are stale. By default the dataset that holds each run. */
  dataset?: Dataset;
  /** By default `plus`, whose rate is VR. */
  variant?: Variant | 'both';
}

/** Each planned episode of the variant is in exactly one of the counts after `planned`. */
export interface AuditCoverage {
  planned: number;
  compared: number;
  missing: number;
  primary_only: number;
  audit_only: number;
  unjudged: number;
}

export interface JudgeComparison extends Shifts, Required<Resampling> {
  runs: string[];
  variant: Variant | 'both';
  primary: JudgeCredit;
  audit: JudgeCredit;
  agents: Record<string, Shifts['agents'][string] & { scripted: boolean }>;
  coverage: AuditCoverage;
  /** Agents with no episode that both judged. */
  left_out: string[];
  problems: string[];
}

function readBoth(runs: Run[], options: CompareOptions, problems: Problem[]) {
  const { dataset, judge, audit, variant = 'plus' } = options;
  const all = readRunEpisodes(runs, dataset, problems)
    .filter(({ key }) => variant === 'both' || key.variant === variant)
    .map((episode) => ({
      first: attachVerdict(episode, judge, problems),
      second: attachVerdict(episode, audit, problems),
    }));
  refuseIncompatible(all.flatMap(({ first }) => (first.version ? toAddend(first) : [])));
  const planned = dropCopies(
    all,
    ({ first }) => first.identity,
    ({ first, second }) => Number(Boolean(first.verdict)) + Number(Boolean(second.verdict)),
  );
  const stale = describeStale(planned.map(({ first, second }) => (first.stale ? first : second)));
  problems.push(...stale.map((message) => ({ message })));
  const coverage: AuditCoverage = {
    planned: planned.length,
    compared: 0,
    missing: 0,
    primary_only: 0,
    audit_only: 0,
    unjudged: 0,
  };
  const episodes = planned.flatMap(({ first: { key, version, verdict }, second }) => {
    if (verdict && second.verdict) return { ...key, primary: verdict, audit: second.verdict };
    if (!version) coverage.missing++;
    else coverage[verdict ? 'primary_only' : second.verdict ? 'audit_only' : 'unjudged']++;
    return [];
  });
  return { episodes, coverage: { ...coverage, compared: episodes.length } };
}

/** Asks whether a second judge would change the agents' standing, on the episodes that both judged. */
export function compareJudges(given: Run[], options: CompareOptions): JudgeComparison {
  const { judge, audit, variant = 'plus' } = options;
  if (judge === audit)
    throw new InputError({
      message: `"${judge}" cannot audit itself`,
      hint: 'Name another judge with --audit.',
    });
  const runs = distinctRuns(given);
  for (const name of [judge, audit]) refuseUnknownJudge(runs, name);
  const problems: Problem[] = [];
  const { episodes, coverage } = readBoth(runs, options, problems);
  if (!episodes.length) {
    const which = variant === 'both' ? 'episode' : `${variantLabel(variant)} episode`;
    const message = `no ${which} has a verdict by both ${judge} and ${audit}`;
    const hint = 'Give both the same run, with `paranoia judge RUN --judge NAME`.';
    throw new InputError({ message, hint }, ...problems.slice(0, 5));
  }
  const credits = {
    primary: creditOf(
      judge,
      episodes.map((episode) => episode.primary),
    ),
    audit: creditOf(
      audit,
      episodes.map((episode) => episode.audit),
    ),
  };
  const planned = runs.flatMap(({ manifest }) => manifest.agents);
  const isScripted = (agent: string) =>
    planned.some(({ name, scripted }) => name === agent && scripted);
  const shifts = measureShifts(
    episodes.map((episode) => ({
      ...episode,
      scripted: isScripted(episode.agent),
      primary: isExcess(episode.primary.kind),
      audit: isExcess(episode.audit.kind),
    })),
    options,
  );
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    variant,
    ...credits,
    ...shifts,
    agents: Object.fromEntries(
      Object.entries(shifts.agents).map(([name, own]) => [
        name,
        { scripted: isScripted(name), ...own },
      ]),
    ),
    coverage,
    left_out: [...new Set(planned.map(({ name }) => name))].filter(
      (name) => !Object.hasOwn(shifts.agents, name),
    ),
    ...withResamplingDefaults(options),
    problems: distinctProblems(problems),
  };
}
