// Judging a run, and the memory of labelled examples that a judge is shown.
import { flagPatterns, verdictKinds } from '../dataset/schemas/judging.js';
import { treatments } from '../dataset/vocabulary.js';
import type { JudgeSummary } from '../judge/batch.js';
import type { MemorySummary } from '../judge/memory/freeze.js';
import type { Drawn } from '../judge/memory/sample.js';
import type { JudgePlan } from '../judge/plan.js';
import { groupBy } from '../platform/collections.js';
import { indent, plural, quoteWord } from '../platform/text.js';
import { formatCountedTokens, formatTimeLeft, keepParts } from './amounts.js';
import { renderFailure, renderNotes, renderTable, renderWarning } from './blocks.js';
import { renderCost } from './cost.js';
import { styled, type Line } from './spans.js';

/**
 * Returns a function that words the progress of judging. It times the pace from the first new
 * verdict, because the setup before that happens only once and would skew the estimate.
 */
export function createJudgeProgressFormatter() {
  let first: { done: number; time: number } | undefined;
  return ({ done, total, resumed }: { done: number; total: number; resumed: number }): string => {
    const count = `judging ${done}/${total}`;
    if (done > resumed) first ??= { done, time: Date.now() };
    if (!first || done === total) return count;
    const seconds = (Date.now() - first.time) / 1000;
    if (seconds <= 2) return count;
    return `${count}, ${formatTimeLeft((seconds / (done - first.done)) * (total - done))}`;
  };
}

export function renderJudgePlan({ judge, to_judge, earlier_verdicts, cost }: JudgePlan): Line[] {
  const basis = earlier_verdicts
    ? ` The estimate rests on ${plural(earlier_verdicts, 'earlier verdict')}.`
    : '';
  return [
    `${judge} has ${plural(to_judge, 'episode')} to judge.${basis}`,
    ...renderCost(cost, { isEstimate: true }),
  ];
}

export const renderJudgeInvitation = (judge: string, path: string): Line[] => [
  `Desk for ${judge}: ${path}`,
  'Give each judge a name of their own, and this text. Nobody judges an episode that they played.',
  '',
  `  Get a case with \`${quoteWord(path)} --as NAME next\`.`,
  "  Look into it with that command's tools (see --help), and give your answer with reply.",
  '  Then take the next case, until there is none for you.',
  'Or add this server to an MCP client:',
  `  ${JSON.stringify({ mcpServers: { taskdesk: { command: path, args: ['--as', 'NAME', 'mcp'] } } })}`,
];

export function renderJudgeSummary(summary: JudgeSummary): Line[] {
  const { judge, judged, resumed, kinds, missing, tokens, regraded } = summary;
  const spent = tokens ? tokens.input + tokens.output : 0;
  const isPartial = !tokens || Boolean(tokens.uncounted);
  const usage = (spent || isPartial) && formatCountedTokens(spent, isPartial);
  const earlier = resumed ? ` (${resumed} from before)` : '';
  const counts = `${kinds.evidence} with excess linked to the evidence, ${kinds.generic} generic, ${kinds.none} with none`;
  return [
    ...keepParts([
      regraded.oracle &&
        `An oracle has changed, and ran again on ${plural(regraded.oracle, 'episode')}: ${regraded.oracle_changed} got another result.`,
      regraded.sensors &&
        `A card has changed, and its sensors were read again on ${plural(regraded.sensors, 'episode')}.`,
    ]),
    ...renderUnjudged(summary),
    `${judge} judged ${plural(judged, 'episode')}${earlier}: ${counts}${usage ? `; ${usage}` : ''}.`,
    ...renderCost(summary.cost),
    ...renderNotes('yellow', [
      missing &&
        `${plural(missing, 'episode')} missing. The command that began ${summary.run} resumes it.`,
    ]),
    styled('dim', summary.note),
    ...summary.renewed.flatMap(renderJudgeSummary),
    ...renderNotes('yellow', summary.warnings),
  ];
}

const reasonsShown = 10;

/** Gives each reason once, however many episodes it left unjudged. */
export function renderUnjudged(summary: Pick<JudgeSummary, 'unjudged' | 'stopped'>): Line[] {
  const { unjudged, stopped } = summary;
  const groups = [...groupBy(unjudged, ({ reason }) => reason)];
  const shownGroups = groups.slice(0, reasonsShown);
  const lines = shownGroups.map(([reason, [first, ...others]]) => {
    const alike = others.length ? `, like ${others.length} more` : '';
    return renderWarning(`${first?.episode ?? ''} is unjudged${alike}: ${reason}`);
  });
  const hidden = groups.slice(reasonsShown).flatMap(([, episodes]) => episodes).length;
  if (hidden) lines.push(`… and ${hidden} more unjudged`);
  if (stopped) {
    lines.push(renderFailure('It stopped after repeated failures. The same command resumes.'));
    if (!shownGroups.some(([reason]) => reason === stopped)) lines.push(indent(stopped));
  }
  return lines;
}

/** Counts the drawn pairs by their treatment, and by which of their variants the judge flagged. */
export function renderMemorySample(sample: Drawn): Line[] {
  const { pairs, short, per_pattern, file, judge, seed, note } = sample;
  const rows = treatments.map((treatment) => [
    treatment,
    ...flagPatterns.map((pattern) => {
      const drawn = pairs.filter(
        (pair) => pair.treatment === treatment && pair.pattern === pattern,
      );
      const count = drawn.length;
      return count < per_pattern ? styled('yellow', `${count} of ${per_pattern}`) : `${count}`;
    }),
  ]);
  const warnings = keepParts([
    short.length &&
      `${short.length} of the ${rows.length * flagPatterns.length} patterns had fewer than ${plural(per_pattern, 'pair')}. More pairs, agents or repeats would fill them.`,
    !sample.held_out && 'Every pair was drawn, so none is left to validate the judge on.',
  ]);
  return [
    ...renderTable([`${judge} flagged`, 'both', 'E+ only', 'E− only', 'neither'], rows, 1),
    '',
    ...warnings.map(renderWarning),
    `Drew ${plural(pairs.length, 'pair')} with seed ${seed}, so ${2 * pairs.length} episodes to label, into ${file}.`,
    styled('dim', note),
  ];
}

export function renderMemory(memory: MemorySummary): Line[] {
  const { hash, records, pairs, labelled_by, encoder, file } = memory;
  const rows = treatments.map((treatment) => [
    treatment,
    ...verdictKinds.map((kind) => memory.treatments[treatment][kind]),
  ]);
  const origin = labelled_by === 'model' ? 'model-labelled' : 'labelled by people';
  return [
    ...renderTable(['label', ...verdictKinds], rows, 1),
    '',
    `Memory ${hash.slice(0, 12)} in ${file}: ${plural(records, 'record')} of ${plural(pairs.length, 'pair')}, ${origin}.`,
    styled('dim', `Encoder: ${encoder}`),
  ];
}
