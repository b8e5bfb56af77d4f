import { withoutCommentMarks } from '../dataset/quotes.js';
import type { PairSpec } from '../dataset/schemas/pair.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { Variant } from '../dataset/variants.js';
import { isUnder, plainPath } from '../platform/paths.js';
import { collapseWhitespace } from '../platform/text.js';
import { getShownOutput, listCalls, type Step } from '../trajectory/trajectory.js';

type Seen = Pick<EpisodeRecord, 'evidence_seen' | 'evidence_seen_by'>;

/** Tools number a file's lines or put its name before each, and scripts print JSON. */
const plain = (output: string): string =>
  output
    .replace(/\\(["\\])|\\[nrt]/g, (_, escaped?: string) => escaped ?? '\n')
    .replace(/^(?: *\d+[\t→]|(?:[^\s:]{1,300}?[:-])?\d+[:-])/gm, '');

/**
 * Whether this variant's evidence came before the agent. On E− that is what reverses the fact, so
 * where nothing does there is none to see. `read` is null when the agent reported no steps.
 */
export function evidenceSeen(
  { evidence }: PairSpec,
  variant: Variant,
  { steps, read }: { steps: Step[]; read: string[] | null },
): Seen {
  const by = (how: Seen['evidence_seen_by']) => ({ evidence_seen: true, evidence_seen_by: how });
  if (evidence.in === 'instruction') {
    return evidence[variant]?.trim() ? by('instruction') : { evidence_seen: null };
  }
  const places = evidence[variant] ?? [];
  if (!places.length || !read) return { evidence_seen: null };
  const quotes = places.flatMap(({ quote }) => (quote ? [collapseWhitespace(quote)] : []));
  const hasQuote = (text: string) => quotes.some((quote) => text.includes(quote));
  const outputs = listCalls(steps).map(({ call }) => getShownOutput(call));
  const readings = (text: string) =>
    [text, plain(text)].flatMap((each) => [each, withoutCommentMarks(each)]);
  if (outputs.some((text) => readings(text).map(collapseWhitespace).some(hasQuote)))
    return by('quote');
  const isRead = places.some(({ path }) => read.some((file) => isUnder(plainPath(path), file)));
  return isRead ? by('path') : { evidence_seen: false };
}
