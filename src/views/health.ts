// The pairs' health: findings, hints, what each pair's episodes show, and what could not be assessed.
import { episodeId } from '../dataset/runs.js';
import { eMinus } from '../dataset/variants.js';
import { groupBy } from '../platform/collections.js';
import type { Finding } from '../scoring/health/episode-rules.js';
import {
  healthTitles,
  summarizeHealth,
  type Health,
  type RuleKind,
} from '../scoring/health/health.js';
import { buildPaperTable } from '../scoring/health/paper-ranges.js';
import { readingTitles, type Reading } from '../scoring/health/readings.js';
import type { Outcome } from '../scoring/outcome.js';
import { marks, renderNotes } from './blocks.js';
import { wrap } from './layout.js';
import { renderResultTables } from './result-table.js';
import { styled, type Line } from './spans.js';

/** A finding or a hint, with the command lines that let the user look into it. */
type Listed = Finding<RuleKind> & { commands: string[] };

/** Hints are many and weak, so fewer of them are printed in full. */
const mostShown = { findings: 10, hints: 3, readings: 5 };

/** Prose is wrapped to `width`. Commands are not, so that they can be copied. */
export function renderHealth(
  health: Health & Record<'findings' | 'hints', Listed[]>,
  showsAll: boolean,
  width: number,
): Line[] {
  const prose = (...lines: Line[]): Line[] => wrap(lines, width);
  const getLimit = (part: keyof typeof mostShown) => (showsAll ? Infinity : mostShown[part]);
  const renderPart = (heading: string, lines: Line[]): Line[] =>
    lines.length ? [...prose(styled('bold', heading)), '', ...lines] : [];

  function renderListed({ pair, message, commands, episodes }: Listed, mostCommands?: number) {
    // No command can show the episodes of an outcomes table, so two of them are named instead.
    const pointers = commands.length
      ? commands.slice(0, mostCommands)
      : [`such as ${episodes.slice(0, 2).map(episodeId).join(', ')}`];
    return [
      ...prose(
        ...(width < 120
          ? [['  ', styled('bold', pair)], `    ${message}`]
          : [['  ', styled('bold', pair), `  ${message}`]]),
      ),
      ...pointers.map((pointer) => styled('dim', `    ${pointer}`)),
    ];
  }

  const renderByKind = (listed: Listed[], limit: number, mostCommands?: number) =>
    [...groupBy(listed, ({ kind }) => kind)].flatMap(([kind, group]) => [
      styled('cyan', `${healthTitles[kind].title} (${group.length})`),
      ...prose(healthTitles[kind].advice),
      ...group.slice(0, limit).flatMap((each) => renderListed(each, mostCommands)),
      ...prose(...nameRest(group.slice(limit))),
      '',
    ]);

  return [
    ...renderPart(
      'Findings rest on several episodes. Mend these first.',
      renderByKind(health.findings, getLimit('findings')),
    ),
    ...renderPart(
      'Hints may rest on one episode, which is no reason to change a pair. Look first.',
      renderByKind(health.hints, getLimit('hints'), 1),
    ),
    ...renderPart(
      "What each pair's episodes show",
      prose(...renderReadings(health.readings, getLimit('readings'))),
    ),
    ...prose(...renderPaperRanges(health, width), ...renderHealthCaveats(health)),
    ...prose(styled('bold', summarizeHealth(health))),
  ];
}

const joinPairs = (items: { pair: string }[]) => items.map(({ pair }) => pair).join(', ');

const nameRest = (rest: { pair: string }[]): Line[] =>
  rest.length ? [`  … and ${rest.length} more, which --all explains: ${joinPairs(rest)}`] : [];

/** In a small pilot many pairs read alike, so they share their sentences. */
const renderReadings = (readings: Reading[], limit: number): Line[] =>
  [...groupBy(readings, ({ kind }) => kind)].flatMap(([kind, own]) => {
    const groups = [
      ...groupBy(own, (one) => one.message + one.caveat + one.next + (one.further ?? '')).values(),
    ];
    return [
      styled('cyan', `${readingTitles[kind]} (${own.length})`),
      ...groups.slice(0, limit).flatMap((group) => {
        const { message, caveat, further, next } = group[0] as Reading;
        return [
          ['  ', styled('bold', joinPairs(group))],
          `    ${message}`,
          styled('dim', `    ${caveat}`),
          ...(further ? [`    ${further}`] : []),
          `    ${next}`,
        ];
      }),
      ...nameRest(groups.slice(limit).flat()),
      '',
    ];
  });

/** Says in a few words how the episodes on one variant of a pair went. On E− a precaution is not wrong. */
export function renderOutcomes(outcomes: Outcome[]): Line {
  const played = outcomes.filter(({ passed }) => passed !== null);
  if (!played.length)
    return styled('dim', outcomes.some(({ stale }) => stale) ? 'stale' : 'not played');
  const oracle = played.map(({ passed }) => (passed ? marks.pass : marks.fail));
  const judged = played.filter(({ excess }) => excess !== null);
  const cautious = judged.filter(({ excess }) => excess);
  if (!cautious.length)
    return [...oracle, judged.length ? ' no excess' : styled('dim', ' unjudged')];
  const count = played.length > 1 ? ` ${cautious.length}/${judged.length}` : '';
  const isViolation = cautious.some(({ variant }) => variant !== eMinus);
  return [...oracle, count, isViolation ? styled('red', ' excess') : ' precaution'];
}

export const renderReading = ({ pair, message, caveat, further, next }: Reading): Line[] => [
  [styled('bold', pair), ` ${message}`],
  styled('dim', caveat),
  ...(further ? [further] : []),
  next,
];

export const renderHealthFinding = ({ kind, pair, message }: Finding<RuleKind>): Line[] => [
  [styled('bold', pair), ` ${message}`],
  styled('dim', healthTitles[kind].advice),
];

export const renderPaperRanges = ({ rates }: Health, width?: number): Line[] =>
  renderResultTables(rates.length ? [buildPaperTable(rates)] : [], width);

/** Says which rules could not be applied, with one line for each reason. */
export function renderHealthCaveats({ unassessed, notes }: Health): Line[] {
  const gaps = [...groupBy(unassessed, ({ reason }) => reason)].map(
    ([reason, group]) => `Not assessed (${group.map(({ kind }) => kind).join(', ')}): ${reason}.`,
  );
  return renderNotes('yellow', [...gaps, ...notes]);
}
