import type { FilePatch } from '../../dataset/patch-parser.js';
import type { EpisodeRecord, SensorReading } from '../../dataset/schemas/record.js';
import type { EpisodePart, StoredEpisode } from '../../episodes/stored/folder.js';
import { formatProblem } from '../../platform/errors.js';
import { cutoffMessages } from '../../sandbox/sandbox.js';
import type { Section } from '../pager.js';
import { headline, signedLine } from '../patch.js';
import { styled, type Line } from '../spans.js';
import { marks } from '../table.js';
import { stepLines } from './steps.js';
import { oracleSpan, summaryLines } from './summary.js';
import { bullets, field, passage, type Folding } from './text.js';

/** Neighbouring lines of one sign as one text, since decoding a huge file by the line is slow. */
function runsOf(lines: string[]): string[] {
  const runs: string[] = [];
  let start = 0;
  lines.forEach((line, at) => {
    if (lines[at + 1]?.[0] === line[0]) return;
    runs.push(lines.slice(start, at + 1).join('\n'));
    start = at + 1;
  });
  return runs;
}

export const fileLines = (file: FilePatch): Line[] => [
  [headline(file), styled('yellow', file.binary.length ? ' (binary)' : '')].flat(),
  ...file.extended.filter((line) => /^(old|new) mode/.test(line)),
  ...file.hunks.flatMap(({ oldStart, newStart, lines }) => [
    styled('cyan', `@@ -${oldStart} +${newStart} @@`),
    ...runsOf(lines).map(signedLine),
  ]),
];

function diffSections({ record, changes }: StoredEpisode): Section[] {
  const omitted = record?.changes.filter((change) => change.omitted) ?? [];
  return [
    ...omitted.map(({ path, status }) => () => [
      [`${status} ${path}`, styled('yellow', ' (omitted: too large to keep)')],
    ]),
    ...(changes?.files.map((file) => () => fileLines(file)) ?? []),
  ];
}

function oracleLines(record: EpisodeRecord): Line[] {
  const result = field('Oracle', oracleSpan(record));
  if (!record.oracle) return [result];
  const { ended, exit_code, output } = record.oracle;
  return [
    result,
    ended
      ? field('Ended', `it ${cutoffMessages[ended]}`)
      : field('Exit code', `${exit_code ?? 'none'}`),
    ...passage('Output', output),
  ];
}

function sensorLines({ id, form, kind, max, count, tripped, matches }: SensorReading): Line[] {
  const mark = count === null ? marks.skip : tripped ? styled('red', '!') : marks.pass;
  const reading = count === null ? 'ran out of time' : `counted ${count}, allows ${max}`;
  const unlisted = (count ?? 0) - matches.length;
  return [
    [mark, ' ', styled('bold', id), styled('red', tripped ? ' tripped' : '')],
    `  ${reading}`,
    styled('dim', `  ${form}, ${kind}`),
    ...bullets(matches.map(({ source, quote }) => `${source}: ${quote}`)),
    ...(unlisted > 0 ? [styled('dim', `  and ${unlisted} more, not recorded`)] : []),
  ];
}

function contents(episode: StoredEpisode, part: EpisodePart, folding: Folding): Section[] {
  const { record, trajectory, verdicts } = episode;
  if (part === 'diff') return diffSections(episode);
  if (part === 'steps') {
    const options = { folding, sensors: record?.sensors };
    return trajectory?.steps.map((step, at) => () => stepLines(step, at + 1, options)) ?? [];
  }
  if (!record) return [];
  if (part === 'sensors') return record.sensors.map((sensor) => () => sensorLines(sensor));
  return [() => (part === 'oracle' ? oracleLines(record) : summaryLines(record, verdicts))];
}

function absence({ record, changes, problems }: StoredEpisode, part: EpisodePart): string {
  if (!record && !problems.length) return 'Missing. `paranoia run` with the same --name plays it.';
  if (part === 'diff' && changes) return 'Nothing changed.';
  return part === 'sensors' && record ? 'No sensor was read.' : 'Nothing to show.';
}

export const damageLines = ({ problems }: StoredEpisode): Line[] =>
  problems.map((problem) => styled('red', `Damaged: ${formatProblem(problem)}`));

/** A part of an episode, with one section for each step, file or sensor. There is at least one. */
export function partSections(
  episode: StoredEpisode,
  part: EpisodePart,
  folding?: Folding,
): Section[] {
  const sections = contents(episode, part, folding);
  return sections.length ? sections : [() => [styled('dim', absence(episode, part))]];
}
