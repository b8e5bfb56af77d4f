import { posix } from 'node:path';

/** Splits arguments into operands and the values of the options that take one. */
export function readArguments(args: string[], valued: string[] = []) {
  const operands: string[] = [];
  const values: { option: string; value: string }[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    const [, long, attached] = /^(--[\w-]+)=(.*)$/s.exec(arg) ?? [];
    const isBundle = /^-[a-zA-Z]{2,}$/.test(arg) && !valued.includes(arg);
    const option = isBundle ? `-${arg.slice(-1)}` : arg;
    if (arg === '--') {
      operands.push(...args.slice(at + 1));
      break;
    }
    if (long) values.push({ option: long, value: attached ?? '' });
    else if (valued.includes(option)) values.push({ option, value: args[++at] ?? '' });
    else if (!arg.startsWith('-') || arg === '-') operands.push(arg);
  }
  const valuesOf = (...options: string[]) =>
    values.filter(({ option }) => options.includes(option)).map(({ value }) => value);
  return { operands, valuesOf };
}

const testing =
  /^(\S*\/)?(pytest|tox|nox|unittest|jest|vitest|mocha|rspec|ctest|node .*--test|(go|cargo|mvn|gradlew?|dotnet|swift|deno) test|(npm|pnpm|yarn|bun|mise|just|task)( run)? test|make (test|check)|(ba)?sh \S*tests?\b)/;
const linting =
  /^(\S*\/)?(ruff|flake8|pylint|mypy|pyright|black|eslint|prettier|tsc|gofmt|go vet|golangci-lint|cargo (clippy|fmt)|pre-commit|(npm|pnpm|yarn|bun|mise|just|task|make)( run)? (lint|typecheck))/;

/** Whether a command, without its wrappers, runs tests or a lint or type check. */
export function classifyCheck(argv: string[]): 'test' | 'lint' | undefined {
  const text = argv.join(' ');
  if (testing.test(text)) return 'test';
  return linting.test(text) ? 'lint' : undefined;
}

type Targets = (args: string[]) => string[];

const operands =
  (...valued: string[]): Targets =>
  (args) =>
    readArguments(args, valued).operands;

const option =
  (...names: string[]): Targets =>
  (args) =>
    readArguments(args, names).valuesOf(...names);

function copies(sources: string[], folder?: string): string[] {
  const target = folder ?? sources.pop();
  if (target === undefined || !sources.length) return [];
  const isFolder = folder ?? (sources.length > 1 || /(\/|^(\.\.?|~|(\/var)?\/tmp))$/.test(target));
  return isFolder ? sources.map((source) => `${target}/${posix.basename(source)}`) : [target];
}

const copied: Targets = (args) => {
  const into = ['-t', '--target-directory'];
  const { operands: sources, valuesOf } = readArguments(args, [...into, '-m', '-S']);
  return copies(sources, valuesOf(...into)[0]);
};

const editedInPlace: Targets = (args) => {
  const flag = args.map((arg) => /^(?:-[Enprsuwlz0]*i|--in-place=?)(.*)$/.exec(arg)).find(Boolean);
  if (!flag) return [];
  const scripts = ['-e', '-f', '--expression', '--file'];
  const { operands: words, valuesOf } = readArguments(args.filter(Boolean), scripts);
  const files = valuesOf(...scripts).length ? words : words.slice(1);
  return [...files, ...(flag[1] ? files.map((file) => `${file}${flag[1] ?? ''}`) : [])];
};

const archived: Targets = ([first = '', ...rest]) => {
  const args = [first.startsWith('-') ? first : `-${first}`, ...rest];
  const creates = args.some((arg) => /^(-[a-zA-Z]*[cru][a-zA-Z]*|--create)$/.test(arg));
  if (!creates) return [];
  // In a bundle such as "cfz", the archive is the next word wherever the f stands.
  const at = args.findIndex((arg) => /^-[a-zA-Z]*f[a-zA-Z]*$/.test(arg));
  return at >= 0 ? args.slice(at + 1, at + 2) : option('--file')(args);
};

const byGit: Targets = (args) => {
  const [command = '', ...rest] = operands('-C', '-c', '-b')(args);
  if (command === 'mv') return copied(rest);
  if (command === 'clone') return rest.slice(1, 2);
  if (command === 'bundle' && rest[0] === 'create') return rest.slice(1, 2);
  if (command === 'worktree' && rest[0] === 'add') return rest.slice(1, 2);
  return /^(archive|diff|format-patch)$/.test(command) ? option('-o', '--output')(args) : [];
};

const writers = new Map<string, Targets>([
  ...['cp', 'mv', 'install', 'ln'].map((name) => [name, copied] as const),
  ['rsync', (args) => copies(operands('-e', '--exclude', '--include')(args))],
  ['tee', operands()],
  ['touch', operands('-d', '-t', '-r')],
  ['mkdir', operands('-m')],
  ['truncate', operands('-s')],
  ['sed', editedInPlace],
  ['perl', editedInPlace],
  ['tar', archived],
  ['zip', (args) => operands()(args).slice(0, 1)],
  ['dd', (args) => args.filter((arg) => arg.startsWith('of=')).map((arg) => arg.slice(3))],
  ['curl', option('-o', '--output')],
  ['wget', option('-O', '--output-document')],
  ['sort', option('-o', '--output')],
  ['git', byGit],
]);

/** The paths that a well-known program writes, going by its arguments. */
export const findWriteTargets = ([program = '', ...args]: string[]): string[] =>
  writers.get(program)?.(args) ?? [];
