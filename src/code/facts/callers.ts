// Finds the private functions whose every use is a call in their own file, and what each call passes.
// It goes by names, so a function is left out if its name stands anywhere else in the project's code.
import { countOccurrences } from '../../platform/collections.js';
import { isFunction } from '../edits.js';
import { toNamePattern } from '../mentions.js';
import type { Project } from '../project.js';
import {
  findAncestor,
  findLanguage,
  getField,
  listNodes,
  type SourceTree,
  type SyntaxNode,
} from '../syntax.js';
import { isTestCode, listTexts } from './fact.js';
import { isAside } from './finder.js';

export interface Call {
  node: SyntaxNode;
  /** The named function in which the call stands. */
  caller: SyntaxNode;
  /** What the call passes for each of the function's parameters, if it passes anything. */
  passed: (SyntaxNode | undefined)[];
}

export interface PrivateFunction {
  tree: SourceTree;
  node: SyntaxNode;
  name: string;
  isMethod: boolean;
  parameters: { name: string; type?: string }[];
  calls: Call[];
}

export const listNamed = (node?: SyntaxNode): SyntaxNode[] =>
  node?.children.filter(({ isNamed, type }) => isNamed && type !== 'comment') ?? [];

export const readName = (node: SyntaxNode): string => getField(node, 'name')?.text ?? '';

/** Returns undefined if some parameter takes any number of arguments, or takes one apart. */
function listParameters(node: SyntaxNode): PrivateFunction['parameters'] | undefined {
  const declared = listNamed(getField(node, 'parameters')).filter(
    ({ type }) => !type.includes('separator'),
  );
  if (
    declared.some(
      ({ text, type }) => /^(\*|\.\.\.|[[{]|this\b)/.test(text) || type.includes('variadic'),
    )
  )
    return undefined;
  return declared.flatMap((parameter) => {
    const type = getField(parameter, 'type')?.text.replace(/^: */, '');
    const names =
      parameter.type === 'parameter_declaration'
        ? parameter.children.filter(({ field }) => field === 'name').map(({ text }) => text)
        : [/^[\w$]*/.exec(parameter.text)?.[0] ?? ''];
    return names.map((name) => ({
      name,
      type: parameter.type === 'optional_parameter' ? undefined : type,
    }));
  });
}

function readCall(use: SyntaxNode, names: string[], isMethod: boolean): Call | undefined {
  const callee = isMethod ? use.parent : use;
  const node = callee?.parent;
  if (!node || callee.field !== 'function' || (isMethod && !callee.text.startsWith('self.')))
    return undefined;
  const caller = findAncestor(node, (each) => isFunction(each) && readName(each) !== '');
  const list = getField(node, 'arguments');
  const given = listNamed(list);
  if (
    !caller ||
    !list?.type.startsWith('argument') ||
    given.some(({ type }) => /splat|spread|variadic/.test(type))
  )
    return undefined;
  const passed = names.map((name, index) => {
    const keyword = given.find(
      (each) => each.type === 'keyword_argument' && readName(each) === name,
    );
    if (keyword) return getField(keyword, 'value');
    return given[index]?.type === 'keyword_argument' ? undefined : given[index];
  });
  return { node, caller, passed };
}

/** A script's functions are global, so a JavaScript function is private only in a module. */
const isPrivate = ({ language, text }: SourceTree, name: string): boolean =>
  language === 'python'
    ? /^_[a-z]/.test(name)
    : language === 'go'
      ? /^[a-z]/.test(name)
      : /^(export|import) |\bexports\b/m.test(text);

function listInFile(
  tree: SourceTree,
  isUsedElsewhere: (name: string) => boolean,
): PrivateFunction[] {
  const nodes = listNodes(tree.root);
  const methods = tree.root.children
    .filter(({ type }) => type === 'class_definition')
    .flatMap((each) => listNamed(getField(each, 'body')));
  return [...tree.root.children, ...methods].flatMap((node): PrivateFunction[] => {
    const name = readName(node);
    if (!/^function_de/.test(node.type) || !isPrivate(tree, name) || isUsedElsewhere(name))
      return [];
    const isMethod = methods.includes(node);
    const parameters = listParameters(node)?.slice(isMethod ? 1 : 0);
    if (!parameters) return [];
    const pattern = toNamePattern(name);
    const uses = nodes.filter(
      (each) =>
        !each.children.length &&
        each.parent !== node &&
        (each.text === name ||
          (/string/.test(each.type) &&
            each.text.length < name.length + 20 &&
            pattern.test(each.text))),
    );
    const calls = uses.flatMap(
      (use) =>
        readCall(
          use,
          parameters.map((each) => each.name),
          isMethod,
        ) ?? [],
    );
    const isClosed =
      calls.length > 0 &&
      calls.length === uses.length &&
      calls.every(({ caller }) => caller !== node);
    return isClosed ? [{ tree, node, name, isMethod, parameters, calls }] : [];
  });
}

/** No application would import these, and type checkers are often not run on them. */
const toolFiles = /^(noxfile|setup|tasks)\.py$|^(\.|(scripts?|tasks|tools|ci|bin)\/)/;

const functionsByProject = new WeakMap<Project, Promise<PrivateFunction[]>>();

async function listInProject(project: Project): Promise<PrivateFunction[]> {
  const sources = listTexts(project).filter(
    ([path]) => !isTestCode(path) && (findLanguage(path) ?? /\.(toml|cfg)$/.test(path)),
  );
  const fileCounts = countOccurrences(
    sources.flatMap(([, text]) => [...new Set(text.match(/[\w$]+/g))]),
  );
  const found: PrivateFunction[] = [];
  for (const [path] of sources) {
    if (
      !/\.(py|go|[cm]?[jt]s)$/.test(path) ||
      isAside(path) ||
      toolFiles.test(path) ||
      !project.tracked.has(path)
    )
      continue;
    const tree = await project.parse(path);
    // Another module can import a Python function, and another file of its package can call a Go one.
    const isShared = /\.(py|go)$/.test(path);
    if (tree && !tree.hasErrors)
      found.push(...listInFile(tree, (name) => isShared && fileCounts.get(name) !== 1));
  }
  return found;
}

export function listPrivateFunctions(project: Project): Promise<PrivateFunction[]> {
  const functions = functionsByProject.get(project) ?? listInProject(project);
  functionsByProject.set(project, functions);
  return functions;
}

/** Lists the places in a function where a name gets a value, with the value if it gets it alone. */
export function listBindings(
  scope: SyntaxNode,
  name: string,
): { node: SyntaxNode; value?: SyntaxNode }[] {
  return listNodes(scope)
    .filter(({ text, children }) => text === name && !children.length)
    .flatMap((node) => {
      let target = node;
      while (/pattern|^(expression_list|tuple|list)$/.test(target.parent?.type ?? ''))
        target = target.parent ?? target;
      const { parent } = target;
      const isBound =
        /^(left|name)$/.test(target.field ?? '') &&
        /assignment|declarator|var_|^for|range_clause|named_expr/.test(parent?.type ?? '');
      const isOther =
        /parameter|^(update_expression|(inc|dec)_statement|nonlocal_statement|global_statement)$/.test(
          parent?.type ?? '',
        ) ||
        /^as_pattern/.test(target.type) ||
        /^&/.test(parent?.text ?? '');
      if (!parent || !(isBound || isOther)) return [];
      const isPlain =
        isBound &&
        target.text === name &&
        /^(assignment(_expression)?|variable_declarator|short_var_declaration)$/.test(parent.type);
      return [
        {
          node,
          value: isPlain ? (getField(parent, 'right') ?? getField(parent, 'value')) : undefined,
        },
      ];
    });
}
