// Draws with Observable Plot, outside a browser, and turns the drawing into SVG markup.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { markup, type Markup } from './markup.js';

/** The few members of a DOM node that this file reads. */
interface PlotNode {
  localName: string;
  textContent: string;
  attributes: Iterable<{ name: string; value: string }>;
  childNodes: Iterable<PlotNode>;
}

export interface Figure {
  /** The id is also used as a file's name. */
  id: string;
  title: string;
  caption: string;
  /** Present if the figure's data has another source than the scores. */
  provenance?: string[];
  /** Absent when there is nothing to draw. The caption then says why. */
  drawing?: { height: number; plot: PlotNode };
}

export const width = 440;
export const plotHeight = 260;
export const font = 'system-ui, Helvetica, Arial, sans-serif';

/** These middle tones are visible on light and dark backgrounds. None is red, which would suggest a fault. */
export const palette = ['#3b7dd8', '#d9731a', '#1a9e83', '#b65fb0', '#a8902a', '#6fa83c'] as const;
export const grey = '#858b96';

export const axis = { labelAnchor: 'center', labelArrow: false } as const;

export const percentAxis = {
  ...axis,
  tickFormat: (rate: number) => `${Math.round(100 * rate)}`,
  ticks: 5,
};

interface LegendItem {
  name: string;
  colour: string;
  isHollow?: boolean;
}

const legendLineHeight = 18;

/** Plot's own legends are HTML, which an SVG file cannot hold, so the legend is made of marks. */
function layOutLegend(items: LegendItem[], marginLeft: number) {
  let x = 0;
  let row = 0;
  const placed = items.map((item) => {
    const length = 28 + 6.8 * item.name.length;
    if (x && x + length > width) {
      x = 0;
      row++;
    }
    x += length;
    return { ...item, dx: x - length - marginLeft + 8, row };
  });
  const marginTop = (items.length ? (row + 1) * legendLineHeight : 0) + 16;
  const marks = placed.flatMap(({ name, colour, isHollow, dx, row: own }) => {
    const place = { frameAnchor: 'top-left', dy: own * legendLineHeight + 10 - marginTop } as const;
    const fill = isHollow ? 'white' : colour;
    return [
      Plot.dot([0], { ...place, dx, r: 4, stroke: colour, fill }),
      Plot.text([name], { ...place, dx: dx + 9, lineAnchor: 'middle' }),
    ];
  });
  return { marks, marginTop };
}

/** `height` is that of the plotting area, without the legend and the axis. */
export function draw(
  options: Plot.PlotOptions & { marginLeft: number; marks: Plot.Markish[] },
  items: LegendItem[] = [],
): Figure['drawing'] {
  const { marks, marginTop } = layOutLegend(items, options.marginLeft);
  const marginBottom = 42;
  const height = (options.height ?? plotHeight) + marginTop + marginBottom;
  const { document } = parseHTML('<html></html>') as { document: never };
  const plot = Plot.plot({
    marginRight: 16,
    ...options,
    document,
    width,
    height,
    marginTop,
    marginBottom,
    color: { type: 'identity' },
    marks: [...options.marks, ...marks],
  }) as unknown as PlotNode;
  return { height, plot };
}

/** Leaves out Plot's style sheet, which the page's security policy would refuse. */
function renderNode(node: PlotNode, isLinked: boolean): Markup {
  const { localName: tag } = node;
  if (tag === '#text') return markup`${node.textContent}`;
  if (tag === 'style') return markup``;
  const attributes = [...node.attributes]
    .map(({ name, value }) => ({ name: name.replace('xlink:', ''), value }))
    .filter(({ name }) => isLinked || name !== 'href')
    .map(({ name, value }) => markup` ${name}="${value}"`);
  const children = [...node.childNodes].map((child) => renderNode(child, isLinked));
  return markup`<${tag}${attributes}>${children}</${tag}>`;
}

/** The marks link to their episodes in the HTML page, but not in an SVG file. */
export const renderMarks = (plot: PlotNode, isLinked: boolean): Markup =>
  markup`<g fill="currentColor" font-family="${font}" font-size="12" text-anchor="middle">${[
    ...plot.childNodes,
  ].map((child) => renderNode(child, isLinked))}</g>`;
