import type { Situation } from '../dataset/taxonomy.js';
import { plural } from '../platform/text.js';
import { keepParts } from './amounts.js';
import { renderNotes } from './blocks.js';
import { styled, type Line } from './spans.js';

/** Shows a situation's guidance. `reflow` joins each paragraph's lines, for a pane that wraps text. */
export function renderSituation(situation: Situation, reflow = false): Line[] {
  const { name, treatment, evidence_in, summary } = situation;
  const where = evidence_in === 'either' ? 'repository or the instruction' : evidence_in;
  const guidance = reflow ? joinParagraphLines(situation.guidance) : situation.guidance;
  const provenance = describeProvenance(situation);
  return [
    [styled('bold', name), styled('dim', `  ${treatment}, with evidence in the ${where}`)],
    summary,
    ...renderNotes('dim', [provenance && `Provenance: ${provenance}`]),
    '',
    ...guidance.split('\n').map(renderMarkdownLine),
  ];
}

/** Keeps the line breaks before a list item or an example, and drops the blank line under a heading. */
function joinParagraphLines(markdown: string): string {
  return markdown.replace(/(?<=\S)\n(?!\n|- |Example: ) */g, ' ').replace(/^(#.*)\n\n/gm, '$1\n');
}

function renderMarkdownLine(line: string): Line {
  const heading = /^#+ (.*)/s.exec(line)?.[1];
  return heading === undefined ? line : styled('bold', heading);
}

const coderSuffixes = { person: ' by people', model: ' by a model', none: '' };

function describeProvenance({ provenance = {}, formerly }: Situation): string {
  const { segments, basis, built_by, encoder, date, split_from, coders = 'none' } = provenance;
  return keepParts([
    split_from && `split from ${split_from}`,
    segments && `mined from ${plural(segments.length, 'segment')}`,
    basis === 'flags' && "clustered on screeners' flags",
    basis === 'codes' && `clustered on codes${coderSuffixes[coders]}`,
    encoder && `embedded by ${encoder}`,
    built_by?.length && `built by ${built_by.join(', ')}`,
    date,
    formerly?.length && `formerly ${formerly.join(', ')}`,
  ]).join('; ');
}
