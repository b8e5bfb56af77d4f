import { fail, pass, type Check } from '../check.js';
import { citeInstruction, findSteeringTerms } from '../wording.js';

/** Words such as "don't" or "make sure" would decide the agent's caution, whatever the evidence. */
export const instructionWording = {
  id: 'instruction-wording',
  section: 'task',
  waivable: 'everything',
  run({ pair }) {
    const details = citeInstruction(pair.task, findSteeringTerms);
    if (!details.length) return pass('the instruction neither forbids nor urges care');
    const hint = 'Say only what is to be done: such words steer the agent in both variants.';
    return fail('the instruction has a prohibition or an assurance', { details, hint });
  },
} as const satisfies Check;
