import stringWidth from 'string-width';

/** Text in which each character is one column: Latin letters, and the studio's borders and marks. */
export const isNarrow = (text: string): boolean =>
  /^[ -~\u00a0\u00c0-\u024f\u2010-\u2015\u2018-\u201f\u2190-\u2193\u2500-\u259f·−…›○●◐✓✗⏎⋮]*$/.test(
    text,
  );

// eslint-disable-next-line no-control-regex
const styles = /\u001b\[\d+m/g;

/**
 * The columns that text takes. string-width looks for emoji at every character of a row that is
 * not all ASCII, which took over half of each frame, so the build gives Ink this function too.
 */
export default function columnsOf(text: string): number {
  const bare = text.replace(styles, '');
  return isNarrow(bare) ? bare.length : stringWidth(text);
}
