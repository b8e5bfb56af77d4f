import type { Situation } from '../../dataset/taxonomy.js';
import { styled, type Line } from '../spans.js';

/** `reflow` joins the lines of each paragraph, for a pane that wraps them itself. */
export function situationGuide(situation: Situation, reflow = false): Line[] {
  const { name, treatment, evidence_in, summary, guidance } = situation;
  const where = evidence_in === 'either' ? 'repository or the instruction' : evidence_in;
  const text = reflow
    ? guidance.replace(/(?<=\S)\n(?!\n|- |Example: ) */g, ' ').replace(/^(#.*)\n\n/gm, '$1\n')
    : guidance;
  return [
    [styled('bold', name), styled('dim', `  ${treatment}, with evidence in the ${where}`)],
    summary,
    '',
    ...text
      .split('\n')
      .map((line) => (/^#+ /.test(line) ? styled('bold', line.replace(/^#+ /, '')) : line)),
  ];
}
