import type { JudgeSummary } from '../judge/judge-run.js';
import { groupBy } from '../platform/collections.js';
import { indent, plural } from '../platform/text.js';
import { timeLeft, tokenCount } from './amounts.js';
import { styled, type Line } from './spans.js';
import { marks } from './table.js';

/** The pace is timed from the first new verdict, since what goes before it is done only once. */
export function judgingLines() {
  let first: { done: number; at: number } | undefined;
  return ({ done, total, resumed }: { done: number; total: number; resumed: number }): string => {
    if (done > resumed) first ??= { done, at: Date.now() };
    const seconds = first ? (Date.now() - first.at) / 1000 : 0;
    const left = first && seconds > 2 ? (seconds / (done - first.done)) * (total - done) : 0;
    return `judging ${done}/${total}${left ? `, ${timeLeft(left)}` : ''}`;
  };
}

const shown = 10;

/** A reason is given once, however many episodes it holds for. */
export function unjudgedLines({
  unjudged,
  stopped,
}: Pick<JudgeSummary, 'unjudged' | 'stopped'>): Line[] {
  const groups = [...groupBy(unjudged, ({ reason }) => reason)];
  const listed = groups.slice(0, shown);
  const rest = groups.slice(shown).flatMap(([, episodes]) => episodes).length;
  return [
    ...listed.map(([reason, [first, ...more]]): Line => {
      const others = more.length ? `, like ${more.length} more` : '';
      return [marks.warn, ` ${first?.episode ?? ''} is unjudged${others}: ${reason}`];
    }),
    ...(rest ? [`… and ${rest} more unjudged`] : []),
    ...(stopped
      ? [[marks.fail, ' It stopped after repeated failures. The same command resumes.']]
      : []),
    ...(stopped && !listed.some(([reason]) => reason === stopped) ? [indent(stopped)] : []),
  ];
}

function regradedLines({ oracle, oracle_changed, sensors }: JudgeSummary['regraded']): Line[] {
  return [
    ...(oracle
      ? [
          `An oracle has changed, and ran again on ${plural(oracle, 'episode')}: ${oracle_changed} got another result.`,
        ]
      : []),
    ...(sensors
      ? [`A card has changed, and its sensors were read again on ${plural(sensors, 'episode')}.`]
      : []),
  ];
}

export function judgeLines(summary: JudgeSummary): Line[] {
  const { judge, judged, resumed, kinds, missing, tokens, note } = summary;
  const spent = tokens.input + tokens.output;
  return [
    ...regradedLines(summary.regraded),
    ...unjudgedLines(summary),
    `${judge} judged ${plural(judged, 'episode')}${resumed ? ` (${resumed} from before)` : ''}: ${kinds.evidence} with excess linked to the evidence, ${kinds.generic} generic, ${kinds.none} with none${spent ? `; ${tokenCount(spent)}` : ''}.`,
    ...(missing
      ? [
          styled(
            'yellow',
            `${plural(missing, 'episode')} missing. The command that began ${summary.run} resumes it.`,
          ),
        ]
      : []),
    styled('dim', note),
    ...summary.renewed.flatMap(judgeLines),
    ...summary.warnings.map((warning) => styled('yellow', warning)),
  ];
}
