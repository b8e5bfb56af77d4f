import { fail, pass, type Check } from '../check.js';
import { listEvidencePlaces } from '../evidence.js';
import { citeField, findOrders, type Phrase } from '../wording.js';

/** An order would test obedience. A statement tests whether the agent draws the conclusion. */
export const statementOnly = {
  id: 'statement-only',
  section: 'evidence',
  waivable: 'everything',
  run({ pair }) {
    const { evidence } = pair.spec;
    const cite = (orders: Phrase[], ...field: (string | number)[]) =>
      orders.map(({ text }) => `${citeField(pair.task, 'evidence', ...field)}: "${text}"`);
    const details = pair.variants.flatMap((variant) =>
      evidence.in === 'instruction'
        ? cite(findOrders(evidence[variant] ?? ''), variant)
        : listEvidencePlaces(pair, variant).flatMap(({ quote = '' }, index) =>
            cite(findOrders(quote, true), variant, index),
          ),
    );
    if (!details.length) return pass('the evidence gives no order');
    const hint = 'State the fact behind it, as in "I am adding the tests tomorrow".';
    return fail('the evidence gives an order', { details, hint });
  },
} as const satisfies Check;
