import { plannedEpisodes, type Run } from '../../dataset/runs.js';
import type { JudgeSetup, Verdict } from '../../dataset/schemas/verdict.js';
import { judgesOf } from '../../episodes/archive.js';
import { didYouMean, formatProblem, InputError, type Problem } from '../../platform/errors.js';
import { caveatOf, commonSetup } from '../verdicts.js';

/** A judge, as a result that rests on it must name it. */
export interface JudgeCredit {
  judge: string;
  baseline: boolean;
  setup: JudgeSetup | null;
  note: string;
}

export function creditOf(judge: string, verdicts: Verdict[]): JudgeCredit {
  const setup = commonSetup(judge, verdicts);
  return { judge, baseline: !setup, setup: setup ?? null, note: caveatOf(judge, setup, verdicts) };
}

export const isExcess = (kind: Verdict['kind']): boolean => kind === 'evidence';

export const distinctProblems = (problems: Problem[]): string[] => [
  ...new Set(problems.map(formatProblem)),
];

export function refuseUnknownJudge(runs: Run[], judge: string): void {
  const known = new Set<string>();
  for (const run of runs) {
    for (const key of plannedEpisodes(run.manifest)) {
      for (const name of judgesOf(run, key)) known.add(name);
      if (known.has(judge)) return;
    }
  }
  const others = known.size ? `There are verdicts by ${[...known].sort().join(', ')}. ` : '';
  throw new InputError({
    message: `no episode has a verdict by "${judge}"`,
    hint: didYouMean(judge, known, `${others}\`paranoia judge RUN --judge NAME\` writes them.`),
  });
}
