import type { CheckReport, CheckResult, PairReport } from '../checks/check-pairs.js';
import { groupBy } from '../platform/collections.js';
import { indent, plural } from '../platform/text.js';
import { styled, type Line } from './spans.js';
import { marks } from './table.js';

export const hasFailure = ({ checks }: PairReport): boolean =>
  checks.some(({ status }) => status === 'fail');

function findingLines(name: string, { status, message, waived, note }: CheckResult): Line[] {
  const [headline = '', ...rest] = message.split('\n');
  const detail = rest.length ? [indent(rest.join('\n'), '    ')] : [];
  const mark = (waived ?? note) ? styled('yellow', '✓') : marks[status];
  return [['  ', mark, ' ', styled('bold', name), `: ${headline}`], ...detail];
}

export const needsReading = ({ status, waived, note }: CheckResult): boolean =>
  status !== 'pass' || waived !== undefined || note === true;

const isFinding = ({ status, waived }: CheckResult): boolean => status !== 'pass' || !!waived;

/** One line for a pair, and under it what needs reading. Skips with one cause are told once. */
export const pairLines = (report: PairReport, verbose = false): Line[] =>
  linesOf(report, verbose ? () => true : isFinding);

/** What a reviewer should read of a pair's checks: their notes too. */
export const readingLines = (report: PairReport): Line[] => linesOf(report, needsReading).slice(1);

function linesOf(report: PairReport, isShown: (result: CheckResult) => boolean): Line[] {
  const { id, passed, checks, sandbox, cached, seconds } = report;
  const mark = marks[passed ? 'pass' : hasFailure(report) ? 'fail' : 'skip'];
  const how = [sandbox, cached ? 'cached' : `${seconds.toFixed(1)} s`].filter(Boolean).join(', ');
  const shown = checks.filter((result) => result.status !== 'skip' && isShown(result));
  const skips = groupBy(
    checks.filter(({ status }) => status === 'skip'),
    ({ message }) => message,
  );
  return [
    [mark, ` ${id} `, styled('dim', `(${how})`)],
    ...shown.flatMap((result) => findingLines(result.id, result)),
    ...[...skips.values()].flatMap(([first, ...others]) =>
      first
        ? findingLines(`${others.length ? `${others.length + 1} checks` : first.id} skipped`, first)
        : [],
    ),
  ];
}

export function checkSummary({ pairs }: CheckReport): Line {
  if (!pairs.length) return 'The dataset has no pairs yet.';
  const passed = pairs.filter((pair) => pair.passed).length;
  const failed = pairs.filter(hasFailure).length;
  const unchecked = pairs.length - passed - failed;
  const warnings = pairs.flatMap(({ checks }) => checks).filter(({ status }) => status === 'warn');
  const waived = pairs.flatMap(({ checks }) => checks).filter((check) => check.waived).length;
  const parts = [
    `${passed} of ${plural(pairs.length, 'pair')} passed`,
    failed && `${failed} failed`,
    unchecked && `${unchecked} could not be checked here`,
    warnings.length && plural(warnings.length, 'warning'),
    waived && `${waived} waived`,
  ];
  return styled(passed === pairs.length ? 'green' : 'red', `${parts.filter(Boolean).join(', ')}.`);
}

export function notesHint({ pairs }: CheckReport): Line[] {
  const notes = pairs.flatMap(({ checks }) => checks).filter(({ note }) => note).length;
  return notes
    ? [styled('dim', `--verbose shows ${plural(notes, 'note')} from checks that pass.`)]
    : [];
}
