import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { bundled } from '../../platform/locations.js';
import type { Contents } from '../contents.js';
import { catalogueOf } from '../episodes/catalogue.js';
import { budgetFor, transcriptOf } from '../episodes/transcript.js';
import { markup, Markup } from '../markup.js';
import { overviewOf } from './overview.js';

const allowed = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** The browser passes over a script of this type, and base64 cannot close it. */
async function packed(id: string, data: unknown): Promise<string> {
  const bytes = await promisify(gzip)(JSON.stringify(data), { chunkSize: 1 << 20 });
  return `<script type="application/gzip" id="${id}">${bytes.toString('base64')}</script>\n`;
}

function opening(contents: Contents): string {
  const script = readFileSync(bundled('dist/report-page/main.js'), 'utf8');
  const style = readFileSync(bundled('dist/report-page/style.css'), 'utf8');
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${contents.title}</title>
<link rel="icon" href="data:,">
<style>${new Markup(style)}</style>
</head>
<body>
${overviewOf(contents)}
<script>${new Markup(script)}</script>
`.source;
}

/** The page a piece at a time. The overview comes first, and shows while the rest is still read. */
export async function* htmlOf(
  contents: Contents,
  withEpisodes: boolean,
  onProgress?: (done: number, total: number) => void,
): AsyncGenerator<string> {
  const { index, chunks } = catalogueOf(contents, withEpisodes);
  const [judge, budget] = [contents.scores.judge, budgetFor(index.entries.length)];
  const staleness = new Map(contents.results.outcomes.map(({ stored, stale }) => [stored, stale]));
  yield opening(contents);
  // Each chunk is compressed on another thread while the next is read on this one.
  let previous = packed('index', index);
  let done = 0;
  for (const [at, chunk] of chunks.entries()) {
    const transcripts = chunk.map((stored) =>
      transcriptOf({ ...stored, stale: staleness.get(stored) }, judge, budget),
    );
    const next = packed(`chunk-${at}`, transcripts);
    yield await previous;
    previous = next;
    done += chunk.length;
    onProgress?.(done, index.entries.length);
  }
  yield await previous;
  yield '</body>\n</html>\n';
}
