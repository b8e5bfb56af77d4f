import { useMemo, useRef, useState } from 'react';
import { hasWords } from '../../platform/text.js';
import { fit, inner, panel, restyled, type Size } from '../../views/layout.js';
import { styled, type Line } from '../../views/spans.js';
import { bind, clamp, movement, typingHints, type Controls } from '../bindings.js';
import { edit, editedText, startEditing, withCursor, type Editing } from '../text-editing.js';

export interface ListOptions<T> {
  size: Size;
  row: (item: T, width: number) => Line;
  /** What `/` looks in. */
  text: (item: T) => string;
  empty?: string;
  start?: number;
}

/** A list with a cursor and a filter. Only the rows in view are built, however long it is. */
export function useList<T>(
  items: readonly T[],
  { size, row, text, empty = 'Nothing here.', start = 0 }: ListOptions<T>,
) {
  const [cursor, setCursor] = useState(start);
  const [filter, setFilter] = useState<Editing>(startEditing(''));
  const [isTyping, setTyping] = useState(false);
  const query = editedText(filter);
  const shown = useMemo(
    () => (query ? items.filter((item) => hasWords(text(item), query)) : items),
    [items, query],
  );

  const hasFilter = isTyping || query !== '';
  const { width } = inner(size);
  const height = Math.max(1, inner(size).height - Number(hasFilter));
  const index = clamp(cursor, 0, shown.length - 1);
  const top = useRef(Math.max(0, start - Math.floor(height / 2)));
  top.current = clamp(
    clamp(top.current, index - height + 1, index),
    0,
    Math.max(0, shown.length - height),
  );
  const move = (by: number) => setCursor(clamp(index + by, 0, shown.length - 1));
  const current: T | undefined = shown[index];

  function clear(): void {
    setCursor(current === undefined ? 0 : items.indexOf(current));
    setFilter(startEditing(''));
    setTyping(false);
  }

  const controls: Controls = isTyping
    ? {
        bindings: typingHints(false, 'show all'),
        capture(key) {
          const next = edit(filter, key);
          if (next) setFilter(next);
          if (next) setCursor(0);
          if (key.name === 'up' || key.name === 'down') move(key.name === 'up' ? -1 : 1);
          if (key.name === 'enter') setTyping(false);
          if (key.name === 'esc') clear();
          return true;
        },
      }
    : {
        bindings: [
          ...movement(move, height - 1),
          bind('/', 'filter', 'filter the list', () => setTyping(true)),
          ...(query ? [bind('esc', 'show all', 'drop the filter', clear)] : []),
        ],
      };

  function draw(title: string) {
    const rows = shown.slice(top.current, top.current + height).map((item, at): Line => {
      const line = [row(item, width - 2)].flat();
      return top.current + at === index
        ? restyled('inverse', fit(['› ', ...line], width))
        : ['  ', ...line];
    });
    const search = hasFilter
      ? [[styled('cyan', '/'), ...(isTyping ? withCursor(filter) : [query])]]
      : [];
    const none = shown.length ? [] : [styled('dim', query ? 'Nothing matches.' : empty)];
    return panel(
      title,
      [...search, ...rows, ...none],
      size,
      shown.length ? `${index + 1} of ${shown.length}` : '',
    );
  }

  /** A key that acts on the item under the cursor, and is offered only when there is one. */
  const on = (keys: string, hint: string, does: string, act: (item: T) => unknown) =>
    current === undefined ? [] : [bind(keys, hint, does, () => act(current))];

  return { current, index, shown, controls, draw, on, setCursor };
}
