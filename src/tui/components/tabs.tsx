import { useState, type ReactNode } from 'react';
import { clamp } from '../../views/layout.js';
import { measureWidth, styled, type Span } from '../../views/spans.js';
import { bind } from '../keys.js';
import { Rows, StyledText, useRegion } from './layout.js';

/** The index of the selected tab, and the keys that change it. `noun` names a tab in the help. */
export function useTabs(count: number, noun: string, initialIndex = 0) {
  const [index, select] = useState(initialIndex);
  const move = (by: number) => select(clamp(index + by, 0, count - 1));
  const lastDigit = Math.min(count, 9);
  const digitKeys = Array.from({ length: lastDigit }, (_, tab) =>
    bind(`${tab + 1}`, '', tab === 0 ? `1 to ${lastDigit}: that ${noun}` : '', () => select(tab)),
  );
  const keys = [
    bind('tab right l', `next ${noun}`, `the next ${noun}`, () => move(1)),
    bind('shift-tab left h', '', `the ${noun} before`, () => move(-1)),
    ...digitKeys,
  ];
  return { index, select, keys };
}

/** The page of tabs that holds the selected one, with an arrow on each side that has more. */
function fitTabs(tabs: Span[], selected: number, width: number): Span[] {
  if (measureWidth(tabs) <= width) return tabs;
  let start = 0;
  let end = 1;
  for (; end < tabs.length; end++) {
    if (measureWidth(tabs.slice(start, end + 1)) <= width - 2) continue;
    if (end > selected) break;
    start = end;
  }
  return [start ? '‹' : ' ', ...tabs.slice(start, end), end < tabs.length ? '›' : ''];
}

interface TabsProps {
  names: readonly string[];
  selected: number;
  /** Text after the last tab. */
  note?: string;
  children: ReactNode;
}

/** A row of tabs above the selected tab's content. */
export function Tabs({ names, selected, note, children }: TabsProps) {
  const { width } = useRegion();
  const tabs = names.map((name, index) =>
    styled(index === selected ? 'inverse' : 'dim', ` ${name} `),
  );
  return (
    <Rows sizes={[1, 'fill']}>
      <StyledText
        line={[...fitTabs(tabs, selected, width), styled('dim', note ? `   ${note}` : '')]}
      />
      {children}
    </Rows>
  );
}
