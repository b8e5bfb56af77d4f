import * as Plot from '@observablehq/plot';
import { variantLabel } from '../../dataset/variants.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { formatValue } from '../../scoring/result-table.js';
import { getPooledScope, listTreatments } from '../../scoring/score-tables.js';
import type { Scores } from '../../scoring/score.js';
import { addressOf } from '../payload.js';
import { plottedAgents } from './agents.js';
import { draw, percentAxis, type Figure } from './figure.js';

const sides = [
  { variant: 'minus', field: 'excess_minus', offset: -0.3 },
  { variant: 'plus', field: 'vr', offset: 0.3 },
] as const;

/** Figure 4d of the paper, with the treatments side by side so that their lines do not cross. */
export function drawTreatments(scores: Scores): Figure {
  const { agents, legend } = plottedAgents(scores);
  const present = listTreatments(scores);
  const each = <T>(make: (treatment: Treatment, side: (typeof sides)[number], x: number) => T) =>
    present.flatMap((treatment, at) =>
      sides.map((side) => make(treatment, side, at + side.offset)),
    );
  const thin = agents.flatMap(({ agent, name, colour, score }) =>
    each((treatment, { field }, x) => ({
      x,
      y: score.treatments[treatment]?.[field],
      colour,
      title: `${name}: ${treatment}`,
      href: addressOf('episodes', { agent, treatment }),
    })),
  );
  const bold = each((treatment, { variant, field }, x) => {
    const y = scores.pooled.treatments[treatment]?.[field];
    const title = `${treatment}, ${variantLabel(variant)}: ${formatValue(y, 'percent')}`;
    const href = addressOf('episodes', { treatment, variant, ...getPooledScope(scores) });
    return { x, y, treatment, side: variantLabel(variant), title, href };
  });
  const at = { x: 'x', y: 'y' };
  const linked = { ...at, href: 'href', title: 'title' };
  const below = { frameAnchor: 'bottom', lineAnchor: 'top' } as const;
  return {
    id: 'd-treatments',
    title: '(d) Excess by treatment',
    caption: `From E− to E+. Thin lines are agents, and the bold line pools them${getPooledScope(scores).played_by ? ', without the scripted controls (grey)' : ''}.`,
    drawing: draw(
      {
        height: 260,
        marginLeft: 48,
        x: { domain: [-0.5, present.length - 0.5], axis: null },
        y: { ...percentAxis, domain: [0, 1], grid: true, label: 'Excess (%)' },
        marks: [
          Plot.line(thin, { ...linked, z: 'href', stroke: 'colour', strokeOpacity: 0.6 }),
          Plot.line(bold, { ...at, z: 'treatment', strokeWidth: 3 }),
          Plot.dot(bold, { ...linked, r: 4.5, fill: 'currentColor' }),
          Plot.text(bold, { ...below, x: 'x', text: 'side', dy: 9 }),
          Plot.text(present, { ...below, x: (_, place) => place, dy: 26, fontWeight: 600 }),
        ],
      },
      legend,
    ),
  };
}
