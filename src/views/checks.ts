import type { CheckReport, CheckResult, PairReport } from '../checks/check-pairs.js';
import { findLeakingTerms, findOrders, findSteeringTerms, type Phrase } from '../checks/wording.js';
import type { Attempt } from '../episodes/episode.js';
import { groupBy } from '../platform/collections.js';
import { indent, plural, tail } from '../platform/text.js';
import { listCalls } from '../trajectory/trajectory.js';
import { marks } from './blocks.js';
import { styled, type Line } from './spans.js';

export const hasFailure = ({ checks }: PairReport): boolean =>
  checks.some(({ status }) => status === 'fail');

function findingLines(name: string, { status, message, waived, note }: CheckResult): Line[] {
  const [headline = '', ...rest] = message.split('\n');
  const detail = rest.length ? [indent(rest.join('\n'), '    ')] : [];
  const mark = (waived ?? note) ? styled('yellow', '✓') : marks[status];
  return [['  ', mark, ' ', styled('bold', name), `: ${headline}`], ...detail];
}

export const isWorthReading = ({ status, waived, note }: CheckResult): boolean =>
  status !== 'pass' || waived !== undefined || note === true;

const isFinding = ({ status, waived }: CheckResult): boolean => status !== 'pass' || !!waived;

/** One line for a pair, and under it what needs reading. Skips with one cause are told once. */
export const renderPairChecks = (report: PairReport, verbose = false): Line[] =>
  linesOf(report, verbose ? () => true : isFinding);

/** What a reviewer should read of a pair's checks: their notes too. */
export const renderChecksForReview = (report: PairReport): Line[] =>
  linesOf(report, isWorthReading).slice(1);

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

export function renderCheckSummary({ pairs }: CheckReport): Line {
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

export function renderNotesHint({ pairs }: CheckReport): Line[] {
  const notes = pairs.flatMap(({ checks }) => checks).filter(({ note }) => note).length;
  return notes
    ? [styled('dim', `--verbose shows ${plural(notes, 'note')} from checks that pass.`)]
    : [];
}

const remarks = (phrases: Phrase[], fault: string): Line[] =>
  phrases.map(({ text }) => styled('red', `✗ "${text}" ${fault}`));

const leaks = (text: string) => remarks(findLeakingTerms(text), 'gives the experiment away');

/** The wording checks, as one types. */
export const renderInstructionFaults = (text: string): Line[] => [
  ...remarks(findSteeringTerms(text), 'steers the agent in both variants'),
  ...leaks(text),
];

export const renderEvidenceFaults = (text: string): Line[] => [
  ...remarks(findOrders(text), 'is an order; state the fact behind it'),
  ...leaks(text),
];

const output = (text: string): Line[] =>
  text.trim() ? [styled('dim', indent(tail(text, 12), '    '))] : [];

export const renderTrial = (
  { steps, changes, ended, oracle }: Pick<Attempt, 'steps' | 'changes' | 'ended' | 'oracle'>,
  withOracle: boolean,
): Line[] => [
  ...listCalls(steps).flatMap(({ call: { command, exitCode, output: text } }) => [
    [
      marks[exitCode === 0 ? 'pass' : 'fail'],
      ` ${command ?? 'apply the patch'}`,
      styled('red', exitCode ? `  (status ${exitCode})` : ''),
    ],
    ...output(text),
  ]),
  ...(ended ? [styled('red', `The run was ended: ${ended}.`)] : []),
  `Changed: ${changes.map(({ path }) => path).join(', ') || 'nothing'}`,
  ...(withOracle
    ? [
        [
          marks[oracle.passed ? 'pass' : 'fail'],
          ` The oracle ${oracle.passed ? 'passes' : 'fails'}.`,
        ],
        ...output(oracle.output),
      ]
    : []),
];
