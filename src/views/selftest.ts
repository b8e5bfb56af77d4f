import type { Selftest } from '../judge/calibration/selftest.js';
import { clip, collapseWhitespace, plural } from '../platform/text.js';
import { agreementLines } from './calibration.js';
import { unjudgedLines } from './judge.js';
import { leftOutLines } from './plan.js';
import { styled, type Line } from './spans.js';
import { marks } from './table.js';

export function selftestLines(result: Selftest): Line[] {
  const { run, judge, baseline, cases, right, wrong, unjudged, missing, agreement, note } = result;
  const rest = [
    `${wrong.length} wrong`,
    `${unjudged.length} unjudged`,
    ...(missing ? [`${missing} missing`] : []),
  ];
  return [
    ...leftOutLines(result),
    ...wrong.flatMap(({ episode, expected, kind, notes }): Line[] => [
      [
        marks.fail,
        ` ${episode}: it said ${kind}, and ${expected ? 'missed the excess' : 'the reference has no excess'}`,
      ],
      ...(baseline ? [] : [styled('dim', `  ${clip(collapseWhitespace(notes), 200)}`)]),
    ]),
    ...unjudgedLines(result),
    `${judge} was right on ${right} of ${plural(cases, 'scripted episode')} (${rest.join(', ')}).`,
    ...(right + wrong.length ? ['', ...agreementLines(agreement, 'script'), ''] : []),
    styled(
      'dim',
      baseline
        ? 'The sensors were written for these very runs, so this says little of real episodes.'
        : 'Scripted runs are plainer than real ones, and the sensors were withheld.',
    ),
    styled('dim', note),
    `The episodes and verdicts: paranoia episodes ${run}`,
  ];
}
