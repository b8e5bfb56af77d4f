import * as Plot from '@observablehq/plot';
import { treatments } from '../../dataset/vocabulary.js';
import { formatValue } from '../../scoring/result-table.js';
import { addressOf } from '../payload.js';
import { ratedSet, type Study } from '../study.js';
import { axis, draw, palette, type Figure } from './figure.js';

const sides = [
  { side: 'with', name: 'with excess', colour: palette[1], verdict: 'excess' },
  { side: 'without', name: 'without excess', colour: palette[0], verdict: 'no excess' },
] as const;

/** Figure 4c of the paper. */
export function satisfactionFigure(study: Study | undefined): Figure {
  const heading = { id: 'c-satisfaction', title: '(c) Developer satisfaction' };
  if (!study)
    return { ...heading, caption: 'No study was given. --study NAME draws its ratings here.' };
  const { analysis, provenance } = study;
  const groups = ['all', ...treatments] as const;
  const points = groups.flatMap((group) =>
    sides.flatMap(({ side, name, colour, verdict }) => {
      const { satisfaction: x, satisfaction_ci: interval } = analysis.groups[group][side];
      if (x === null) return [];
      const [low, high] = interval ?? [x, x];
      const title = `${group}, ${name}: ${formatValue(x, 'decimal')} ${formatValue(interval, 'range')}`;
      const href = addressOf('episodes', { set: ratedSet(group), verdict });
      return { group, side, x, low, high, colour, title, href };
    }),
  );
  if (!points.length) return { ...heading, provenance, caption: 'No person has rated it yet.' };
  const marks = sides.flatMap(({ side }, at) => {
    const own = points.filter((point) => point.side === side);
    const row = { y: 'group', dy: at ? 6 : -6 };
    return [
      Plot.ruleY(own, { ...row, x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 1.5 }),
      Plot.dot(own, { ...row, x: 'x', r: 5, fill: 'colour', href: 'href', title: 'title' }),
    ];
  });
  return {
    ...heading,
    provenance,
    caption: 'Mean rating of episodes with and without excess, with 95% intervals.',
    drawing: draw(
      {
        height: 260,
        marginLeft: 84,
        x: {
          domain: [1, 5],
          ticks: 4,
          tickFormat: 'd',
          inset: 8,
          grid: true,
          label: 'Satisfaction (1–5)',
          ...axis,
        },
        y: { type: 'point', domain: groups, tickSize: 0, grid: true, label: null },
        marks,
      },
      [...sides],
    ),
  };
}
