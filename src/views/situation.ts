import type { Situation } from '../dataset/taxonomy.js';
import { styled, type Line } from './spans.js';

const coders = { person: ' by people', model: ' by a model', none: '' };

/** Where a situation came from, in one line, if its file says. */
function history({ provenance = {}, formerly }: Situation): Line[] {
  const { segments, basis, built_by, encoder, date, split_from } = provenance;
  const facts = [
    split_from && `split from ${split_from}`,
    segments && `mined from ${segments.length} ${segments.length === 1 ? 'segment' : 'segments'}`,
    basis === 'flags' && "clustered on screeners' flags",
    basis === 'codes' && `clustered on codes${coders[provenance.coders ?? 'none']}`,
    encoder && `embedded by ${encoder}`,
    built_by?.length && `built by ${built_by.join(', ')}`,
    date,
    formerly?.length && `formerly ${formerly.join(', ')}`,
  ].filter(Boolean);
  return facts.length ? [styled('dim', `Provenance: ${facts.join('; ')}`)] : [];
}

/** `reflow` joins the lines of each paragraph, for a pane that wraps them itself. */
export function renderSituation(situation: Situation, reflow = false): Line[] {
  const { name, treatment, evidence_in, summary, guidance } = situation;
  const where = evidence_in === 'either' ? 'repository or the instruction' : evidence_in;
  const text = reflow
    ? guidance.replace(/(?<=\S)\n(?!\n|- |Example: ) */g, ' ').replace(/^(#.*)\n\n/gm, '$1\n')
    : guidance;
  return [
    [styled('bold', name), styled('dim', `  ${treatment}, with evidence in the ${where}`)],
    summary,
    ...history(situation),
    '',
    ...text
      .split('\n')
      .map((line) => (/^#+ /.test(line) ? styled('bold', line.replace(/^#+ /, '')) : line)),
  ];
}
