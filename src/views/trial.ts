import type { Attempt } from '../episodes/episode.js';
import { indent, tail } from '../platform/text.js';
import { listCalls } from '../trajectory/trajectory.js';
import { styled, type Line } from './spans.js';
import { marks } from './table.js';

const output = (text: string): Line[] =>
  text.trim() ? [styled('dim', indent(tail(text, 12), '    '))] : [];

export const trialLines = (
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
