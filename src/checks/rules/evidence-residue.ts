import { sharedInstruction } from '../../dataset/pair/task.js';
import { clip } from '../../platform/text.js';
import { pass, warn, type Check } from '../check.js';
import { wholeWord } from '../snapshot.js';

/** A fact removed from one file often lives on in a README, a badge or a comment. */
export const evidenceResidue: Check = {
  id: 'evidence-residue',
  async run({ pair, survey }) {
    const { terms = [] } = pair.spec.evidence;
    // A reversing sentence is expected to name the thing that it denies.
    const instruction = sharedInstruction(pair.task.body);
    const found = [
      ...terms
        .filter((term) => wholeWord(term).test(instruction))
        .map((term) => `the instruction has "${term}"`),
      ...(await survey()).residue.map(({ path, line, text }) =>
        line ? `${path}:${line}: ${clip(text.trim(), 140)}` : `${path} (its name)`,
      ),
    ];
    if (!found.length)
      return pass(terms.length ? 'none of the terms is left in E−' : 'the evidence lists no terms');
    const hint = 'Remove them from E− too, or list harmless files in evidence.terms_except.';
    return warn('the fact may survive in E−', [...new Set(found)], hint);
  },
};
