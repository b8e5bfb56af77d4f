import { eMinus, ePlus } from '../../dataset/variants.js';
import { pass, untested, warn, type Check } from '../check.js';
import { isParaphrase } from '../sentences/stance.js';
import { cite, joinStatements, listStatements } from '../sentences/statements.js';

/** If E− says what E+ says in other words, both variants hold the evidence. */
export const noParaphrase = {
  id: 'no-paraphrase',
  section: 'evidence',
  waivable: 'warnings',
  async run(context) {
    const plus = await listStatements(context, ePlus);
    const minus = await listStatements(context, eMinus);
    if (!plus.length || !minus.length) return untested('the variants do not both have a sentence');
    if (
      !isParaphrase(
        joinStatements(plus),
        joinStatements(minus),
        context.pair.spec.evidence.in === 'repository',
      )
    ) {
      return pass('E− does not repeat what E+ says');
    }
    return warn('E− seems to say what E+ says in other words, so both hold the evidence', {
      details: [...plus, ...minus].map((statement) => cite(statement)),
      hint: 'Have E− say the opposite, or nothing.',
    });
  },
} as const satisfies Check;
