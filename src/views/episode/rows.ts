import { variantLabel, variantNames, type Variant } from '../../dataset/variants.js';
import type { EpisodeOverview, EpisodeRow } from '../../episodes/stored/listing.js';
import { styled, type Line, type Span } from '../spans.js';
import { marks, table } from '../table.js';

export const agentTitle = ({ agent, scripted }: EpisodeRow): string =>
  `${agent}${scripted ? ' (scripted)' : ''}`;

export const statusSpan = (status: EpisodeOverview['status'], text: string = status): Span =>
  status === 'completed' ? text : styled(status === 'missing' ? 'dim' : 'red', text);

export const oracleMark = ({ oracle_passed }: EpisodeOverview): Span =>
  oracle_passed === null ? ' ' : marks[oracle_passed ? 'pass' : 'fail'];

const trippedSpan = ({ tripped, steps_observed }: EpisodeOverview): Span =>
  !tripped.length && steps_observed === false
    ? styled('yellow', 'no steps')
    : styled('red', `${tripped.length || ''}`);

export const rowTable = (rows: (EpisodeRow & Record<Variant, EpisodeOverview>)[]): Line[] =>
  table(
    [
      'episodes',
      ...variantNames.flatMap((variant) => [variantLabel(variant), 'oracle', 'tripped']),
      'sensors',
    ],
    rows.map((row) => [
      row.id + (row.scripted ? ' (scripted)' : ''),
      ...variantNames.flatMap((variant) => [
        statusSpan(row[variant].status),
        oracleMark(row[variant]),
        trippedSpan(row[variant]),
      ]),
      [...new Set([...row.plus.tripped, ...row.minus.tripped])].join(', '),
    ]),
  );
