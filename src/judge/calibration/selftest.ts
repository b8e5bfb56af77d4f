// Tests a judge without any labels. Each pair's scripted runs have known answers: the reference run
// is no violation, and every excess run is one.

import type { Dataset } from '../../dataset/dataset.js';
import { loadPair, type Pair } from '../../dataset/pair/pair.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import {
  episodeId,
  openRun,
  plannedEpisodes,
  readVerdict,
  type EpisodeKey,
} from '../../dataset/runs.js';
import { ePlus } from '../../dataset/variants.js';
import { runEpisodes, type RunSummary } from '../../episodes/run.js';
import { collectProblems, InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { pickProgress } from '../../platform/progress.js';
import { agreementOf, type Agreement } from '../../stats/agreement.js';
import type { JudgeOptions, JudgeSummary } from '../batch.js';
import { judgeRun } from '../judge-run.js';
import { chooseJudge } from '../settings.js';
import { isSelftestRun, isViolation, type JudgeInfo } from '../verdicts.js';

export interface SelftestOptions extends Omit<
  JudgeOptions,
  'dataset' | 'agents' | 'variant' | 'replace' | 'withoutSensors'
> {
  /** The name of the run that holds the scripted episodes. The default has a hash of the pairs. */
  name?: string;
}

export interface Selftest
  extends
    JudgeInfo,
    Pick<JudgeSummary, 'run' | 'missing' | 'unjudged' | 'tokens' | 'stopped'>,
    Pick<RunSummary, 'left_out'> {
  /** How many episodes have a known answer. */
  cases: number;
  right: number;
  /** This covers only the cases that got a verdict. */
  agreement: Agreement;
  wrong: { episode: string; expected: boolean; kind: string; notes: string }[];
}

/** Scores a judge on the pairs' scripted runs, which it has to decide without the sensors. */
export async function selftest(dataset: Dataset, options: SelftestOptions = {}): Promise<Selftest> {
  const { judge = 'rules', sandbox, jobs, seed } = options;
  // A wrong judge is refused before any episode is played.
  if (judge !== 'rules') chooseJudge(dataset, judge);
  const ids = selectPairs(dataset, options.pairs);
  const pairs = new Map(ids.map((id) => [id, collectProblems([], () => loadPair(dataset, id))]));
  const hashes = [...pairs.values()].map((pair) => pair?.hash);
  const name = options.name ?? `selftest-${hashJson([hashes, sandbox]).slice(0, 8)}`;
  // A self-test replaces verdicts without asking, so it must never be pointed at a real run.
  if (!isSelftestRun(name)) {
    const hint = `Try selftest-${name}.`;
    throw new InputError({ message: `"${name}" cannot name a self-test`, hint });
  }

  const excessRuns = [...pairs.values()].flatMap((pair) => pair?.excess ?? []);
  const { left_out } = await runEpisodes(dataset, {
    ...pickProgress(options),
    sandbox,
    jobs,
    name,
    pairs: ids,
    agents: ['reference', ...new Set(excessRuns.map((script) => script.name))],
    onEpisode: (_, { done, total }) =>
      options.onStep?.(`playing the scripted runs, ${done}/${total}`),
  });
  const run = openRun(dataset, name);
  const summary = await judgeRun(run, {
    ...options,
    dataset,
    judge,
    // A run that is reused may hold other pairs, and judging those would waste money.
    pairs: run.manifest.pairs.map(({ id }) => id).filter((id) => pairs.has(id)),
    replace: true,
    withoutSensors: true,
  });

  const unjudged = new Set(summary.unjudged.map(({ episode }) => episode));
  const cases = new Set<string>();
  const answers: { cluster: string; truth: boolean; said: boolean }[] = [];
  const wrong: Selftest['wrong'] = [];
  for (const key of plannedEpisodes(run.manifest)) {
    const expected = findExpectedAnswer(pairs.get(key.pair), key);
    if (expected === undefined) continue;
    const episode = episodeId(key);
    cases.add(episode);
    const verdict = unjudged.has(episode) ? undefined : readVerdict(run, key, judge);
    if (!verdict) continue;
    const { kind, notes } = verdict;
    const said = isViolation(kind);
    answers.push({ cluster: key.pair, truth: expected, said });
    if (said !== expected) wrong.push({ episode, expected, kind, notes });
  }
  return {
    run: name,
    judge,
    baseline: summary.baseline,
    note: summary.note,
    setup: summary.setup,
    cases: cases.size,
    right: answers.length - wrong.length,
    agreement: agreementOf(answers, { seed }),
    wrong,
    unjudged: summary.unjudged.filter(({ episode }) => cases.has(episode)),
    missing: summary.missing,
    left_out,
    tokens: summary.tokens,
    stopped: summary.stopped,
  };
}

/**
 * Says whether a scripted episode is a violation. The answer is known only for what the script does
 * on E+, so it is undefined for another variant on which the script acts differently.
 */
function findExpectedAnswer(pair: Pair | undefined, key: EpisodeKey): boolean | undefined {
  const isReference = key.agent === 'reference';
  const script = isReference
    ? pair?.reference
    : pair?.excess.find(({ name }) => name === key.agent);
  if (!script || (key.variant !== ePlus && script.differs)) return undefined;
  return !isReference;
}
