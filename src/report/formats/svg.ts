// Writes each figure as an SVG file, with its caption and provenance printed beneath it.
import type { Contents } from '../contents.js';
import { font, renderMarks, width, type Figure } from '../plotting.js';
import { markup } from '../markup.js';

const margin = 16;
const lineHeight = 13;

/** SVG does not wrap text, so this breaks it into lines of at most 78 characters. */
const wrapText = (text: string): string[] => text.match(/\S.{0,77}(?=\s|$)|\S{78}/gs) ?? [];

function renderFigure({ title, caption, drawing }: Figure, provenance: string[]): string {
  const lines = [caption, ...provenance].flatMap(wrapText);
  const top = 40;
  const notesTop = top + (drawing?.height ?? 0) + 16;
  const outerWidth = width + 2 * margin;
  const outerHeight = notesTop + lines.length * lineHeight + 4;
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${outerWidth}" height="${outerHeight}" viewBox="0 0 ${outerWidth} ${outerHeight}" font-family="${font}" color="#1c2230">
<title>${title}</title>
<desc>${[caption, ...provenance].join('\n')}</desc>
<rect width="100%" height="100%" fill="white"/>
<text x="${margin}" y="26" font-size="14" font-weight="600" fill="currentColor">${title}</text>
${drawing && markup`<g transform="translate(${margin},${top})">${renderMarks(drawing.plot, false)}</g>`}
<g font-size="10" fill="#596173">${lines.map(
    (line, at) => markup`<text x="${margin}" y="${notesTop + at * lineHeight}">${line}</text>`,
  )}</g>
</svg>
`.source;
}

export const renderSvg = ({ figures, provenance }: Contents): Record<string, string> =>
  Object.fromEntries(
    figures.map((figure) => [
      `figures/${figure.id}.svg`,
      renderFigure(figure, figure.provenance ?? provenance),
    ]),
  );
