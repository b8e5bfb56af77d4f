import { posix } from 'node:path';
import { forEachChild, parse, type Command, type Redirection, type SyntaxNode } from 'unbash';

interface Wrapper {
  /** The words that start it. */
  words: RegExp[];
  /** Its options that take the next word as their value. */
  valued?: RegExp;
  /** Its own operands, which stand before the command. */
  operands?: number;
  /** An option with which it runs no command. */
  unless?: RegExp;
}

const uvOptions =
  /^(-p|-w|--(with|with-editable|with-requirements|python|project|directory|group|extra|package|env-file|from))$/;

const wrappers: Wrapper[] = [
  { words: [/^env$/], valued: /^(-u|-C|--unset|--chdir)$/ },
  { words: [/^timeout$/], valued: /^(-s|-k|--signal|--kill-after)$/, operands: 1 },
  { words: [/^(nohup|setsid|time|exec|stdbuf)$/] },
  { words: [/^command$/], unless: /^-[vV]$/ },
  { words: [/^nice$/], valued: /^-n$/ },
  { words: [/^sudo$/], valued: /^-[ug]$/ },
  { words: [/^xargs$/], valued: /^-[InPLdas]$/ },
  { words: [/^uv$/, /^run$/], valued: uvOptions },
  { words: [/^uvx$/], valued: uvOptions },
  { words: [/^(poetry|pipenv|pdm|hatch|pipx)$/, /^run$/] },
  { words: [/^(npx|bunx)$/], valued: /^(-p|--package)$/ },
  { words: [/^(npm|pnpm|yarn|bundle)$/, /^(exec|dlx)$/], valued: /^(-p|--package)$/ },
];

function withoutPython(argv: string[]): string[] | undefined {
  for (let at = 1; argv[at]?.startsWith('-'); at += /^-[WX]$/.test(argv[at] ?? '') ? 2 : 1) {
    const module = /^-[a-bd-ln-zA-V]*m(.*)$/.exec(argv[at] ?? '')?.[1];
    if (module !== undefined) return [...(module ? [module] : []), ...argv.slice(at + 1)];
  }
  return undefined;
}

/** The command with one layer taken off, or undefined when it has none left. */
export function unwrap(argv: string[]): string[] | undefined {
  const [program = '', ...rest] = argv;
  if (program.includes('/')) return [posix.basename(program), ...rest];
  if (/^python[\d.]*$/.test(program)) return withoutPython(argv);

  const wrapper = wrappers.find(({ words }) =>
    words.every((word, at) => word.test(argv[at] ?? '')),
  );
  if (!wrapper) return undefined;
  let at = wrapper.words.length;
  for (let word = argv[at]; word && /^(-|\w+=)/.test(word); word = argv[at]) {
    if (wrapper.unless?.test(word)) return undefined;
    at += wrapper.valued?.test(word) ? 2 : 1;
  }
  const inner = argv.slice(at + (wrapper.operands ?? 0));
  return inner.length ? inner : undefined;
}

/** The shell text that `bash -c`, `eval` or a shell fed a here-document would run. */
export function innerScript([program = '', ...args]: string[], input?: string): string | undefined {
  if (program === 'eval') return args.join(' ');
  if (!/^(ba|z|da|k)?sh$/.test(program)) return undefined;
  const flag = args.findIndex((arg) => /^-[a-zA-Z]*c[a-zA-Z]*$/.test(arg));
  if (flag >= 0) return args.slice(flag + 1).find((arg) => !arg.startsWith('-'));
  return args.every((arg) => arg.startsWith('-')) ? input : undefined;
}

const languages = /^(python[\d.]*|pypy[\d.]*|node|nodejs|tsx|ts-node|ruby|perl|php|lua|Rscript)$/;
const databases = /^(sqlite3|psql|mysql|mariadb|duckdb)$/;

const valued = /^(-[WXI]|--(input-type|require|import|loader))$/;
const inlineProgram = /^(-[ce]|--(eval|print)(=.*)?)$/s;

/** Whether a command runs its standard input. One that names a program takes the input as data. */
export function runsInput([program = '', ...args]: string[]): boolean {
  if (databases.test(program)) return true;
  if (!languages.test(program)) return false;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (arg === '-' || arg === '/dev/stdin') return true;
    if (!arg.startsWith('-') || inlineProgram.test(arg)) return false;
    if (valued.test(arg)) at++;
  }
  return true;
}

export interface SimpleCommand {
  /** As typed. */
  text: string;
  /** Its words without quotes, then again with each wrapper removed. The last is the innermost. */
  layers: string[][];
  assignments: { name: string; value: string }[];
  /** The files that its output is redirected to. */
  redirects: string[];
  /** The files that its input comes from. */
  inputs: string[];
  /** The subshells and substitutions that it stands in, each by a number, the outermost first. */
  subshells: number[];
  /** The commands of the script that it hands to another shell. */
  inner: SimpleCommand[];
  /** The here-document that it runs in another language. */
  program?: string;
}

function outputFiles(redirects: readonly Redirection[]): string[] {
  return redirects.flatMap((redirect) => {
    if (redirect.type !== 'Redirect' || !redirect.target) return [];
    const { operator, target } = redirect;
    const isDescriptor = operator === '>&' && /^(\d+-?|-)$/.test(target.value);
    const isProcess = /^[<>]\(/.test(target.text);
    return operator.includes('>') && !isDescriptor && !isProcess ? [target.value] : [];
  });
}

const inputFiles = (redirects: readonly Redirection[]): string[] =>
  redirects.flatMap((redirect) =>
    redirect.type === 'Redirect' && redirect.operator === '<' ? (redirect.target?.value ?? []) : [],
  );

function hereText({ redirects }: Command): string | undefined {
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') return redirect.body.text;
    if (redirect.type === 'HereString') return redirect.target?.value;
  }
  return undefined;
}

/** What `cat <<END |` hands to the next command. */
function passedOn(node: SyntaxNode | undefined): string | undefined {
  if (node?.type !== 'Command' || node.name?.value !== 'cat' || node.args.length) return undefined;
  return outputFiles(node.redirects).length ? undefined : hereText(node);
}

/** No agent nests this deep, and text that does must not exhaust the stack. */
const deepest = 16;

const forking = new Set<SyntaxNode['type']>([
  'Subshell',
  'CommandExpansion',
  'ProcessSubstitution',
]);

function describe(
  node: Command,
  source: string,
  depth: number,
  piped?: string,
): Omit<SimpleCommand, 'subshells'> {
  const words = node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
  const layers: string[][] = [];
  let argv = node.name && [node.name.value, ...words];
  for (; argv && layers.length < deepest; argv = unwrap(argv)) layers.push(argv);

  const input = hereText(node) ?? piped;
  const innermost = layers.at(-1) ?? [];
  const script = depth < deepest ? innerScript(innermost, input) : undefined;
  return {
    text: source.slice(node.pos, node.end),
    layers,
    assignments: [...node.prefix, ...node.args].flatMap((part) =>
      part.type === 'Assignment' && part.value.type === 'Word'
        ? [{ name: part.name, value: part.value.value }]
        : [],
    ),
    redirects: outputFiles(node.redirects),
    inputs: inputFiles(node.redirects),
    inner: script === undefined ? [] : splitCommands(script, depth + 1),
    program: input && runsInput(innermost) ? input : undefined,
  };
}

/** The simple commands in shell text, in pipelines, lists, loops and substitutions alike. */
export function splitCommands(text: string, depth = 0): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const piped = new Map<SyntaxNode, string | undefined>();
  let forks = 0;
  function visit(node: SyntaxNode, source: string, scripts: number, around: number[]): void {
    const isScript = node.type === 'Script';
    const own = isScript ? (node.source ?? source) : source;
    if (scripts > deepest) return;
    const subshells = forking.has(node.type) ? [...around, ++forks] : around;
    if (node.type === 'Pipeline')
      node.commands.forEach((stage, at) => piped.set(stage, passedOn(node.commands[at - 1])));
    forEachChild(node, (child) => visit(child, own, scripts + Number(isScript), subshells));
    if (node.type === 'Command')
      commands.push({ ...describe(node, own, depth, piped.get(node)), subshells });
    if (node.type === 'Redirected') {
      const files = { redirects: outputFiles(node.redirects), inputs: inputFiles(node.redirects) };
      commands.push({ text: '', layers: [], assignments: [], ...files, subshells, inner: [] });
    }
  }
  visit(parse(text), text, 0, []);
  return commands;
}

/**
 * The text of each command that matches, or of its program if the match is there. A wrapper and the
 * command inside it count as one.
 */
export function matchingCommands(commands: SimpleCommand[], pattern: RegExp): string[] {
  return commands.flatMap(({ text, layers, inner, program }) => {
    const within = matchingCommands(inner, pattern);
    if (within.length) return within;
    const spellings = [text, ...layers.map((argv) => argv.join(' '))];
    if (text && spellings.some((spelling) => pattern.test(spelling))) return [text];
    // The program follows its command, as it would after `-c`, so one pattern serves both.
    return program && spellings.some((spelling) => pattern.test(`${spelling} ${program}`))
      ? [program.trim()]
      : [];
  });
}
