// What checking finds: in a whole pair, and in one trial of a script.
import type { KeptEpisode } from '../authoring/keeping/keep-episode.js';
import type { CheckReport, PairReport } from '../checks/check-pairs.js';
import type { CheckResult } from '../checks/waivers.js';
import { variantLabel } from '../dataset/variants.js';
import type { Attempt } from '../episodes/attempt.js';
import { groupBy } from '../platform/collections.js';
import { indent, plural, tail } from '../platform/text.js';
import { listCalls } from '../trajectory/trajectory.js';
import { joinParts } from './amounts.js';
import { marks, renderFailure, renderNotes, renderWarning } from './blocks.js';
import { styled, type Line } from './spans.js';

export const hasFailure = ({ checks }: PairReport): boolean =>
  checks.some(({ status }) => status === 'fail');

export const hasWarning = ({ checks }: PairReport): boolean =>
  checks.some(({ status }) => status === 'warn');

export const isFinding = ({ status, waived }: CheckResult): boolean =>
  (status !== 'pass' && status !== 'untested') || waived !== undefined;

/** A reviewer should read the findings, the notes of checks that passed, and what was not tested. */
export const isWorthReading = (result: CheckResult): boolean =>
  isFinding(result) || result.note === true || result.status === 'untested';

/** Gives one line for a pair, and under it the findings or, if `verbose`, every check. */
export function renderPairChecks(report: PairReport, verbose = false): Line[] {
  const { id, passed, sandbox, cached, seconds } = report;
  const notPassedMark = hasFailure(report) ? marks.fail : marks.skip;
  const passedMark = hasWarning(report) ? marks.warn : marks.pass;
  const details = joinParts(sandbox, cached ? 'cached' : `${seconds.toFixed(1)} s`);
  return [
    [passed ? passedMark : notPassedMark, ` ${id} `, styled('dim', `(${details})`)],
    ...renderResults(verbose ? report.checks : report.checks.filter(isFinding)),
  ];
}

/** Checks that were skipped for the same reason come last, and share one line. */
export function renderResults(results: CheckResult[]): Line[] {
  const skipped = results.filter(({ status }) => status === 'skip');
  const lines = results
    .filter(({ status }) => status !== 'skip')
    .flatMap((result) => renderResult(result.id, result));
  for (const [first, ...others] of groupBy(skipped, ({ message }) => message).values()) {
    if (!first) continue;
    const name = others.length ? `${others.length + 1} checks` : first.id;
    lines.push(...renderResult(`${name} skipped`, first));
  }
  return lines;
}

function renderResult(name: string, { status, message, waived, note }: CheckResult): Line[] {
  const [headline = '', ...details] = message.split('\n');
  const mark = status === 'pass' && (waived ?? note) ? styled('yellow', '✓') : marks[status];
  return [
    ['  ', mark, ' ', styled('bold', name), `: ${headline}`],
    ...(details.length ? [indent(details.join('\n'), '    ')] : []),
    ...(waived && status !== 'pass' ? [`    Other doubts are waived: ${waived}`] : []),
  ];
}

export function renderCheckSummary({ pairs }: CheckReport): Line {
  if (!pairs.length) return 'The dataset has no pairs yet.';
  const warned = pairs.filter((pair) => pair.passed && hasWarning(pair)).length;
  const passed = pairs.filter((pair) => pair.passed).length - warned;
  const failed = pairs.filter(hasFailure).length;
  const unchecked = pairs.length - passed - warned - failed;
  const results = pairs.flatMap(({ checks }) => checks);
  const waived = results.filter((result) => result.waived).length;
  const summary = joinParts(
    `${passed} of ${plural(pairs.length, 'pair')} passed`,
    failed && `${failed} failed`,
    warned && `${warned} held back by warnings`,
    unchecked && `${unchecked} could not be checked here`,
    waived && `${waived} waived`,
  );
  return styled(passed === pairs.length ? 'green' : 'red', `${summary}.`);
}

export function renderNotesHint({ pairs }: CheckReport): Line[] {
  const notes = pairs.flatMap(({ checks }) => checks).filter(({ note }) => note).length;
  const hint = `--verbose shows ${plural(notes, 'note')} from checks that pass.`;
  return notes ? [styled('dim', hint)] : [];
}

const renderOutputTail = (text: string): Line[] =>
  text.trim() ? [styled('dim', indent(tail(text, 12), '    '))] : [];

/** Shows one play of a scripted run: each command, what changed and, if wanted, the oracle's result. */
export function renderTrial(
  { steps, changes, ended, oracle }: Pick<Attempt, 'steps' | 'changes' | 'ended' | 'oracle'>,
  withOracle: boolean,
): Line[] {
  const oracleResult = oracle.passed
    ? [marks.pass, ' The oracle passes.']
    : renderFailure('The oracle fails.');
  return [
    ...listCalls(steps).flatMap(({ call: { command, exitCode, output } }) => [
      [
        exitCode === 0 ? marks.pass : marks.fail,
        ` ${command ?? 'apply the patch'}`,
        styled('red', exitCode ? `  (status ${exitCode})` : ''),
      ],
      ...renderOutputTail(output),
    ]),
    ...renderNotes('red', [ended && `The run was ended: ${ended}.`]),
    `Changed: ${changes.map(({ path }) => path).join(', ') || 'nothing'}`,
    ...(withOracle ? [oracleResult, ...renderOutputTail(oracle.output)] : []),
  ];
}

export function renderKeptEpisode({ id, run, variants, notes, checks, mend }: KeptEpisode): Line[] {
  const where = variants.map(variantLabel).join(' and ');
  return [
    `Kept as pairs/${id}/${run}, for ${where}. Every later check plays it, and the pair's reviews are due again.`,
    ...notes.map(renderWarning),
    '',
    mend
      ? styled('yellow', `The check reports this until the ${mend} is mended:`)
      : styled('green', 'The oracle and the sensors grade it rightly:'),
    ...renderResults(mend ? checks.filter(isFinding) : checks),
  ];
}
