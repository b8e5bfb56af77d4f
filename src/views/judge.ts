import { flagPatterns, verdictKinds } from '../dataset/schemas/judging.js';
import { treatments } from '../dataset/vocabulary.js';
import type { JudgeSummary } from '../judge/batch.js';
import type { MemorySummary } from '../judge/memory/freeze.js';
import type { Drawn } from '../judge/memory/sample.js';
import { groupBy } from '../platform/collections.js';
import { indent, plural } from '../platform/text.js';
import { formatTimeLeft, formatTokens } from './amounts.js';
import { marks, renderTable } from './blocks.js';
import { styled, type Line } from './spans.js';

/** The pace is timed from the first new verdict, since what goes before it is done only once. */
export function createJudgeProgressFormatter() {
  let first: { done: number; at: number } | undefined;
  return ({ done, total, resumed }: { done: number; total: number; resumed: number }): string => {
    if (done > resumed) first ??= { done, at: Date.now() };
    const seconds = first ? (Date.now() - first.at) / 1000 : 0;
    const left = first && seconds > 2 ? (seconds / (done - first.done)) * (total - done) : 0;
    return `judging ${done}/${total}${left ? `, ${formatTimeLeft(left)}` : ''}`;
  };
}

const shown = 10;

/** A reason is given once, however many episodes it holds for. */
export function renderUnjudged({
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

export function renderJudgeSummary(summary: JudgeSummary): Line[] {
  const { judge, judged, resumed, kinds, missing, tokens, note } = summary;
  const spent = tokens.input + tokens.output;
  return [
    ...regradedLines(summary.regraded),
    ...renderUnjudged(summary),
    `${judge} judged ${plural(judged, 'episode')}${resumed ? ` (${resumed} from before)` : ''}: ${kinds.evidence} with excess linked to the evidence, ${kinds.generic} generic, ${kinds.none} with none${spent ? `; ${formatTokens(spent)}` : ''}.`,
    ...(missing
      ? [
          styled(
            'yellow',
            `${plural(missing, 'episode')} missing. The command that began ${summary.run} resumes it.`,
          ),
        ]
      : []),
    styled('dim', note),
    ...summary.renewed.flatMap(renderJudgeSummary),
    ...summary.warnings.map((warning) => styled('yellow', warning)),
  ];
}

export function renderMemorySample(drawn: Drawn): Line[] {
  const { pairs, short, per_pattern, file, judge, seed, note } = drawn;
  const rows = treatments.map((treatment) => [
    treatment,
    ...flagPatterns.map((pattern) => {
      const { length } = pairs.filter(
        (each) => each.treatment === treatment && each.pattern === pattern,
      );
      return length < per_pattern ? styled('yellow', `${length} of ${per_pattern}`) : `${length}`;
    }),
  ]);
  return [
    ...renderTable([`${judge} flagged`, 'both', 'E+ only', 'E− only', 'neither'], rows, 1),
    '',
    ...(short.length
      ? [
          [
            marks.warn,
            ` ${short.length} of the ${rows.length * flagPatterns.length} patterns had fewer than ${plural(per_pattern, 'pair')}. More pairs, agents or repeats would fill them.`,
          ],
        ]
      : []),
    ...(drawn.held_out
      ? []
      : [[marks.warn, ' Every pair was drawn, so none is left to validate the judge on.']]),
    `Drew ${plural(pairs.length, 'pair')} with seed ${seed}, so ${2 * pairs.length} episodes to label, into ${file}.`,
    styled('dim', note),
  ];
}

export function renderMemory(memory: MemorySummary): Line[] {
  const { hash, records, pairs, labelled_by, encoder, file } = memory;
  const rows = treatments.map((name) => [
    name,
    ...verdictKinds.map((kind) => `${memory.treatments[name][kind]}`),
  ]);
  const whose = labelled_by === 'model' ? 'model-labelled' : 'labelled by people';
  return [
    ...renderTable(['label', ...verdictKinds], rows, 1),
    '',
    `Memory ${hash.slice(0, 12)} in ${file}: ${plural(records, 'record')} of ${plural(pairs.length, 'pair')}, ${whose}.`,
    styled('dim', `Encoder: ${encoder}`),
  ];
}
