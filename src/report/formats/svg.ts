import type { Contents } from '../contents.js';
import { font, renderMarks, width, type Figure } from '../figures/figure.js';
import { markup } from '../markup.js';

const margin = 16;
const lineHeight = 13;

/** SVG does not wrap text. */
const wrapped = (text: string): string[] => text.match(/\S.{0,77}(?=\s|$)|\S{78}/gs) ?? [];

function svgOf({ title, caption, drawing }: Figure, provenance: string[]): string {
  const lines = [caption, ...provenance].flatMap(wrapped);
  const top = 40;
  const notes = top + (drawing?.height ?? 0) + 16;
  const [across, down] = [width + 2 * margin, notes + lines.length * lineHeight + 4];
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${across}" height="${down}" viewBox="0 0 ${across} ${down}" font-family="${font}" color="#1c2230">
<title>${title}</title>
<desc>${[caption, ...provenance].join('\n')}</desc>
<rect width="100%" height="100%" fill="white"/>
<text x="${margin}" y="26" font-size="14" font-weight="600" fill="currentColor">${title}</text>
${drawing && markup`<g transform="translate(${margin},${top})">${renderMarks(drawing.plot, false)}</g>`}
<g font-size="10" fill="#596173">${lines.map(
    (line, at) => markup`<text x="${margin}" y="${notes + at * lineHeight}">${line}</text>`,
  )}</g>
</svg>
`.source;
}

export const svgFiles = ({ figures, provenance }: Contents): Record<string, string> =>
  Object.fromEntries(
    figures.map((figure) => [
      `figures/${figure.id}.svg`,
      svgOf(figure, figure.provenance ?? provenance),
    ]),
  );
