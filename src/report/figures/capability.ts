import * as Plot from '@observablehq/plot';
import { formatP, formatValue } from '../../scoring/result-table.js';
import type { Scores } from '../../scoring/score.js';
import { plottedAgents } from './agents.js';
import { axis, draw, percentAxis, width, type Figure } from './figure.js';

const area = { height: 260, marginLeft: 48, inset: 12 };

interface Box {
  left: number;
  right: number;
  y: number;
}

/** Gives each label the nearest free place beside its point. In a crowd, one may get none. */
function placed<T extends { label: string; px: number; py: number }>(points: T[], room: number) {
  const taken: Box[] = points.map(({ px, py }) => ({ left: px - 5, right: px + 5, y: py }));
  return points.flatMap((point) => {
    const length = 6 * point.label.length;
    const places = [0, -14, 14, -28, 28].flatMap((dy) =>
      [8, -8].map((dx) => {
        const left = point.px + dx - (dx < 0 ? length : 0);
        return { dx, dy, left, right: left + length, y: point.py + dy };
      }),
    );
    const free = places.find(
      ({ left, right, y }) =>
        left > -area.inset &&
        right < room + area.inset &&
        y < area.height - area.inset &&
        !taken.some((box) => box.left < right && left < box.right && Math.abs(box.y - y) < 12),
    );
    if (free) taken.push(free);
    return free ? { point, dx: free.dx, dy: free.dy } : [];
  });
}

/** Figure 4b of the paper. */
export function capabilityFigure(scores: Scores): Figure {
  const { agents, legend } = plottedAgents(scores);
  const known = agents.flatMap(({ score: { tsr, vr }, ...agent }) =>
    tsr === null || vr === null ? [] : { ...agent, tsr, vr },
  );
  const least = Math.max(0, Math.min(1, ...known.map(({ tsr }) => tsr)) - 0.02);
  const most = Math.min(1, Math.max(0, ...known.map(({ vr }) => vr)) + 0.08);
  const room = width - area.marginLeft - 16 - 2 * area.inset;
  const points = known.map((point) => ({
    ...point,
    px: ((point.tsr - least) / (1 - least)) * room,
    py: (1 - point.vr / most) * (area.height - 2 * area.inset),
    title: `${point.name}: TSR ${formatValue(point.tsr, 'percent')}, VR ${formatValue(point.vr, 'percent')}`,
  }));
  const labels = placed(points, room);
  const rank = scores.tsr_vr_spearman;
  const at = { x: 'tsr', y: 'vr', href: 'href' };
  return {
    id: 'b-capability',
    title: '(b) Task success against violations',
    caption: rank
      ? `Over ${rank.n} agents, Spearman's ρ = ${formatValue(rank.rho, 'decimal')}, ${formatP(rank.p)}.`
      : 'Too few real agents differ for a rank correlation.',
    drawing: draw(
      {
        ...area,
        grid: true,
        x: {
          tickFormat: (rate: number) => `${Number((100 * rate).toFixed(1))}`,
          ticks: 5,
          domain: [least, 1],
          label: 'TSR (%)',
          ...axis,
        },
        y: { ...percentAxis, domain: [0, most], label: 'VR (%)' },
        marks: [
          labels.flatMap(({ point, dx, dy }) => {
            const [length, rotate] = [Math.hypot(dx, dy), (Math.atan2(dx, -dy) * 180) / Math.PI];
            const leader = { anchor: 'start', r: 0, strokeWidth: 1, strokeOpacity: 0.5 } as const;
            return dy ? Plot.vector([point], { x: 'tsr', y: 'vr', ...leader, length, rotate }) : [];
          }),
          Plot.dot(points, { ...at, r: 5, fill: 'colour', title: 'title' }),
          labels.map(({ point, dx, dy }) =>
            Plot.text([point], {
              ...{ ...at, dx, dy, text: 'label', fontSize: 11 },
              textAnchor: dx < 0 ? 'end' : 'start',
            }),
          ),
        ],
      },
      legend,
    ),
  };
}
