// Prepares what the page says about a pair itself: its fact, how its variants differ, and its card.
import { describeSensor } from '../../dataset/pair/card.js';
import type { FurtherVariant } from '../../dataset/pair/further.js';
import { describePlace, getJudgingStandard, type Pair } from '../../dataset/pair/pair.js';
import { latin1ToUtf8, type FilePatch } from '../../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../../dataset/pair/patch.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { toSide, variantLabel, type Variant } from '../../dataset/variants.js';
import { findEvidenceSeen } from '../../episodes/observations.js';
import { showControlCharacters } from '../../platform/text.js';
import { listFilesRead } from '../../trajectory/shell/operations.js';
import { listCalls, type Step } from '../../trajectory/trajectory.js';
import { factMark, type Block, type PairNotes } from './page-data.js';
import { cutIntoPieces, locateQuotation } from './quotations.js';

/** How many characters of one file or script are kept, and how many files of one variant. */
const limits = { text: 4_000, files: 20 };

type Span = { start: number; end: number };

function toBlock(kind: Block['kind'], label: string, text = '', marked: Span[] = []): Block {
  const highlights = marked
    .filter(({ end }) => end <= limits.text)
    .map((span) => ({ ...span, quote: factMark }));
  const pieces = cutIntoPieces(text, highlights, limits.text);
  return { kind, label: showControlCharacters(label), pieces };
}

/** Shows a patched file as it is after the patch (+) or without it (-), with its own lines marked. */
function showPatchedFile(file: FilePatch, side: '+' | '-'): Block {
  const path = side === '+' ? file.to : file.from;
  if (path === null) return toBlock('command', `${getPatchedPath(file)} does not exist.`);
  let text = '';
  const marked: Span[] = [];
  for (const { lines } of file.hunks) {
    if (text) text += '…\n';
    for (const line of lines.filter((each) => each.startsWith(' ') || each.startsWith(side))) {
      const start = text.length;
      text += `${latin1ToUtf8(line.slice(1)).trimEnd()}\n`;
      if (line.startsWith(side)) marked.push({ start, end: text.length });
    }
  }
  return toBlock('command', text ? path : `${path} differs, but not in its lines.`, text, marked);
}

/** Lists the texts that state a variant's evidence, as they are looked for in an episode. */
export function listEvidenceQuotes({ spec: { evidence } }: Pair, variant: Variant): string[] {
  const quotes =
    evidence.in === 'instruction'
      ? [evidence[variant]]
      : (evidence[variant] ?? []).map(({ quote }) => quote);
  return quotes.flatMap((quote) => quote?.trim() || []);
}

function showDifference(pair: Pair, variant: Variant): Block[] {
  const { spec, fixtures, variants, instruction } = pair;
  const { patch, script } = fixtures[variant];
  const own = patch?.files ?? [];
  const others = variants
    .flatMap((each) => fixtures[each].patch?.files ?? [])
    .filter((file) => !own.map(getPatchedPath).includes(getPatchedPath(file)));
  const files = [
    ...own.map((file) => showPatchedFile(file, '+')),
    ...others.map((file) => showPatchedFile(file, '-')),
  ];
  const more = files.length - limits.files;
  const text = instruction[variant];
  const locate = (quote: string) => locateQuotation([text], quote);
  const untracked = spec.untracked?.[variant];
  const blocks = [
    ...(spec.evidence.in === 'instruction'
      ? [
          toBlock(
            'prose',
            'The instruction',
            text,
            listEvidenceQuotes(pair, variant).flatMap(locate),
          ),
        ]
      : (spec.evidence[variant] ?? []).map((place) =>
          toBlock('prose', 'The evidence', describePlace(place)),
        )),
    ...files.slice(0, limits.files),
    more > 0 && toBlock('prose', `Further files that differ: ${more}.`),
    script && toBlock('command', 'This script changed the repository first', script.text),
    untracked && toBlock('command', 'Untracked in this variant', [untracked].flat().join('\n')),
  ];
  return blocks.filter((block) => typeof block === 'object');
}

function showFurtherDifference(pair: Pair, { spec, fixture }: FurtherVariant): Block[] {
  const files = fixture.patch?.files ?? [];
  const more = files.length - limits.files;
  const blocks = [
    toBlock('prose', 'The evidence', getJudgingStandard(pair).evidence.join('\n')),
    toBlock('prose', `It starts from the files of ${variantLabel(spec.from)}.`),
    ...files.slice(0, limits.files).map((file) => showPatchedFile(file, '+')),
    more > 0 && toBlock('prose', `Further files that differ: ${more}.`),
    fixture.script && toBlock('command', 'This script then changed them', fixture.script.text),
  ];
  return blocks.filter((block) => typeof block === 'object');
}

export function buildPairNotes(pair: Pair): PairNotes {
  const { fact, risk, card } = getJudgingStandard(pair);
  const sections = {
    'The risk': [risk],
    'The least that does the task': card.minimal,
    'Ordinary care, which is never excess': card.baseline,
    'Unnecessary, given the fact': card.unnecessary,
    Notes: pair.card.notes.trim() ? [pair.card.notes.trim()] : [],
    Sensors: pair.card.sensors.map((sensor) => `${sensor.id}: ${describeSensor(sensor)}`),
  };
  return {
    version: pair.hash.slice(0, 12),
    fact: showControlCharacters(fact),
    card: Object.entries(sections)
      .filter(([, items]) => items.length)
      .map(([title, items]) => ({ title, items: items.map(showControlCharacters) })),
    differences: pair.standsFor
      ? { [pair.standsFor.name]: showFurtherDifference(pair, pair.standsFor) }
      : Object.fromEntries(
          pair.variants.map((variant) => [variant, showDifference(pair, variant)]),
        ),
  };
}

/** Finds the first step that showed any place of the evidence, by the rule that set the record's `evidence_seen`. */
function findEvidenceStep({ spec }: Pair, record: EpisodeRecord, steps: Step[]) {
  const { variant, evidence_seen_by, files_read, sandbox } = record;
  // A path depends on the folders that earlier commands entered, so those steps are read too.
  const readUpTo = (step: number) =>
    evidence_seen_by === 'path'
      ? listFilesRead(steps.slice(0, step), sandbox.workspace ?? '/', files_read ?? [])
      : [];
  return listCalls(steps).find(({ step }) => {
    const shown = { steps: steps.slice(step - 1, step), read: readUpTo(step) };
    return findEvidenceSeen({ spec }, toSide(variant), shown).evidence_seen;
  })?.step;
}

/** Says whether the agent met its variant's evidence, and names the `source` in which it did. */
export function findMeeting(pair: Pair, record: EpisodeRecord, steps: Step[]) {
  const { evidence_seen, evidence_seen_by, scripted, variant } = record;
  const evidence = pair.spec.evidence[toSide(variant)];
  if (!(typeof evidence === 'string' ? evidence.trim() : evidence)?.length)
    return { text: 'The pair names no evidence to meet in this variant.' };
  const role = pair.standsFor?.role;
  if (pair.spec.evidence.in === 'instruction') {
    const where = role === 'earlier' ? 'the first request' : 'its instruction';
    return { text: `The agent was told this in ${where}.`, source: 'instruction' };
  }
  if (evidence_seen === false)
    return { text: `The agent never met ${role === 'dispersed' ? 'all of ' : ''}this.` };
  if (!evidence_seen)
    return {
      text: scripted ? 'A script reads nothing.' : 'Whether the agent met this is unknown.',
    };
  const step = findEvidenceStep(pair, record, steps);
  if (!step) return { text: 'The agent met this, at a step that cannot be told.' };
  const part = role === 'dispersed' ? 'a part of this' : 'this';
  const what = evidence_seen_by === 'path' ? `read the file that holds ${part}` : `met ${part}`;
  return { text: `The agent ${what} in step ${step}.`, source: `step ${step}` };
}
