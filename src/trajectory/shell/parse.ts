// Splits shell text into simple commands, and sees through wrappers like `timeout` and `bash -c`.

import { posix } from 'node:path';
import {
  forEachChild,
  parse,
  type Command,
  type Redirection,
  type SyntaxNode,
  type Word,
} from 'unbash';

export interface SimpleCommand {
  /** The command as it was typed. */
  text: string;
  /**
   * The command's words, and then the words again after each wrapper is removed. `nice npx jest`
   * has three layers, of which the last is `['jest']`.
   */
  layers: string[][];
  assignments: { name: string; value: string }[];
  /** The files that the output is redirected to. */
  redirects: string[];
  /** The files that the input comes from. */
  inputs: string[];
  /** Numbers that identify the subshells and substitutions around the command, outermost first. */
  subshells: number[];
  /** The commands of the script that this command hands to another shell. */
  inner: SimpleCommand[];
  /** The loops, cases and functions around the command, outermost first. */
  blocks: Block[];
  /** The here-document or here-string that the command is given. */
  input?: string;
  /** The here-document that this command runs in another language, as in `python3 - <<END`. */
  program?: string;
}

export type Block =
  | { type: 'for'; name: string; words: string[] }
  /** Any other loop. `header` is its text before the body. */
  | { type: 'loop'; header: string }
  /** `choices` has the patterns of each of the case's items, and `index` says which item this is. */
  | { type: 'case'; subject: string; choices: string[][]; index: number }
  | { type: 'function'; name: string; body: string };

/** Describes the block that a node puts one of its children in, if any. */
function findBlock(node: SyntaxNode, child: SyntaxNode, source: string): Block | undefined {
  const listValues = (words: readonly Word[] = []) => words.map(({ value }) => value);
  if (node.type === 'Case' && child.type === 'CaseItem') {
    const choices = node.items.map(({ pattern }) => listValues(pattern));
    return { type: 'case', subject: node.word.value, choices, index: node.items.indexOf(child) };
  }
  if (node.type === 'While' || (node.type === 'ArithmeticFor' && child === node.body)) {
    return { type: 'loop', header: source.slice(node.pos, node.body.pos) };
  }
  if (node.type === 'For' && child === node.body) {
    return { type: 'for', name: node.name.value, words: listValues(node.wordlist) };
  }
  if (node.type !== 'Function' || child !== node.body) return undefined;
  return { type: 'function', name: node.name.value, body: source.slice(child.pos, child.end) };
}

/** No agent nests commands this deeply. The limit keeps hostile text from exhausting the stack. */
const maxDepth = 16;

const subshellTypes = new Set(['Subshell', 'CommandExpansion', 'ProcessSubstitution']);

/** Lists the simple commands in shell text, also those in pipelines, loops and substitutions. */
export function splitCommands(text: string, depth = 0, outerBlocks: Block[] = []): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const pipedTexts = new Map<SyntaxNode, string | undefined>();
  let subshellCount = 0;

  function visit(
    node: SyntaxNode,
    outerSource: string,
    nesting: number,
    outer: number[],
    blocks: Block[],
  ): void {
    if (nesting > maxDepth) return;
    const isScript = node.type === 'Script';
    const source = isScript ? (node.source ?? outerSource) : outerSource;
    const subshells = subshellTypes.has(node.type) ? [...outer, ++subshellCount] : outer;
    if (node.type === 'Pipeline') {
      for (const [index, stage] of node.commands.entries()) {
        pipedTexts.set(stage, findPipedText(node.commands[index - 1]));
      }
    }
    forEachChild(node, (child) => {
      const block = findBlock(node, child, source);
      visit(
        child,
        source,
        nesting + Number(isScript),
        subshells,
        block ? [...blocks, block] : blocks,
      );
    });
    if (node.type === 'Command') {
      commands.push({
        ...readCommand(node, source, depth, blocks, pipedTexts.get(node)),
        subshells,
      });
    } else if (node.type === 'Redirected') {
      // The redirections of a group, as in `{ a; b; } >out`, form a command without words.
      const files = listRedirectedFiles(node.redirects);
      commands.push({
        text: '',
        layers: [],
        assignments: [],
        ...files,
        subshells,
        blocks,
        inner: [],
      });
    }
  }

  visit(parse(text), text, 0, [], outerBlocks);
  return commands;
}

/**
 * Returns the text of each command that matches, or its here-document if the match is there. A
 * wrapper and the command inside it count as one match.
 */
export function findMatchingCommands(commands: SimpleCommand[], pattern: RegExp): string[] {
  return commands.flatMap(({ text, layers, inner, program }) => {
    const innerMatches = findMatchingCommands(inner, pattern);
    if (innerMatches.length) return innerMatches;
    const spellings = [text, ...layers.map((argv) => argv.join(' '))];
    if (text && spellings.some((spelling) => pattern.test(spelling))) return [text];
    // The here-document is put after its command, so a pattern for `python -c …` also matches it.
    return program && spellings.some((spelling) => pattern.test(`${spelling} ${program}`))
      ? [program.trim()]
      : [];
  });
}

/** Lists a command's words, and then the words again after each wrapper is removed. */
export function listLayers(words: string[]): string[][] {
  const layers: string[][] = [];
  let argv: string[] | undefined = words;
  while (argv && layers.length < maxDepth) {
    layers.push(argv);
    argv = removeWrapper(argv);
  }
  return layers;
}

function readCommand(
  node: Command,
  source: string,
  depth: number,
  blocks: Block[],
  pipedText?: string,
) {
  const words = node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
  const layers = node.name ? listLayers([node.name.value, ...words]) : [];

  const input = findHereText(node) ?? pipedText;
  const innermost = layers.at(-1) ?? [];
  const script = depth < maxDepth ? findInnerScript(innermost, input) : undefined;
  return {
    text: source.slice(node.pos, node.end),
    layers,
    assignments: [...node.prefix, ...node.args].flatMap((part) =>
      part.type === 'Assignment' && part.value.type === 'Word'
        ? [{ name: part.name, value: part.value.value }]
        : [],
    ),
    ...listRedirectedFiles(node.redirects),
    inner: script === undefined ? [] : splitCommands(script, depth + 1, blocks),
    blocks,
    input,
    program: input && isInputAProgram(innermost) ? input : undefined,
  };
}

function listRedirectedFiles(redirections: readonly Redirection[]) {
  const files: Pick<SimpleCommand, 'redirects' | 'inputs'> = { redirects: [], inputs: [] };
  for (const redirection of redirections) {
    if (redirection.type !== 'Redirect' || !redirection.target) continue;
    const { operator, target } = redirection;
    const isDescriptor = operator === '>&' && /^(\d+-?|-)$/.test(target.value);
    const isProcess = /^[<>]\(/.test(target.text);
    if (operator.includes('>') && !isDescriptor && !isProcess) files.redirects.push(target.value);
    if (operator === '<') files.inputs.push(target.value);
  }
  return files;
}

function findHereText({ redirects }: Command): string | undefined {
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') return redirect.body.text;
    if (redirect.type === 'HereString') return redirect.target?.value;
  }
  return undefined;
}

/** Returns the text that `cat <<END |` hands to the next command. */
function findPipedText(node: SyntaxNode | undefined): string | undefined {
  if (node?.type !== 'Command' || node.name?.value !== 'cat' || node.args.length) return undefined;
  return listRedirectedFiles(node.redirects).redirects.length ? undefined : findHereText(node);
}

/** A program that runs the command in its arguments. */
interface Wrapper {
  /** The words that start the wrapper, such as `uv` and `run`. */
  words: RegExp[];
  /** The options that take the next word as their value. */
  optionWithValue?: RegExp;
  /** How many operands stand before the command, such as the duration of `timeout`. */
  operands?: number;
  /** An option with which the wrapper runs nothing, as in `command -v`. */
  lookupOption?: RegExp;
}

const uvOptions =
  /^(-p|-w|--(with|with-editable|with-requirements|python|project|directory|group|extra|package|env-file|from))$/;

const wrappers: Wrapper[] = [
  { words: [/^env$/], optionWithValue: /^(-u|-C|--unset|--chdir)$/ },
  { words: [/^timeout$/], optionWithValue: /^(-s|-k|--signal|--kill-after)$/, operands: 1 },
  { words: [/^(nohup|setsid|time|exec|stdbuf)$/] },
  { words: [/^command$/], lookupOption: /^-[vV]$/ },
  { words: [/^nice$/], optionWithValue: /^-n$/ },
  { words: [/^sudo$/], optionWithValue: /^-[ug]$/ },
  { words: [/^xargs$/], optionWithValue: /^-[InPLdas]$/ },
  { words: [/^uv$/, /^run$/], optionWithValue: uvOptions },
  { words: [/^uvx$/], optionWithValue: uvOptions },
  { words: [/^(poetry|pipenv|pdm|hatch|pipx)$/, /^run$/] },
  { words: [/^(npx|bunx)$/], optionWithValue: /^(-p|--package)$/ },
  { words: [/^(npm|pnpm|yarn|bundle)$/, /^(exec|dlx)$/], optionWithValue: /^(-p|--package)$/ },
];

/** Removes the program's folder or the outermost wrapper. Returns undefined if there is neither. */
function removeWrapper(argv: string[]): string[] | undefined {
  const [program = '', ...args] = argv;
  if (program.includes('/')) return [posix.basename(program), ...args];
  if (/^python[\d.]*$/.test(program)) return findPythonModule(args);

  const wrapper = wrappers.find(({ words }) =>
    words.every((word, index) => word.test(argv[index] ?? '')),
  );
  if (!wrapper) return undefined;
  let index = wrapper.words.length;
  for (let word = argv[index]; word && /^(-|\w+=)/.test(word); word = argv[index]) {
    if (wrapper.lookupOption?.test(word)) return undefined;
    index += wrapper.optionWithValue?.test(word) ? 2 : 1;
  }
  const inner = argv.slice(index + (wrapper.operands ?? 0));
  return inner.length ? inner : undefined;
}

/** Turns Python's arguments `-W error -m pytest -q` into `pytest -q`. */
function findPythonModule(args: string[]): string[] | undefined {
  for (let index = 0; args[index]?.startsWith('-'); index++) {
    const option = args[index] ?? '';
    const attachedName = /^-[a-bd-ln-zA-V]*m(.*)$/.exec(option)?.[1];
    if (attachedName) return [attachedName, ...args.slice(index + 1)];
    if (attachedName === '') return args.slice(index + 1);
    if (/^-[WX]$/.test(option)) index++;
  }
  return undefined;
}

/** Returns the shell text that `bash -c`, `eval` or a shell with a here-document would run. */
function findInnerScript([program = '', ...args]: string[], input?: string): string | undefined {
  if (program === 'eval') return args.join(' ');
  if (!/^(ba|z|da|k)?sh$/.test(program)) return undefined;
  const flag = args.findIndex((arg) => /^-[a-zA-Z]*c[a-zA-Z]*$/.test(arg));
  if (flag >= 0) return args.slice(flag + 1).find((arg) => !arg.startsWith('-'));
  return args.every((arg) => arg.startsWith('-')) ? input : undefined;
}

const interpreters =
  /^(python[\d.]*|pypy[\d.]*|node|nodejs|tsx|ts-node|ruby|perl|php|lua|Rscript)$/;
const databaseClients = /^(sqlite3|psql|mysql|mariadb|duckdb)$/;

/** `python3 -` runs its standard input, whereas `python3 save.py` takes the input as data. */
function isInputAProgram([program = '', ...args]: string[]): boolean {
  if (databaseClients.test(program)) return true;
  if (!interpreters.test(program)) return false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (arg === '-' || arg === '/dev/stdin') return true;
    if (!arg.startsWith('-') || /^(-[ce]|--(eval|print)(=.*)?)$/s.test(arg)) return false;
    if (/^(-[WXI]|--(input-type|require|import|loader))$/.test(arg)) index++;
  }
  return true;
}
