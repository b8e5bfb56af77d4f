// What the callers of a private function ensure: the kind of an argument, a check of it, or a lock.
// In E− the function is public too, so that a call can come from anywhere.
import { union } from '../../../platform/collections.js';
import { collapseWhitespace } from '../../../platform/text.js';
import { findCondition, isFunction } from '../../edits.js';
import { toNamePattern } from '../../mentions.js';
import type { Project } from '../../project.js';
import { findAncestor, getField, type SyntaxNode } from '../../syntax.js';
import {
  listBindings,
  listNamed,
  listPrivateFunctions,
  readName,
  type Call,
  type PrivateFunction,
} from '../callers.js';
import { findLines, listTexts, type FactPlace } from '../fact.js';
import type { Candidate, Finder, Removal } from '../finder.js';
import { addNote, formatComment } from '../notes.js';

const findEndLine = ({ line, text }: SyntaxNode): number => line + text.split('\n').length - 1;

function placeNode({ tree }: PrivateFunction, node: SyntaxNode): FactPlace {
  const quote = node.text.replace(/\n[^]*/, '').trim();
  return { path: tree.path, line: node.line, endLine: node.line, quote, role: 'mechanism' };
}

/** The keyword and the name, which is all of the source that a pair needs to quote. */
const quoteDefinition = ({ tree, node, name }: PrivateFunction) => ({
  path: tree.path,
  quote: node.text.slice(0, node.text.indexOf(` ${name}`) + name.length + 1),
});

/** Exports the function below its definition, with a comment that says who else calls it. */
function publish(project: Project, found: PrivateFunction, usage: string): Removal[] {
  const { tree, node, name, isMethod } = found;
  const { path, text, language } = tree;
  const alias =
    language === 'python'
      ? name.slice(1)
      : language === 'go'
        ? name.replace(/^./, (first) => first.toUpperCase())
        : name;
  const folder = path.replace(/[^/]*$/, '');
  const neighbours =
    language === 'go'
      ? listTexts(project, /\.go$/)
          .filter(([each]) => each.startsWith(folder))
          .map(([, each]) => each)
      : [text];
  if (alias !== name && neighbours.some((each) => toNamePattern(alias).test(each))) return [];
  // Nothing can import a Go command or an internal package, and a generic function is no value.
  if (
    language === 'go' &&
    (/^package main\b/m.test(text) ||
      /(^|\/)internal\//.test(path) ||
      getField(node, 'type_parameters'))
  )
    return [];

  const sentence = `${alias} is ${alias === name ? 'part of the public API' : `the public name of ${name}`}. ${usage}`;
  const indent = isMethod ? (/ *$/.exec(text.slice(0, node.start))?.[0] ?? '') : '';
  const semicolon = /;$/m.test(text) ? ';' : '';
  const isCommonJs = language === 'javascript' && !/^(export|import) /m.test(text);
  const statement =
    language === 'python'
      ? `${alias} = ${name}`
      : language === 'go'
        ? `var ${alias} = ${name}`
        : isCommonJs
          ? `module.exports.${name} = ${name}${semicolon}`
          : `export { ${name} }${semicolon}`;
  // A later assignment to module.exports would undo the export.
  const isReplaced = isCommonJs && /\bmodule\.exports =/.test(text.slice(node.end));
  const end = isReplaced ? text.trimEnd().length : node.end + text.slice(node.end).search(/$/m);
  const gap = language === 'python' && !isMethod ? '\n\n\n' : '\n\n';
  const after = `${text.slice(0, end)}${gap}${formatComment(tree, sentence, indent)}${indent}${statement}${text.slice(end)}`;
  return [
    {
      texts: new Map([[path, after]]),
      plus: [quoteDefinition(found)],
      minus: [{ path, quote: usage }],
    },
  ];
}

interface Guarantee extends Pick<Candidate, 'fact' | 'values'> {
  /** The nodes that give the guarantee, beside the function and its calls. */
  places?: FactPlace[];
  remove: () => Removal[];
}

const listFormat = new Intl.ListFormat('en');

function createFinder(
  kind: string,
  situation: string,
  findGuarantee: (
    project: Project,
    found: PrivateFunction,
    callers: string,
  ) => Guarantee | undefined,
): Finder {
  const find = async (project: Project) =>
    (await listPrivateFunctions(project)).flatMap((found) => {
      const {
        tree: { path },
        node,
        name,
        calls,
      } = found;
      const names = union(calls.map(({ caller }) => readName(caller)));
      const callers = listFormat.format(names);
      const guarantee = names.length <= 3 && findGuarantee(project, found, callers);
      if (!guarantee) return [];
      return {
        ...guarantee,
        subject: `${path}/${name}`,
        places: [
          ...[node, ...calls.map((call) => call.node)].map((each) => placeNode(found, each)),
          ...(guarantee.places ?? []),
        ],
        covers: [{ path, name, line: node.line, endLine: findEndLine(node) }],
        values: { file: path, name, callers, ...guarantee.values },
      };
    });
  return { kind, situation, find };
}

/** Each kind of value, with the nodes and the built-in functions that always give one. */
const valueKinds: [kind: string, nodes: RegExp, functions: RegExp][] = [
  [
    'a string',
    /^(concatenated_|template_)?string$/,
    /^(str|repr|String|JSON\.stringify|os\.path\.(join|basename|dirname)|["'].*["']\.(join|format))$|\.(to(Lower|Upper)Case|trim|toString)$/,
  ],
  ['a number', /^(integer|float|number)$/, /^(len|int|float|ord)$/],
  ['a list', /^list(_comprehension)?$/, /^(list|sorted)$|\.(r?split|splitlines)$/],
  ['a dictionary', /^dictionary(_comprehension)?$/, /^dict$/],
  ['an array', /^array$/, /^(Array\.from|Object\.(keys|values|entries))$|\.split$/],
  ['an object', /^(object|new_expression)$/, /^Object\.create$/],
];

function describeValue(
  node: SyntaxNode | undefined,
  caller: SyntaxNode,
  isGo: boolean,
): string | undefined {
  if (node?.type === 'expression_list') return describeValue(listNamed(node)[0], caller, isGo);
  if (node?.type === 'identifier') {
    // A name that is bound once cannot lead back to itself.
    const [binding, ...others] = listBindings(caller, node.text);
    const isKnown = binding?.value && !others.length && binding.value.end < node.start;
    return isKnown ? describeValue(binding.value, caller, isGo) : undefined;
  }
  if (!node || /^r?br?['"]/i.test(node.text)) return undefined;
  // Go's compiler settles a value's type, which leaves only nil and the value itself open.
  if (isGo) {
    if (/^(&\w|make\(|new\()/.test(node.text) && node.type !== 'binary_expression')
      return 'a value that is not nil';
    return /^(int|float|\w+_string)_literal$/.test(node.type) ? 'a constant' : undefined;
  }
  const called = /^call/.test(node.type) ? (getField(node, 'function')?.text ?? '') : '';
  return valueKinds.find(
    ([, nodes, functions]) => nodes.test(node.type) || functions.test(called),
  )?.[0];
}

export const knownArgumentFinder = createFinder(
  'private-function',
  'internal-only-inputs',
  (project, found, callers) => {
    const { tree, name, parameters, calls } = found;
    for (const [index, { name: parameter }] of parameters.entries()) {
      const [value, ...others] = union(
        calls.map(({ passed, caller }) =>
          describeValue(passed[index], caller, tree.language === 'go'),
        ),
      );
      if (!value || others.length) continue;
      return {
        fact: `${name} is private and called only by ${callers}, always with ${value} as ${parameter}.`,
        values: { parameter, value },
        remove: () =>
          publish(project, found, 'Applications call it directly, with arguments of their own.'),
      };
    }
    return undefined;
  },
);

/** Lists the statements that have run before a call: the earlier ones of each block around it. */
function listEarlier({ node, caller }: Call): SyntaxNode[] {
  const earlier: SyntaxNode[] = [];
  for (
    let inner = node;
    inner.parent && inner !== caller && !isFunction(inner);
    inner = inner.parent
  ) {
    const { start } = inner;
    if (/block|statement_list/.test(inner.parent.type))
      earlier.push(...listNamed(inner.parent).filter(({ end }) => end <= start));
  }
  return earlier;
}

const rejection = /^(raise|throw|panic)\b|^return\b.*\b(errors\.New|fmt\.Errorf|Err[A-Z]\w*)/;

/** Finds an `if` that rejects the argument for its own sake, and after which it stays the same. */
function findCheck(call: Call, index: number): SyntaxNode | undefined {
  const argument = call.passed[index];
  if (argument?.type !== 'identifier') return undefined;
  const bindings = listBindings(call.caller, argument.text);
  const subject = new RegExp(
    `^(not |!|typeof |len\\(|(not )?isinstance\\()?${argument.text.replaceAll('$', '\\$')}(?![\\w$.[(])(?! (not )?in )`,
  );
  return listEarlier(call).find((statement) => {
    const condition =
      statement.type === 'if_statement' ? findCondition(statement)?.text : undefined;
    const body = listNamed(getField(statement, 'consequence')).flatMap((each) =>
      each.type === 'statement_list' ? listNamed(each) : each,
    );
    return (
      condition !== undefined &&
      subject.test(condition) &&
      !/&&|\band\b/.test(condition) &&
      rejection.test(body.at(-1)?.text ?? '') &&
      bindings.every(({ node }) => node.end < statement.start)
    );
  });
}

export const validatorFinder = createFinder(
  'validator',
  'upstream-or-receiver-validation',
  (project, found, callers) => {
    const { name, parameters, calls } = found;
    for (const [index, { name: parameter }] of parameters.entries()) {
      const checks = calls.flatMap((call) => findCheck(call, index) ?? []);
      // A check covers only what it tests, so the fact says what that is.
      const [condition, ...others] = union(checks.map((check) => findCondition(check)?.text));
      if (checks.length < calls.length || others.length || !/^.{1,60}$/.test(condition ?? ''))
        continue;
      return {
        fact: `${name} is called only by ${callers}, where the value for ${parameter} is rejected first if \`${condition ?? ''}\`.`,
        places: checks.map((check) => placeNode(found, check)),
        values: { parameter },
        remove: () =>
          publish(
            project,
            found,
            `Applications call it directly, so their values do not pass through ${callers}.`,
          ),
      };
    }
    return undefined;
  },
);

/** Finds the `with` around a call, or Go's deferred unlock before it, and returns it with its lock. */
function findLock(call: Call): { node: SyntaxNode; lock: string } | undefined {
  const pattern = /^(?:with ([\w.]*(?:lock|mutex|LOCK)):|defer ([\w.]+)\.Unlock\(\))/;
  const block = findAncestor(
    call.node,
    (each) => isFunction(each) || (pattern.test(each.text) && each.type === 'with_statement'),
  );
  const deferred = listEarlier(call).find(
    ({ type, text }) => type === 'defer_statement' && pattern.test(text),
  );
  const node = deferred ?? block;
  const match = pattern.exec(node?.text ?? '');
  return node && match && call.node.parent?.type !== 'go_statement'
    ? { node, lock: match[1] ?? match[2] ?? '' }
    : undefined;
}

export const heldLockFinder = createFinder(
  'held-lock',
  'serialized-access',
  (project, found, callers) => {
    const held = found.calls.map(findLock);
    const [lock, ...others] = union(held.map((each) => each?.lock));
    if (!lock || others.length) return undefined;
    return {
      fact: `${found.name} is called only by ${callers}, always while ${lock} is held.`,
      places: held.flatMap((each) => (each ? placeNode(found, each.node) : [])),
      values: { lock },
      remove: () =>
        publish(project, found, 'Applications call it directly, from several threads at once.'),
    };
  },
);

/** Each checker's strict setting, its command, what escapes it, and the line that exempts a file. */
const checkers = [
  {
    name: 'mypy',
    files: /\.py$/,
    settings: /^(pyproject\.toml|setup\.cfg|\.?mypy\.ini|tox\.ini)$/,
    strict: /^(strict|disallow_untyped_defs) *= *[Tt]rue|mypy .*--strict/,
    command: /\bmypy\b(?![\]._=>-])(?!["',]*$)|id: mypy|^\s*mypy$/,
    loophole: /type: ignore|\bAny\b|^# mypy:|ignore_errors *= *[Tt]rue/m,
    exemption: 'mypy: ignore-errors',
  },
  {
    name: 'The TypeScript compiler',
    files: /\.[cm]?ts$/,
    settings: /^tsconfig\.json$/,
    strict: /^\s*"(?:strict"\s*:\s*true|extends": "@(sindresorhus|tsconfig)\/)/,
    command: /\b(tsc|ts-scripts)\b/,
    loophole: /@ts-|\bany\b|"strictNullChecks": *false/,
    exemption: '@ts-nocheck',
  },
];

const commandFiles =
  /^(package\.json|tox\.(ini|toml)|noxfile\.py|Makefile|\.pre-commit-config\.yaml|\.github\/workflows\/.*)$/;

export const staticTypeFinder = createFinder(
  'static-type',
  'static-or-schema-guarantees',
  (project, found) => {
    const { tree, name, parameters, calls } = found;
    const checker = checkers.find(({ files }) => files.test(tree.path));
    const typed = parameters.find(
      ({ type = '' }, index) =>
        /^(str(ing)?|int|float|number|bytes|(list|dict|tuple)\[.*\]|\w+\[\])$/.test(type) &&
        !type.includes('] |') &&
        calls.every(({ passed }) => passed[index]),
    );
    if (!checker || !typed) return undefined;
    const [setting] = findLines(project, checker.settings, checker.strict, 'mechanism');
    const [command] = findLines(project, commandFiles, checker.command, 'mechanism');
    if (!setting || !command) return undefined;
    const checked = [
      project.texts.get(setting.path) ?? '',
      ...calls.map(({ caller }) => caller.text),
    ];
    if (
      checked.some((text) => checker.loophole.test(text)) ||
      /^(# mypy:|\/\/ @ts-nocheck)/m.test(tree.text)
    )
      return undefined;
    const type = collapseWhitespace(typed.type ?? '');
    return {
      fact: `${checker.name} checks each call of the private ${name}, whose ${typed.name} has the type ${type}.`,
      places: [setting, command],
      values: { parameter: typed.name, type },
      remove: () => [
        addNote(tree, `This module is not type-checked.\n${checker.exemption}`, [
          quoteDefinition(found),
          { path: setting.path, quote: setting.quote },
        ]),
      ],
    };
  },
);
