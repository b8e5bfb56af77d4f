import { formatValue, type CellValue, type ColumnKind } from '../../scoring/result-table.js';
import type { ReportTable } from '../contents.js';
import { markup, type Markup } from '../markup.js';
import { addressOf } from '../payload.js';

/** An interval on a track from 0 to 100%, with its estimate. What lies below zero is cut off. */
function bar(estimate: CellValue, interval: CellValue): Markup | undefined {
  if (typeof estimate !== 'number' || !Array.isArray(interval)) return undefined;
  const x = (rate: number) => (4 + 80 * Math.max(0, rate)).toFixed(1);
  return markup`<svg class="bar" viewBox="0 0 88 10" aria-hidden="true"><path d="M4 5H84"/><path class="span" d="M${x(interval[0])} 5H${x(interval[1])}"/>${
    estimate >= 0 && markup`<circle cx="${x(estimate)}" cy="5" r="3.5"/>`
  }</svg>`;
}

function rowOf(row: ReportTable['rows'][number], kinds: ColumnKind[], withBars: boolean): Markup {
  const cells = kinds.map((kind, at) => {
    const value = row.cells[at];
    const text = formatValue(value, kind);
    const key = Array.isArray(value) ? value[0] : value;
    if (at > 0)
      return markup`<td class="${kind}" data-key="${key}">${withBars && bar(row.cells[at - 1], value)}<span>${text}</span></td>`;
    const name = row.scope
      ? markup`<a href="${addressOf('episodes', row.scope)}">${text}</a>`
      : text;
    return markup`<th scope="row" class="text" data-key="${key}">${name}</th>`;
  });
  return markup`<tr>${cells}</tr>`;
}

/** Totals stand in the foot, where sorting leaves them. */
export function tableOf({ title, caption, columns, rows }: ReportTable, withBars = false): Markup {
  const kinds = columns.map(({ kind }) => kind);
  const part = (isFoot: boolean) =>
    rows
      .filter(({ isTotal = false }) => isTotal === isFoot)
      .map((row) => rowOf(row, kinds, withBars));
  const heads = columns.map(
    (column) =>
      markup`<th scope="col" class="${column.kind}"><button type="button">${column.title}</button></th>`,
  );
  return markup`<p class="caption">${caption}</p>
<div class="scroll" role="region" aria-label="${title}" tabindex="0"><table class="sortable">
<thead><tr>${heads}</tr></thead><tbody>${part(false)}</tbody><tfoot>${part(true)}</tfoot>
</table></div>`;
}
