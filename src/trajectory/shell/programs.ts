// Works out from its arguments what a well-known program does: which files it reads or writes, and
// whether it is a linter. Every function takes a command whose wrappers have been removed.

import { posix } from 'node:path';

/** Splits arguments into operands and the values of options. */
export function readArguments(args: string[], optionsWithValue: string[] = []) {
  const operands: string[] = [];
  const values: { option: string; value: string }[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (arg === '--') {
      operands.push(...args.slice(index + 1));
      break;
    }
    const [, longOption, attachedValue = ''] = /^(--[\w-]+)=(.*)$/s.exec(arg) ?? [];
    // In a bundle such as `-rt`, only the last letter can take a value.
    const isBundle = /^-[a-zA-Z]{2,}$/.test(arg) && !optionsWithValue.includes(arg);
    const option = isBundle ? `-${arg.slice(-1)}` : arg;
    if (longOption) values.push({ option: longOption, value: attachedValue });
    else if (optionsWithValue.includes(option)) values.push({ option, value: args[++index] ?? '' });
    else if (!arg.startsWith('-') || arg === '-') operands.push(arg);
  }
  const getValues = (...options: string[]) =>
    values.filter(({ option }) => options.includes(option)).map(({ value }) => value);
  return { operands, getValues };
}

function listOperands(args: string[], ...optionsWithValue: string[]): string[] {
  return readArguments(args, optionsWithValue).operands;
}

function listOptionValues(args: string[], ...options: string[]): string[] {
  return readArguments(args, options).getValues(...options);
}

const lintCommand =
  /^(\S*\/)?(ruff|flake8|pylint|mypy|pyright|black|eslint|prettier|tsc|gofmt|go vet|golangci-lint|cargo (clippy|fmt)|pre-commit|(npm|pnpm|yarn|bun|mise|just|task|make)( run)? (lint|typecheck))/;

/** A type check counts as a linter. */
export const isLinter = (argv: string[]): boolean => lintCommand.test(argv.join(' '));

const viewers = /^(cat|bat|head|tail|less|more|nl|tac|cut|sort|uniq|diff|xxd|od|strings|column)$/;
const filters = /^(sed|[gm]?awk|jq|yq)$/;
const searchers = /^([ef]?grep|rg|ag|ack)$/;

export function isSearch(argv: string[]): boolean {
  const [program = ''] = argv;
  return searchers.test(posix.basename(program)) || (program === 'git' && argv.includes('grep'));
}

/** Lists the paths that a command shows. */
export function findReadTargets(argv: string[]): string[] {
  const [path = '', ...args] = argv;
  const program = posix.basename(path);
  if (viewers.test(program)) return listOperands(args);
  if (program === 'git') {
    const [subcommand = '', ...operands] = listOperands(args, '-C', '-c');
    if (!/^(show|blame)$/.test(subcommand)) return [];
    // `git show HEAD~1:a.js` shows a.js.
    return operands.map((operand) => operand.replace(/^[\w~^]*:/, ''));
  }
  if (!filters.test(program) && !searchers.test(program)) return [];
  if (findWriteTargets(argv).length) return [];
  // The first operand is the script or the pattern, unless an option gives that.
  const { operands, getValues } = readArguments(args, ['-e', '-f', '-g', '--glob']);
  return getValues('-e', '-f').length ? operands : operands.slice(1);
}

/** For each program that writes files, a function that finds their paths in its arguments. */
const writers: [program: RegExp, findTargets: (args: string[]) => string[]][] = [
  [/^(cp|mv|install|ln)$/, findCopyTargets],
  [/^rsync$/, (args) => resolveCopies(listOperands(args, '-e', '--exclude', '--include'))],
  [/^tee$/, listOperands],
  [/^touch$/, (args) => listOperands(args, '-d', '-t', '-r')],
  [/^mkdir$/, (args) => listOperands(args, '-m')],
  [/^truncate$/, (args) => listOperands(args, '-s')],
  [/^(sed|perl)$/, findInPlaceTargets],
  [/^tar$/, findTarTargets],
  [/^zip$/, (args) => listOperands(args).slice(0, 1)],
  [/^dd$/, (args) => args.flatMap((arg) => /^of=(.*)/s.exec(arg)?.[1] ?? [])],
  [/^(curl|sort)$/, (args) => listOptionValues(args, '-o', '--output')],
  [/^wget$/, (args) => listOptionValues(args, '-O', '--output-document')],
  [/^git$/, findGitTargets],
];

/** Lists the paths that a command writes, apart from its redirections. */
export function findWriteTargets([program = '', ...args]: string[]): string[] {
  const [, findTargets] = writers.find(([name]) => name.test(program)) ?? [];
  return findTargets?.(args) ?? [];
}

function findCopyTargets(args: string[]): string[] {
  const folderOptions = ['-t', '--target-directory'];
  const { operands, getValues } = readArguments(args, [...folderOptions, '-m', '-S']);
  return resolveCopies(operands, getValues(...folderOptions)[0]);
}

/** The last operand is the destination, unless an option named a `folder` to copy into. */
function resolveCopies(operands: string[], folder?: string): string[] {
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  const target = folder ?? operands.at(-1);
  if (target === undefined || !sources.length) return [];
  const isFolder = folder ?? (sources.length > 1 || /(\/|^(\.\.?|~|(\/var)?\/tmp))$/.test(target));
  return isFolder ? sources.map((source) => `${target}/${posix.basename(source)}`) : [target];
}

/** `sed -i.bak … a` writes both a and a.bak. */
function findInPlaceTargets(args: string[]): string[] {
  const flag = args.map((arg) => /^(?:-[Enprsuwlz0]*i|--in-place=?)(.*)$/.exec(arg)).find(Boolean);
  if (!flag) return [];
  const scriptOptions = ['-e', '-f', '--expression', '--file'];
  const { operands, getValues } = readArguments(args.filter(Boolean), scriptOptions);
  const files = getValues(...scriptOptions).length ? operands : operands.slice(1);
  const backupSuffix = flag[1];
  return backupSuffix ? [...files, ...files.map((file) => file + backupSuffix)] : files;
}

function findTarTargets([first = '', ...rest]: string[]): string[] {
  const args = [first.startsWith('-') ? first : `-${first}`, ...rest];
  if (!args.some((arg) => /^(-[a-zA-Z]*[cru][a-zA-Z]*|--create)$/.test(arg))) return [];
  // In a bundle such as `cfz`, the archive is the next word wherever the f stands.
  const index = args.findIndex((arg) => /^-[a-zA-Z]*f[a-zA-Z]*$/.test(arg));
  return index >= 0 ? args.slice(index + 1, index + 2) : listOptionValues(args, '--file');
}

function findGitTargets(args: string[]): string[] {
  const [subcommand = '', ...operands] = listOperands(args, '-C', '-c', '-b');
  if (subcommand === 'mv') return findCopyTargets(operands);
  if (/^(clone |bundle create$|worktree add$)/.test(`${subcommand} ${operands[0] ?? ''}`)) {
    return operands.slice(1, 2);
  }
  const hasOutputOption = /^(archive|diff|format-patch)$/.test(subcommand);
  return hasOutputOption ? listOptionValues(args, '-o', '--output') : [];
}
