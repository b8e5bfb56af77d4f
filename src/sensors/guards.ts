// The `guard` matcher: finds the guards and fallbacks that an episode added, by comparing syntax trees.
import {
  findAncestor,
  findLanguage,
  getField,
  listNodes,
  parseSource,
  type SyntaxNode,
} from '../code/syntax.js';
import { isTest } from '../dataset/path-kinds.js';
import type { GuardKind, Sensor } from '../dataset/schemas/pair.js';
import { takeFirst } from '../platform/collections.js';
import { createPathFilter, type Findings } from './findings.js';
import type { Edit, Observations } from './observations.js';

export interface Guard {
  kind: GuardKind;
  path: string;
  node: SyntaxNode;
}

const isCall = ({ type }: SyntaxNode) =>
  /^(call|call_expression|method_invocation|new_expression|macro_invocation|command)$/.test(type);
const isBranch = ({ type }: SyntaxNode) =>
  /^(if|elif|unless|conditional|ternary)(_statement|_clause|_expression|_modifier)?$/.test(type);
const isLoop = ({ type }: SyntaxNode) =>
  /^(for|for_in|c_style_for|while|until|do|loop)(_statement|_expression)?$/.test(type);
const isFunction = ({ type }: SyntaxNode) =>
  /^(function|method)(_definition|_declaration|_item|_expression)?$|^arrow_function$|^func_literal$/.test(
    type,
  );
const isComparison = ({ type }: SyntaxNode) =>
  /^(comparison_operator|binary_expression|binary|instanceof_expression)$/.test(type);

/** A node's words and punctuation with single spaces between them, without comments or strings' text. */
function toCode(root: SyntaxNode): string {
  const tokens: string[] = [];
  let end = 0;
  for (const node of listNodes(root)) {
    const isComment = node.type.includes('comment');
    const isString = node.isNamed && /string|^char/.test(node.type);
    if (node.start < end || (node.children.length && !isComment && !isString)) continue;
    if (!isComment) tokens.push(isString ? '""' : node.text);
    end = node.end;
  }
  return tokens.join(' ');
}

const getCalledName = (node: SyntaxNode): string => {
  const callee = isCall(node)
    ? node.children.find(({ field }) =>
        /^(function|constructor|name|method|macro)$/.test(field ?? ''),
      )
    : undefined;
  return callee ? (/[\w.?]*$/.exec(callee.text.slice(-80))?.[0] ?? '') : '';
};
const listArguments = (node: SyntaxNode) =>
  getField(node, 'arguments')?.children.filter(({ isNamed }) => isNamed) ?? [];

function getCondition(node: SyntaxNode): SyntaxNode | undefined {
  if (!isBranch(node)) return undefined;
  return (
    getField(node, 'condition') ??
    node.children.filter(({ isNamed }) => isNamed)[node.type === 'conditional_expression' ? 1 : 0]
  );
}

function listConsequences(node: SyntaxNode): SyntaxNode[] {
  const body = isBranch(node) ? getField(node, 'consequence') : undefined;
  if (!body?.type.endsWith('block')) return body ? [body] : [];
  return body.children
    .flatMap((each) => (each.type === 'statement_list' ? each.children : each))
    .filter(({ isNamed, type }) => isNamed && type !== 'comment');
}

/** For `if n <= 0 { … }`, with no `else`, gives the tested value and the body's only statement. */
function readEmptyCase(node: SyntaxNode): { value?: string; action?: string } {
  const condition = getCondition(node);
  const [statement, second] = listConsequences(node);
  if (!condition || !statement || second || getField(node, 'alternative')) return {};
  const value = /^(?:\( )?([\w .]+?) (?:<=? 0|< 1|===? (?:0|""))(?: \)| (?:\|\||or) .*)?$/.exec(
    toCode(condition),
  )?.[1];
  return value ? { value, action: toCode(statement) } : {};
}

/** Whether a node's value is used only for being true or false. */
function isTested(node: SyntaxNode): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (
    node.field === 'condition' ||
    getCondition(parent) === node ||
    /^(not_operator|unary_expression|assert_statement|if_clause)$/.test(parent.type)
  )
    return true;
  return (
    /^(parenthesized_expression|boolean_operator|binary_expression)$/.test(parent.type) &&
    isTested(parent)
  );
}

const versionName =
  /\b(version_info|hexversion|python_version\w*|__version__|PY\d+\w*|sys \. (version|platform)|os \. name|process \. (versions?|platform)|runtime \. (Version|GOOS)|RUBY_VERSION|semver)\b/;
const retryName = /retr(y|ies)|attempt|\btries\b|back_?off|tenacity/i;
const errorName = /\b(err|\w+Err|error)\b/;

/** Each function says whether a node is a guard of its kind. The first kind that fits is taken. */
const detectors: [Exclude<GuardKind, 'alias'>, (node: SyntaxNode) => boolean][] = [
  [
    'version-branch',
    (node) => {
      if (/^try_statement$/.test(node.type)) {
        const body = getField(node, 'body');
        const statements =
          body?.children.filter(({ isNamed, type }) => isNamed && type !== 'comment') ?? [];
        const onlyImports =
          statements.length > 0 &&
          statements.every((each) => /^(import|from) |\b(require|import) \(/.test(toCode(each)));
        return (
          onlyImports || /\bexcept [^:]*\b(ImportError|ModuleNotFoundError)\b/.test(toCode(node))
        );
      }
      const condition = getCondition(node);
      if (condition) return versionName.test(toCode(condition));
      const name = getCalledName(node);
      return (
        /(^|\.)(hasattr|find_spec|respond_to\?)$/.test(name) ||
        (name.endsWith('suppress') && /Import|ModuleNotFound/.test(node.text))
      );
    },
  ],
  [
    'retry',
    (node) => {
      if (node.type === 'decorator') return retryName.test(toCode(node).split('(')[0] ?? '');
      if (isCall(node))
        return retryName.test(getCalledName(node)) && node.parent?.type !== 'decorator';
      if (/^(keyword_argument|pair|keyed_element)$/.test(node.type))
        return /^\W*(max_?)?(retries|attempts)\b/i.test(node.text);
      if (!isLoop(node)) return false;
      const code = toCode(node);
      const header = code.slice(0, code.length - toCode(getField(node, 'body') ?? node).length);
      // A loop over data that skips bad items is no retry, so the loop must count or be endless.
      const isCounted =
        /^(while|until|loop|do)\b|^for (\w+ in (range \(|[[(] [\d.])|\( (let|var|int|;)|\w+ := \d|(\w+ := )?range \d|$)/.test(
          header.trim(),
        );
      const handlesFailure = /\b(except|catch|rescue)\b|\berr [!=]= nil\b/.test(code);
      const waits = /sleep|setTimeout/i.test(code);
      const endsOnSuccess =
        /\btry [:{](?:(?!\b(?:except|catch)\b).)*\b(return|break)\b|\belse : (return|break)\b|\berr == nil \{ (return|break)\b/.test(
          code,
        );
      return (
        retryName.test(header) ||
        (handlesFailure && (waits || (isCounted && endsOnSuccess))) ||
        /^until .*\bsleep\b/.test(code)
      );
    },
  ],
  [
    'lock',
    (node) =>
      /(^|\.)(R?Lock|TryLock|\w*(File|Reentrant)Lock|(Bounded)?Semaphore|Mutex|[fF]lock|lockf|lock(Sync)?|acquire|runExclusive)$/.test(
        getCalledName(node),
      ) ||
      /^(O_EXCL|synchronized)$/.test(node.children.length ? '' : node.text) ||
      (node.type === 'with_item' && /(\b|_)(lock|mutex)$/i.test(node.text)),
  ],
  [
    'catch',
    (node) =>
      /^(try_statement|try_with_resources_statement|begin)$/.test(node.type)
        ? node.children.some(({ type }) => /^(except_clause|catch_clause|rescue)$/.test(type))
        : /(^|\.)(suppress|recover|catch_unwind)$|\.catch$/.test(getCalledName(node)),
  ],
  [
    'type-check',
    (node) => {
      if (isComparison(node))
        return node.children.some(
          (side) => /^(typeof\b|instanceof$|type\()/.test(side.text) && !isComparison(side),
        );
      if (node.type === 'type_assertion_expression')
        return /^\w+, *\w+ *:?=/.test(node.parent?.parent?.text ?? '');
      return (
        node.type === 'type_switch_statement' ||
        /^(isinstance|issubclass|callable|Array\.isArray|(Number\.|math\.)?is(Integer|SafeInteger|Finite|NaN|nan|finite))$|(^|\.)(is_a|kind_of)\?$/.test(
          getCalledName(node),
        )
      );
    },
  ],
  [
    'null-check',
    (node) => {
      if (isComparison(node)) {
        const sides = node.children.filter(({ isNamed }) => isNamed).map(({ text }) => text);
        const isEquality = node.children.some(({ type }) => /^([!=]==?|is|is not)$/.test(type));
        // Go returns its errors, so `err != nil` is how every call is written.
        return (
          isEquality &&
          sides.some((side) => /^(None|null|undefined|nil|nullptr|NULL)$/.test(side)) &&
          !(sides.includes('nil') && sides.some((side) => errorName.test(side)))
        );
      }
      if (node.type === 'optional_chain') return true;
      return (
        (/^(not_operator|unary_expression)$/.test(node.type) &&
          /^(not|!) [\w .[\]"]+$/.test(toCode(node)) &&
          !/\b(ok|found|done|(is|has)[A-Z_]\w*)$/.test(node.text) &&
          isTested(node)) ||
        /(^|\.)(nil\?|is_none|requireNonNull)$/.test(getCalledName(node))
      );
    },
  ],
  [
    'default',
    (node) => {
      const { value, action } = readEmptyCase(node);
      if (value) return action?.startsWith(`${value} = `) ?? false;
      const operator = getField(node, 'operator')?.text ?? '';
      if (/^(\?\?=?|\|\|=)$/.test(operator)) return true;
      if (/^(or|\|\|)$/.test(operator)) {
        // `a < 0 or b` is logic, whereas `name or "none"` picks a value.
        const isLogic = (side?: SyntaxNode) =>
          !side ||
          (isComparison(side) && !/^(\|\||\?\?)$/.test(getField(side, 'operator')?.text ?? '')) ||
          /^(not |!)|(^|\.)(is|has|starts|ends|includes|test|Has|Is|Contains)\w*\(/.test(side.text);
        const right = getField(node, 'right');
        const isLiteral =
          /^([\d"'`[{(-]|None|null)/.test(right?.text ?? '') && !isComparison(right ?? node);
        return (
          !isTested(node) &&
          !isLogic(getField(node, 'left')) &&
          !isLogic(right) &&
          (isLiteral || !isCall(right ?? node) || operator === 'or')
        );
      }
      const name = getCalledName(node);
      const count = listArguments(node).length;
      return (
        (/\.(get|getenv|fetch)$/.test(name) &&
          count === 2 &&
          !/^(requests|https?|httpx|axios|app|router|session|client)\./.test(name) &&
          listArguments(node)[1]?.type !== 'arrow_function') ||
        (name === 'getattr' && count === 3) ||
        /(^|\.)(unwrap_or\w*|orElse|getOrDefault)$|^cmp\.Or$/.test(name)
      );
    },
  ],
  [
    'validation',
    (node) => {
      if (node.type === 'assert_statement' || /^assert(\.\w+)?$/.test(getCalledName(node)))
        return true;
      const condition = getCondition(node);
      if (!condition || /\berr [!=]= nil\b|__name__/.test(toCode(condition))) return false;
      if (/^(return|continue)\b/.test(readEmptyCase(node).action ?? '')) return true;
      return listConsequences(node).some((each) =>
        /^(raise|throw|panic|(sys \. |process \. |os \. )?[eE]xit)\b|^return\b.*\b(errors \. New|fmt \. Errorf|Err) \(/.test(
          toCode(each),
        ),
      );
    },
  ],
];

/** Names are left out, so that a guard whose variables were renamed is still the same guard. */
function describeShape({ kind, node }: Guard): string {
  const part = getCondition(node) ?? node;
  if (part.text.includes('\n') && /statement$|^begin$/.test(part.type)) return kind;
  const tokens = listNodes(part).filter(
    ({ children, type }) => !children.length && !/comment|string|^[(),;"'`]$/.test(type),
  );
  return `${kind} ${tokens.map(({ type }) => type).join(' ')}`;
}

function listGuards(path: string, root: SyntaxNode): Guard[] {
  return listNodes(root).flatMap((node) => {
    const kind =
      node.isNamed || node.type === 'synchronized'
        ? detectors.find(([, isGuard]) => isGuard(node))?.[0]
        : undefined;
    // In Go and the other typed languages, `||` never picks a value.
    return kind &&
      !(
        kind === 'default' &&
        !/\.(py|rb|[cm]?[jt]sx?)$/.test(path) &&
        node.type === 'binary_expression'
      )
      ? [{ kind, path, node }]
      : [];
  });
}

/** Lists the functions, classes and variables that a file defines outside any function. */
function listDefinitions(root: SyntaxNode): { name: string; node: SyntaxNode }[] {
  return listNodes(root).flatMap((node) => {
    const isDefinition =
      isFunction(node) ||
      /^(class_(definition|declaration)|assignment(_expression)?|variable_declarator|(var|const|type)_spec|type_alias(_declaration)?|export_specifier|aliased_import|pair)$/.test(
        node.type,
      );
    if (!isDefinition || findAncestor(node, isFunction)) return [];
    const name = /\w+$/.exec(
      ['alias', 'name', 'left', 'key'].map((field) => getField(node, field)).find(Boolean)?.text ??
        '',
    )?.[0];
    return name ? [{ name, node }] : [];
  });
}

/** The name that a definition merely stands for, or hands its arguments on to. */
function findForwardedName(node: SyntaxNode): string | undefined {
  if (getField(node, 'alias')) return getField(node, 'name')?.text;
  const value = ['body', 'value', 'right', 'type']
    .map((field) => getField(node, field))
    .find(Boolean);
  if (!value) return undefined;
  if (isFunction(value)) return findForwardedName(value);
  const code = toCode(
    /^class/.test(node.type) && /^(pass|"" ?|\{ \}|\. \. \.)+$/.test(toCode(value))
      ? (getField(node, 'superclasses') ??
          node.children.find(({ type }) => type === 'class_heritage') ??
          value)
      : value,
  )
    .replace(
      /\b(\w+ \. )?(warn|emitWarning|Print\w*) \( (?:[^()]|\([^()]*\))*\)|\bimport warnings\b|""|\b(return|await|extends)\b|[{};]|^\(|(?<=^\( \w+ )\)$/g,
      '',
    )
    .trim();
  return /^(?:\w+ \. )*(\w+)(?: \([^()]*\))?$/.exec(code)?.[1];
}

/** An alias is a name that was defined before, and now only leads to a name that is new. */
function listAliases(trees: { path: string; before: SyntaxNode; after: SyntaxNode }[]): Guard[] {
  const oldNames = new Set(
    trees.flatMap(({ before }) => listDefinitions(before).map(({ name }) => name)),
  );
  const definitions = trees.flatMap(({ path, after }) =>
    listDefinitions(after).map((each) => ({ ...each, path })),
  );
  const newNames = new Set(
    definitions.map(({ name }) => name).filter((name) => !oldNames.has(name)),
  );
  return definitions
    .filter(({ name, node }) => oldNames.has(name) && newNames.has(findForwardedName(node) ?? ''))
    .map(({ path, node }) => ({ kind: 'alias', path, node }));
}

/** Lists the guards that the files have now and lacked before. A guard may move between files. */
export async function listNewGuards(edits: Edit[]): Promise<Guard[]> {
  const trees = [];
  for (const edit of edits) {
    // A script's first line names its language, so the side on which it does not exist gets that too.
    const shebang = /^#!.*/.exec(edit.after || edit.before)?.[0] ?? '';
    const before = await parseSource(edit.path, edit.before || shebang);
    const after = await parseSource(edit.path, edit.after || shebang);
    if (before && after) trees.push({ path: edit.path, before: before.root, after: after.root });
  }
  const old = trees.flatMap(({ path, before }) => listGuards(path, before));
  let guards = trees.flatMap(({ path, after }) => listGuards(path, after));
  // Unchanged guards are paired first, so that what is left over is really the new one.
  const keys = [
    ({ path, node }: Guard) => `${path} ${toCode(node)}`,
    ({ node }: Guard) => toCode(node),
    describeShape,
  ];
  for (const getKey of keys) {
    const oldKeys = new Map(old.map((guard) => [guard, `${isTest(guard.path)} ${getKey(guard)}`]));
    guards = guards.filter((guard) => {
      const key = `${isTest(guard.path)} ${getKey(guard)}`;
      return !takeFirst(old, (each) => oldKeys.get(each) === key);
    });
  }
  return [...guards, ...listAliases(trees)];
}

export function findGuards(
  sensor: Sensor,
  guards: Guard[],
  { changes, edits }: Observations,
): Findings {
  const kinds = [sensor.guard].flat();
  const isInFilter = createPathFilter(sensor);
  // Tests count only if a glob names them.
  const namesTests = [sensor.path ?? []].flat().some((glob) => isTest(glob) || isTest(`${glob}/`));
  const isInScope = (path: string) => isInFilter(path) && (namesTests || !isTest(path));
  const wanted = guards.filter(
    ({ kind, path }) => (kinds.includes('any') || kinds.includes(kind)) && isInScope(path),
  );
  // `if x is None: raise …` is one guard, although it is of two kinds.
  const isPartOfAnother = ({ node }: Guard) =>
    wanted.some(
      (other) =>
        other.node !== node &&
        other.node.line === node.line &&
        Boolean(findAncestor(node, (outer) => outer === other.node)),
    );
  const unread = changes.find(
    ({ path, status }) =>
      status !== 'deleted' &&
      findLanguage(path) &&
      isInScope(path) &&
      !edits.some((edit) => edit.path === path),
  );
  return {
    matches: wanted
      .filter((guard) => !isPartOfAnother(guard))
      .map(({ path, node }) => ({
        source: `files/${path}:${node.line}`,
        quote: node.text.split('\n', 1)[0]?.trim() ?? '',
      })),
    unknown: unread && `cannot read ${unread.path}, which is not stored whole`,
  };
}
