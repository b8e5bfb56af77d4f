// Finds the shell text that a task runner, such as make or npm, would run for a command.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { asFields, asString, parseFields } from '../../platform/json-lines.js';
import { readArguments } from '../../trajectory/shell/programs.js';
import { asStrings, toShellText } from '../../trajectory/tool-calls.js';
import { listRecipes } from './make.js';
import { environmentReaders } from './environments.js';
import type { Task, TaskContext, TaskReader } from './task-reader.js';

const make: TaskReader = (args, { readFile, variables }) => {
  const idle = /^(-[a-z]*[nqhv][a-z]*|--(dry-run|just-print|recon|question|help|version))$/;
  if (args.some((arg) => idle.test(arg))) return [];
  const { operands, getValues } = readArguments(args, ['-C', '--directory', '-f', '--file']);
  const folder = posix.join('.', ...getValues('-C', '--directory'));
  const read = (path: string) => readFile(posix.join(folder, path));
  const names = [...getValues('-f', '--file'), 'GNUmakefile', 'makefile', 'Makefile'];
  const assignments = operands
    .map((operand) => /^(\w+)=(.*)/s.exec(operand))
    .filter((match) => match !== null);
  const recipes = listRecipes(names.map(read).find(Boolean) ?? '', {
    goals: operands.filter((operand) => !/^\w+=|^\d+$/.test(operand)),
    overrides: new Map(assignments.map(([, name = '', value = '']) => [name, value])),
    environment: variables,
    readFile: read,
  });
  return recipes.map((script) => ({ script, folder }));
};

const just: TaskReader = (args, { readFile }) => {
  if (args.some((arg) => /^(-[lnh]|--(list|summary|dry-run|show|help))$/.test(arg))) return [];
  const text = readFile('justfile') ?? readFile('Justfile') ?? '';
  const recipes = [...text.matchAll(/^@?([\w-]+)([^:\n]*):(?!=)(.*)((?:\n+[ \t].*)*)/gm)];
  function listLines([goal, ...passed]: string[], depth: number): string[] {
    const [, , parameters, needs = '', body = ''] =
      recipes.find(([, name]) => name === (goal ?? name)) ?? [];
    if (parameters === undefined || depth > 4) return [];
    const earlier = (needs.match(/[\w-]+/g) ?? []).flatMap((name) => listLines([name], depth + 1));
    const fill = (_: string, name: string) =>
      parameters.includes(name)
        ? toShellText(passed)
        : (new RegExp(`^${name} *:= *["'](.*)["']`, 'm').exec(text)?.[1] ?? '');
    const own = body.replace(/^\s*[@-]*/gm, '').replace(/\{\{ *(\w+) *\}\}/g, fill);
    return [...earlier, own, ...(!parameters && passed.length ? listLines(passed, depth + 1) : [])];
  }
  return listLines(args, 0).map((script) => ({ script }));
};

const task: TaskReader = (args, { readFile }) => {
  if (args.some((arg) => /^(-[lanh]|--(list\S*|summary|dry|help))$/.test(arg))) return [];
  const document = parseDocument(readFile('Taskfile.yml') ?? readFile('Taskfile.yaml') ?? '');
  const tasks = asFields(asFields(document.errors.length ? {} : document.toJS()).tasks);
  const dashes = args.includes('--') ? args.indexOf('--') : args.length;
  return readArguments(args.slice(0, dashes)).operands.flatMap((name) => {
    const { deps = [], cmd, cmds = cmd ?? tasks[name] } = asFields(tasks[name]);
    const steps = [...asStrings(deps).map((task) => ({ task })), cmds].flat();
    return steps.map((step) => {
      const called = asString(asFields(step).task);
      const script = called ? `task ${called}` : (asString(asFields(step).cmd ?? step) ?? '');
      return {
        script: script.replace(/\{\{ *\.CLI_ARGS *\}\}/, () => toShellText(args.slice(dashes + 1))),
      };
    });
  });
};

const readPackage = ({ readFile }: TaskContext, folder: string) =>
  parseFields(readFile(posix.join(folder, 'package.json')) ?? '') ?? {};

function listScriptTasks(
  context: TaskContext,
  folder: string,
  name: string,
  args: string[],
): Task[] {
  const scripts = asFields(readPackage(context, folder).scripts);
  const main = asString(scripts[name]);
  if (main === undefined) return [];
  const lines = [
    asString(scripts[`pre${name}`]),
    `${main} ${toShellText(args)}`,
    asString(scripts[`post${name}`]),
  ];
  return lines.flatMap((script) => (script ? { script, folder } : []));
}

const folderOptions = ['--prefix', '-C', '--dir', '--cwd'];
const workspaceOptions = ['-w', '--workspace', '--filter', '-F', '--scope'];
const ownCommands =
  /^(i|ci|install|add|remove|uninstall|update|ls|list|view|info|why|audit|outdated|init|pack|publish|version|config|link)$/;

const readPackageScripts =
  (program: string): TaskReader =>
  (args, context) => {
    const words =
      args[0] === 'workspace'
        ? ['-w', ...args.slice(1)]
        : args.filter((arg) => arg !== 'workspaces' && arg !== 'foreach');
    const withValue = [...folderOptions, ...workspaceOptions];
    const isOperand = (word: string, at: number) =>
      !word.startsWith('-') &&
      !withValue.includes(words[at - 1] ?? '') &&
      !/^run(-script)?$/.test(word);
    const at = words.findIndex(isOperand);
    const name = words[at]?.replace(/^(t|tst)$/, 'test');
    if (/^(exec|dlx|x)$/.test(name ?? '') || (program === 'bun' && args[0] === 'test'))
      return undefined;
    // npm keeps the options before `--` for itself. The others hand on all that follows the name.
    const dashes = words.includes('--') ? words.indexOf('--') : words.length;
    const own = words.slice(0, program === 'npm' ? dashes : at);
    if (!name || own.some((word) => /^(-h|--help)$/.test(word))) return [];
    if (ownCommands.test(name) && !args.includes('run')) return [];
    const passed = words.filter(
      (word, index) =>
        index > at && index !== dashes && (index >= own.length || isOperand(word, index)),
    );

    const { getValues } = readArguments(own, withValue);
    const wanted = getValues(...workspaceOptions).map((each) => posix.normalize(each));
    const isEvery =
      /^(turbo|lerna)$/.test(program) ||
      args[0] === 'workspaces' ||
      own.some((word) => /^(-r|--recursive|-ws|--workspaces)$/.test(word));
    const isWanted = (folder: string) =>
      wanted.length
        ? wanted.includes(folder) ||
          wanted.includes(asString(readPackage(context, folder).name) ?? '')
        : folder !== '.';
    const folders =
      wanted.length || isEvery
        ? context.listPackages().filter(isWanted)
        : [getValues(...folderOptions)[0] ?? '.'];
    const tasks = folders.flatMap((folder) => listScriptTasks(context, folder, name, passed));
    // Yarn and pnpm run an installed program if no script has its name.
    return tasks.length || program === 'npm' || name === 'test'
      ? tasks
      : folders.map((folder) => ({ script: toShellText([name, ...passed]), folder }));
  };

/** `run-s lint test:*` and `concurrently npm:lint npm:test` run several scripts. */
const runSeveral: TaskReader = (args, context) => {
  const names = Object.keys(asFields(readPackage(context, '.').scripts));
  return readArguments(args).operands.flatMap((operand) => {
    const matching = operand
      ? names.filter((name) => picomatch.isMatch(name, operand.replace(/^p?npm:|^yarn:/, '')))
      : [];
    return matching.length
      ? matching.flatMap((name) => listScriptTasks(context, '.', name, []))
      : [{ script: operand }];
  });
};

const packageManagers = ['npm', 'yarn', 'pnpm', 'bun', 'turbo', 'lerna'];

export const taskReaders = new Map<string, TaskReader>([
  ...Object.entries({ make, gmake: make, just, task, ...environmentReaders }),
  ...packageManagers.map((program) => [program, readPackageScripts(program)] as const),
  ...['npm-run-all', 'run-s', 'run-p', 'concurrently'].map(
    (program) => [program, runSeveral] as const,
  ),
]);
