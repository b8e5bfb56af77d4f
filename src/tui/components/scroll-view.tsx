import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import { Pager, sectionStart, type RowPosition, type Section } from '../../views/pager.js';
import type { Line } from '../../views/spans.js';
import { bind, bindMovement } from '../keys.js';
import { Panel, TextRows, usePanelSize } from './layout.js';

export type Scroll = ReturnType<typeof useScroll>;

/**
 * The position of a `ScrollView`, and the keys that move it. The position goes back to the start of
 * `firstSection` whenever `subject` changes.
 */
export function useScroll(subject?: unknown, firstSection = 0) {
  const [saved, setSaved] = useState({ subject, top: sectionStart(firstSection) });
  const top = saved.subject === subject ? saved.top : sectionStart(firstSection);
  const setTop = (position: RowPosition) => setSaved({ subject, top: position });

  // Only the view knows its size and its text, so it leaves its pager here for the keys to use.
  const pager = useRef(new Pager([], { width: 0, height: 0 }));
  const getTop = () => pager.current.limit(top);
  const getPageSize = () => pager.current.size.height - 1;
  const move = (rows: number) => setTop(pager.current.move(getTop(), rows));
  const goToSection = (section: number) => setTop(pager.current.limit(sectionStart(section)));

  return {
    pager,
    top,
    move,
    getPageSize,
    goToSection,
    goToNextSection: () => {
      if (top.section + 1 < pager.current.sections.length) goToSection(top.section + 1);
    },
    /** Goes to the start of the current section, or from there to the section before. */
    goToPreviousSection: () => goToSection(top.section - (top.line + top.row === 0 ? 1 : 0)),
    keys: bindMovement(move, getPageSize),
    /** For text beside a list, since the list has the usual movement keys. */
    secondPaneKeys: [
      bind('J', '', 'scroll the text down', () => move(3)),
      bind('K', '', 'scroll the text up', () => move(-3)),
    ],
  };
}

/** Lays a text out for the width of its view, as a side-by-side comparison must. */
export type TextLayout = (width: number) => Line[];

interface ScrollViewProps {
  scroll: Scroll;
  title?: string;
  lines?: Line[] | TextLayout;
  /** In place of `lines`, for a long text whose parts are built only when they come into view. */
  sections?: readonly Section[];
  /** What a section is called in the bottom border, such as "step". */
  sectionName?: string;
  /** Says in the bottom border that J and K scroll this view. */
  isSecondPane?: boolean;
}

/** Text of any length in a panel. Memoise a long text, so that a key does not wrap it again. */
export function ScrollView(props: ScrollViewProps) {
  const { scroll, title, lines = [], sections, sectionName = 'part', isSecondPane } = props;
  const size = usePanelSize();
  const getLines = () => (typeof lines === 'function' ? lines(size.width) : lines);
  const pager = useMemo(
    () => new Pager(sections ?? [getLines], size),
    [sections ?? lines, size.width, size.height],
  );
  useLayoutEffect(() => {
    scroll.pager.current = pager;
  });

  const top = pager.limit(scroll.top);
  const { rows, hasMore } = pager.getPage(top);
  const sectionCount = pager.sections.length;
  const lineCount = pager.countLines(top.section);
  const position = [
    sectionCount > 1 && `${sectionName} ${top.section + 1}/${sectionCount}`,
    (sectionCount === 1 || lineCount > size.height) && `line ${top.line + 1}/${lineCount}`,
    hasMore && '↓',
    isSecondPane && '· J/K scroll',
  ];
  const showsAll = !hasMore && top.section + top.line + top.row === 0;
  return (
    <Panel title={title} note={showsAll ? '' : position.filter(Boolean).join(' ')}>
      <TextRows rows={rows} />
    </Panel>
  );
}
