// In Codex's code mode, the model writes a script that calls tools, such as
// `await tools.exec_command({ cmd: 'ls' })`. Codex logs the script but not its calls. This file
// finds the calls from the script's syntax, and never runs it.

import { parse, type AnyNode, type CallExpression, type Program } from 'acorn';
import { recursive, type RecursiveVisitors } from 'acorn-walk';
import { asFields, type Fields } from '../../../platform/json-lines.js';
import {
  Closure,
  evaluate,
  findMemberName,
  findMutatedNames,
  listBindings,
  unknownValue,
  type Scope,
} from './script-values.js';

/** A use of a tool that the model asked for. The logs decide whether it really happened. */
export interface PlannedCall {
  tool: string;
  /** The arguments, which may have unknown parts. Free text, such as a patch, is under `input`. */
  input: Fields;
  /** True when only an error can keep the script from reaching this call. */
  isCertain: boolean;
  /** True when the call may happen any number of times, as in a `while` loop. */
  canRepeat: boolean;
  /** The position in the source at which the script reaches this call. */
  offset: number;
}

interface ScriptAnalysis {
  calls: PlannedCall[];
  /** How many of the first printed blocks are bare output, as from `text(result.output)`. */
  bareOutputs: number;
}

/** A script that cannot be followed is taken to run any number of unknown commands. */
export function analyseScript(source: string): ScriptAnalysis {
  try {
    return followProgram(parse(source, { ecmaVersion: 'latest', sourceType: 'module' }));
  } catch {
    return { calls: [createUnknownCommand(0)], bareOutputs: 0 };
  }
}

function createUnknownCommand(offset: number): PlannedCall {
  const input = { cmd: unknownValue, workdir: unknownValue };
  return { tool: 'exec_command', input, isCertain: false, canRepeat: true, offset };
}

/** What is known at one point of the walk through the script. */
interface WalkState {
  scope: Scope;
  isCertain: boolean;
  canRepeat: boolean;
  /** The functions that are being followed. */
  callStack: AnyNode[];
  /** The position at which the outermost of those functions was called. */
  offset?: number;
}

type OptionalNode = AnyNode | null | undefined;

const inBranch = (state: WalkState): WalkState => ({ ...state, isCertain: false });
const inLoop = (state: WalkState): WalkState => ({ ...state, isCertain: false, canRepeat: true });

const maxBodiesFollowed = 5000;

function followProgram(program: Program): ScriptAnalysis {
  const analysis: ScriptAnalysis = { calls: [], bareOutputs: Infinity };
  const mutatedNames = findMutatedNames(program);
  let mayHaveExited = false;
  let bodiesFollowed = 0;
  let bareOutputsSoFar = 0;

  function walk(node: OptionalNode, state: WalkState): void {
    if (node) recursive(node, state, visitors);
  }

  function bind(pattern: AnyNode | null, value: unknown, scope: Scope): void {
    for (const [name, part] of listBindings(pattern, value)) {
      scope.set(name, mutatedNames.has(name) ? unknownValue : part);
    }
  }

  /** Walks the body of a function or a loop, with its parameters bound to `values`. */
  function walkBody(body: AnyNode, params: AnyNode[], values: unknown[], state: WalkState): void {
    if (++bodiesFollowed > maxBodiesFollowed) throw new RangeError('The script is too long.');
    const scope = new Map(state.scope);
    for (const [index, param] of params.entries()) bind(param, values[index], scope);
    walk(body, { ...state, scope });
  }

  /** A recursive call is followed once, and treated as a loop. */
  function walkFunction({ node, scope }: Closure, values: unknown[], state: WalkState): void {
    const depth = state.callStack.filter((caller) => caller === node).length;
    if (depth > 1) return;
    const mayHaveExitedBefore = mayHaveExited;
    const callStack = [...state.callStack, node as AnyNode];
    const inner = depth ? inLoop(state) : state;
    walkBody(node.body, node.params, values, { ...inner, scope, callStack });
    mayHaveExited = mayHaveExitedBefore;
  }

  function walkBlock({ body }: { body: AnyNode[] }, state: WalkState): void {
    const scope = new Map(state.scope);
    for (const node of body) {
      if (node.type === 'FunctionDeclaration') bind(node.id, evaluate(node, scope), scope);
    }
    for (const node of body) walk(node, { ...state, scope });
  }

  function walkBranches(test: AnyNode, branches: OptionalNode[], state: WalkState): void {
    walk(test, state);
    for (const branch of branches) walk(branch, inBranch(state));
  }

  function walkLoop(parts: OptionalNode[], state: WalkState): void {
    for (const part of parts) walk(part, inLoop(state));
  }

  function walkExit(argument: OptionalNode, state: WalkState): void {
    walk(argument, state);
    mayHaveExited = true;
  }

  function walkCall({ callee, arguments: args, start }: CallExpression, outer: WalkState): void {
    const { scope, offset = start } = outer;
    const state = { ...outer, offset };
    const owner = callee.type === 'MemberExpression' ? callee.object : undefined;
    const method = findMemberName(callee, scope);
    const isTool =
      owner?.type === 'Identifier' && owner.name === 'tools' && !method.includes(unknownValue);
    for (const part of isTool ? args : [callee, ...args]) walk(part, outer);
    const values = args.map((arg) => evaluate(arg, scope));
    if (isTool) {
      const input = typeof values[0] === 'string' ? { input: values[0] } : asFields(values[0]);
      const isCertain = state.isCertain && !mayHaveExited;
      analysis.calls.push({ tool: method, input, isCertain, canRepeat: state.canRepeat, offset });
      return;
    }

    const name = callee.type === 'Identifier' ? callee.name : '';
    if (name === 'exit') mayHaveExited = true;
    if (name === 'text') {
      if (findMemberName(args[0], scope) === 'output') bareOutputsSoFar += Number(state.isCertain);
      else analysis.bareOutputs = Math.min(analysis.bareOutputs, bareOutputsSoFar);
    }
    const target = evaluate(callee, scope);
    if (target instanceof Closure) {
      walkFunction(target, values, state);
      return;
    }
    // A callback runs once for each item of a known array, and otherwise any number of times.
    const items = /^(map|flatMap|forEach)$/.test(method) && evaluate(owner, scope);
    for (const callback of values.filter((value) => value instanceof Closure)) {
      if (Array.isArray(items)) {
        for (const [index, item] of items.entries()) walkFunction(callback, [item, index], state);
      } else {
        const unknownValues = callback.node.params.map(() => unknownValue);
        walkFunction(callback, unknownValues, inLoop(state));
      }
    }
  }

  const visitors: RecursiveVisitors<WalkState> = {
    Program: walkBlock,
    BlockStatement: walkBlock,
    CallExpression: walkCall,
    // A function is followed where it is called or passed on, not where it is written.
    Function: () => undefined,
    VariableDeclarator({ id, init }, state) {
      walk(init, state);
      bind(id, evaluate(init, state.scope), state.scope);
    },
    IfStatement: (node, state) => walkBranches(node.test, [node.consequent, node.alternate], state),
    ConditionalExpression: (node, state) =>
      walkBranches(node.test, [node.consequent, node.alternate], state),
    LogicalExpression: (node, state) => walkBranches(node.left, [node.right], state),
    SwitchStatement: (node, state) => walkBranches(node.discriminant, node.cases, state),
    CatchClause: (node, state) => walk(node.body, inBranch(state)),
    ForStatement: (node, state) => walkLoop([node.init, node.test, node.body, node.update], state),
    ForInStatement: (node, state) => walkLoop([node.left, node.body], state),
    WhileStatement: (node, state) => walkLoop([node.test, node.body], state),
    DoWhileStatement: (node, state) => walkLoop([node.body, node.test], state),
    ForOfStatement({ left, right, body }, state) {
      walk(right, state);
      const items = evaluate(right, state.scope);
      const params =
        left.type === 'VariableDeclaration' ? left.declarations.map(({ id }) => id) : [];
      if (Array.isArray(items)) for (const item of items) walkBody(body, params, [item], state);
      else walkBody(body, params, [unknownValue], inLoop(state));
    },
    ReturnStatement: (node, state) => walkExit(node.argument, state),
    ThrowStatement: (node, state) => walkExit(node.argument, state),
    BreakStatement: (_, state) => walkExit(null, state),
    ContinueStatement: (_, state) => walkExit(null, state),
    Identifier({ name, start }) {
      // Once `tools` is stored or passed on, the script could run anything through it.
      if (name === 'tools') analysis.calls.push(createUnknownCommand(start));
    },
  };
  walk(program, { scope: new Map(), isCertain: true, canRepeat: false, callStack: [] });
  return analysis;
}
