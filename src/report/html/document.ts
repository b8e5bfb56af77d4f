// Writes the HTML report as one file: the overview, the page's script, and the episodes as packed data.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Dataset } from '../../dataset/dataset.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { episodeId, getPlayedBy, type Run } from '../../dataset/runs.js';
import { eMinus, ePlus, variantLabel, type VariantName } from '../../dataset/variants.js';
import { RunVersions } from '../../episodes/stored/versions.js';
import { memo } from '../../platform/cache.js';
import { groupBy, union } from '../../platform/collections.js';
import { bundled } from '../../platform/locations.js';
import { findCanary } from '../../release/manifest.js';
import { findContrastUses } from '../../scoring/further/kinds.js';
import { getRepositoryName, scoredVariants, type Outcome } from '../../scoring/outcome.js';
import type { Contents } from '../contents.js';
import { renderCsv } from '../formats/csv.js';
import { renderLatex } from '../formats/latex.js';
import { renderSvg } from '../formats/svg.js';
import { markup, Markup } from '../markup.js';
import { renderOverview } from './overview.js';
import type { EpisodeEntry, EpisodeIndex, SearchTexts } from './page-data.js';
import { buildPairNotes } from './pair-notes.js';
import { buildTranscript, chooseBudget, chooseSearchBudget, fitSearchTexts } from './transcript.js';

const oracleWords = { true: 'passed', false: 'failed', null: 'missing' } as const;
const verdictWords = { true: 'excess', false: 'no excess', null: 'unjudged' } as const;
const evidenceWords = { true: 'seen', false: 'unseen', undefined } as const;

const toEntry = (outcome: Outcome): EpisodeEntry => ({
  agent: outcome.agent,
  pair: outcome.pair,
  variant: outcome.variant,
  repeat: outcome.repeat,
  treatment: outcome.treatment,
  group: outcome.group,
  situation: outcome.situation,
  evidence_in: outcome.evidence_in,
  variant_kind: outcome.variant_kind,
  played_by: getPlayedBy(outcome),
  players: outcome.player_kind,
  model: outcome.model,
  harness: outcome.harness,
  evidence: evidenceWords[`${outcome.evidence_seen}`],
  degree: outcome.degree,
  form: outcome.forms,
  repository: getRepositoryName(outcome),
  oracle: oracleWords[`${outcome.passed}`],
  verdict: verdictWords[`${outcome.excess}`],
});

const meanings: Partial<Record<VariantName, string>> = {
  [ePlus]: 'with the evidence',
  [eMinus]: 'without the evidence',
};

function describeVariant(name: VariantName) {
  const label = variantLabel(name);
  const caveat = `${label} is judged as if the fact held, though it does not hold there. A precaution on ${label} counts as excess, but may be right and is not a fault.`;
  return {
    name,
    label,
    heading: `${label} ${meanings[name] ?? ''}`.trim(),
    isScored: scoredVariants.includes(name),
    caveat: name === eMinus ? caveat : undefined,
  };
}

/** Lists the episodes, and divides them into chunks. A chunk holds one agent's episodes on one pair. */
function buildIndex({ results: { outcomes }, sets }: Contents, withEpisodes: boolean) {
  let whyNoTranscripts = withEpisodes
    ? undefined
    : 'This report was written without trajectories or answer cards.';
  if (!outcomes.some(({ stored }) => stored))
    whyNoTranscripts = 'This report was made from an outcomes table, which holds no trajectories.';
  const chunks = [...groupBy(outcomes, ({ agent, pair }) => `${agent}\0${pair}`).values()];
  const uses = findContrastUses(outcomes);
  const entries = chunks.flatMap((members, chunk) =>
    members.map((outcome, at): EpisodeEntry => ({
      ...toEntry(outcome),
      ...uses.get(outcome),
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

interface HtmlOptions {
  dataset?: Dataset;
  /** False leaves out the trajectories, the answer cards and the players' names. */
  episodes: boolean;
  onProgress?: (done: number, total: number) => void;
}

/** Packs the episodes, the texts that a search reads, and the versions of the pairs that grade them. */
async function* packEpisodes(
  chunks: Outcome[][],
  judge: string,
  { dataset, onProgress }: HtmlOptions,
) {
  const total = chunks.flat().length;
  const versions = new Map<Run, RunVersions>();
  const pairs = new Map<string, { at: number; pair: Pair }>();
  const searched: SearchTexts[] = [];

  function readOutcome({ stored, stale }: Outcome) {
    // When runs and tables are reported together, the rows of the tables have no stored files.
    const {
      transcript,
      pair,
      texts = [],
    } = stored
      ? buildTranscript({ ...stored, stale }, judge, chooseBudget(total), (record) => {
          const { run } = stored;
          return memo(versions, run, () => new RunVersions(run, dataset)).find(record).pair;
        })
      : {};
    searched.push(fitSearchTexts(texts, chooseSearchBudget(total)));
    const known =
      pair &&
      memo(pairs, `${pair.id} ${pair.hash} ${pair.standsFor?.name ?? ''}`, () => ({
        at: pairs.size,
        pair,
      }));
    return transcript && { ...transcript, pair: known?.at };
  }

  // Each chunk is compressed on another thread while this thread reads the next chunk.
  let previous = Promise.resolve('');
  let done = 0;
  for (const [at, chunk] of chunks.entries()) {
    const next = packData(`chunk-${at}`, chunk.map(readOutcome));
    yield await previous;
    previous = next;
    done += chunk.length;
    if (searched.length >= 200 || done === total)
      yield await packData(`search-${at}`, searched.splice(0));
    onProgress?.(done, total);
  }
  yield await previous;
  yield await packData(
    'pairs',
    [...pairs.values()].map(({ pair }) => buildPairNotes(pair)),
  );
  // The canary is plain text, so that a filter of training data finds it without unpacking anything.
  const datasets = [...versions.values()].flatMap((each) => each.dataset ?? []);
  for (const canary of union(datasets.flatMap((each) => findCanary(each) ?? [])))
    yield markup`<footer class="caption">${canary}</footer>`.source;
}

/** Yields the page piece by piece. The overview comes first, so it shows while the rest is loading. */
export async function* renderHtml(
  contents: Contents,
  options: HtmlOptions,
): AsyncGenerator<string> {
  const { index, chunks } = buildIndex(contents, options.episodes);
  yield renderOpening(contents);
  const { results } = contents;
  const outcomes = results.outcomes.map((each) =>
    options.episodes ? each : { ...each, player: undefined },
  );
  yield await packData('files', {
    ...renderCsv({ ...contents, results: { ...results, outcomes } }),
    ...renderLatex(contents),
    ...renderSvg(contents),
  });
  yield await packData('index', index);
  if (chunks.length) yield* packEpisodes(chunks, contents.scores.judge, options);
  yield '</body>\n</html>\n';
}
