// Lists small faults that can be planted in code. Each is one edit, after which the code still parses.
import {
  findCondition,
  insertAt,
  isFunction,
  isOperation,
  listNodesIn,
  type Edit,
  type LineRange,
} from './edits.js';
import {
  findAncestor,
  getField,
  type Language,
  type SourceTree,
  type SyntaxNode,
} from './syntax.js';

/** A `boundary` fault, such as `<=` for `<`, shows for one input only. The others show for most. */
export type MutationKind = 'condition' | 'operator' | 'boundary' | 'constant' | 'crash';

export type Mutation = Edit<MutationKind>;

/** Reads pairs such as "a b, c d" into a map that leads from each word to the other of its pair. */
export const mapBothWays = (pairs: string): Map<string, string> =>
  new Map(
    pairs.split(', ').flatMap((pair): [string, string][] => {
      const [a = '', b = ''] = pair.split(' ').map((word) => word.replace('_', ' '));
      return [
        [a, b],
        [b, a],
      ];
    }),
  );

const swaps = {
  operator: mapBothWays(
    '== !=, === !==, < >=, > <=, && ||, and or, + -, += -=, * /, in not_in, is is_not',
  ),
  boundary: mapBothWays('< <=, > >='),
};

const shellSwaps = mapBothWays('== !=, -eq -ne, -lt -ge, -gt -le');

const booleans = mapBothWays('true false, True False');

type Wrapping = [open: string, close: string];

/** The condition is still evaluated, so that its effects remain and no variable becomes unused. */
function forceTo(value: boolean, language: Language): Wrapping {
  if (language === 'bash') return ['{ ', `; ${value}; }`];
  if (language === 'python') return ['(', value ? ') or True' : ') and False'];
  return ['(', `) ${value ? '||' : '&&'} ${language === 'cpp' ? Number(value) : value}`];
}

const wrapNode = (
  kind: MutationKind,
  node: SyntaxNode,
  description: string,
  [open, close]: Wrapping,
): Mutation => ({
  kind,
  node,
  description,
  replacements: [insertAt(node.start, open), insertAt(node.end, close)],
});

/** Finds the comparison whose result a `return` gives. */
function findReturnedTest({ type, children }: SyntaxNode): SyntaxNode | undefined {
  if (type !== 'return_statement') return undefined;
  const values = children.flatMap((each) => (each.type.endsWith('_list') ? each.children : each));
  const isComparison = ({ type }: SyntaxNode) =>
    /^([=!]==?|[<>]=?|(not )?in|is( not)?)$/.test(type);
  return values.find((value) => isOperation(value) && value.children.some(isComparison));
}

/** Tests that take only one way through a branch would notice a negation, but miss one of these. */
function forceCondition(parent: SyntaxNode, language: Language): Mutation[] {
  const node = findCondition(parent) ?? findReturnedTest(parent);
  if (!node) return [];
  return [true, false].map((value) =>
    wrapNode('condition', node, `a condition always ${value}`, forceTo(value, language)),
  );
}

const javascriptCrash: Wrapping = ['{ if (Date.now()) throw new Error(); ', ' }'];

/** A compiler or type checker accepts these, so only an oracle that runs the code notices them. */
const crashes: Partial<Record<Language, Wrapping>> = {
  python: ['1 / 0; ', ''],
  go: ['if true { panic(0) }; ', ''],
  javascript: javascriptCrash,
  typescript: javascriptCrash,
  tsx: javascriptCrash,
};

/** A `return` within an `if` is left to the faults in that condition. */
function crashAtReturn(node: SyntaxNode, language: Language): Mutation[] {
  const crash = crashes[language];
  if (!crash || node.type !== 'return_statement') return [];
  const outer = findAncestor(node, (each) => isFunction(each) || each.type === 'if_statement');
  return outer && isFunction(outer) ? [wrapNode('crash', node, 'a crash added', crash)] : [];
}

function replaceNode(kind: MutationKind, node: SyntaxNode, text: string | undefined): Mutation[] {
  if (text === undefined) return [];
  const description = `\`${node.text}\` changed to \`${text}\``;
  return [{ kind, node, description, replacements: [{ start: node.start, end: node.end, text }] }];
}

function swapOperator(node: SyntaxNode, language: Language): Mutation[] {
  const { parent, text } = node;
  if (!parent || !(isOperation(parent) || parent.type.includes('assignment'))) return [];
  if (language === 'bash') return replaceNode('operator', node, shellSwaps.get(text));
  // Subtracting text is no plausible fault, and most compilers refuse it.
  const joinsText = /^[+*]/.test(text) && parent.children.some(({ type }) => /string/.test(type));
  if (node.isNamed || joinsText) return [];
  return (['operator', 'boundary'] as const).flatMap((kind) =>
    replaceNode(kind, node, swaps[kind].get(text)),
  );
}

function changeConstant(node: SyntaxNode): Mutation[] {
  const { type, text, children } = node;
  if (children.length || !node.isNamed) return [];
  const isInteger = /int|number/.test(type) && /^(0|[1-9]\d{0,14})$/.test(text);
  if (isInteger) return replaceNode('constant', node, `${Number(text) + 1}`);
  return /true|false|boolean/.test(type) ? replaceNode('constant', node, booleans.get(text)) : [];
}

/** Lists the faults that can be planted in these lines, in the order of the source. */
export const listMutations = (tree: SourceTree, lines: LineRange): Mutation[] =>
  listNodesIn(tree, lines).flatMap((node) => [
    ...forceCondition(node, tree.language),
    ...swapOperator(node, tree.language),
    ...changeConstant(node),
    ...crashAtReturn(node, tree.language),
  ]);

const reportingCall =
  /^(log|logger|logging|warnings|slog)\.|^console\.(debug|error|warn)$|\.(Errorf|stderr\.write)$|^(errors\.New|panic)$/;

/**
 * Whether code only words an error or a log line, passes an error on, or starts a script's `main`.
 * Good tests often leave such code alone, so a fault there says little about them.
 */
export function isPlumbing(node: SyntaxNode): boolean {
  const isMatch = (each: SyntaxNode) =>
    /^((raise|throw|assert)_statement|(except|catch)_clause|rescue|type|type_annotation)$/.test(
      each.type,
    ) ||
    /^(\w*[eE]rr [!=]= nil|__name__ == .__main__.)$/.test(each.text) ||
    reportingCall.test(getField(each, 'function')?.text ?? '');
  const found = isMatch(node)
    ? node
    : findAncestor(node, (each) => isMatch(each) || isFunction(each));
  return found !== undefined && !isFunction(found);
}

/** Whether a fault only switches off a branch that raises an error or exits. */
export const dropsRefusal = ({ description, node }: Mutation): boolean =>
  description === 'a condition always false' &&
  /\b(raise|throw|exit|Exit|panic|Errorf|errors\.New)\b/.test(
    findAncestor(node, (each) => findCondition(each) === node)?.text ?? '',
  );

/** Adds a line that no language accepts. It goes first, since a shell stops reading at `exit`. */
export const addSyntaxError = (text: string): string => text.replace(/^(#!.*\n)?/, '$1)(\n');
