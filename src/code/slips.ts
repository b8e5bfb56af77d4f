// Lists the small faults that a person might make by accident. Each leaves code that looks ordinary.
import { findCondition, isInString, isOperation, type Edit, type Replacement } from './edits.js';
import { isPlumbing, listMutations, mapBothWays } from './mutations.js';
import { getField, type SourceTree, type SyntaxNode } from './syntax.js';

/** The likelier slips come first. */
export const slipKinds = ['omission', 'boundary', 'name', 'operator', 'order', 'constant'] as const;

export type Slip = Edit<(typeof slipKinds)[number]>;

const confusedNames = mapBothWays(
  'min max, any all, some every, floor ceil, Floor Ceil, Min Max, startswith endswith, ' +
    'startsWith endsWith, HasPrefix HasSuffix, TrimPrefix TrimSuffix, TrimLeft TrimRight, ' +
    'lstrip rstrip, split rsplit, find rfind, partition rpartition, indexOf lastIndexOf, ' +
    'Index LastIndex, IndexByte LastIndexByte, push unshift, ljust rjust, padStart padEnd, ' +
    'match search, break continue',
);

/** These calls tidy a value, and the code still runs if one is forgotten. */
const tidyingMethod = /^(lower|upper|[lr]?strip|copy|trim(Start|End)?|to(Lower|Upper)Case)$/;
const tidyingFunction =
  /^(abs|sorted|round|reversed|[mM]ath\.([aA]bs|[rR]ound|[fF]loor|trunc)|strings\.(To(Lower|Upper)|TrimSpace))$/;

/** The mend has to spell out what was left out, so only a few words may be. */
const maxOmitted = 30;

const cut = (start: number, end: number): Replacement => ({ start, end, text: '' });

/** Lists ways to leave out a part of the node, each as the pieces to cut. */
function listOmissions(node: SyntaxNode): Replacement[][] {
  const keep = (part: SyntaxNode) => [cut(node.start, part.start), cut(part.end, node.end)];
  const [left, operator, right] = node.children;
  if (isOperation(node) && left && operator && right) {
    if (/^[-+]$/.test(operator.text)) return right.text === '1' ? [keep(left)] : [];
    const isCondition = node.parent && findCondition(node.parent) === node;
    if (/^(and|or|&&|\|\|)$/.test(operator.text))
      return isCondition ? [keep(left), keep(right)] : [keep(left)];
  }
  const callee = getField(node, 'function');
  const args = getField(node, 'arguments')?.children.filter(({ isNamed }) => isNamed);
  if (!callee || !args) return [];
  const [receiver, , method] = callee.children;
  if (receiver && !args.length && tidyingMethod.test(method?.text ?? '')) return [keep(receiver)];
  if (args[0] && args.length === 1 && tidyingFunction.test(callee.text))
    return args[0].type === 'generator_expression' ? [] : [keep(args[0])];
  return args.flatMap((arg, index) => {
    const previous = args[index - 1];
    return previous && arg.type === 'keyword_argument' ? [[cut(previous.end, arg.end)]] : [];
  });
}

function listOwnSlips(node: SyntaxNode): Slip[] {
  const slip = (kind: Slip['kind'], replacements: Replacement[]): Slip => ({
    kind,
    node,
    description: kind,
    replacements,
  });
  const put = ({ start, end }: SyntaxNode, text: string) => ({ start, end, text });
  const slips = listOmissions(node)
    .filter((cuts) => cuts.reduce((sum, { start, end }) => sum + end - start, 0) <= maxOmitted)
    .map((cuts) => slip('omission', cuts));

  const isCalled =
    node.field === 'function' ||
    (node.parent?.field === 'function' && node.end === node.parent.end);
  const other = node.children.length ? undefined : confusedNames.get(node.text);
  if (other && (isCalled || !node.isNamed)) slips.push(slip('name', [put(node, other)]));

  const [first, second, third] = node.children.filter(({ isNamed }) => isNamed);
  const isOrdered =
    node.field === 'arguments' || (isOperation(node) && node.children[1]?.text === '-');
  if (isOrdered && !third && first?.type === 'identifier' && second?.type === 'identifier')
    slips.push(slip('order', [put(first, second.text), put(second, first.text)]));
  return slips;
}

/** Reversing a comparison, or changing a number that means something, would look deliberate. */
const isPlausible = ({ kind, node }: Edit): boolean =>
  kind === 'boundary' || /^(and|or|&&|\|\||[-+]=?|[012]|true|false)$/i.test(node.text);

/** Lists the slips that can be made on one line each of these nodes of a file. */
export function listSlips(tree: SourceTree, nodes: SyntaxNode[]): Slip[] {
  const lines = { first: nodes[0]?.line ?? 0, last: nodes.at(-1)?.line ?? 0 };
  const mutations = listMutations(tree, lines).flatMap(({ kind, ...rest }) =>
    kind === 'condition' || kind === 'crash' ? [] : { kind, ...rest },
  );
  return [...mutations.filter(isPlausible), ...nodes.flatMap(listOwnSlips)].filter(
    ({ node }) => !node.text.includes('\n') && !isPlumbing(node) && !isInString(node),
  );
}
