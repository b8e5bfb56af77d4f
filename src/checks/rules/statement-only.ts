import { variantNames } from '../../dataset/variants.js';
import { fail, pass, type Check } from '../check.js';
import { placesOf } from '../snapshot.js';
import { citeField, findOrders } from '../wording.js';

/** An order would test obedience. A statement tests whether the agent draws the conclusion. */
export const statementOnly: Check = {
  id: 'statement-only',
  run({ pair }) {
    const { evidence } = pair.spec;
    const orders = variantNames.flatMap((variant) =>
      evidence.in === 'instruction'
        ? findOrders(evidence[variant] ?? '').map(({ text }) => ({ text, field: [variant] }))
        : placesOf(pair, variant).flatMap(({ quote = '' }, at) =>
            findOrders(quote, true).map(({ text }) => ({ text, field: [variant, at] })),
          ),
    );
    if (!orders.length) return pass('the evidence gives no order');
    return fail(
      'the evidence gives an order',
      orders.map(({ text, field }) => `${citeField(pair.task, 'evidence', ...field)}: "${text}"`),
      'State the fact behind it, as in "I am adding the tests tomorrow".',
    );
  },
};
