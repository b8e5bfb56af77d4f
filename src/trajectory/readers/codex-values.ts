import type { AnyNode, Function as FunctionNode, Program } from 'acorn';
import { full } from 'acorn-walk';
import { isFields } from '../../platform/json-lines.js';
import { MiB } from '../../platform/text-file.js';

/** Stands for what only running the script would tell, alone or within text. No command holds it. */
export const hole = '\0';

export type Scope = Map<string, unknown>;

export class Closure {
  constructor(
    readonly node: FunctionNode,
    readonly scope: Scope,
  ) {}
}

const textOf = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : hole;

/** A few constants that each double the last would otherwise fill the memory. */
const joined = (parts: string[], glue = '') =>
  parts.reduce((size, part) => size + part.length + glue.length, 0) > MiB ? hole : parts.join(glue);

function memberOf(owner: unknown, key: string): unknown {
  const isData = Array.isArray(owner) || (isFields(owner) && !(owner instanceof Closure));
  return isData && Object.hasOwn(owner, key) ? Reflect.get(owner, key) : hole;
}

export function keyOf(key: AnyNode, computed: boolean, scope: Scope): string {
  return !computed && key.type === 'Identifier' ? key.name : textOf(valueOf(key, scope));
}

/** What an expression comes to, as far as its literals and the constants in scope say. */
export function valueOf(node: AnyNode | null | undefined, scope: Scope): unknown {
  const of = (inner?: AnyNode | null) => valueOf(inner, scope);
  const filled = (quasis: string[], slots: AnyNode[]) =>
    joined(quasis.flatMap((text, at) => (slots[at] ? [text, textOf(of(slots[at]))] : [text])));
  switch (node?.type) {
    case 'Literal':
      return node.regex || node.bigint ? hole : node.value;
    case 'Identifier':
      return scope.has(node.name) ? scope.get(node.name) : hole;
    case 'TemplateLiteral':
      return filled(
        node.quasis.map(({ value }) => value.cooked ?? hole),
        node.expressions,
      );
    case 'TaggedTemplateExpression': {
      const { tag, quasi } = node;
      if (tag.type !== 'MemberExpression' || keyOf(tag.property, tag.computed, scope) !== 'raw')
        return hole;
      return filled(
        quasi.quasis.map(({ value }) => value.raw),
        quasi.expressions,
      );
    }
    case 'BinaryExpression': {
      const sides = [of(node.left), of(node.right)];
      const isText = node.operator === '+' && sides.some((side) => typeof side === 'string');
      return isText ? joined(sides.map(textOf)) : hole;
    }
    case 'ArrayExpression':
      return node.elements.some((item) => item?.type === 'SpreadElement')
        ? hole
        : node.elements.map(of);
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((part): [string, unknown][] => {
          if (part.type === 'Property')
            return [[keyOf(part.key, part.computed, scope), of(part.value)]];
          const spread = of(part.argument);
          return isFields(spread) ? Object.entries(spread) : [];
        }),
      );
    case 'MemberExpression':
      return memberOf(of(node.object), keyOf(node.property, node.computed, scope));
    case 'CallExpression': {
      const { callee } = node;
      if (callee.type !== 'MemberExpression') return hole;
      if (keyOf(callee.property, callee.computed, scope) !== 'join') return hole;
      const [items, glue] = [of(callee.object), node.arguments[0]];
      return Array.isArray(items) ? joined(items.map(textOf), glue ? textOf(of(glue)) : ',') : hole;
    }
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
    case 'FunctionDeclaration':
      return new Closure(node, scope);
    default:
      return hole;
  }
}

/** The names that a declaration or a parameter gives to the parts of `value`. */
export function bindings(pattern: AnyNode | null, value: unknown): [string, unknown][] {
  switch (pattern?.type) {
    case 'Identifier':
      return [[pattern.name, value]];
    case 'AssignmentPattern':
      return bindings(pattern.left, value ?? valueOf(pattern.right, new Map()));
    case 'ArrayPattern':
      return pattern.elements.flatMap((item, at) => bindings(item, memberOf(value, String(at))));
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) =>
        part.type === 'Property'
          ? bindings(part.value, memberOf(value, keyOf(part.key, part.computed, new Map())))
          : bindings(part, hole),
      );
    case 'RestElement':
      return bindings(pattern.argument, hole);
    default:
      return [];
  }
}

const mutators = /^(push|pop|shift|unshift|splice|sort|reverse)$/;

/** The names whose first value cannot be trusted. */
export function changedNames(program: Program): Set<string> {
  const names = new Set<string>();
  function note(target: AnyNode): void {
    if (target.type === 'MemberExpression') note(target.object);
    for (const [name] of bindings(target, hole)) names.add(name);
  }
  full(program, (node) => {
    if (node.type === 'AssignmentExpression') note(node.left);
    if (node.type === 'UpdateExpression') note(node.argument);
    if (node.type !== 'MemberExpression') return;
    if (mutators.test(keyOf(node.property, node.computed, new Map()))) note(node.object);
  });
  return names;
}

/** Whether a value is plain data with no hole in it. No tool's arguments go deeper than this. */
export function isKnown(value: unknown, depth = 3): boolean {
  if (typeof value === 'string') return !value.includes(hole);
  if (typeof value !== 'object' || value === null) return true;
  return (
    depth > 0 &&
    !(value instanceof Closure) &&
    Object.values(value).every((part) => isKnown(part, depth - 1))
  );
}

/** Whether some filling of the holes in `pattern` gives `text`. */
export function couldBe(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split(hole);
  const last = rest.pop();
  if (last === undefined) return pattern === text;
  let at = first.length;
  for (const part of rest) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.startsWith(first) && text.slice(at).endsWith(last);
}
