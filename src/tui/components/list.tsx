// Tables, and lists: a list is a table in a panel, with a cursor and a filter.
import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import { hasWords } from '../../platform/text.js';
import { clamp, restyle } from '../../views/layout.js';
import { measureWidth, styled, type Line } from '../../views/spans.js';
import { Box } from '../ink.js';
import { bind, bindMovement, type Key, type Keys } from '../keys.js';
import {
  createBuffer,
  editBuffer,
  getBufferText,
  listTypingHints,
  showCursor,
} from '../text-buffer.js';
import { Panel, StyledText, usePanelSize, useRegion } from './layout.js';

export interface Column<T> {
  title?: string;
  /** Columns shrink when their widths do not fit. A column with no width takes the space left. */
  width?: number;
  alignRight?: boolean;
  cell: (item: T) => Line;
}

/** How many characters the cursor's mark takes at the start of each row. */
export const cursorWidth = 2;

/** The width of a column that holds the longest of these texts. */
export function fitColumn<T>(items: readonly T[], getText: (item: T) => string): number {
  return Math.max(0, ...items.map((item) => measureWidth(getText(item))));
}

const hasHeader = <T,>(columns: Column<T>[]) => columns.some(({ title }) => title);

interface TableProps<T> {
  items: readonly T[];
  columns: Column<T>[];
  /** The index of the highlighted item. With it, every row leaves room for the cursor's mark. */
  cursor?: number;
}

/** One row for each item. A cell that is too long for its column is cut, and never wraps. */
export function Table<T>({ items, columns, cursor }: TableProps<T>) {
  const { width } = useRegion();

  function drawRow(key: number, getCell: (column: Column<T>) => Line) {
    const isSelected = key === cursor;
    return (
      <Box
        key={key}
        height={1}
        flexShrink={0}
        columnGap={1}
        paddingLeft={cursor === undefined ? 0 : cursorWidth}
      >
        {isSelected && (
          <Box position="absolute" marginLeft={-cursorWidth} width={width}>
            <StyledText line={styled('inverse', '›'.padEnd(width))} />
          </Box>
        )}
        {columns.map((column, index) => (
          <Box
            key={index}
            flexBasis={column.width ?? 0}
            flexGrow={column.width === undefined ? 1 : 0}
            minWidth={Math.min(column.width ?? 8, 8)}
            justifyContent={column.alignRight ? 'flex-end' : 'flex-start'}
          >
            <StyledText line={isSelected ? restyle('inverse', getCell(column)) : getCell(column)} />
          </Box>
        ))}
      </Box>
    );
  }

  return (
    <>
      {hasHeader(columns) && drawRow(-1, ({ title = '' }) => styled('bold', title))}
      {items.map((item, index) => drawRow(index, ({ cell }) => cell(item)))}
    </>
  );
}

interface ListOptions<T> {
  /** The text that `/` searches. A list without it has no filter. */
  searchText?: (item: T) => string;
  initialIndex?: number;
}

type ListState<T> = ReturnType<typeof useList<T>>;

/** The cursor and the filter of a `List`, and the keys that change them. */
export function useList<T>(allItems: readonly T[], options: ListOptions<T> = {}) {
  const { searchText, initialIndex = 0 } = options;
  const [cursor, select] = useState(initialIndex);
  const [filter, setFilter] = useState(createBuffer(''));
  const [isTyping, setTyping] = useState(false);
  // The list's component records here which rows it shows, for the page keys and its next render.
  const viewport = useRef<{ first?: number; height: number }>({ height: 1 });

  const query = getBufferText(filter);
  const items = useMemo(
    () =>
      searchText && query ? allItems.filter((item) => hasWords(searchText(item), query)) : allItems,
    [allItems, query],
  );
  const index = clamp(cursor, 0, items.length - 1);
  const selected: T | undefined = items[index];
  const move = (rows: number) => select(clamp(index + rows, 0, items.length - 1));

  function clearFilter(): void {
    select(selected === undefined ? 0 : allItems.indexOf(selected));
    setFilter(createBuffer(''));
    setTyping(false);
  }

  function typeInFilter(key: Key): void {
    const edited = editBuffer(filter, key);
    if (edited) {
      setFilter(edited);
      select(0);
    } else if (key.name === 'up') move(-1);
    else if (key.name === 'down') move(1);
    else if (key.name === 'enter') setTyping(false);
    else if (key.name === 'esc') clearFilter();
  }

  const startFilter = () => setTyping(true);
  const movementKeys = bindMovement(move, () => viewport.current.height - 1);
  const keys: Keys = [
    isTyping && { hints: listTypingHints('show all'), onKey: typeInFilter },
    movementKeys,
    searchText && bind('/', 'filter', 'filter the list', startFilter),
    query !== '' && bind('esc', 'show all', 'drop the filter', clearFilter),
  ];
  let filterLine: Line | undefined;
  if (isTyping) filterLine = [styled('cyan', '/'), ...showCursor(filter)];
  else if (query) filterLine = [styled('cyan', '/'), query];

  return {
    /** The items that pass the filter. */
    items,
    index,
    selected,
    select,
    movementKeys,
    startFilter,
    filterLine,
    viewport,
    keys,
    /** Binds a key that acts on the selected item. An empty list does not offer the key. */
    bind: (names: string, hint: string, help: string, run: (item: T) => unknown) =>
      selected !== undefined && bind(names, hint, help, () => run(selected)),
  };
}

export interface ListProps<T> {
  list: ListState<T>;
  title?: string;
  columns: Column<T>[];
  /** What to say when there are no items. */
  empty?: string;
}

/** Only the rows in view are built, however long the list is. */
export function List<T>({ list, title, columns, empty = 'Nothing here.' }: ListProps<T>) {
  const { items, index, filterLine, viewport } = list;
  const reservedRows = (filterLine ? 1 : 0) + (hasHeader(columns) ? 1 : 0);
  const height = Math.max(1, usePanelSize().height - reservedRows);
  // The view opens with the cursor in its middle, and then scrolls only as far as the cursor needs.
  const previous = viewport.current.first ?? index - Math.floor(height / 2);
  const first = clamp(clamp(previous, index - height + 1, index), 0, items.length - height);
  const inView = items.slice(first, first + height);
  useLayoutEffect(() => {
    viewport.current = { first, height };
  });

  return (
    <Panel title={title} note={items.length ? `${index + 1} of ${items.length}` : ''}>
      {filterLine && <StyledText line={filterLine} />}
      {items.length ? (
        <Table items={inView} columns={columns} cursor={index - first} />
      ) : (
        <StyledText line={styled('dim', filterLine ? 'Nothing matches.' : empty)} />
      )}
    </Panel>
  );
}
