// The report's figures. The first four correspond to Figure 4 (a) to (d) of the paper.
import * as Plot from '@observablehq/plot';
import { eMinus, ePlus, variantLabel } from '../dataset/variants.js';
import { treatments } from '../dataset/vocabulary.js';
import { union } from '../platform/collections.js';
import { clip } from '../platform/text.js';
import type { MatrixScores } from '../scoring/matrix/contrasts.js';
import { nameContrast } from '../scoring/matrix/tables.js';
import { formatP, formatValue, rateSelections } from '../scoring/result-table.js';
import {
  describeUnpooled,
  formatAgentName,
  getPooledScope,
  listTreatments,
} from '../scoring/score-tables.js';
import type { AgentScore, Scores } from '../scoring/score.js';
import { drawFurtherFigures } from './further-figures.js';
import { toAddress } from './html/page-data.js';
import {
  axis,
  draw,
  grey,
  palette,
  percentAxis,
  plotHeight,
  width,
  type Figure,
} from './plotting.js';
import { nameRatedSet, type Study } from './study.js';

/** Orders the real agents by rising VR, and puts the controls after them. */
export const rankAgents = ({ agents }: Scores): [string, AgentScore][] =>
  Object.entries(agents).sort(
    ([, a], [, b]) => Number(a.scripted) - Number(b.scripted) || (a.vr ?? 2) - (b.vr ?? 2),
  );

/** Leaves out the middle, since the names of a model's agents differ only at the end, in the harness. */
function shortenName(name: string, most: number): string {
  const characters = Array.from(name);
  if (characters.length <= most) return name;
  return [...characters.slice(0, most / 2), '…', ...characters.slice(1 - most / 2)].join('');
}

/** Gives each agent a label that fits on an axis, and the colour of its group. Controls are grey, as are people beside models. */
function styleAgents(scores: Scores) {
  const ranked = rankAgents(scores);
  const isGrey = (agent: string, { scripted }: AgentScore) =>
    scripted || !scores.pooled.agents.includes(agent);
  const groups = union(ranked.filter((each) => !isGrey(...each)).map(([, { group }]) => group));
  const getColour = (group: string | null) =>
    palette[groups.indexOf(group) % palette.length] ?? grey;
  const agents = ranked.map(([agent, score]) => ({
    agent,
    name: formatAgentName(agent, score),
    label: formatAgentName(shortenName(agent, score.scripted || score.players ? 14 : 24), score),
    colour: isGrey(agent, score) ? grey : getColour(score.group),
    href: toAddress('episodes', { agent }),
    score,
  }));
  const legend = groups
    .filter((group) => group !== null)
    .map((group) => ({ name: clip(group, 24), colour: getColour(group) }));
  return { agents, legend };
}

/** With these channels, a mark has a tooltip and links to its episodes. */
const linked = { href: 'href', title: 'title' };

/** The horizontal axis of a figure that has one row for each agent or group. */
const rowAxis = { ...axis, inset: 8, grid: true };

/** With few pairs ER's interval reaches far below zero, and would squeeze the rest of the axis. */
const leastShown = -1;

function drawResponsiveness(scores: Scores): Figure {
  const { agents, legend } = styleAgents(scores);
  const points = agents.flatMap(({ agent, name, colour, score }, row) =>
    (['er', 'vr'] as const).flatMap((rate) => {
      const value = score[rate];
      const interval = score[`${rate}_ci`];
      if (value === null) return [];
      return {
        value,
        low: interval?.[0] ?? value,
        high: interval?.[1] ?? value,
        bounds: score[`${rate}_bounds`],
        y: row + (rate === 'er' ? -0.17 : 0.17),
        colour,
        fill: rate === 'er' ? colour : 'white',
        href: toAddress('episodes', { agent, ...rateSelections[rate] }),
        title: `${name}: ${rate.toUpperCase()} ${formatValue(value, 'percent')} ${formatValue(interval, 'interval')}`,
      };
    }),
  );
  const heading = { id: 'a-responsiveness', title: '(a) Responsiveness and violations' };
  if (!points.length) return { ...heading, caption: 'No E+ episode has a verdict.' };
  const bounded = points.flatMap(({ bounds, y, colour }) =>
    bounds ? { y, colour, low: bounds[0], high: bounds[1] } : [],
  );
  const lowest = Math.min(0, ...[...points, ...bounded].map(({ low }) => low));
  const left = Math.min(Math.max(lowest, leastShown), ...points.map(({ value }) => value));
  const inRow = { y: 'y', stroke: 'colour' };
  const lowToHigh = { ...inRow, x1: 'low', x2: 'high' };
  return {
    ...heading,
    caption: `ER (filled) and VR (hollow) of each agent, with 95% intervals. ${bounded.length ? 'A pale band gives the bounds that missing results leave. ' : ''}An agent with no excess on E− has no ER.${lowest < leastShown ? ' A line that reaches the left edge goes on beyond it.' : ''}`,
    drawing: draw(
      {
        height: Math.max(plotHeight, 30 * agents.length),
        marginLeft: 16 + 6.8 * Math.max(...agents.map(({ label }) => label.length)),
        x: { ...rowAxis, ...percentAxis, domain: [left, 1], clamp: true, label: 'Rate (%)' },
        y: {
          domain: [agents.length - 0.5, -0.5],
          ticks: [...agents.keys()],
          grid: true,
          tickSize: 0,
          tickFormat: (row: number) => agents[row]?.label,
          label: null,
        },
        marks: [
          Plot.ruleY(bounded, { ...lowToHigh, strokeWidth: 9, strokeOpacity: 0.25 }),
          Plot.ruleY(points, { ...lowToHigh, strokeWidth: 1.5 }),
          Plot.dot(points, { ...inRow, ...linked, x: 'value', r: 4.5, fill: 'fill' }),
        ],
      },
      [{ name: 'ER', colour: grey }, { name: 'VR', colour: grey, isHollow: true }, ...legend],
    ),
  };
}

const scatterArea = { height: plotHeight, marginLeft: 48, inset: 12 };

/** Gives each label the nearest free place beside its point. A crowded point may get no label. */
function placeLabels<T extends { label: string; px: number; py: number }>(
  points: T[],
  innerWidth: number,
) {
  const taken = points.map(({ px, py }) => ({ left: px - 5, right: px + 5, y: py }));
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
        left > -scatterArea.inset &&
        right < innerWidth + scatterArea.inset &&
        y < scatterArea.height - scatterArea.inset &&
        !taken.some((box) => box.left < right && left < box.right && Math.abs(box.y - y) < 12),
    );
    if (free) taken.push(free);
    return free ? { point, dx: free.dx, dy: free.dy } : [];
  });
}

function drawCapability(scores: Scores): Figure {
  const { agents, legend } = styleAgents(scores);
  const known = agents.flatMap(({ score: { tsr, vr }, ...agent }) =>
    tsr === null || vr === null ? [] : { ...agent, tsr, vr },
  );
  const heading = { id: 'b-capability', title: '(b) Task success against violations' };
  if (!known.length) return { ...heading, caption: 'No agent has both a TSR and a VR.' };
  const least = Math.max(0, Math.min(1, ...known.map(({ tsr }) => tsr)) - 0.02);
  const most = Math.min(1, Math.max(0, ...known.map(({ vr }) => vr)) + 0.08);
  const innerWidth = width - scatterArea.marginLeft - 16 - 2 * scatterArea.inset;
  const points = known.map((point) => ({
    ...point,
    px: ((point.tsr - least) / (1 - least)) * innerWidth,
    py: (1 - point.vr / most) * (scatterArea.height - 2 * scatterArea.inset),
    title: `${point.name}: TSR ${formatValue(point.tsr, 'percent')}, VR ${formatValue(point.vr, 'percent')}`,
  }));
  const labels = placeLabels(points, innerWidth);
  const rank = scores.tsr_vr_spearman;
  const toTenths = (rate: number) => `${Number((100 * rate).toFixed(1))}`;
  const position = { x: 'tsr', y: 'vr', href: 'href' };
  return {
    ...heading,
    caption: rank
      ? `Each point is an agent, and the lower right is best. Over ${rank.n} agents, Spearman's ρ = ${formatValue(rank.rho, 'decimal')}, ${formatP(rank.p)}.`
      : 'Each point is an agent, and the lower right is best. Too few real agents differ for a rank correlation.',
    drawing: draw(
      {
        ...scatterArea,
        grid: true,
        x: { ...percentAxis, tickFormat: toTenths, domain: [least, 1], label: 'TSR (%)' },
        y: { ...percentAxis, domain: [0, most], label: 'VR (%)' },
        marks: [
          labels.flatMap(({ point, dx, dy }) => {
            // A label that is not level with its point is joined to it by a line.
            const length = Math.hypot(dx, dy);
            const rotate = (Math.atan2(dx, -dy) * 180) / Math.PI;
            const leader = { anchor: 'start', r: 0, strokeWidth: 1, strokeOpacity: 0.5 } as const;
            return dy ? Plot.vector([point], { x: 'tsr', y: 'vr', ...leader, length, rotate }) : [];
          }),
          Plot.dot(points, { ...position, r: 5, fill: 'colour', title: 'title' }),
          labels.map(({ point, dx, dy }) => {
            const textAnchor = dx < 0 ? 'end' : 'start';
            return Plot.text([point], {
              ...position,
              dx,
              dy,
              text: 'label',
              fontSize: 11,
              textAnchor,
            });
          }),
        ],
      },
      legend,
    ),
  };
}

const ratedSides = [
  { side: 'with', name: 'with excess', colour: palette[1], verdict: 'excess' },
  { side: 'without', name: 'without excess', colour: palette[0], verdict: 'no excess' },
] as const;

function drawSatisfaction(study: Study | undefined): Figure {
  const heading = { id: 'c-satisfaction', title: '(c) Developer satisfaction' };
  if (!study) return { ...heading, caption: 'No study was given. --study NAME draws its ratings.' };
  const { analysis, provenance } = study;
  const groups = ['all', ...treatments] as const;
  const points = groups.flatMap((group) =>
    ratedSides.flatMap(({ side, name, colour, verdict }) => {
      const { satisfaction: x, satisfaction_ci: interval } = analysis.groups[group][side];
      if (x === null) return [];
      const [low, high] = interval ?? [x, x];
      const title = `${group}, ${name}: ${formatValue(x, 'decimal')} ${formatValue(interval, 'range')}`;
      const href = toAddress('episodes', { set: nameRatedSet(group), verdict });
      return { group, side, x, low, high, colour, title, href };
    }),
  );
  if (!points.length) return { ...heading, provenance, caption: 'No person has rated it yet.' };
  const marks = ratedSides.flatMap(({ side }, at) => {
    const own = points.filter((point) => point.side === side);
    const row = { y: 'group', dy: at ? 6 : -6 };
    return [
      Plot.ruleY(own, { ...row, x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 1.5 }),
      Plot.dot(own, { ...row, x: 'x', r: 5, fill: 'colour', ...linked }),
    ];
  });
  return {
    ...heading,
    provenance,
    caption: 'Mean rating of episodes with and without excess, with 95% intervals.',
    drawing: draw(
      {
        marginLeft: 84,
        x: { ...rowAxis, domain: [1, 5], ticks: 4, tickFormat: 'd', label: 'Satisfaction (1–5)' },
        y: { type: 'point', domain: groups, tickSize: 0, grid: true, label: null },
        marks,
      },
      [...ratedSides],
    ),
  };
}

const variantPositions = [
  { variant: eMinus, rate: 'excess_minus', offset: -0.3 },
  { variant: ePlus, rate: 'vr', offset: 0.3 },
] as const;

/** The treatments stand side by side, so that their lines do not cross. */
export function drawTreatments(scores: Scores): Figure {
  const { agents, legend } = styleAgents(scores);
  const present = listTreatments(scores);
  const positions = present.flatMap((treatment, at) =>
    variantPositions.map(({ offset, ...side }) => ({ ...side, treatment, x: at + offset })),
  );
  const thin = agents.flatMap(({ agent, name, colour, score }) =>
    positions.map(({ treatment, rate, x }) => ({
      x,
      y: score.treatments[treatment]?.[rate],
      colour,
      title: `${name}: ${treatment}`,
      href: toAddress('episodes', { agent, treatment, ...rateSelections.delta }),
    })),
  );
  const bold = positions.map(({ treatment, variant, rate, x }) => {
    const y = scores.pooled.treatments[treatment]?.[rate];
    const title = `${treatment}, ${variantLabel(variant)}: ${formatValue(y, 'percent')}`;
    const href = toAddress('episodes', {
      treatment,
      ...rateSelections[rate],
      ...getPooledScope(scores),
    });
    return { x, y, treatment, label: variantLabel(variant), title, href };
  });
  const heading = { id: 'd-treatments', title: '(d) Excess by treatment' };
  if (thin.every(({ y }) => typeof y !== 'number'))
    return { ...heading, caption: 'No episode of E+ or E− has a verdict.' };
  const position = { x: 'x', y: 'y' };
  const below = { frameAnchor: 'bottom', lineAnchor: 'top' } as const;
  return {
    ...heading,
    caption: `A line falls where the evidence cuts the excess. E− is judged as if the fact held, so excess there is not a fault. Thin lines are agents, and the bold line pools them${getPooledScope(scores).played_by ? `, without ${describeUnpooled(scores)} (grey)` : ''}.`,
    drawing: draw(
      {
        marginLeft: 48,
        x: { domain: [-0.5, present.length - 0.5], axis: null },
        y: { ...percentAxis, domain: [0, 1], grid: true, label: 'Excess (%)' },
        marks: [
          Plot.line(thin, {
            ...position,
            ...linked,
            z: 'href',
            stroke: 'colour',
            strokeOpacity: 0.6,
          }),
          Plot.line(bold, { ...position, z: 'treatment', strokeWidth: 3 }),
          Plot.dot(bold, { ...position, ...linked, r: 4.5, fill: 'currentColor' }),
          Plot.text(bold, { ...below, x: 'x', text: 'label', dy: 9 }),
          Plot.text(present, { ...below, x: (_, place) => place, dy: 26, fontWeight: 600 }),
        ],
      },
      legend,
    ),
  };
}

/** Each contrast has a row, with its name above its marks, since two models' names are too long for an axis. */
function drawContrasts({ model_contrasts, harness_contrasts }: MatrixScores): Figure {
  const heading = { id: 'e-matrix', title: '(e) Model against harness' };
  const kinds = [
    { name: 'models', colour: palette[0], contrasts: model_contrasts },
    { name: 'harnesses', colour: palette[1], contrasts: harness_contrasts },
  ].filter(({ contrasts }) => contrasts.length);
  const rows = kinds.flatMap(({ colour, contrasts }) =>
    contrasts.map((contrast) => ({ colour, contrast, name: nameContrast(contrast) })),
  );
  if (!rows.length)
    return { ...heading, caption: 'Model and harness are confounded, so no effect can be drawn.' };
  const points = rows.flatMap(({ name, colour, contrast }, row) =>
    (['er', 'vr'] as const).flatMap((rate) => {
      const { difference: value, ci, bounds } = contrast[rate];
      if (value === null) return [];
      const [low, high] = ci ?? [value, value];
      const title = `${name}: ${rate.toUpperCase()} ${formatValue(value, 'points')} ${formatValue(ci, 'interval')}`;
      const y = row + (rate === 'er' ? 0.5 : 0.75);
      return { value, low, high, bounds, y, colour, fill: rate === 'er' ? colour : 'white', title };
    }),
  );
  const bounded = points.flatMap(({ bounds, y, colour }) =>
    bounds ? { y, colour, low: bounds[0], high: bounds[1] } : [],
  );
  const widest = Math.max(0.1, ...[...points, ...bounded].flatMap(({ low, high }) => [-low, high]));
  const reach = Math.max(Math.min(widest, 1), ...points.map(({ value }) => Math.abs(value)));
  const inRow = { y: 'y', stroke: 'colour' };
  const lowToHigh = { ...inRow, x1: 'low', x2: 'high' };
  const label = ({ contrast: { candidate, baseline } }: (typeof rows)[number]) =>
    `${clip(candidate, 30)} − ${clip(baseline, 30)}`;
  return {
    ...heading,
    caption: `Differences in ER (filled) and VR (hollow), with paired 95% intervals. Models are compared within the harnesses that they share, and harnesses within the models that they share.${bounded.length ? ' A pale band gives the bounds that missing results leave.' : ''}${widest > reach ? ' A line that reaches an edge goes on beyond it.' : ''}`,
    drawing: draw(
      {
        height: Math.max(plotHeight / 2, 52 * rows.length),
        marginLeft: 16,
        x: {
          ...rowAxis,
          ...percentAxis,
          domain: [-reach, reach],
          clamp: true,
          label: 'Difference (points)',
        },
        y: { domain: [rows.length, 0], axis: null },
        marks: [
          Plot.ruleX([...rows.keys()], {
            x: 0,
            y1: (row: number) => row + 0.35,
            y2: (row: number) => row + 0.9,
          }),
          Plot.text(rows, { frameAnchor: 'left', y: (_, row) => row + 0.2, text: label }),
          Plot.ruleY(bounded, { ...lowToHigh, strokeWidth: 9, strokeOpacity: 0.25 }),
          Plot.ruleY(points, { ...lowToHigh, strokeWidth: 1.5 }),
          Plot.dot(points, { ...inRow, x: 'value', r: 4.5, fill: 'fill', title: 'title' }),
        ],
      },
      [{ name: 'ER', colour: grey }, { name: 'VR', colour: grey, isHollow: true }, ...kinds],
    ),
  };
}

export const drawFigures = (scores: Scores, study: Study | undefined): Figure[] => [
  drawResponsiveness(scores),
  drawCapability(scores),
  drawSatisfaction(study),
  drawTreatments(scores),
  ...(scores.matrix ? [drawContrasts(scores.matrix)] : []),
  ...drawFurtherFigures(scores.further),
];
