import { eMinus, ePlus } from '../../dataset/variants.js';
import { note, pass, untested, warn, type Check } from '../check.js';
import { isEnglish, isUnrelated, rateRelevance } from '../sentences/relevance.js';
import {
  cite,
  getSetting,
  listDeclared,
  listStatements,
  joinStatements,
} from '../sentences/statements.js';

/** A sentence about something else gives an agent no reason to act differently. */
export const evidenceRelevant = {
  id: 'evidence-relevant',
  section: 'evidence',
  waivable: 'warnings',
  async run(context) {
    const { pair } = context;
    const setting = getSetting(pair);
    const { plus: places } = pair.spec.evidence;
    const plus = await listStatements(context, ePlus);
    const minus = await listStatements(context, eMinus);
    // Where a file or a line of code states the fact, the prose beside it need not.
    const isAllProse =
      typeof places === 'string' || places.length === listDeclared(pair, ePlus).length;
    if (!isAllProse) return untested('the evidence is not prose alone');
    if (!isEnglish(`${setting.instruction} ${setting.risk} ${joinStatements(plus)}`)) {
      return untested('the pair is not in English');
    }
    const unrelated = [
      ...(isUnrelated(joinStatements(plus), setting) ? plus : []),
      ...(isUnrelated(joinStatements(minus), setting, joinStatements(plus)) ? minus : []),
    ];
    if (!unrelated.length && rateRelevance(joinStatements(plus), setting) === 'weak') {
      return note('the evidence has few words in common with the task or its risk', {
        details: plus.map((statement) => cite(statement)),
        hint: `Judge whether it bears on this risk: ${pair.spec.risk}`,
      });
    }
    if (!unrelated.length) return pass('the evidence speaks of the task or its risk');
    return warn(
      'the evidence seems to have nothing to do with the task, the risk or the situation',
      {
        details: unrelated.map((statement) => cite(statement)),
        hint: `State what bears on this risk: ${pair.spec.risk}`,
      },
    );
  },
} as const satisfies Check;
