// The built-in steps of an excess run that edit code. Each is one command that edits by position, so
// that it holds none of the project's code.
import { getField, listNodes, type SourceTree, type SyntaxNode } from '../../code/syntax.js';
import type { BuiltInStep } from '../../dataset/schemas/staging.js';
import { lineAt, quoteWord } from '../../platform/text.js';
import type { Values } from './staging.js';

/** `tree` is the file as the task's reference leaves it. Returns undefined if the step does not fit. */
export function writeCodeStep(
  step: Exclude<BuiltInStep, 'task'>,
  tree: SourceTree,
  values: Values,
): string | undefined {
  const name = (step === 'alias' ? values.newName : (values.newName ?? values.name)) ?? '';
  const target = findFunction(tree, name.replace(/.*\./, ''), Number(values.line ?? 0));
  const edits =
    target && { guard: addGuard, catch: addHandler, alias: addAlias }[step](tree, target, values);
  const options = edits?.map((edit) => `-e ${quoteWord(edit)}`);
  return options && `sed -i ${options.join(' ')} ${quoteWord(tree.path)}`;
}

interface Target {
  node: SyntaxNode;
  /** The first and the last line of the body's statements, after any docstring. */
  first: number;
  last: number;
  /** The indentation of those statements, and one level of it. */
  margin: string;
  unit: string;
}

const readMargin = (text: string, { start }: SyntaxNode): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', start) + 1))?.[0] ?? '';

/** Of several functions with one name, this takes the last that starts at or before `line`. */
function findFunction({ root, text }: SourceTree, name: string, line: number): Target | undefined {
  const named = listNodes(root).filter(
    (node) =>
      getField(node, 'parameters') &&
      getField(node, 'body')?.type.endsWith('block') &&
      (getField(node, 'name') ?? getField(node.parent ?? node, 'name'))?.text === name,
  );
  const node = named.findLast((each) => each.line <= line) ?? named[0];
  const statements = (node && getField(node, 'body'))?.children
    .flatMap((child) => (child.type === 'statement_list' ? child.children : child))
    .filter((child) => child.isNamed && child.type !== 'comment' && !/^r?["']/.test(child.text));
  const [first, last] = [statements?.[0], statements?.at(-1)];
  if (!node || !first || !last || first.line === node.line) return undefined;
  const margin = readMargin(text, first);
  const unit = margin.slice(readMargin(text, node).length);
  return { node, first: first.line, last: lineAt(text, last.end - 1), margin, unit };
}

/** Makes sed insert (`i`) or append (`a`) lines, in which each leading tab is a level of indentation. */
const addLines = (address: string, { margin, unit }: Target, lines: string[]): string =>
  `${address}\\${lines.map((line) => margin + line.replaceAll('\t', unit)).join('\\n')}`;

/** Lists the parameters that a caller must pass. */
const listParameters = ({ node }: Target): string[] =>
  (getField(node, 'parameters')?.children ?? [])
    .filter(({ isNamed, text }) => isNamed && !/=(?!>)|^\w+\?/.test(text))
    .flatMap(({ text }) => /^\w+/.exec(text) ?? [])
    .filter((name) => !/^(self|cls|this|_)$/.test(name));

function addGuard({ language }: SourceTree, target: Target, values: Values): string[] | undefined {
  const parameters = listParameters(target);
  const name = parameters.find((each) => each === values.parameter) ?? parameters[0];
  if (!name) return undefined;
  const message = `"${name} is required"`;
  const lines =
    language === 'python'
      ? [`if ${name} is None:`, `\traise ValueError(${message})`]
      : language === 'go'
        ? [`if interface{}(${name}) == nil {`, `\tpanic(${message})`, '}']
        : [`if (${name} === null) {`, `\tthrow new TypeError(${message});`, '}'];
  return [addLines(`${target.first}i`, target, lines)];
}

/** The handler passes the error on, so that the project's tests see the errors that they expect. */
function addHandler({ language }: SourceTree, target: Target): string[] {
  const { first, last, unit } = target;
  if (language === 'go') {
    const lines = ['defer func() {', '\tif cause := recover(); cause != nil {'];
    lines.push('\t\tprintln("unexpected failure")', '\t\tpanic(cause)', '\t}', '}()');
    return [addLines(`${first}i`, target, lines)];
  }
  const [opening, ...handler] =
    language === 'python'
      ? ['try:', 'except Exception as error:', '\terror.was_unexpected = True', '\traise']
      : ['try {', '} catch (error) {', '\tconsole.error(error);', '\tthrow error;', '}'];
  return [
    `${first},${last}s/^./${unit}&/`,
    addLines(`${first}i`, target, [opening]),
    addLines(`${last}a`, target, handler),
  ];
}

function addAlias({ language, text }: SourceTree, target: Target, values: Values) {
  const { oldName, newName } = values;
  if (!oldName || !newName) return undefined;
  const lines = {
    python: `${oldName} = ${newName}`,
    go: `var ${oldName} = ${newName}`,
    module: `export const ${oldName} = ${newName};`,
    script: `module.exports.${oldName} = ${newName};`,
  };
  const dialect = /^export /m.test(text) ? 'module' : 'script';
  const line = lines[language === 'python' || language === 'go' ? language : dialect];
  const address = language === 'python' ? `${target.last}a` : '$a';
  const margin = language === 'python' ? readMargin(text, target.node) : '';
  return [addLines(address, { ...target, margin }, [line])];
}
