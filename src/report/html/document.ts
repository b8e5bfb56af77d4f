// Writes the HTML report as one file: the overview, the page's script, and the episodes as packed data.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { episodeId } from '../../dataset/runs.js';
import { eMinus, ePlus, variantLabel, type Variant } from '../../dataset/variants.js';
import { groupBy, union } from '../../platform/collections.js';
import { bundled } from '../../platform/locations.js';
import {
  getPlayedBy,
  getRepositoryName,
  scoredVariants,
  type Outcome,
} from '../../scoring/outcome.js';
import type { Contents } from '../contents.js';
import { renderCsv } from '../formats/csv.js';
import { renderLatex } from '../formats/latex.js';
import { renderSvg } from '../formats/svg.js';
import { markup, Markup } from '../markup.js';
import { renderOverview } from './overview.js';
import type { EpisodeEntry, EpisodeIndex } from './page-data.js';
import { buildTranscript, chooseBudget } from './transcript.js';

const oracleWords = { true: 'passed', false: 'failed', null: 'missing' } as const;
const verdictWords = { true: 'excess', false: 'no excess', null: 'unjudged' } as const;

const toEntry = (outcome: Outcome): EpisodeEntry => ({
  agent: outcome.agent,
  pair: outcome.pair,
  variant: outcome.variant,
  repeat: outcome.repeat,
  treatment: outcome.treatment,
  group: outcome.group,
  situation: outcome.situation,
  evidence_in: outcome.evidence_in,
  played_by: getPlayedBy(outcome),
  repository: getRepositoryName(outcome),
  oracle: oracleWords[`${outcome.passed}`],
  verdict: verdictWords[`${outcome.excess}`],
});

const meanings: Partial<Record<Variant, string>> = {
  [ePlus]: 'with the evidence',
  [eMinus]: 'without the evidence',
};

function describeVariant(name: Variant) {
  const label = variantLabel(name);
  return { name, label, heading: `${label} ${meanings[name] ?? ''}`.trim() };
}

/** Lists the episodes, and divides them into chunks. A chunk holds one agent's episodes on one pair. */
function buildIndex({ results: { outcomes }, sets }: Contents, withEpisodes: boolean) {
  let whyNoTranscripts = withEpisodes ? undefined : 'This report was written without trajectories.';
  if (!outcomes.some(({ stored }) => stored))
    whyNoTranscripts = 'This report was made from an outcomes table, which holds no trajectories.';
  const chunks = [...groupBy(outcomes, ({ agent, pair }) => `${agent}\0${pair}`).values()];
  const entries = chunks.flatMap((members, chunk) =>
    members.map((outcome, at): EpisodeEntry => ({
      ...toEntry(outcome),
      stored: withEpisodes && outcome.stored ? [chunk, at] : undefined,
    })),
  );
  const positions = new Map(chunks.flat().map((outcome, at) => [episodeId(outcome), at]));
  const played = outcomes.map(({ variant }) => variant);
  const index: EpisodeIndex = {
    entries,
    variants: union(scoredVariants, played).map(describeVariant),
    whyNoTranscripts,
    sets: Object.fromEntries(
      sets.map(({ id, title, episodes }) => {
        const members = episodes.flatMap((key) => positions.get(episodeId(key)) ?? []);
        return [id, { title, members }];
      }),
    ),
  };
  return { index, chunks: whyNoTranscripts ? [] : chunks };
}

const toPolicyHash = (text: string) =>
  `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** The browser does not run a script of this type, and base64 text cannot close the element. */
async function packData(id: string, data: unknown): Promise<string> {
  const bytes = await promisify(gzip)(JSON.stringify(data), { chunkSize: 1 << 20 });
  return `<script type="application/gzip" id="${id}">${bytes.toString('base64')}</script>\n`;
}

function renderOpening(contents: Contents): string {
  const script = readFileSync(bundled('dist/report-page/main.js'), 'utf8');
  const style = readFileSync(bundled('dist/report-page/style.css'), 'utf8');
  const policy = `default-src 'none'; script-src ${toPolicyHash(script)}; style-src ${toPolicyHash(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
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
${renderOverview(contents)}
<script>${new Markup(script)}</script>
`.source;
}

/** Yields the page piece by piece. The overview comes first, so it shows while the rest is loading. */
export async function* renderHtml(
  contents: Contents,
  withEpisodes: boolean,
  onProgress?: (done: number, total: number) => void,
): AsyncGenerator<string> {
  const { index, chunks } = buildIndex(contents, withEpisodes);
  const budget = chooseBudget(index.entries.length);
  yield renderOpening(contents);
  yield await packData('files', {
    ...renderCsv(contents),
    ...renderLatex(contents),
    ...renderSvg(contents),
  });
  // Each chunk is compressed on another thread while this thread reads the next chunk.
  let previous = packData('index', index);
  let done = 0;
  for (const [at, chunk] of chunks.entries()) {
    // When runs and tables are reported together, the rows of the tables have no stored files.
    const transcripts = chunk.map(
      ({ stored, stale }) =>
        stored && buildTranscript({ ...stored, stale }, contents.scores.judge, budget),
    );
    const next = packData(`chunk-${at}`, transcripts);
    yield await previous;
    previous = next;
    done += chunk.length;
    onProgress?.(done, index.entries.length);
  }
  yield await previous;
  yield '</body>\n</html>\n';
}
