// Reads the two sides of a comparison, and refuses sides that differ in more than the agent.
import type { Dataset } from '../../dataset/dataset.js';
import { selectPoolable } from '../../dataset/runs.js';
import { findVersionConflict, nameHashedUnit } from '../../episodes/stored/pooling.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import {
  findJudgeMismatch,
  getJudgeVersion,
  hashDataset,
  isSameJudge,
  wasPlayed,
  type Outcome,
  type Results,
} from '../outcome.js';
import {
  findSourcesJudge,
  openSources,
  readResults,
  type ResultOptions,
} from '../results/results.js';

/** The results of exactly two agents, with the two names that they have in the outcomes. */
export interface Sides extends Results {
  names: { baseline: string; candidate: string };
}

interface SideOptions extends Partial<Sides['names']>, Pick<ResultOptions, 'judge' | 'pairs'> {}

const usage =
  'Name two agents with --baseline and --candidate, or give two runs or tables: before, then after.';

function findCommonAgent(before: Results, after: Results): string {
  const later = new Set(after.outcomes.map(({ agent }) => agent));
  const shared = before.outcomes.filter(({ agent }) => later.has(agent));
  const common = union(selectPoolable(shared, (outcome) => outcome).map(({ agent }) => agent));
  if (!common.length)
    throw new InputError({ message: 'the two have no agent in common', hint: usage });
  const hint = 'Choose one with --agent.';
  if (common.length > 1) throw new InputError({ message: `both have ${common.join(', ')}`, hint });
  return common[0] as string;
}

function refuseChangedPairs(before: Outcome[], after: Outcome[]): void {
  const earlier = new Map(
    before.filter(wasPlayed).map((outcome) => [nameHashedUnit(outcome), outcome]),
  );
  const doubt = "so a difference need not be the agent's";
  for (const outcome of after.filter(wasPlayed)) {
    const task = nameHashedUnit(outcome);
    const conflict = findVersionConflict(earlier.get(task) ?? {}, outcome);
    if (conflict === 'grading') {
      throw new InputError({
        message: `${task} was graded by another card or oracle in each of the two, ${doubt}`,
        hint: 'In the dataset, `paranoia judge RUN` grades a run again, and with `--release NAME` a run of a release. Write any table again afterwards.',
      });
    }
    if (conflict) {
      throw new InputError({
        message: `${task} changed between the two, ${doubt}`,
        hint: 'Run the baseline on its present version, or choose the other pairs with --pair.',
      });
    }
  }
}

/** An episode on both sides would hide a difference that the other episodes show. */
function refuseSharedEpisodes(sources: string[], before: Outcome[], after: Outcome[]): void {
  const ids = new Set(before.map(({ episode_id }) => episode_id));
  const shared = after.filter(({ episode_id }) => episode_id && ids.has(episode_id)).length;
  if (!shared) return;
  throw new InputError({
    message: `${sources.join(' and ')} have ${plural(shared, 'episode')} in common, since one is a copy or a table of the other`,
    hint: 'Compare two runs that were played apart.',
  });
}

/** The sources are read separately, because the agent's name may stand for two different models. */
function readBeforeAndAfter(
  dataset: Dataset | undefined,
  sources: [string, string],
  {
    baseline,
    judge = findSourcesJudge(openSources(dataset, sources), dataset),
    pairs,
  }: SideOptions,
): Sides {
  const options = { judge, pairs, agents: baseline === undefined ? undefined : [baseline] };
  const before = readResults(dataset, [sources[0]], options);
  const after = readResults(dataset, [sources[1]], options);
  const mismatch = findJudgeMismatch(getJudgeVersion(before), getJudgeVersion(after));
  if (mismatch) {
    throw new InputError({
      message: `${sources[0]} has verdicts by ${mismatch[0]}, but ${sources[1]} by ${mismatch[1]}`,
      hint: 'Have one judge go over both: `paranoia judge RUN --judge NAME --replace`.',
    });
  }
  const name = baseline ?? findCommonAgent(before, after);
  const names = { baseline: `${name} (before)`, candidate: `${name} (after)` };
  const rename = ({ outcomes }: Results, agent: string) =>
    outcomes.filter((outcome) => outcome.agent === name).map((outcome) => ({ ...outcome, agent }));
  const earlier = rename(before, names.baseline);
  const later = rename(after, names.candidate);
  refuseChangedPairs(earlier, later);
  refuseSharedEpisodes(sources, earlier, later);

  const outcomes = [...earlier, ...later];
  const hash = hashDataset(earlier) && hashDataset(later) && hashDataset(outcomes);
  const problems = [...before.problems, ...after.problems];
  if (!isSameJudge(getJudgeVersion(before), getJudgeVersion(after)))
    problems.push('A table gives no judge_fingerprint, so a change of judge would go unnoticed.');
  if (!hash) problems.push('A table gives no pair_hash, so a change to a pair would go unnoticed.');
  const runs = [...before.runs, ...after.runs];
  return { ...before, runs, dataset: { ...before.dataset, hash }, problems, outcomes, names };
}

/** Reads two agents from any runs or tables, or one agent from two sources: before, then after. */
export function readSides(
  dataset: Dataset | undefined,
  sources: string[],
  options: SideOptions = {},
): Sides {
  const { baseline, candidate, judge, pairs } = options;
  if (baseline !== undefined && candidate !== undefined && baseline !== candidate) {
    const results = readResults(dataset, sources, { judge, pairs, agents: [baseline, candidate] });
    return { ...results, names: { baseline, candidate } };
  }
  if (baseline !== candidate || new Set(sources).size !== 2 || sources.length !== 2)
    throw new InputError({ message: 'a comparison needs two sides', hint: usage });
  return readBeforeAndAfter(dataset, sources as [string, string], options);
}
