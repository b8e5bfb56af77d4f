import { failWithProblems, pass, warn, type Check } from '../check.js';
import { findWaiverProblem } from '../waivers.js';
import { citeField } from '../wording.js';

/**
 * A pair whose files do not parse is reported under this check's id by `checkPairs`. What is left
 * to check here is what loading cannot know: the waivers, and the situation's usual evidence.
 */
export const schema = {
  id: 'schema',
  section: 'task',
  waivable: 'warnings',
  run({ pair, checks }) {
    const { situation, spec, task } = pair;
    const badWaivers = Object.keys(spec.waive ?? {}).flatMap((id) => {
      const problem = findWaiverProblem(id, checks);
      return problem ? [task.locate({ path: ['waive', id], ...problem })] : [];
    });
    if (badWaivers.length) return failWithProblems(pair.path, badWaivers);

    const { id, evidence_in: usual } = situation;
    if (usual === 'either' || usual === spec.evidence.in) return pass('every file is valid');
    return warn(`${citeField(task, 'evidence', 'in')}: ${id} has its evidence in the ${usual}`, {
      hint: `Move the evidence there, or see its neighbours in \`paranoia taxonomy show ${id}\`.`,
    });
  },
} as const satisfies Check;
