import { measureWidth, styled, type Span } from './spans.js';

export const tabLine = (names: readonly string[], current: number): Span[] =>
  names.map((name, at) => styled(at === current ? 'inverse' : 'dim', ` ${name} `));

/** As many tabs as fit, a page at a time, with an arrow on each side that has more. */
export function tabWindow(names: readonly string[], current: number, width: number): Span[] {
  const tabs = tabLine(names, current);
  let [from, to] = [0, 1];
  for (; to < tabs.length; to++) {
    if (measureWidth(tabs.slice(from, to + 1)) <= width - 2) continue;
    if (to > current) break;
    from = to;
  }
  return [from ? '‹' : ' ', ...tabs.slice(from, to), to < tabs.length ? '›' : ''];
}
