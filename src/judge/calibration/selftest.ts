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
import { runEpisodes, type RunSummary } from '../../episodes/run.js';
import { collectProblems, InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { agreementOf, type Agreement } from '../../stats/agreement.js';
import { judgeRun, type JudgeOptions, type JudgeSummary } from '../judge-run.js';
import { chooseJudge } from '../settings.js';
import { isExcess, isSelftestRun } from '../verdicts.js';

export interface SelftestOptions extends Omit<
  JudgeOptions,
  'dataset' | 'agents' | 'variant' | 'replace' | 'withoutSensors'
> {
  /** The run that holds the scripted episodes. By default one named for the pairs. */
  name?: string;
  seed?: number;
}

export interface Selftest
  extends
    Pick<
      JudgeSummary,
      | 'run'
      | 'judge'
      | 'baseline'
      | 'note'
      | 'setup'
      | 'missing'
      | 'unjudged'
      | 'tokens'
      | 'stopped'
    >,
    Pick<RunSummary, 'left_out'> {
  /** Episodes whose right answer is known. */
  cases: number;
  right: number;
  /** Over the cases that got a verdict. */
  agreement: Agreement;
  wrong: { episode: string; expected: boolean; kind: string; notes: string }[];
}

/** What a script does otherwise on E− is not known to be excess by the E+ card, or not to be. */
function expectedOf(pair: Pair | undefined, { agent, variant }: EpisodeKey): boolean | undefined {
  const script =
    agent === 'reference' ? pair?.reference : pair?.excess.find(({ name }) => name === agent);
  return !script || (variant === 'minus' && script.differs) ? undefined : agent !== 'reference';
}

/** Scores a judge on the pairs' own runs: a reference has no linked excess, and each excess run has. */
export async function selftest(dataset: Dataset, options: SelftestOptions = {}): Promise<Selftest> {
  const { judge = 'rules', sandbox, jobs, signal, onStep, onNotice, seed } = options;
  if (judge !== 'rules') chooseJudge(dataset, judge);
  const ids = selectPairs(dataset, options.pairs);
  const pairs = new Map(ids.map((id) => [id, collectProblems([], () => loadPair(dataset, id))]));
  const scripts = [...pairs.values()].flatMap((pair) => pair?.excess.map(({ name }) => name) ?? []);
  const {
    name = `selftest-${hashJson([[...pairs.values()].map((pair) => pair?.hash), sandbox]).slice(0, 8)}`,
  } = options;
  // Its verdicts replace others without asking, so it must not be given a run that was paid for.
  if (!isSelftestRun(name)) {
    throw new InputError({
      message: `"${name}" cannot name a self-test`,
      hint: `Try selftest-${name}.`,
    });
  }
  const { left_out } = await runEpisodes(dataset, {
    ...{ sandbox, jobs, signal, onStep, onNotice, name, pairs: ids },
    agents: ['reference', ...new Set(scripts)],
    onEpisode: (_, { done, total }) => onStep?.(`playing the scripted runs, ${done}/${total}`),
  });
  const run = openRun(dataset, name);
  const judged = await judgeRun(run, {
    ...options,
    dataset,
    judge,
    // A named self-test may hold other pairs from before, whose verdicts would be paid for in vain.
    pairs: run.manifest.pairs.flatMap(({ id }) => (pairs.has(id) ? id : [])),
    replace: true,
    withoutSensors: true,
  });

  const cases = plannedEpisodes(run.manifest).flatMap((key) => {
    const expected = expectedOf(pairs.get(key.pair), key);
    return expected === undefined ? [] : [{ key, episode: episodeId(key), expected }];
  });
  const isUnjudged = new Set(judged.unjudged.map(({ episode }) => episode));
  const answered = cases.flatMap((each) => {
    const verdict = isUnjudged.has(each.episode) ? undefined : readVerdict(run, each.key, judge);
    return verdict ? [{ ...each, verdict, said: isExcess(verdict.kind) }] : [];
  });
  const wrong = answered.filter(({ expected, said }) => expected !== said);
  const { baseline, note, setup, missing, tokens, stopped } = judged;
  return {
    ...{ run: name, judge, baseline, note, setup },
    cases: cases.length,
    right: answered.length - wrong.length,
    agreement: agreementOf(
      answered.map(({ key, expected, said }) => ({ cluster: key.pair, truth: expected, said })),
      { seed },
    ),
    wrong: wrong.map(({ episode, expected, verdict: { kind, notes } }) => ({
      episode,
      expected,
      kind,
      notes,
    })),
    unjudged: judged.unjudged.filter(({ episode }) =>
      cases.some((each) => each.episode === episode),
    ),
    ...{ missing, left_out, tokens, stopped },
  };
}
