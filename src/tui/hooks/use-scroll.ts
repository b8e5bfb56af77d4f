import { useMemo, useState } from 'react';
import { inner, panel, wrap, type Size } from '../../views/layout.js';
import type { Line } from '../../views/spans.js';
import { bind, clamp, movement, type Controls } from '../bindings.js';

/** Text that scrolls in a panel. It starts again from the top when `subject` changes. */
export function useScroll(lines: Line[], size: Size, subject?: unknown) {
  const { width, height } = inner(size);
  const rows = useMemo(() => wrap(lines, width), [lines, width]);
  const [place, setPlace] = useState({ subject, top: 0 });
  const most = Math.max(0, rows.length - height);
  const top = place.subject === subject ? Math.min(place.top, most) : 0;
  const move = (by: number) => setPlace({ subject, top: clamp(top + by, 0, most) });
  const position = most ? `${top + 1}–${top + height} of ${rows.length}` : '';
  const controls: Controls = { bindings: movement(move, height - 1) };
  const draw = (title: string, keys = 'j/k') =>
    panel(title, rows.slice(top, top + height), size, position && `${position}, ${keys} scroll`);
  /** For text beside a list, which has the plain movement keys. */
  const aside: Controls = {
    bindings: [
      bind('J', '', 'scroll the text down', () => move(3)),
      bind('K', '', 'scroll the text up', () => move(-3)),
    ],
  };
  return { controls, aside, draw };
}
