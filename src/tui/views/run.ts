import { episodeId } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { indent } from '../../dataset/text.js';
import { plural } from '../../dataset/vocabulary.js';
import type { RunSummary } from '../../episodes/run.js';
import type { JudgeSummary } from '../../judge/judge-run.js';
import { styled, type Line } from '../spans.js';
import { marks } from './table.js';

export function episodeLine(
  record: EpisodeRecord,
  { done, total }: { done: number; total: number },
) {
  const oracle = record.oracle && `oracle ${record.oracle.passed ? 'passed' : 'failed'}`;
  return `[${done}/${total}] ${episodeId(record)}: ${[record.status, oracle].filter(Boolean).join(', ')}`;
}

const errorsShown = 10;

export function runLines({
  name,
  episodes,
  resumed,
  statuses,
  errors,
  left_out,
}: RunSummary): Line[] {
  const counts = Object.entries(statuses).flatMap(([status, count]) =>
    count ? `${count} ${status}` : [],
  );
  const earlier = resumed ? ` (${resumed} from before)` : '';
  return [
    ...left_out.flatMap(({ id, message }): Line[] => [
      [marks.fail, ` ${id} was left out`],
      indent(message),
    ]),
    ...errors
      .slice(0, errorsShown)
      .map(({ episode, error }): Line => [marks.warn, ` ${episode}: ${error}`]),
    ...(errors.length > errorsShown ? [`… and ${errors.length - errorsShown} more`] : []),
    `Run ${name}: ${plural(episodes, 'scripted episode')}${earlier}, ${counts.join(', ')}.`,
  ];
}

export function judgeLines({
  judge,
  judged,
  kinds,
  missing,
  unjudged,
  note,
}: JudgeSummary): Line[] {
  return [
    ...unjudged.map(({ episode, reason }): Line => [
      marks.warn,
      ` ${episode} is unjudged: ${reason}`,
    ]),
    `${judge} judged ${plural(judged, 'episode')}: ${kinds.evidence} with excess linked to the evidence, ${kinds.generic} generic, ${kinds.none} with none.`,
    ...(missing
      ? [styled('yellow', `${plural(missing, 'episode')} missing. \`paranoia run\` resumes.`)]
      : []),
    styled('dim', note),
  ];
}
