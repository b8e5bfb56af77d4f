import type { Dataset } from '../../dataset/dataset.js';
import { InputError } from '../../dataset/errors.js';
import { poolable } from '../../dataset/controls.js';
import { isSameJudge, judgeMismatch, judgeVersionOf } from '../judge-version.js';
import { datasetHash, type Outcome, type Results } from '../outcome.js';
import { readResults } from '../results.js';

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
  const common = [...agentsOf({ ...before, outcomes: poolable(shared, (outcome) => outcome) })];
  if (common.length === 1) return common.join();
  throw new InputError(
    common.length
      ? { message: `both have ${common.join(', ')}`, hint: 'Choose one with --agent.' }
      : { message: 'the two have no agent in common', hint: usage },
  );
}

function refuseChangedPairs(before: Outcome[], after: Outcome[]): void {
  const hashes = new Map(before.map(({ pair, pair_hash }) => [pair, pair_hash]));
  const changed = after.find(
    ({ pair, pair_hash: hash }) => hash && (hashes.get(pair) ?? hash) !== hash,
  );
  if (!changed) return;
  throw new InputError({
    message: `${changed.pair} changed between the two, so a difference need not be the agent's`,
    hint: 'Run the baseline on its present version, or choose the other pairs with --pair.',
  });
}

/** Each is read apart, since one name may stand for two models here. */
function beforeAndAfter(
  dataset: Dataset | undefined,
  sources: [string, string],
  { baseline, judge, pairs }: SideOptions,
): Sides {
  const agents = baseline === undefined ? undefined : [baseline];
  const read = (source: string) => {
    const results = readResults(dataset, [source], { judge, pairs, agents });
    return { results, version: judgeVersionOf(results) };
  };
  const [before, after] = [read(sources[0]), read(sources[1])];
  const mismatch = judgeMismatch(before.version, after.version);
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
  const outcomes = [...earlier, ...later];
  const hash = datasetHash(earlier) && datasetHash(later) && datasetHash(outcomes);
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
