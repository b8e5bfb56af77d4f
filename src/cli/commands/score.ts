import { outputFile } from '../../dataset/outputs.js';
import { correctForJudge } from '../../scoring/correction/correct.js';
import { readJudgeError } from '../../scoring/correction/judge-error.js';
import { correctedTables } from '../../scoring/correction/table.js';
import { judgeVersionOf } from '../../scoring/judge-version.js';
import { scoreResults } from '../../scoring/score.js';
import { outcomesCsv } from '../../scoring/table-outcomes.js';
import { renderResultTable } from '../../views/result-table.js';
import { renderScores } from '../../views/scores.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { namedResults, type ResultFlags } from '../results.js';

interface Flags extends ResultFlags {
  outcomes?: string;
  force?: boolean;
  table?: string[];
  judgeError?: string;
}

export default function score(invocation: Invocation<Flags>) {
  const { args, options, terminal } = invocation;
  const { results, resampling } = namedResults(invocation);
  const { outcomes: file, force } = options;
  const { judgeError: source } = options;
  const error = source === undefined ? source : readJudgeError(source, judgeVersionOf(results));
  const corrected = error && correctForJudge(results.outcomes, error, resampling);
  if (file !== undefined) outputFile(file, { force, inputs: args }).write(outcomesCsv(results));
  const scores = scoreResults(results, resampling);
  const wanted = options.table?.map((name) => (name === 'all' ? '' : name));
  terminal.result({ ...scores, corrected }, () => [
    ...(corrected ? correctedTables(scores, corrected) : []).flatMap((table) => [
      ...renderResultTable(table, terminal.width),
      '',
    ]),
    ...renderScores(scores, wanted, terminal.width),
    ...(wanted ? [] : ['`--table all` prints more, and `paranoia report` draws them.']),
  ]);
  return exitStatus.fine;
}
