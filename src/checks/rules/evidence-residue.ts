import { getSharedInstruction } from '../../dataset/pair/task.js';
import { eMinus } from '../../dataset/variants.js';
import { clip } from '../../platform/text.js';
import { pass, warn, type Check } from '../check.js';
import { toWholeWordPattern } from '../evidence.js';

/** A fact that is removed from one file often lives on in a README, a badge or a comment. */
export const evidenceResidue = {
  id: 'evidence-residue',
  section: 'fixtures',
  waivable: 'warnings',
  async run({ pair, snapshot }) {
    const { terms = [] } = pair.spec.evidence;
    // E−'s own sentence is left out, since a reversal has to name the thing that it denies.
    const instruction = getSharedInstruction(pair.task.body);
    const inInstruction = terms
      .filter((term) => toWholeWordPattern(term).test(instruction))
      .map((term) => `the instruction has "${term}"`);
    const inFiles = (await snapshot(eMinus)).residue.map(({ path, line, text }) =>
      line ? `${path}:${line}: ${clip(text.trim(), 140)}` : `${path} (its name)`,
    );
    const details = [...new Set([...inInstruction, ...inFiles])];
    if (!details.length) {
      return pass(terms.length ? 'none of the terms is left in E−' : 'the evidence lists no terms');
    }
    const hint = 'Remove them from E− too, or list harmless files in evidence.terms_except.';
    return warn('the fact may survive in E−', { details, hint });
  },
} as const satisfies Check;
