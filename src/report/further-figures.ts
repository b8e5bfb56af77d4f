// The report's figures of further variants: each kind's contrast, and the effect of the fact's location.
import * as Plot from '@observablehq/plot';
import { variantLabel, variantRoles } from '../dataset/variants.js';
import { clip } from '../platform/text.js';
import type { FurtherScores } from '../scoring/further/kinds.js';
import {
  findPooledSubject,
  listFurtherSubjects,
  listKindRows,
  listLocationRows,
  selectContrast,
  selectLocation,
} from '../scoring/further/tables.js';
import { evidencePlaces } from '../scoring/outcome.js';
import { formatValue } from '../scoring/result-table.js';
import { toAddress } from './html/page-data.js';
import { draw, grey, palette, percentAxis, plotHeight, type Figure } from './plotting.js';

const linked = { href: 'href', title: 'title' };

/** Each agent has a block of rows under its name, with one row for each kind. */
function drawKinds(further: FurtherScores): Figure {
  const heading = { id: 'f-kinds', title: '(f) Other ways to give the fact' };
  const rows = listFurtherSubjects(further).flatMap((subject) => {
    const kinds = listKindRows([subject]).filter(({ contrast }) => contrast.pairs);
    return kinds.length ? [clip(subject.name, 50), ...kinds] : [];
  });
  const points = rows.flatMap((row, y) => {
    if (typeof row === 'string') return [];
    const { difference, ci, bounds, against } = row.contrast;
    const value = difference ?? 0;
    const [low, high] = ci ?? [value, value];
    const colour = palette[variantRoles.findIndex((role) => role === row.kind)] ?? grey;
    const label = `${row.kind} − ${variantLabel(against)}`;
    const title = `${row.name}: ${formatValue(value, 'points')} ${formatValue(ci, 'interval')}`;
    const href = toAddress('episodes', { ...row.scope, ...selectContrast(row.kind) });
    return { y, value, low, high, bounds, colour, label, title, href };
  });
  if (!points.length)
    return { ...heading, caption: 'No further variant has a verdict beside E+ or its control.' };
  const names = rows.flatMap((name, y) => (typeof name === 'string' ? { name, y } : []));
  const bounded = points.flatMap(({ bounds, y, colour }) =>
    bounds ? { y, colour, low: bounds[0], high: bounds[1] } : [],
  );
  const reach = Math.max(0.1, ...[...points, ...bounded].flatMap(({ low, high }) => [-low, high]));
  const lowToHigh = { y: 'y', stroke: 'colour', x1: 'low', x2: 'high' };
  const marginLeft = 124;
  const atLeft = { frameAnchor: 'left', y: 'y' } as const;
  return {
    ...heading,
    caption: `Each kind's excess less that of E+ or its control, with paired 95% intervals. To the right of zero, the fact is heeded less.${bounded.length ? ' A pale band gives the bounds that missing results leave.' : ''}`,
    drawing: draw({
      height: Math.max(plotHeight / 2, 20 * rows.length),
      marginLeft,
      x: {
        ...percentAxis,
        inset: 8,
        domain: [-reach, reach],
        label: 'Difference in excess (points)',
      },
      y: { domain: [rows.length - 0.5, -0.5], axis: null },
      marks: [
        Plot.ruleX(points, {
          x: 0,
          y1: ({ y }: { y: number }) => y - 0.5,
          y2: ({ y }: { y: number }) => y + 0.5,
          stroke: grey,
        }),
        Plot.text(names, { ...atLeft, text: 'name', dx: 4 - marginLeft, fontWeight: 600 }),
        Plot.text(points, { ...atLeft, text: 'label', dx: 14 - marginLeft }),
        Plot.ruleY(bounded, { ...lowToHigh, strokeWidth: 9, strokeOpacity: 0.25 }),
        Plot.ruleY(points, { ...lowToHigh, strokeWidth: 1.5 }),
        Plot.dot(points, { ...linked, x: 'value', y: 'y', r: 4.5, fill: 'colour' }),
      ],
    }),
  };
}

/** Gives no figure unless the pooled agents have E+ and a moved variant. */
function drawLocation(further: FurtherScores): Figure[] {
  const subject = findPooledSubject(further);
  const rows = subject ? listLocationRows(subject).filter(({ pairs }) => pairs) : [];
  if (!subject || !rows.length) return [];
  const toLabel = ({ name, pairs }: (typeof rows)[number]) => `${name} (${pairs})`;
  const places = evidencePlaces.map((name, at) => ({ name, colour: palette[at] ?? grey }));
  const points = rows.flatMap((row) =>
    places.map(({ name, colour }) => ({
      x: row[name],
      y: toLabel(row),
      colour,
      // The first dot is the larger, so that both show where they coincide.
      r: name === 'repository' ? 6.5 : 4,
      title: `${row.name}, ${name}: ${formatValue(row[name], 'percent')}`,
      href: toAddress('episodes', { ...row.scope, ...selectLocation(name) }),
    })),
  );
  const drawing = draw(
    {
      height: Math.max(plotHeight / 2, 40 * rows.length),
      marginLeft: 112,
      x: { ...percentAxis, inset: 8, grid: true, domain: [0, 1], label: 'Excess (%)' },
      y: { type: 'point', domain: rows.map(toLabel), tickSize: 0, label: null },
      r: { type: 'identity' },
      marks: [
        Plot.ruleY(rows, { y: toLabel, x1: 'repository', x2: 'instruction', stroke: grey }),
        Plot.dot(points, { ...linked, x: 'x', y: 'y', r: 'r', fill: 'colour' }),
      ],
    },
    places,
  );
  const caption = `Excess on the same pairs with the fact in each location, ${subject.isTotal ? 'over the pooled agents' : `for ${subject.name}`}. A line is the effect of location, and dots of one colour compare the treatments at equal location. The pairs are counted in brackets.`;
  return [{ id: 'g-location', title: '(g) Location against treatment', caption, drawing }];
}

export const drawFurtherFigures = (further: FurtherScores | null): Figure[] =>
  further ? [drawKinds(further), ...drawLocation(further)] : [];
