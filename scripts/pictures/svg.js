const [cell, row, margin] = [8.4, 18, 12];
const [background, foreground] = ['#1b1e24', '#d7dae0'];
const colours = { 31: '#f07178', 32: '#8fd19e', 33: '#e5c07b', 36: '#6cc7dc' };

const escapeXml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function applyStyleCodes(style, codes) {
  for (const code of codes.split(';').map(Number)) {
    if (code === 0) for (const key of Object.keys(style)) delete style[key];
    if (code === 22) style.bold = style.dim = false;
    if (code === 1) style.bold = true;
    if (code === 2) style.dim = true;
    if (code === 7 || code === 27) style.inverse = code === 7;
    if (code >= 30 && code <= 39) style.colour = colours[code];
  }
}

/** Borders are drawn as lines, so that they join whatever the reader's font is. */
function drawBorder(character, x, y) {
  const [cx, cy] = [x + cell / 2, y + row / 2].map((value) => value.toFixed(1));
  const [left, right, top, bottom] = [x, x + cell, y, y + row].map((value) => value.toFixed(1));
  return {
    '─': `M${left} ${cy}H${right}`,
    '│': `M${cx} ${top}V${bottom}`,
    '╭': `M${cx} ${bottom}V${cy}H${right}`,
    '╮': `M${cx} ${bottom}V${cy}H${left}`,
    '╰': `M${cx} ${top}V${cy}H${right}`,
    '╯': `M${cx} ${top}V${cy}H${left}`,
  }[character];
}

/** Turns what `tmux capture-pane -e -N` prints into a picture. Every character is one column. */
export function toSvg(capture, columns) {
  const lines = capture.replace(/\n$/, '').split('\n');
  const style = {};
  const shapes = [];
  let borders = '';
  for (const [number, line] of lines.entries()) {
    let column = 0;
    const y = margin + number * row;
    // eslint-disable-next-line no-control-regex
    for (const [text, codes] of line.matchAll(/\u001b\[([\d;]*)m|[─│╭╮╰╯]|[^\u001b─│╭╮╰╯]+/g)) {
      if (codes !== undefined) {
        applyStyleCodes(style, codes);
        continue;
      }
      const x = margin + column * cell;
      const [width, ink] = [(text.length * cell).toFixed(1), style.colour ?? foreground];
      column += text.length;
      if (drawBorder(text, x, y)) borders += drawBorder(text, x, y);
      else if (text.trim() || style.inverse) {
        if (style.inverse)
          shapes.push(
            `<rect x="${x.toFixed(1)}" y="${y}" width="${width}" height="${row}" fill="${ink}"/>`,
          );
        const look = `fill="${style.inverse ? background : ink}"${style.bold ? ' font-weight="bold"' : ''}${style.dim ? ' opacity=".6"' : ''}`;
        shapes.push(
          `<text x="${x.toFixed(1)}" y="${y + 13}" textLength="${width}" ${look}>${escapeXml(text).replaceAll(' ', '\u00a0')}</text>`,
        );
      }
    }
  }
  const [width, height] = [Math.ceil(columns * cell) + 2 * margin, lines.length * row + 2 * margin];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="${background}"/>
<path d="${borders}" stroke="#565c68" fill="none"/>
${shapes.join('\n')}
</svg>\n`;
}
