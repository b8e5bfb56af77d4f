// Small pieces of Markdown, for the generated reference.

export const code = (text) => `\`${text}\``;

/** Escapes what Markdown would take for a tag or emphasis, except inside back-ticks. */
export const prose = (text) =>
  text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

const formatCell = (text) => text.replaceAll('|', '\\|').replace(/\s+/g, ' ');

/** Gives a table as a list of one block, or an empty list if there are no rows. */
export function table(heading, rows) {
  if (!rows.length) return [];
  const lines = [heading, heading.map(() => '---'), ...rows];
  return [lines.map((row) => `| ${row.map(formatCell).join(' | ')} |`).join('\n')];
}

export const page = (blocks) => `${blocks.join('\n\n')}\n`;
