import { useMemo, useState } from 'react';
import { inner, panel, type Size } from '../../views/layout.js';
import { Pager, startOf, type Place, type Section } from '../../views/pager.js';
import { clamp } from '../bindings.js';

/**
 * Long text in a panel. It starts at the section `first` when `subject` changes. When only the sections or
 * the size do, it keeps as much of its place as still holds.
 */
export function usePager(sections: readonly Section[], size: Size, subject: unknown, first = 0) {
  const { width, height } = inner(size);
  const pager = useMemo(() => new Pager(sections, { width, height }), [sections, width, height]);
  const [kept, keep] = useState({ subject, sections, width, place: startOf(first) });

  function currentTop(): Place {
    if (kept.subject !== subject) return startOf(first);
    if (kept.sections !== sections) return startOf(kept.place.section);
    return kept.width === width ? kept.place : { ...kept.place, row: 0 };
  }
  const top = currentTop();
  const go = (place: Place) => keep({ subject, sections, width, place });
  const goTo = (section: number) => go(startOf(clamp(section, 0, sections.length - 1)));

  /** `noun` is what a section is, such as a step. */
  function draw(title: string, noun: string) {
    const { rows, hasMore } = pager.page(top);
    const lines = pager.lineCount(top.section);
    const position = [
      sections.length > 1 && `${noun} ${top.section + 1}/${sections.length}`,
      (sections.length === 1 || lines > height) && `line ${top.line + 1}/${lines}`,
      hasMore && '↓',
    ];
    const isWhole = !hasMore && top.section + top.line + top.row === 0;
    return panel(title, rows, size, isWhole ? '' : position.filter(Boolean).join(' '));
  }

  return {
    draw,
    section: top.section,
    goTo,
    move: (by: number) => go(pager.move(top, by)),
    next: () => top.section + 1 < sections.length && goTo(top.section + 1),
    previous: () => goTo(top.section - Number(top.line + top.row === 0)),
  };
}
