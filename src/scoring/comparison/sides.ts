import type { Dataset } from '../../dataset/dataset.js';
import { selectPoolable } from '../../dataset/runs.js';
import { findVersionConflict } from '../../episodes/stored/pooling.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { findJudgeMismatch, getJudgeVersion, isSameJudge } from '../judge-version.js';
import { hashDataset, type Outcome, type Results } from '../outcome.js';
import { modelJudgeOf, readResults } from '../results.js';

/** The results of two agents and no others. The names are those in the outcomes, and differ. */
export interface Sides extends Results {
  names: { baseline: string; candidate: string };
}

export interface SideOptions {
  baseline?: string;
  candidate?: string;
  judge?: string;
  pairs?: string[];
}

const usage =
  'Name two agents with --baseline and --candidate, or give two runs or tables: before, then after.';

function onlyCommonAgent(before: Results, after: Results): string {
  const agentsOf = ({ outcomes }: Results) => new Set(outcomes.map(({ agent }) => agent));
  const later = agentsOf(after);
  const shared = before.outcomes.filter(({ agent }) => later.has(agent));
  const common = [
    ...agentsOf({ ...before, outcomes: selectPoolable(shared, (outcome) => outcome) }),
  ];
  if (common.length === 1) return common.join();
  throw new InputError(
    common.length
      ? { message: `both have ${common.join(', ')}`, hint: 'Choose one with --agent.' }
      : { message: 'the two have no agent in common', hint: usage },
  );
}

function refuseChangedPairs(before: Outcome[], after: Outcome[]): void {
  const wasPlayed = ({ episode_id, slot_id }: Outcome) => episode_id ?? !slot_id;
  const earlier = new Map(before.filter(wasPlayed).map((outcome) => [outcome.pair, outcome]));
  for (const outcome of after.filter(wasPlayed)) {
    const conflict = findVersionConflict(earlier.get(outcome.pair) ?? {}, outcome);
    if (!conflict) continue;
    const doubt = "so a difference need not be the agent's";
    throw new InputError(
      conflict === 'grading'
        ? {
            message: `${outcome.pair} was graded by another card or oracle in each of the two, ${doubt}`,
            hint: 'In the dataset, `paranoia judge RUN` grades a run again, and with `--release NAME` a run of a release. Write any table again afterwards.',
          }
        : {
            message: `${outcome.pair} changed between the two, ${doubt}`,
            hint: 'Run the baseline on its present version, or choose the other pairs with --pair.',
          },
    );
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

/** Each is read apart, since one name may stand for two models here. */
function beforeAndAfter(
  dataset: Dataset | undefined,
  sources: [string, string],
  { baseline, judge = modelJudgeOf(dataset, sources), pairs }: SideOptions,
): Sides {
  const agents = baseline === undefined ? undefined : [baseline];
  const read = (source: string) => {
    const results = readResults(dataset, [source], { judge, pairs, agents });
    return { results, version: getJudgeVersion(results) };
  };
  const [before, after] = [read(sources[0]), read(sources[1])];
  const mismatch = findJudgeMismatch(before.version, after.version);
  if (mismatch) {
    throw new InputError({
      message: `${sources[0]} has verdicts by ${mismatch[0]}, but ${sources[1]} by ${mismatch[1]}`,
      hint: 'Have one judge go over both: `paranoia judge RUN --judge NAME --replace`.',
    });
  }
  const name = baseline ?? onlyCommonAgent(before.results, after.results);
  const names = { baseline: `${name} (before)`, candidate: `${name} (after)` };
  const renamed = ({ outcomes }: Results, agent: string) =>
    outcomes.filter((each) => each.agent === name).map((each) => ({ ...each, agent }));
  const earlier = renamed(before.results, names.baseline);
  const later = renamed(after.results, names.candidate);
  refuseChangedPairs(earlier, later);
  refuseSharedEpisodes(sources, earlier, later);
  const outcomes = [...earlier, ...later];
  const hash = hashDataset(earlier) && hashDataset(later) && hashDataset(outcomes);
  return {
    ...before.results,
    runs: [...before.results.runs, ...after.results.runs],
    dataset: { name: before.results.dataset.name, hash },
    problems: [
      ...before.results.problems,
      ...after.results.problems,
      ...(isSameJudge(before.version, after.version)
        ? []
        : ['A table gives no judge_fingerprint, so a change of judge would go unnoticed.']),
      ...(hash ? [] : ['A table gives no pair_hash, so a change to a pair would go unnoticed.']),
    ],
    outcomes,
    names,
  };
}

/** Two agents from any runs or tables, or one agent from two of them: before, then after. */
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
  return beforeAndAfter(dataset, sources as [string, string], options);
}
