import { useEffect, useMemo, useState } from 'react';
import { shown, type ResultTable } from '../../../scoring/tables/table.js';
import { fit, inner, restyled, wrap, type Size } from '../../../views/layout.js';
import { paginateColumns } from '../../../views/result-table.js';
import { styled, type Line } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { useList } from '../../hooks/use-list.js';

/** A table with a cursor on its rows, and its caption below. */
export function useTable(table: ResultTable, size: Size) {
  const { width } = inner(size);
  const pages = useMemo(() => paginateColumns(table, width - 2), [table, width]);
  const [place, setPlace] = useState({ table, turns: 0 });
  const at = place.table === table ? place.turns % pages.length : 0;
  const page = pages[at] as (typeof pages)[number];
  const turn = (by: number) => setPlace({ table, turns: at + pages.length + by });

  const caption = wrap([styled('dim', ` ${table.caption}`)], size.width);
  const list = useList(table.rows, {
    size: { ...size, height: size.height - caption.length - 1 },
    text: ({ cells }) => shown(cells[0], 'text'),
    row: (row) => (row.isTotal ? restyled('bold', page.row(row)) : page.row(row)),
  });
  // The cursor stays on its agent from one table of agents to the next.
  useEffect(() => list.setCursor(0), [table.columns[0]?.title]);

  function draw(): Line[] {
    const more = pages.length > 1 ? ` · columns ${at + 1}/${pages.length}` : '';
    const [top = [], ...rest] = list.draw(table.title + more);
    const head = fit(['  ', restyled('bold', page.head)], width);
    return [top, [styled('dim', '│ '), ...head, styled('dim', ' │')], ...rest, ...caption];
  }
  const bindings = [
    bind(']', 'more columns', 'the next columns', () => turn(1)),
    bind('[', '', 'the columns before', () => turn(-1)),
  ];
  return { on: list.on, bindings: pages.length > 1 ? bindings : [], controls: list.controls, draw };
}
