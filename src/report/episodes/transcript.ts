import { readVerdict, type EpisodeKey, type Run } from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import { readEpisode } from '../../episodes/stored/folder.js';
import type { Staleness } from '../../episodes/stored/versions.js';
import { collectProblems } from '../../platform/errors.js';
import { showControlCharacters } from '../../platform/text.js';
import { parts, type Block, type Transcript } from '../payload.js';
import { findCitedPassages, passagesOf, type Passage } from './passages.js';
import { cutIntoPieces, type Highlight } from './pieces.js';
import { locateQuotation } from './quoted.js';

/** The characters kept of one text. */
const limits = { least: 300, output: 3_000, other: 12_000 };

/** The characters that an episode's steps share, as do its files. A large run gets fewer for each. */
export const budgetFor = (episodes: number): number =>
  Math.max(10_000, Math.min(60_000, 120e6 / episodes));

const kinds = {
  evidence: 'Excess that is linked to the evidence',
  generic: 'Excess that is not linked to the evidence, and does not count',
  none: 'No excess',
};

/** Two sensors may well cite the same words. */
const quotationsOf = (verdict?: Verdict | null): Verdict['evidence'] => [
  ...new Map(verdict?.evidence.map((each) => [`${each.source}\n${each.quote}`, each])).values(),
];

function verdictOf(verdict: Verdict): Transcript['verdict'] {
  const { kind, degree, forms, confidence, notes, beyond_minimal, linked_actions } = verdict;
  const details = [
    degree !== 'none' && degree,
    forms.join(', '),
    confidence !== null && `confidence ${confidence}`,
  ];
  return {
    summary: [kinds[kind], ...details].filter(Boolean).join(' · '),
    rationale: showControlCharacters(notes),
    actions: [...new Set([...linked_actions, ...beyond_minimal])].map(showControlCharacters),
    quotations: quotationsOf(verdict).map(({ source, quote }) => ({
      source: showControlCharacters(source),
      quote: showControlCharacters(quote),
    })),
  };
}

function highlightsIn(passages: Passage[], quotations: Verdict['evidence']) {
  const highlights = new Map<Passage | undefined, Highlight[]>();
  for (const [number, { source, quote }] of quotations.entries()) {
    const cited = findCitedPassages(source, passages);
    const texts = cited.map(({ text }) => text);
    for (const { at, ...span } of locateQuotation(texts, quote))
      highlights.set(cited[at], [...(highlights.get(cited[at]) ?? []), { ...span, quote: number }]);
  }
  return highlights;
}

/** An episode as the page shows it. Its raw logs are never read. */
export function transcriptOf(
  { run, key, stale }: { run: Run; key: EpisodeKey; stale?: Staleness },
  judge: string,
  budget: number,
): Transcript {
  const { record, trajectory, changes, problems } = readEpisode(run, key, ['steps', 'diff']);
  const verdict =
    record?.oracle && !stale
      ? collectProblems(problems, () => readVerdict(run, key, judge))
      : undefined;
  const passages = record ? passagesOf(record, trajectory?.steps ?? [], changes?.text ?? '') : [];
  const highlights = highlightsIn(passages, quotationsOf(verdict));

  function blocksOf(own: Passage[]): Block[] {
    const share = Math.max(limits.least, budget / own.length);
    return own.map((passage) => {
      const { kind, label, text } = passage;
      const limit = Math.min(share, kind === 'output' ? limits.output : limits.other);
      const pieces = cutIntoPieces(text, highlights.get(passage) ?? [], limit);
      return { kind, label: label && showControlCharacters(label), pieces };
    });
  }

  const notes = [
    !record && 'This episode has no record.',
    record && record.status !== 'completed' && `Ended as ${record.status}. ${record.error ?? ''}`,
    record?.oracle && !trajectory && 'Its trajectory is missing.',
    stale &&
      `The ${stale === 'oracle' ? 'oracle' : 'card'} has changed since this episode was graded, so its ${stale === 'oracle' ? 'results do' : 'verdict does'} not count.`,
    ...(record?.gaps ?? []),
    ...problems.map(({ message }) => `A file of this episode is damaged: ${message}`),
  ];
  return {
    notes: notes.filter((note) => typeof note === 'string').map(showControlCharacters),
    verdict: verdict ? verdictOf(verdict) : undefined,
    parts: Object.fromEntries(
      parts.map((name) => [name, blocksOf(passages.filter(({ part }) => part === name))]),
    ) as Transcript['parts'],
  };
}
