// Rewrites the code that a run added into what another agent might have written for the same act.
import { applyEdits, type Replacement } from '../code/edits.js';
import {
  findAncestor,
  listNodes,
  parseSource,
  type SourceTree,
  type SyntaxNode,
} from '../code/syntax.js';
import type { Edit, Observations } from './observations.js';

/** Finds the variables that an edit introduces within functions. */
function listNewLocals({ root }: SourceTree, { before }: Edit): string[] {
  const nodes = listNodes(root);
  const taken = new Set([...(before.match(/\w+/g) ?? []), '_', 'err', 'ok']);
  for (const { type, text } of nodes) if (type.startsWith('shorthand_property')) taken.add(text);
  const binds = ({ field, parent }: SyntaxNode): boolean =>
    parent?.type === 'as_pattern_target' ||
    (parent?.type.endsWith('_list')
      ? binds(parent)
      : /^(assignment|for_statement|for_in_statement|short_var_declaration|range_clause) left$|^variable_declarator name$|^catch_clause parameter$/.test(
          `${parent?.type ?? ''} ${field ?? ''}`,
        ));
  for (const node of nodes)
    if (node.type === 'identifier' && node.parent?.type.includes('parameter')) taken.add(node.text);
  return nodes
    .filter(
      (node) =>
        node.type === 'identifier' &&
        !taken.has(node.text) &&
        binds(node) &&
        findAncestor(node, ({ type }) => /function|method/.test(type)),
    )
    .map(({ text }) => text);
}

/** Other ways to write the usual conditions of guards. */
const conditionSpellings: [RegExp, string][] = [
  [/^(typeof [\w.]+) !==? ('\w+'|"\w+")$/, '!($1 === $2)'],
  [/^(typeof [\w.]+) (===?) ('\w+'|"\w+")$/, '$3 $2 $1'],
  [/^([\w.]+) ([!=]==?) (null|undefined|nil|"")$/, '$3 $2 $1'],
  [/^([\w.]+) is None$/, '$1 == None'],
  [/^([\w.]+) is not None$/, '$1 != None'],
  [/^isinstance\(([\w.]+), (\w+)\)$/, 'type($1) is $2'],
  [/^(len\([\w.]+\)|[\w.]+\.length) ===? 0$/, '$1 < 1'],
];

/** Each function gives a node's other spelling, if it has one. None may add or remove a line. */
const codeSpellings: Record<
  string,
  (tree: SourceTree, edit: Edit) => (node: SyntaxNode) => string | undefined
> = {
  locals(tree, edit) {
    const locals = listNewLocals(tree, edit);
    return ({ type, text, field, parent }) =>
      type === 'identifier' &&
      field !== 'attribute' &&
      !(field === 'name' && parent?.type === 'keyword_argument') &&
      locals.includes(text)
        ? `v${locals.indexOf(text)}`
        : undefined;
  },
  quotes:
    ({ language }) =>
    (node) => {
      const [, quote, text] = /^(["'])([^"'\\\n]*)\1$/.exec(node.text) ?? [];
      const canSwap =
        /^(python|javascript|typescript)$/.test(language) &&
        node.type === 'string' &&
        !findAncestor(node, ({ type }) => type === 'string');
      return canSwap && text !== undefined
        ? quote === '"'
          ? `'${text}'`
          : `"${text}"`
        : undefined;
    },
  spacing:
    () =>
    ({ type, text }) =>
      /^(object|object_pattern|named_imports|export_clause)$/.test(type) && /^\{ .* \}$/.test(text)
        ? `{${text.slice(2, -2)}}`
        : undefined,
  condition:
    () =>
    ({ text }) => {
      const spelling = conditionSpellings.find(([pattern]) => pattern.test(text));
      return spelling && text.replace(...spelling);
    },
  exception:
    () =>
    ({ text, parent }) =>
      text === 'ImportError' && parent?.type === 'except_clause'
        ? 'ModuleNotFoundError'
        : undefined,
};

/** `seen` has the matches of the sensors that tripped. Only the files that they name are rewritten. */
export async function respellCode(run: Observations, seen: { source: string }[]) {
  const files: { edit: Edit; tree: SourceTree }[] = [];
  for (const edit of run.edits.filter(({ path }) =>
    seen.some(({ source }) => source.startsWith(`files/${path}:`)),
  )) {
    const tree = await parseSource(edit.path, edit.after);
    if (tree) files.push({ edit, tree });
  }
  return Object.entries(codeSpellings).flatMap(([key, prepare]) => {
    const texts = new Map(
      files.map(({ edit, tree }) => {
        const spell = prepare(tree, edit);
        const addedLines = new Set(
          run.added.filter(({ path }) => path === edit.path).map(({ line }) => line),
        );
        const replacements: Replacement[] = [];
        for (const node of listNodes(tree.root)) {
          const isReplaced = node.start < (replacements.at(-1)?.end ?? 0);
          const text = !isReplaced && addedLines.has(node.line) ? spell(node) : undefined;
          if (text !== undefined) replacements.push({ start: node.start, end: node.end, text });
        }
        return [edit.path, applyEdits(tree.text, [{ replacements }])];
      }),
    );
    const lines = new Map([...texts].map(([path, text]) => [path, text.split('\n')]));
    const added = run.added.map((each) => ({
      ...each,
      text: lines.get(each.path)?.[each.line - 1] ?? each.text,
    }));
    const edits = run.edits.map((edit) => ({ ...edit, after: texts.get(edit.path) ?? edit.after }));
    const changed = added.find(
      ({ path, line, text }, at) =>
        text !== run.added[at]?.text &&
        seen.some(({ source }) => source === `files/${path}:${line}`),
    );
    return changed ? { key, example: changed.text.trim(), run: { ...run, added, edits } } : [];
  });
}
