import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { markup, type Markup } from '../markup.js';

/** The little of the DOM that is read here. */
interface Drawn {
  localName: string;
  textContent: string;
  attributes: Iterable<{ name: string; value: string }>;
  childNodes: Iterable<Drawn>;
}

export interface Figure {
  /** Fit for a file's name. */
  id: string;
  title: string;
  caption: string;
  /** Set where it is not the report's own. */
  provenance?: string[];
  /** Absent when there is nothing to draw, and the caption says why. */
  drawing?: { height: number; plot: Drawn };
}

export const width = 440;
export const font = 'system-ui, Helvetica, Arial, sans-serif';

/** Middle tones, which show on white and on near-black alike. */
export const palette = ['#3b7dd8', '#d9731a', '#1a9e83', '#b65fb0', '#a8902a', '#d6506b'] as const;
export const grey = '#858b96';

export const axis = { labelAnchor: 'center', labelArrow: false } as const;

export const percentAxis = {
  ...axis,
  tickFormat: (rate: number) => `${Math.round(100 * rate)}`,
  ticks: 5,
};

export interface LegendItem {
  name: string;
  colour: string;
  isHollow?: boolean;
}

const line = 18;

/** Plot's own legends are HTML, which an SVG file cannot hold. */
function legendOf(items: LegendItem[], marginLeft: number) {
  let [x, row] = [0, 0];
  const placed = items.map((item) => {
    const length = 28 + 6.8 * item.name.length;
    if (x && x + length > width) [x, row] = [0, row + 1];
    x += length;
    return { ...item, dx: x - length - marginLeft + 8, row };
  });
  const marginTop = (items.length ? (row + 1) * line : 0) + 16;
  const marks = placed.flatMap(({ name, colour, isHollow, dx, row: own }) => {
    const place = { frameAnchor: 'top-left', dy: own * line + 10 - marginTop } as const;
    const fill = isHollow ? 'white' : colour;
    return [
      Plot.dot([0], { ...place, dx, r: 4, stroke: colour, fill }),
      Plot.text([name], { ...place, dx: dx + 9, lineAnchor: 'middle' }),
    ];
  });
  return { marks, marginTop };
}

/** `height` is that of the plotting area. */
export function draw(
  options: Plot.PlotOptions & { height: number; marginLeft: number; marks: Plot.Markish[] },
  items: LegendItem[] = [],
): Figure['drawing'] {
  const { marks, marginTop } = legendOf(items, options.marginLeft);
  const marginBottom = 42;
  const height = options.height + marginTop + marginBottom;
  const { document } = parseHTML('<html></html>') as { document: never };
  const plot = Plot.plot({
    marginRight: 16,
    ...options,
    ...{ document, width, height, marginTop, marginBottom },
    color: { type: 'identity' },
    marks: [...options.marks, ...marks],
  }) as unknown as Drawn;
  return { height, plot };
}

/** Without Plot's style sheet, which the page's policy would refuse. Only the page has links. */
function written(node: Drawn, isLinked: boolean): Markup {
  const { localName: tag } = node;
  if (tag === '#text') return markup`${node.textContent}`;
  if (tag === 'style') return markup``;
  const attributes = [...node.attributes]
    .map(({ name, value }) => ({ name: name.replace('xlink:', ''), value }))
    .filter(({ name }) => isLinked || name !== 'href')
    .map(({ name, value }) => markup` ${name}="${value}"`);
  const children = [...node.childNodes].map((child) => written(child, isLinked));
  return markup`<${tag}${attributes}>${children}</${tag}>`;
}

export const renderMarks = (plot: Drawn, isLinked: boolean): Markup =>
  markup`<g fill="currentColor" font-family="${font}" font-size="12" text-anchor="middle">${[
    ...plot.childNodes,
  ].map((child) => written(child, isLinked))}</g>`;
