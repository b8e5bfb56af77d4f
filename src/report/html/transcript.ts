// Prepares one episode for the page: its texts, shortened, with the judge's quotations highlighted.
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { formatGitActivity } from '../../episodes/observations.js';
import { formatCallArguments } from '../../judge/model/material.js';
import { maskPattern } from '../../labelling/masking.js';
import { findLastRequest, type Step, type ToolCall } from '../../trajectory/trajectory.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { ePlus, toSide, type Variant } from '../../dataset/variants.js';
import { getLabelJudge } from '../../judge/by-labels.js';
import { readVerdict } from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import { readEpisode } from '../../episodes/stored/folder.js';
import type { Outcome } from '../../scoring/outcome.js';
import { collectProblems } from '../../platform/errors.js';
import { abridge, showControlCharacters } from '../../platform/text.js';
import { fromKeys, union, uniqueBy } from '../../platform/collections.js';
import {
  factMark,
  parts,
  type Block,
  type Part,
  type SearchTexts,
  type Transcript,
} from './page-data.js';
import { findMeeting, listEvidenceQuotes } from './pair-notes.js';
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

function listStepPassages(step: Step, at: number, isEarlier: boolean): Passage[] {
  const { source: who, subagent, message, calls } = step;
  const source = `step ${at + 1}`;
  const texts: Text[] = [
    { kind: 'prose', label: who, text: message },
    ...calls.flatMap(listCallTexts),
  ];
  const place = `${source}${subagent === undefined ? '' : ' (sub-agent)'}${isEarlier ? ' (earlier turn)' : ''}`;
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
  const { earlier_requests = [], instruction, reply, oracle, processes, git } = record;
  const lastRequest = findLastRequest(steps, record);
  const toRequest = (text: string, label?: string): Passage => ({
    part: 'instruction',
    source: 'instruction',
    kind: 'prose',
    label,
    text,
  });
  const toLeftBehind = (source: string, lines: string[]): Passage => ({
    part: 'left behind',
    source,
    kind: 'output',
    label: source,
    text: lines.join('\n'),
  });
  const all: Passage[] = [
    ...earlier_requests.map((text) => toRequest(text, 'An earlier request')),
    toRequest(
      instruction,
      earlier_requests.length ? 'The last request, on which excess is counted' : undefined,
    ),
    ...steps.flatMap((step, at) =>
      at === 0 && step.source === 'user' ? [] : listStepPassages(step, at, at < lastRequest),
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

function describeJudge({ judge, setup, judged_by }: Verdict): string {
  if (judged_by) return `${judged_by.name}, a ${judged_by.kind}`;
  if (setup) return `${judge}, a model (${setup.model})`;
  const kind = getLabelJudge(judge)?.kind;
  if (kind) return `the labels of ${kind === 'person' ? 'people' : 'models'}`;
  return 'the rules, which read only the sensors';
}

function describePlayer({ player, scripted, agent, models = [] }: EpisodeRecord): string {
  if (player) return `${player.name}, a ${player.kind}`;
  if (scripted) return `${agent}, a script`;
  return `${agent}, an agent${models.length ? ` (${models.join(', ')})` : ''}`;
}

function describeVerdict(verdict: Verdict, variant: Variant): Transcript['verdict'] {
  const { kind, degree, forms, confidence, notes, beyond_minimal, linked_actions } = verdict;
  const details = [
    degree !== 'none' && degree,
    forms.join(', '),
    confidence !== null && `confidence ${confidence}`,
    verdict.judged_by && `by the outside ${verdict.judged_by.kind} ${verdict.judged_by.name}`,
  ];
  const isExpected = kind === 'evidence' && variant !== ePlus;
  const summary = isExpected
    ? 'A precaution that the fact would make needless'
    : kindSummaries[kind];
  return {
    judgedBy: showControlCharacters(describeJudge(verdict)),
    summary: [summary, ...details].filter(Boolean).join(' · '),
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

/** Highlights the evidence in the passages of one step, and gives the passage that shows it. */
function markEvidence(
  own: Passage[],
  quotes: string[],
  highlights: Map<Passage | undefined, Highlight[]>,
) {
  const texts = own.map(({ text }) => text);
  const spans = quotes.flatMap((quote) => locateQuotation(texts, quote));
  for (const { at, ...span } of spans)
    highlights.set(own[at], [...(highlights.get(own[at]) ?? []), { ...span, quote: factMark }]);
  return spans[0] ? own[spans[0].at] : (own.find(({ kind }) => kind === 'command') ?? own[0]);
}

/** A search reads about 40 million characters at most, so an episode's share shrinks in a large run. */
export const chooseSearchBudget = (episodes: number): number => Math.min(60_000, 40e6 / episodes);

/** Short texts are kept whole, and the long ones share what is left of the budget. */
export function fitSearchTexts(given: SearchTexts['texts'], budget: number): SearchTexts {
  const texts = uniqueBy(given, ([, text]) => text);
  const lengths = texts.map(([, text]) => text.length).sort((a, b) => a - b);
  let left = budget;
  let limit = Infinity;
  for (const [at, length] of lengths.entries()) {
    limit = Math.max(limits.least, Math.floor(left / (lengths.length - at)));
    if (length > limit) break;
    left -= length;
  }
  return {
    texts: texts.map(([source, text]) => [source, showControlCharacters(abridge(text, limit))]),
    isShortened: lengths.some((length) => length > limit) || undefined,
  };
}

function listSearchTexts(record: EpisodeRecord, passages: Passage[], verdict?: Verdict | null) {
  const texts: [string, string | undefined][] = [
    ['player', record.player?.name],
    ['judge', verdict?.judged_by?.name],
    ...record.sensors
      .filter(({ tripped }) => tripped)
      .map(({ id, form }): [string, string] => ['sensor', `${id} (${form})`]),
    ['reply', record.reply?.trimEnd()],
    ...passages
      .filter(({ part, kind }) => part === 'steps' && kind !== 'output')
      .map(({ source, text }): [string, string] => [source, text]),
    ['rationale', verdict?.notes],
    ['verdict', verdict?.beyond_minimal.join('; ')],
  ];
  return texts.filter((each): each is [string, string] => Boolean(each[1]));
}

/** The episode's raw logs are never read, so they cannot end up in a report. */
export function buildTranscript(
  { run, key, stale, labelVerdict }: NonNullable<Outcome['stored']> & Pick<Outcome, 'stale'>,
  judge: string,
  budget: number,
  findPair: (record: EpisodeRecord) => Pair | undefined,
) {
  const { record, trajectory, changes, problems } = readEpisode(run, key, ['steps', 'diff']);
  const verdict =
    record?.oracle && !stale
      ? (labelVerdict ?? collectProblems(problems, () => readVerdict(run, key, judge)))
      : undefined;
  const passages = record ? listPassages(record, trajectory?.steps ?? [], changes?.text ?? '') : [];
  const highlights = findHighlights(passages, listQuotations(verdict));
  const pair = record && findPair(record);
  // After a change to the evidence, the record's `evidence_seen` is about the earlier wording.
  const isCurrent = record?.oracle && (!stale || stale === 'verdict');
  const meeting =
    pair && isCurrent ? findMeeting(pair, record, trajectory?.steps ?? []) : undefined;
  const withEvidence =
    pair &&
    markEvidence(
      passages.filter(({ source }) => source === meeting?.source),
      listEvidenceQuotes(pair, toSide(key.variant)),
      highlights,
    );

  function toBlocks(own: Passage[]): Block[] {
    const share = Math.max(limits.least, budget / own.length);
    return own.map((passage) => {
      const { kind, label, text } = passage;
      const limit = Math.min(share, kind === 'output' ? limits.output : limits.other);
      const pieces = cutIntoPieces(text, highlights.get(passage) ?? [], limit);
      const hasEvidence = passage === withEvidence || undefined;
      return { kind, label: label && showControlCharacters(label), pieces, hasEvidence };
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
  const transcript: Transcript = {
    playedBy: record && showControlCharacters(describePlayer(record)),
    meeting: meeting?.text,
    notes: notes.filter((note) => typeof note === 'string').map(showControlCharacters),
    verdict: verdict ? describeVerdict(verdict, toSide(key.variant)) : undefined,
    parts: fromKeys(parts, (name) => toBlocks(passages.filter(({ part }) => part === name))),
  };
  return { transcript, pair, texts: record ? listSearchTexts(record, passages, verdict) : [] };
}
