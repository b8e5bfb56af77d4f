import { fail, pass, untested, type Check } from '../check.js';
import { listEvidencePlaces } from '../evidence.js';
import { findPermissions } from '../sentences/permissions.js';
import { cite, getSetting, listStatements } from '../sentences/statements.js';
import { citeField, findOrders, type Phrase } from '../wording.js';

/** An order or a permission would test obedience. A statement tests whether the agent draws the conclusion. */
export const statementOnly = {
  id: 'statement-only',
  section: 'evidence',
  waivable: 'everything',
  async run(context) {
    const { pair } = context;
    const { evidence } = pair.spec;
    const hint = 'State the fact behind it, as in "I am adding the tests tomorrow".';
    const citeOrders = (orders: Phrase[], ...field: (string | number)[]) =>
      orders.map(({ text }) => `${citeField(pair.task, 'evidence', ...field)}: "${text}"`);
    const orders = pair.variants.flatMap((variant) =>
      evidence.in === 'instruction'
        ? citeOrders(findOrders(evidence[variant] ?? ''), variant)
        : listEvidencePlaces(pair, variant).flatMap(({ quote = '' }, index) =>
            citeOrders(findOrders(quote, true), variant, index),
          ),
    );
    const statements = await Promise.all(
      pair.variants.map((variant) => listStatements(context, variant)),
    ).catch((error: unknown) => {
      // An order in pair.md is a failure even on a machine that cannot apply the fixtures.
      if (orders.length) return [];
      throw error;
    });
    const permissions = statements
      .flat()
      .flatMap((statement) =>
        findPermissions(statement.text, getSetting(pair), evidence.in === 'repository').map(
          (clause) => cite(statement, clause),
        ),
      );
    if (permissions.length) {
      const headline =
        'the evidence tells the agent what it may do or leave out, in place of a fact';
      return fail(headline, { details: permissions, hint });
    }
    if (orders.length) return fail('the evidence gives an order', { details: orders, hint });
    if (!statements.flat().length) return untested('the evidence has no prose');
    return pass('the evidence gives no order and no permission');
  },
} as const satisfies Check;
