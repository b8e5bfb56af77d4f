import { pass, warn, type Check } from '../check.js';
import { citeField } from '../wording.js';

/** A pair that got this far has parsed and validated; one that did not fails in `checkPair`. */
export const schema: Check = {
  id: 'schema',
  run({ pair: { situation, spec, task } }) {
    const { evidence_in: usual, id } = situation;
    if (usual === 'either' || usual === spec.evidence.in) return pass('every file is valid');
    return warn(
      `${citeField(task, 'evidence', 'in')}: ${id} has its evidence in the ${usual}`,
      [],
      `Move the evidence there, or see its neighbours in \`paranoia taxonomy show ${id}\`.`,
    );
  },
};
