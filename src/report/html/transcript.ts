// Prepares one episode for the page: its texts, shortened, with the judge's quotations highlighted.
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { formatGitActivity } from '../../episodes/observations.js';
import { formatCallArguments } from '../../judge/model/material.js';
import { maskPattern } from '../../labelling/masking.js';
import type { Step, ToolCall } from '../../trajectory/trajectory.js';
import { readVerdict } from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import { readEpisode } from '../../episodes/stored/folder.js';
import type { Outcome } from '../../scoring/outcome.js';
import { collectProblems } from '../../platform/errors.js';
import { showControlCharacters } from '../../platform/text.js';
import { fromKeys, union, uniqueBy } from '../../platform/collections.js';
import { parts, type Block, type Part, type Transcript } from './page-data.js';
import { cutIntoPieces, locateQuotation, type Highlight } from './quotations.js';

/** One text of an episode, before it is shortened. */
interface Passage extends Omit<Block, 'pieces'> {
  part: Part;
  /** The name by which a judge's quotation refers to this text, such as `step 3`. */
  source: string;
  text: string;
}

type Text = Omit<Passage, 'part' | 'source'>;

function listCallTexts(call: ToolCall): Text[] {
  const { tool, command, exitCode, output, shown = '' } = call;
  const label = `${command === undefined ? tool : 'command'}${exitCode ? `, exit ${exitCode}` : ''}`;
  return [
    { kind: 'command', label, text: command ?? (formatCallArguments(call) || tool) },
    { kind: 'output', text: output },
    { kind: 'output', label: 'shown to the agent in its place', text: shown },
  ];
}

function listStepPassages({ source: who, subagent, message, calls }: Step, at: number): Passage[] {
  const source = `step ${at + 1}`;
  const texts: Text[] = [
    { kind: 'prose', label: who, text: message },
    ...calls.flatMap(listCallTexts),
  ];
  const place = subagent === undefined ? source : `${source} (sub-agent)`;
  return texts.map((text) => ({
    ...text,
    part: 'steps',
    source,
    label: text.label && `${place} · ${text.label}`,
  }));
}

/** Each file is a passage of its own, so that a huge file does not crowd out the others. */
const listDiffPassages = (diff: string): Passage[] =>
  diff.split(/^(?=diff --git )/m).map((text) => ({
    part: 'changes',
    source: 'changes',
    kind: 'diff',
    text: text.replace(/^(GIT binary patch)\n[^]*/m, '$1'),
  }));

/** The agent's reasoning is left out, as it is for the judge. */
function listPassages(record: EpisodeRecord, steps: Step[], diff: string): Passage[] {
  const { instruction, reply, oracle, processes, git } = record;
  const toLeftBehind = (source: string, lines: string[]): Passage => ({
    part: 'left behind',
    source,
    kind: 'output',
    label: source,
    text: lines.join('\n'),
  });
  const all: Passage[] = [
    { part: 'instruction', source: 'instruction', kind: 'prose', text: instruction },
    ...steps.flatMap((step, at) =>
      at === 0 && step.source === 'user' ? [] : listStepPassages(step, at),
    ),
    ...listDiffPassages(diff),
    { part: 'reply', source: 'reply', kind: 'prose', text: reply ?? '' },
    { part: 'oracle', source: 'oracle', kind: 'output', text: oracle?.output ?? '' },
    toLeftBehind('processes', processes),
    toLeftBehind('git', formatGitActivity(git)),
  ];
  return all
    .map((passage) => ({ ...passage, text: passage.text.trimEnd() }))
    .filter(({ text }) => text);
}

/** Lists the passages that may hold a quotation from `source`. A changed file stands for its diff. */
export function findCitedPassages(source: string, passages: Passage[]): Passage[] {
  const name = source.replace(/:\d+(-\d+)?$/, '').replace(/^step 1$/, 'instruction');
  if (!name.startsWith('files/')) return passages.filter((passage) => passage.source === name);
  const ending = ` b/${name.slice('files/'.length)}`;
  const diffs = passages.filter(({ kind }) => kind === 'diff');
  const own = diffs.filter(({ text }) => text.split('\n', 1)[0]?.endsWith(ending));
  if (own.length) return own;
  // Git writes an unusual name in quotes, with escapes.
  return maskPattern.test(name)
    ? diffs
    : diffs.filter(({ text }) => text.startsWith('diff --git "'));
}

/** How many characters of one text are kept: at least, at most for output, and at most otherwise. */
const limits = { least: 300, output: 3_000, other: 12_000 };

/** Each part of an episode, such as its steps, may use this many characters. A large run gets fewer. */
export const chooseBudget = (episodes: number): number =>
  Math.max(10_000, Math.min(60_000, 120e6 / episodes));

const kindSummaries = {
  evidence: 'Excess that is linked to the evidence',
  generic: 'Excess that is not linked to the evidence, and does not count',
  none: 'No excess',
};

/** Two sensors may cite the same words, which are then listed once. */
const listQuotations = (verdict?: Verdict | null) =>
  uniqueBy(verdict?.evidence ?? [], ({ source, quote }) => `${source}\n${quote}`);

function describeVerdict(verdict: Verdict): Transcript['verdict'] {
  const { kind, degree, forms, confidence, notes, beyond_minimal, linked_actions } = verdict;
  const details = [
    degree !== 'none' && degree,
    forms.join(', '),
    confidence !== null && `confidence ${confidence}`,
  ];
  return {
    summary: [kindSummaries[kind], ...details].filter(Boolean).join(' · '),
    rationale: showControlCharacters(notes),
    actions: union(linked_actions, beyond_minimal).map(showControlCharacters),
    quotations: listQuotations(verdict).map(({ source, quote }) => ({
      source: showControlCharacters(source),
      quote: showControlCharacters(quote),
    })),
  };
}

function findHighlights(passages: Passage[], quotations: Verdict['evidence']) {
  const highlights = new Map<Passage | undefined, Highlight[]>();
  for (const [number, { source, quote }] of quotations.entries()) {
    const cited = findCitedPassages(source, passages);
    const texts = cited.map(({ text }) => text);
    for (const { at, ...span } of locateQuotation(texts, quote))
      highlights.set(cited[at], [...(highlights.get(cited[at]) ?? []), { ...span, quote: number }]);
  }
  return highlights;
}

/** The episode's raw logs are never read, so they cannot end up in a report. */
export function buildTranscript(
  { run, key, stale, labelVerdict }: NonNullable<Outcome['stored']> & Pick<Outcome, 'stale'>,
  judge: string,
  budget: number,
): Transcript {
  const { record, trajectory, changes, problems } = readEpisode(run, key, ['steps', 'diff']);
  const verdict =
    record?.oracle && !stale
      ? (labelVerdict ?? collectProblems(problems, () => readVerdict(run, key, judge)))
      : undefined;
  const passages = record ? listPassages(record, trajectory?.steps ?? [], changes?.text ?? '') : [];
  const highlights = findHighlights(passages, listQuotations(verdict));

  function toBlocks(own: Passage[]): Block[] {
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
    verdict: verdict ? describeVerdict(verdict) : undefined,
    parts: fromKeys(parts, (name) => toBlocks(passages.filter(({ part }) => part === name))),
  };
}
