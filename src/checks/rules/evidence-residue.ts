import { clip } from '../../platform/text.js';
import { pass, untested, warnOfEach, type Check } from '../check.js';
import { findResidue, type Residue } from '../residue.js';
import { toDoubtKey } from '../waivers.js';

/** A fact that is removed from one file often lives on in a README, a badge or a second CI file. */
export const evidenceResidue = {
  id: 'evidence-residue',
  section: 'fixtures',
  waivable: 'warnings',
  async run(context) {
    const residue = await findResidue(context);
    return { ...judgeResidue(residue), residue };
  },
} as const satisfies Check;

function judgeResidue({ searched, matches }: Residue) {
  const doubts = matches
    .filter(({ isWeak }) => !isWeak)
    .map(({ path, line, text, reason }) => ({
      key: toDoubtKey(path, line ? text : ''),
      text: `${path}${line ? `:${line}` : ''}${text && `: ${clip(text, 120)}`} (${reason})`,
    }));
  if (doubts.length) {
    const hint = 'Remove them from E− too, or list harmless files in evidence.terms_except.';
    return warnOfEach('the fact may survive in E−', doubts, { hint });
  }
  if (searched.length) return pass(`E− was searched for ${searched.join('; ')}`);
  const hint = 'State the fact in a whole sentence, or list its words in evidence.terms.';
  return untested('the evidence gives nothing to search E− for', { hint });
}
