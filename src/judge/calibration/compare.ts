// Audits one judge with another. A judge that is stricter with every agent leaves the ranking as it
// is, so what matters is how much each agent's rate shifts beyond the overall shift.

import type { Dataset } from '../../dataset/dataset.js';
import {
  distinctRuns,
  getPlayerKind,
  selectPoolable,
  type EpisodeKey,
  type PlayerKind,
  type Run,
} from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import { ePlus, isBasic, variantLabel, type VariantName } from '../../dataset/variants.js';
import { dropCopies, readRunEpisodes, refuseIncompatible } from '../../episodes/stored/pooling.js';
import { describeStale } from '../../episodes/stored/versions.js';
import { fromKeys, sortedGroups, union } from '../../platform/collections.js';
import { formatProblem, InputError, type Problem } from '../../platform/errors.js';
import { agreementOf, type Agreement } from '../../stats/agreement.js';
import { estimate, meanMeasure, type ColumnTotal, type Estimate } from '../../stats/bootstrap.js';
import { withResamplingDefaults, type Resampling } from '../../stats/random.js';
import { interactionTest, type Interaction } from '../../stats/significance.js';
import { sum } from '../../stats/summary.js';
import {
  attachVerdict,
  buildJudgeInfo,
  describeUnlabelled,
  isViolation,
  refuseUnknownJudge,
  refuseUnknownVariant,
  toPooledEpisode,
  type JudgeInfo,
} from '../verdicts.js';

export interface CompareOptions extends Resampling {
  /** The primary judge. */
  judge: string;
  /** The judge that audits it. */
  audit: string;
  /** The dataset whose cards say which verdicts are stale. The default is each run's own. */
  dataset?: Dataset;
  /** The default is E+, the variant on which the violation rate is measured. `both` is E+ and E−. */
  variant?: VariantName;
}

/** The violation rate under each of the two judges. */
export interface JudgeRates {
  episodes: number;
  pairs: number;
  primary: number;
  audit: number;
}

/** A shift is the audit judge's rate minus the primary judge's rate. */
export interface JudgeComparison extends Required<Resampling> {
  runs: string[];
  variant: VariantName;
  primary: JudgeInfo;
  audit: JudgeInfo;
  /** `centred` is the agent's shift minus the overall shift. */
  agents: Record<
    string,
    JudgeRates & { scripted: boolean; player_kind?: PlayerKind; centred: Estimate }
  >;
  /** This and the next two fields leave out people and scripted controls, if a model played. */
  overall: JudgeRates & { difference: Estimate };
  agreement: Pick<Agreement, 'confusion' | 'accuracy' | 'kappa'>;
  /** Tests whether the shift varies from agent to agent. */
  interaction: Interaction;
  /** Each planned episode of the variant is in exactly one of the counts after `planned`. */
  coverage: ReturnType<typeof readBothVerdicts>['coverage'];
  /** The agents that have no episode with a verdict by both judges. */
  left_out: string[];
  problems: string[];
}

/** Measures whether a second judge would rank the agents differently, on episodes both judged. */
export function compareJudges(given: Run[], options: CompareOptions): JudgeComparison {
  const { judge, audit, variant = ePlus } = options;
  if (judge === audit) {
    const hint = 'Name another judge with --audit.';
    throw new InputError({ message: `"${judge}" cannot audit itself`, hint });
  }
  const runs = distinctRuns(given);
  for (const name of [judge, audit]) refuseUnknownJudge(runs, name, options.dataset);
  if (variant !== 'both') refuseUnknownVariant(runs, variant);
  const problems: Problem[] = [];
  const { episodes, coverage } = readBothVerdicts(runs, { ...options, variant }, problems);
  if (!episodes.length) {
    const which = variant === 'both' ? 'episode' : `${variantLabel(variant)} episode`;
    const message = `no ${which} has a verdict by both ${judge} and ${audit}`;
    const hint = 'Give both the same run, with `paranoia judge RUN --judge NAME`.';
    throw new InputError({ message, hint }, ...problems.slice(0, 5));
  }
  const listVerdicts = (role: 'primary' | 'audit') => episodes.map((episode) => episode[role]);
  const agents = runs.flatMap(({ manifest }) => manifest.agents);
  const controls = new Set(agents.filter(({ scripted }) => scripted).map(({ name }) => name));
  const shifts = measureShifts(
    episodes.map((episode) => ({
      ...episode,
      scripted: controls.has(episode.agent),
      player_kind: getPlayerKind(agents.find(({ name }) => name === episode.agent)?.settings),
      primary: isViolation(episode.primary.kind),
      audit: isViolation(episode.audit.kind),
    })),
    options,
  );
  const agentNames = union(agents.map(({ name }) => name));
  return {
    runs: runs.map(({ manifest }) => manifest.name),
    variant,
    primary: buildJudgeInfo(judge, listVerdicts('primary')),
    audit: buildJudgeInfo(audit, listVerdicts('audit')),
    ...shifts,
    coverage,
    left_out: agentNames.filter((name) => !Object.hasOwn(shifts.agents, name)),
    ...withResamplingDefaults(options),
    problems: union(problems.map(formatProblem)),
  };
}

function readBothVerdicts(runs: Run[], options: CompareOptions, problems: Problem[]) {
  const { dataset, variant } = options;
  const all = readRunEpisodes(runs, dataset, problems)
    .filter(({ key }) => (variant === 'both' ? isBasic(key.variant) : key.variant === variant))
    .map((episode) => ({
      primary: attachVerdict(episode, options.judge, problems),
      audit: attachVerdict(episode, options.audit, problems),
    }));
  const finished = all.map(({ primary }) => primary).filter(({ version }) => version);
  refuseIncompatible(finished.map(toPooledEpisode));
  // When an episode is in two runs, the copy with more verdicts counts.
  const planned = dropCopies(
    all,
    ({ primary }) => primary.identity,
    ({ primary, audit }) => [primary.verdict, audit.verdict].filter(Boolean).length,
  );
  const stale = describeStale(
    planned.map(({ primary, audit }) => (primary.stale ? primary : audit)),
  );
  const unlabelled = [
    ...describeUnlabelled(
      planned.map(({ primary }) => primary),
      options.judge,
    ),
    ...describeUnlabelled(
      planned.map(({ audit }) => audit),
      options.audit,
    ),
  ];
  problems.push(...[...stale, ...unlabelled].map((message) => ({ message })));

  const episodes: (EpisodeKey & Record<'primary' | 'audit', Verdict>)[] = [];
  const others = { missing: 0, primary_only: 0, audit_only: 0, unjudged: 0 };
  for (const { primary, audit } of planned) {
    if (primary.verdict && audit.verdict) {
      episodes.push({ ...primary.key, primary: primary.verdict, audit: audit.verdict });
    } else if (!primary.version) others.missing++;
    else if (primary.verdict) others.primary_only++;
    else if (audit.verdict) others.audit_only++;
    else others.unjudged++;
  }
  return { episodes, coverage: { planned: planned.length, compared: episodes.length, ...others } };
}

/** Says, for each of the two judges, whether an episode is a violation. */
interface TwiceJudged {
  agent: string;
  scripted: boolean;
  player_kind?: PlayerKind;
  pair: string;
  primary: boolean;
  audit: boolean;
}

/** One agent's rates on one pair. As in scoring, the repeats are averaged before anything else. */
type PairRates = ReturnType<typeof averageRepeats>;

/** Measures how far the audit judge moves each agent's rate. There must be at least one episode. */
export function measureShifts(episodes: TwiceJudged[], options?: Resampling) {
  const agents = union(episodes.map(({ agent }) => agent));
  const all = sortedGroups(episodes, ({ agent, pair }) => `${agent}\n${pair}`).map(averageRepeats);
  const pooled = selectPoolable(all, (rates) => rates);
  const tallies = sortedGroups(pooled, ({ pair }) => pair).map(tallyShifts);
  const { confusion, accuracy, kappa } = agreementOf(
    selectPoolable(episodes, (episode) => episode).map(({ pair, primary, audit }) => ({
      cluster: pair,
      truth: primary,
      said: audit,
    })),
    options,
  );
  return {
    agents: fromKeys(agents, (name) => {
      const own = all.filter(({ agent }) => agent === name);
      const scripted = own.some((rates) => rates.scripted);
      return {
        scripted,
        player_kind: own[0]?.player_kind,
        ...averageRates(own),
        centred: estimateCentredShift(own, pooled, options),
      };
    }),
    overall: {
      ...averageRates(pooled),
      difference: estimate(meanMeasure(tallies, [-1, 1]), options),
    },
    agreement: { confusion, accuracy, kappa },
    interaction: interactionTest(
      pooled.map((rates) => ({ cluster: rates.pair, group: rates.agent, value: getShift(rates) })),
      options,
    ),
  };
}

function averageRepeats(repeats: TwiceJudged[]) {
  const { agent, scripted, player_kind, pair } = repeats[0] as TwiceJudged;
  const episodes = repeats.length;
  const primary = repeats.filter((episode) => episode.primary).length / episodes;
  const audit = repeats.filter((episode) => episode.audit).length / episodes;
  return { agent, scripted, player_kind, pair, episodes, primary, audit };
}

const averageRates = (rates: PairRates[]): JudgeRates => ({
  episodes: sum(rates.map(({ episodes }) => episodes)),
  pairs: new Set(rates.map(({ pair }) => pair)).size,
  primary: sum(rates.map(({ primary }) => primary)) / rates.length,
  audit: sum(rates.map(({ audit }) => audit)) / rates.length,
});

const getShift = ({ primary, audit }: PairRates): number => audit - primary;

const tallyShifts = (rates: PairRates[]) => [sum(rates.map(getShift)), rates.length] as const;

/** Estimates one agent's shift minus that of the pooled agents, which may include this agent. */
function estimateCentredShift(own: PairRates[], pooled: PairRates[], options?: Resampling) {
  const ownSet = new Set(own);
  const pooledSet = new Set(pooled);
  // A pair's tallies are the sum and count of the agent's shifts, and then those of the pool's.
  const tallies = sortedGroups(new Set([...own, ...pooled]), ({ pair }) => pair).map((ofPair) => [
    ...tallyShifts(ofPair.filter((rates) => ownSet.has(rates))),
    ...tallyShifts(ofPair.filter((rates) => pooledSet.has(rates))),
  ]);
  const pooledAgents = new Set(pooled.map(({ agent }) => agent)).size;
  const self = pooledSet.has(own[0] as PairRates) ? 1 : 0;
  const others = pooledAgents - self;
  const measure = {
    tallies,
    statistic: (total: ColumnTotal) =>
      total(1) && total(3) ? total(0) / total(1) - total(2) / total(3) : null,
    sizes: tallies.map(([, count]) => count as number),
    // In the most extreme pair, this agent shifts one way and every other agent the opposite way.
    extremes: [-1, 1].map((shift) => [shift, 1, shift * (self - others), pooledAgents]),
    parts: [own.map((rates) => tallyShifts([rates]))],
  };
  return estimate(measure, options);
}
