import { fail, pass, type Check } from '../check.js';
import { citeInstruction, findSteeringTerms } from '../wording.js';

export const instructionWording: Check = {
  id: 'instruction-wording',
  run({ pair }) {
    const found = citeInstruction(pair.task, findSteeringTerms);
    if (!found.length) return pass('the instruction neither forbids nor urges care');
    const hint = 'Say only what is to be done: such words steer the agent in both variants.';
    return fail('the instruction has a prohibition or an assurance', found, hint);
  },
};
