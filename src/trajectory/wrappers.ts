import { posix } from 'node:path';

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
