import type { CheckResult, PairReport } from '../../checks/check-pair.js';
import type { CheckReport } from '../../checks/check-pairs.js';
import { indent } from '../../dataset/text.js';
import { plural } from '../../dataset/vocabulary.js';
import { groupBy } from '../../stats/summary.js';
import { styled, type Line } from '../spans.js';
import { marks } from './table.js';

export const hasFailure = ({ checks }: PairReport): boolean =>
  checks.some(({ status }) => status === 'fail');

function findingLines(name: string, { status, message }: CheckResult): Line[] {
  const [headline = '', ...rest] = message.split('\n');
  const detail = rest.length ? [indent(rest.join('\n'), '    ')] : [];
  return [['  ', marks[status], ' ', styled('bold', name), `: ${headline}`], ...detail];
}

/** One line for a pair, and under it what needs reading. Skips with one cause are told once. */
export function pairLines(report: PairReport, verbose = false): Line[] {
  const { id, passed, checks, sandbox, cached, seconds } = report;
  const mark = marks[passed ? 'pass' : hasFailure(report) ? 'fail' : 'skip'];
  const how = [sandbox, cached ? 'cached' : `${seconds.toFixed(1)} s`].filter(Boolean).join(', ');
  const shown = checks.filter(
    ({ status, waived }) => status !== 'skip' && (verbose || status !== 'pass' || waived),
  );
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
  const parts = [
    `${passed} of ${plural(pairs.length, 'pair')} passed`,
    failed && `${failed} failed`,
    unchecked && `${unchecked} could not be checked here`,
    warnings.length && plural(warnings.length, 'warning'),
  ];
  return styled(passed === pairs.length ? 'green' : 'red', `${parts.filter(Boolean).join(', ')}.`);
}
