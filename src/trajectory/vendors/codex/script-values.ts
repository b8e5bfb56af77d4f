// Evaluates the constant parts of a JavaScript expression without running it. A part that only
// running the script could reveal becomes `unknownValue`.

import type { AnyNode, Function as FunctionNode, Program } from 'acorn';
import { full } from 'acorn-walk';
import { isFields } from '../../../platform/json-lines.js';
import { MiB } from '../../../platform/text-file.js';

/** The placeholder for an unknown value, alone or within text. No real command contains a NUL. */
export const unknownValue = '\0';

/** How an unknown part of a command is shown in a trajectory. */
export const unknownValueLabel = '${…}';

export type Scope = Map<string, unknown>;

export class Closure {
  constructor(
    readonly node: FunctionNode,
    readonly scope: Scope,
  ) {}
}

/** Evaluates an expression as far as its literals and the constants in scope allow. */
export function evaluate(node: AnyNode | null | undefined, scope: Scope): unknown {
  const evaluateText = (inner: AnyNode) => toText(evaluate(inner, scope));
  const fillTemplate = (texts: string[], expressions: AnyNode[]) =>
    joinBounded(
      texts.flatMap((text, index) => {
        const expression = expressions[index];
        return expression ? [text, evaluateText(expression)] : [text];
      }),
    );

  switch (node?.type) {
    case 'Literal':
      return node.regex || node.bigint ? unknownValue : node.value;
    case 'Identifier':
      return scope.has(node.name) ? scope.get(node.name) : unknownValue;
    case 'TemplateLiteral': {
      const texts = node.quasis.map(({ value }) => value.cooked ?? unknownValue);
      return fillTemplate(texts, node.expressions);
    }
    case 'TaggedTemplateExpression': {
      if (findMemberName(node.tag, scope) !== 'raw') return unknownValue;
      const texts = node.quasi.quasis.map(({ value }) => value.raw);
      return fillTemplate(texts, node.quasi.expressions);
    }
    case 'BinaryExpression': {
      const sides = [evaluate(node.left, scope), evaluate(node.right, scope)];
      const isText = node.operator === '+' && sides.some((side) => typeof side === 'string');
      return isText ? joinBounded(sides.map(toText)) : unknownValue;
    }
    case 'ArrayExpression':
      if (node.elements.some((item) => item?.type === 'SpreadElement')) return unknownValue;
      return node.elements.map((item) => evaluate(item, scope));
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((part): [string, unknown][] => {
          if (part.type === 'Property') {
            return [[evaluateKey(part.key, part.computed, scope), evaluate(part.value, scope)]];
          }
          const spread = evaluate(part.argument, scope);
          return isFields(spread) ? Object.entries(spread) : [];
        }),
      );
    case 'MemberExpression':
      return getMember(evaluate(node.object, scope), findMemberName(node, scope));
    case 'CallExpression': {
      const { callee } = node;
      const isJoin = callee.type === 'MemberExpression' && findMemberName(callee, scope) === 'join';
      const items = isJoin && evaluate(callee.object, scope);
      if (!Array.isArray(items)) return unknownValue;
      const [separator] = node.arguments;
      return joinBounded(items.map(toText), separator ? evaluateText(separator) : ',');
    }
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
    case 'FunctionDeclaration':
      return new Closure(node, scope);
    default:
      return unknownValue;
  }
}

function toText(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : unknownValue;
}

/** Without a limit, a few constants that each double the previous one would fill the memory. */
function joinBounded(parts: string[], separator = ''): string {
  const length = parts.reduce((sum, part) => sum + part.length + separator.length, 0);
  return length > MiB ? unknownValue : parts.join(separator);
}

function getMember(owner: unknown, key: string): unknown {
  const isData = Array.isArray(owner) || (isFields(owner) && !(owner instanceof Closure));
  return isData && Object.hasOwn(owner, key) ? Reflect.get(owner, key) : unknownValue;
}

function evaluateKey(key: AnyNode, isComputed: boolean, scope: Scope): string {
  return !isComputed && key.type === 'Identifier' ? key.name : toText(evaluate(key, scope));
}

/** Returns `b` for `a.b` or `a['b']`, and an empty string for any other kind of expression. */
export function findMemberName(node: AnyNode | undefined, scope: Scope): string {
  return node?.type === 'MemberExpression' ? evaluateKey(node.property, node.computed, scope) : '';
}

/** Lists the names that a declaration or a parameter gives to the parts of `value`. */
export function listBindings(pattern: AnyNode | null, value: unknown): [string, unknown][] {
  switch (pattern?.type) {
    case 'Identifier':
      return [[pattern.name, value]];
    case 'AssignmentPattern':
      return listBindings(pattern.left, value ?? evaluate(pattern.right, new Map()));
    case 'ArrayPattern':
      return pattern.elements.flatMap((item, index) =>
        listBindings(item, getMember(value, String(index))),
      );
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) => {
        if (part.type !== 'Property') return listBindings(part, unknownValue);
        const key = evaluateKey(part.key, part.computed, new Map());
        return listBindings(part.value, getMember(value, key));
      });
    case 'RestElement':
      return listBindings(pattern.argument, unknownValue);
    default:
      return [];
  }
}

const mutatingMethod = /^(push|pop|shift|unshift|splice|sort|reverse)$/;

/** Finds the variables that the script changes, so that their first values are not trusted. */
export function findMutatedNames(program: Program): Set<string> {
  const names = new Set<string>();
  function addTarget(target: AnyNode): void {
    if (target.type === 'MemberExpression') addTarget(target.object);
    for (const [name] of listBindings(target, unknownValue)) names.add(name);
  }
  full(program, (node) => {
    if (node.type === 'AssignmentExpression') addTarget(node.left);
    else if (node.type === 'UpdateExpression') addTarget(node.argument);
    else if (mutatingMethod.test(findMemberName(node, new Map()))) addTarget(node);
  });
  return names;
}

/** True for plain data without unknown parts. No tool's arguments nest more than three deep. */
export function isFullyKnown(value: unknown, depth = 3): boolean {
  if (typeof value === 'string') return !value.includes(unknownValue);
  if (typeof value !== 'object' || value === null) return true;
  if (depth === 0 || value instanceof Closure) return false;
  return Object.values(value).every((part) => isFullyKnown(part, depth - 1));
}

/** True when the unknown parts of `pattern` can be filled in so that it equals `text`. */
export function canMatch(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split(unknownValue);
  const last = middle.pop();
  if (last === undefined) return pattern === text;
  let position = first.length;
  for (const part of middle) {
    const start = text.indexOf(part, position);
    if (start < 0) return false;
    position = start + part.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}
