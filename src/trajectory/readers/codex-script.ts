import { parse, type AnyNode, type Program } from 'acorn';
import { recursive, type RecursiveVisitors } from 'acorn-walk';
import { asFields, type Fields } from '../../platform/json-lines.js';
import {
  bindings,
  changedNames,
  Closure,
  hole,
  keyOf,
  valueOf,
  type Scope,
} from './codex-values.js';

/** A use of a tool that the model asked for. Whether it happened is for the logs to say. */
export interface Action {
  tool: string;
  /** May hold holes. Free text, such as a patch, is under `input`. */
  input: Fields;
  /** Nothing but an error can keep the script from reaching it. */
  sure: boolean;
  /** It may happen any number of times. */
  repeats: boolean;
  /** Where in the source the script comes to it. */
  offset: number;
}

export interface Script {
  actions: Action[];
  /** How many of the first blocks that it prints are the `output` of a result, as it is. */
  echoes: number;
}

interface Place {
  scope: Scope;
  sure: boolean;
  repeats: boolean;
  /** The functions being followed, and where the outermost was called. */
  callers: AnyNode[];
  offset?: number;
}

const anyCommand = (offset: number): Action => ({
  tool: 'exec_command',
  input: { cmd: hole, workdir: hole },
  sure: false,
  repeats: true,
  offset,
});

const mostCalls = 5000;

function follow(program: Program): Script {
  const script: Script = { actions: [], echoes: Infinity };
  const changed = changedNames(program);
  let [mayHaveLeft, calls, echoed] = [false, 0, 0];

  const walk = (node: AnyNode | null | undefined, place: Place) => {
    if (node) recursive(node, place, visitors);
  };
  const maybe = (place: Place): Place => ({ ...place, sure: false });
  const often = (place: Place): Place => ({ ...place, sure: false, repeats: true });

  function bind(pattern: AnyNode | null, value: unknown, scope: Scope): void {
    for (const [name, part] of bindings(pattern, value))
      scope.set(name, changed.has(name) ? hole : part);
  }

  function enter(body: AnyNode, names: AnyNode[], values: unknown[], place: Place): void {
    if (++calls > mostCalls) throw new RangeError('The script is too long to follow.');
    const scope = new Map(place.scope);
    for (const [at, name] of names.entries()) bind(name, values[at], scope);
    walk(body, { ...place, scope });
  }

  function invoke({ node, scope }: Closure, values: unknown[], place: Place): void {
    const depth = place.callers.filter((caller) => caller === node).length;
    if (depth > 1) return;
    const before = mayHaveLeft;
    const inside = { ...(depth ? often(place) : place), scope };
    enter(node.body, node.params, values, {
      ...inside,
      callers: [...place.callers, node as AnyNode],
    });
    mayHaveLeft = before;
  }

  function act(tool: string, given: unknown, offset: number, { sure, repeats }: Place): void {
    const input = typeof given === 'string' ? { input: given } : asFields(given);
    script.actions.push({ tool, input, sure: sure && !mayHaveLeft, repeats, offset });
  }

  function block(node: { body: AnyNode[] }, place: Place): void {
    const scope = new Map(place.scope);
    for (const part of node.body)
      if (part.type === 'FunctionDeclaration') bind(part.id, valueOf(part, scope), scope);
    for (const part of node.body) walk(part, { ...place, scope });
  }

  const branches = (first: AnyNode, others: (AnyNode | null | undefined)[], place: Place) => {
    walk(first, place);
    for (const other of others) walk(other, maybe(place));
  };
  const loop = (parts: (AnyNode | null | undefined)[], place: Place) => {
    for (const part of parts) walk(part, often(place));
  };
  const leave = (argument: AnyNode | null | undefined, place: Place) => {
    walk(argument, place);
    mayHaveLeft = true;
  };

  const visitors: RecursiveVisitors<Place> = {
    Program: block,
    BlockStatement: block,
    // A function is followed where it is called or handed over, not where it is written.
    Function: () => undefined,
    VariableDeclarator({ id, init }, place) {
      walk(init, place);
      bind(id, valueOf(init, place.scope), place.scope);
    },
    IfStatement: (node, place) => branches(node.test, [node.consequent, node.alternate], place),
    ConditionalExpression: (node, place) =>
      branches(node.test, [node.consequent, node.alternate], place),
    LogicalExpression: (node, place) => branches(node.left, [node.right], place),
    SwitchStatement: (node, place) => branches(node.discriminant, node.cases, place),
    CatchClause: (node, place) => walk(node.body, maybe(place)),
    ForStatement: (node, place) => loop([node.init, node.test, node.body, node.update], place),
    ForInStatement: (node, place) => loop([node.left, node.body], place),
    WhileStatement: (node, place) => loop([node.test, node.body], place),
    DoWhileStatement: (node, place) => loop([node.body, node.test], place),
    ForOfStatement({ left, right, body }, place) {
      walk(right, place);
      const items = valueOf(right, place.scope);
      const names =
        left.type === 'VariableDeclaration' ? left.declarations.map(({ id }) => id) : [];
      if (Array.isArray(items)) for (const item of items) enter(body, names, [item], place);
      else enter(body, names, [hole], often(place));
    },
    ReturnStatement: (node, place) => leave(node.argument, place),
    ThrowStatement: (node, place) => leave(node.argument, place),
    BreakStatement: (_, place) => leave(null, place),
    ContinueStatement: (_, place) => leave(null, place),
    Identifier({ name, start }) {
      // Under another name, `tools` could run anything.
      if (name === 'tools') script.actions.push(anyCommand(start));
    },
    CallExpression({ callee, arguments: given, start }, outer) {
      const { scope, offset = start } = outer;
      const place = { ...outer, offset };
      const member = callee.type === 'MemberExpression' ? callee : undefined;
      const method = member ? keyOf(member.property, member.computed, scope) : '';
      const isTool = member?.object.type === 'Identifier' && member.object.name === 'tools';
      const isKnownTool = isTool && !method.includes(hole);
      for (const part of isKnownTool ? given : [callee, ...given]) walk(part, outer);
      const values = given.map((part) => valueOf(part, scope));
      if (isKnownTool) act(method, values[0], offset, place);

      const name = callee.type === 'Identifier' ? callee.name : '';
      if (name === 'exit') mayHaveLeft = true;
      if (name === 'text' && isOutput(given[0], scope)) echoed += Number(place.sure);
      else if (name === 'text') script.echoes = Math.min(script.echoes, echoed);
      const called = valueOf(callee, scope);
      if (called instanceof Closure) invoke(called, values, place);
      if (called instanceof Closure || isKnownTool) return;
      const items = /^(map|flatMap|forEach)$/.test(method) && valueOf(member?.object, scope);
      for (const callback of values.filter((value) => value instanceof Closure)) {
        if (Array.isArray(items)) items.forEach((item, at) => invoke(callback, [item, at], place));
        else
          invoke(
            callback,
            callback.node.params.map(() => hole),
            often(place),
          );
      }
    },
  };
  walk(program, { scope: new Map(), sure: true, repeats: false, callers: [] });
  return script;
}

const isOutput = (node: AnyNode | undefined, scope: Scope) =>
  node?.type === 'MemberExpression' && keyOf(node.property, node.computed, scope) === 'output';

/** What a cell of code mode asks of the tools, read from its syntax. Nothing in it is run. */
export function readScript(source: string): Script {
  try {
    return follow(parse(source, { ecmaVersion: 'latest', sourceType: 'module' }));
  } catch {
    return { actions: [anyCommand(0)], echoes: 0 };
  }
}
