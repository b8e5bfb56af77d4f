import { episodeId } from '../dataset/runs.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { healthTitles, type Finding, type Health } from '../scoring/health/health.js';
import { styled, type Line } from './spans.js';

/** What was not looked for, with the kinds that share a reason on one line; and the notes. */
export const caveatLines = ({ unassessed, notes }: Health): Line[] => [
  ...[...groupBy(unassessed, ({ reason }) => reason)].map(([reason, own]) =>
    styled('yellow', `Not assessed (${own.map(({ kind }) => kind).join(', ')}): ${reason}.`),
  ),
  ...notes.map((note) => styled('yellow', note)),
];

export const findingLines = ({ kind, pair, message }: Finding): Line[] => [
  [styled('bold', pair), ` ${message}`],
  styled('dim', healthTitles[kind].advice),
];

type Printed = Finding & { commands: string[] };

/** A table has no episodes to show, so a finding from one names its first instead. */
const printedLines = ({ pair, message, commands, episodes }: Printed): Line[] => [
  ['  ', styled('bold', pair), `  ${message}`],
  ...(commands.length
    ? commands
    : [`such as ${episodes.slice(0, 2).map(episodeId).join(', ')}`]
  ).map((text) => styled('dim', `    ${text}`)),
];

export function healthLines(
  health: Omit<Health, 'findings'> & { findings: Printed[] },
  most: number,
): Line[] {
  const { findings } = health;
  const pairs = new Set(findings.map(({ pair }) => pair)).size;
  return [
    ...[...groupBy(findings, ({ kind }) => kind)].flatMap(([kind, own]) => [
      styled('cyan', `${healthTitles[kind].title} (${own.length})`),
      healthTitles[kind].advice,
      ...own.slice(0, most).flatMap(printedLines),
      ...(own.length > most ? [`  … and ${own.length - most} more, which --all prints`] : []),
      '',
    ]),
    findings.length
      ? `${plural(findings.length, 'finding')} in ${plural(pairs, 'pair')}.`
      : 'No finding in what could be assessed.',
    ...caveatLines(health),
  ];
}
