import * as Plot from '@observablehq/plot';
import { formatValue } from '../../scoring/result-table.js';
import type { Scores } from '../../scoring/score.js';
import { addressOf } from '../payload.js';
import { plottedAgents } from './agents.js';
import { draw, grey, percentAxis, type Figure } from './figure.js';

/** With few pairs ER's interval reaches far below zero, and would squeeze the rest of the axis. */
const leastShown = -1;

/** Figure 4a of the paper. */
export function responsivenessFigure(scores: Scores): Figure {
  const { agents, legend } = plottedAgents(scores);
  const points = agents.flatMap(({ agent, name, colour, score }, row) =>
    (['er', 'vr'] as const).flatMap((rate) => {
      const [value, interval] = [score[rate], score[`${rate}_ci`]];
      if (value === null) return [];
      return {
        value,
        low: interval?.[0] ?? value,
        high: interval?.[1] ?? value,
        bounds: score[`${rate}_bounds`],
        y: row + (rate === 'er' ? -0.17 : 0.17),
        colour,
        fill: rate === 'er' ? colour : 'white',
        href: addressOf('episodes', { agent, variant: rate === 'vr' ? 'plus' : undefined }),
        title: `${name}: ${rate.toUpperCase()} ${formatValue(value, 'percent')} ${formatValue(interval, 'interval')}`,
      };
    }),
  );
  const bounded = points.flatMap(({ bounds, y, colour }) =>
    bounds ? { y, colour, low: bounds[0], high: bounds[1] } : [],
  );
  const rows = agents.map((_, row) => row);
  const lowest = Math.min(0, ...[...points, ...bounded].map(({ low }) => low));
  const left = Math.min(Math.max(lowest, leastShown), ...points.map(({ value }) => value));
  const along = { y: 'y', stroke: 'colour' };
  return {
    id: 'a-responsiveness',
    title: '(a) Responsiveness and violations',
    caption: `ER (filled) and VR (hollow) of each agent, with 95% intervals. ${bounded.length ? 'A pale band gives the bounds that missing results leave. ' : ''}An agent with no excess on E− has no ER.${lowest < leastShown ? ' A line that reaches the left edge goes on beyond it.' : ''}`,
    drawing: draw(
      {
        height: Math.max(260, 30 * agents.length),
        marginLeft: 16 + 6.8 * Math.max(...agents.map(({ label }) => label.length)),
        x: {
          ...percentAxis,
          domain: [left, 1],
          clamp: true,
          inset: 8,
          grid: true,
          label: 'Rate (%)',
        },
        y: {
          domain: [agents.length - 0.5, -0.5],
          ticks: rows,
          grid: true,
          tickSize: 0,
          tickFormat: (row: number) => agents[row]?.label,
          label: null,
        },
        marks: [
          Plot.ruleY(bounded, {
            ...along,
            x1: 'low',
            x2: 'high',
            strokeWidth: 9,
            strokeOpacity: 0.25,
          }),
          Plot.ruleY(points, { ...along, x1: 'low', x2: 'high', strokeWidth: 1.5 }),
          Plot.dot(points, {
            ...along,
            ...{ x: 'value', r: 4.5, fill: 'fill', href: 'href', title: 'title' },
          }),
        ],
      },
      [{ name: 'ER', colour: grey }, { name: 'VR', colour: grey, isHollow: true }, ...legend],
    ),
  };
}
