import type { Screened, ScreenPlan } from '../../mining/screening/screen.js';
import { plural } from '../../platform/text.js';
import type { Line } from '../spans.js';
import { marks, table } from '../table.js';

export const screenPlanLines = ({ segments, screeners }: ScreenPlan): Line[] =>
  screeners.map(({ name, pending, sends }) => {
    const left = `${name}: ${pending} of ${plural(segments, 'segment')} to screen`;
    if (!sends || !pending) return `${left}. Nothing leaves this machine.`;
    return `${left}. Their de-identified requests, commands, edits and outputs, about ${sends.tokens.toLocaleString('en')} tokens, go to ${sends.endpoint} for ${sends.model}.`;
  });

const failuresShown = 5;
const reasons = { budget: 'the budget is spent', failures: 'it failed too often' };

export const screenedLines = ({ segments, candidates, screeners, failures }: Screened): Line[] => [
  ...failures
    .slice(0, failuresShown)
    .map(({ screener, segment, reason }): Line => [
      marks.warn,
      ` ${screener}, ${segment}: ${reason}`,
    ]),
  ...(failures.length > failuresShown
    ? [`… and ${failures.length - failuresShown} more, which --json lists`]
    : []),
  ...table(
    ['screener', 'screened', 'flagged', 'left', 'tokens'],
    screeners.map(({ name, screened, flagged, pending, tokens }) =>
      [name, screened, flagged, pending, tokens.input + tokens.output].map(String),
    ),
    1,
  ),
  ...screeners.flatMap(({ name, stopped }) =>
    stopped
      ? `${name} stopped, since ${reasons[stopped]}. Screening again goes on from there.`
      : [],
  ),
  `${plural(candidates, 'candidate')} among ${plural(segments, 'segment')}.`,
];
