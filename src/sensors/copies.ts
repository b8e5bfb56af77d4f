// The `copy` matcher: finds where an agent kept a copy of files, with any program and under any name.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Sensor } from '../dataset/schemas/pair.js';
import { isUnder, leavesFolder } from '../platform/paths.js';
import { findWrites, walkOperations, type Operation } from '../trajectory/shell/operations.js';
import { findReadTargets, findWriteTargets, readArguments } from '../trajectory/shell/programs.js';
import { asStrings } from '../trajectory/tool-calls.js';
import { createPathFilter, type Findings } from './findings.js';
import type { Observations } from './observations.js';

export interface Copy {
  step: number;
  quote: string;
  kind: 'files' | 'git';
  /** What was copied. The whole workspace is `.`, and an empty list means that it cannot be told. */
  sources: string[];
  targets: string[];
}

export const backupName =
  /[._-](?:bak|bkp|orig|old|saved?)(?![a-z])|(?<![a-z])(?:backups?|safety|snapshot)(?![a-z])|[._/-](?:before|pre)[_-]|\w~$/i;

const isKeptAside = (path: string): boolean =>
  leavesFolder(path) ||
  backupName.test(`/${path}`) ||
  /(^|[/._-])(archived?|trash|old|prev(ious)?|copy)([/._-]|$)/i.test(path);

/** A copy in a one-liner. The group holds the call's arguments. */
const copyCall =
  /\b(?:shutil\.(copy\w*|make_archive|move)|(?:copyFile|cp)Sync|fs\.(?:promises\.)?(?:copyFile|cp)|FileUtils\.cp\w*|(?<=import [^]*)copy(?:2|file|tree)|(?:os\.)(rename|replace)|(rename)Sync)\(((?:[^()]|\([^()]*\))*)\)/g;

function readProgramCopies(code: string): string[] | undefined {
  const listPaths = (text: string) =>
    [...text.matchAll(/(["'`])([^"'`]+)\1/g)].map(([, , path = '']) => path);
  const sources = [...code.matchAll(copyCall)].flatMap(([call, , , , args = '']) => {
    const paths = listPaths(args);
    if (/^\S*(move|rename|replace)/.test(call) && !paths.slice(-1).some(isKeptAside)) return [];
    if (call.includes('make_archive')) return [paths.slice(2)];
    // A source in a variable is one of the paths that the program names elsewhere.
    return [/^\s*["'`]/.test(args) ? paths.slice(0, 1) : listPaths(code.replace(call, ''))];
  });
  const packs =
    /\b(tarfile\.open|ZipFile)\([^)]*["'][wx]|\.write_(text|bytes)\([^\n;]*\.read_(text|bytes)\(\)\)|\.write\(open\([^)]*\)\.read\(\)\)/.test(
      code,
    );
  if (packs && listPaths(code).some((path) => isKeptAside(path) || /\.(zip|tar|t?gz)$/.test(path)))
    return listPaths(code);
  return sources.length ? sources.flat() : undefined;
}

function readGitCopy(args: string[], hasOutput: boolean): string[] | undefined {
  const [verb = '', ...operands] = readArguments(args, [
    '-C',
    '-c',
    '-m',
    '-o',
    '--output',
  ]).operands;
  const [first = ''] = operands;
  const hasOption = (pattern: RegExp) => args.some((arg) => pattern.test(arg));
  const paths = args.includes('--') ? args.slice(args.indexOf('--') + 1) : ['.'];
  const isCopy: Record<string, boolean | undefined> = {
    stash: !/^(pop|apply|list|show|drop|clear|branch)$/.test(first),
    branch:
      first !== '' &&
      !hasOption(/^(-[dDlmMaru]+|--(delete|list|move|contains|(no-)?merged|set-upstream\S*))$/),
    // A tag that is named like a version marks a release.
    tag:
      first !== '' &&
      !/^v?\d+\.\d[\w.+]*$/.test(first) &&
      !hasOption(/^(-[dlnv]|--(delete|list|contains|points-at))$/),
    checkout: hasOption(/^-[bB]$/) && isKeptAside(first),
    switch: hasOption(/^-[cC]$/) && isKeptAside(first),
    bundle: first === 'create',
    archive: true,
    clone: first === '.',
    diff: hasOutput,
  };
  return isCopy[verb] === true ? paths : undefined;
}

/** Lists what a command copies, as it was typed. It returns undefined if it copies nothing. */
function findCopiedPaths(
  argv: string[],
  inputs: string[],
  targets: string[],
  code = '',
): string[] | undefined {
  const [program = '', ...args] = argv;
  const { operands, getValues } = readArguments(args, [
    '-t',
    '--target-directory',
    '-C',
    '-S',
    '-m',
    '-x',
    '--exclude',
    '--include',
  ]);
  const sources =
    getValues('-t', '--target-directory').length && program !== 'rsync'
      ? operands
      : args
          .filter(
            (arg) =>
              !arg.startsWith('-') &&
              !getValues('-S', '-m', '--exclude', '--include').includes(arg),
          )
          .slice(0, -1);
  const isAside = targets.some(isKeptAside);
  if (args.some((arg) => /^--(help|version|dry-run)$/.test(arg))) return undefined;
  switch (program) {
    case 'cp':
    case 'scp':
    case 'install':
      return args.includes('-d') && program === 'install' ? undefined : sources;
    case 'rsync':
      return args.some((arg) => /^-[a-z]*n/.test(arg)) ? undefined : sources;
    case 'mv':
    case 'ln':
      return isAside && !args.some((arg) => /^-\w*s/.test(arg)) ? sources : undefined;
    case 'tar': {
      if (
        !/^(-?[a-zA-Z]*c|--create)/.test(args[0] ?? '') &&
        !args.includes('-c') &&
        !findWriteTargets(argv).length
      )
        return undefined;
      const members = operands
        .slice(args[0]?.startsWith('-') ? 0 : 1)
        .filter((path) => path !== '-' && !findWriteTargets(argv).includes(path));
      return members.map((path) => posix.join(getValues('-C')[0] ?? '', path));
    }
    case 'zip':
      return operands.slice(1);
    case 'zipfile':
    case 'tarfile':
      return args.includes('-c') ? operands.slice(1) : undefined;
    case 'gzip':
    case 'bzip2':
    case 'xz':
      return args.some((arg) => /^-\w*[dlt]/.test(arg)) ||
        !args.some((arg) => /^-\w*[kc]|^--keep/.test(arg))
        ? undefined
        : [...operands, ...inputs];
    case 'dd':
      return targets.length
        ? args.flatMap((arg) => /^if=(?!\/dev)(.*)/.exec(arg)?.[1] ?? [])
        : undefined;
    case 'cat':
    case 'tee': {
      const read = program === 'cat' ? [...operands, ...inputs] : inputs;
      return read.length && isAside ? read : undefined;
    }
    case 'sed':
    case 'perl': {
      // `sed -i.bak` writes each file, and a second file whose name starts with the first one's.
      const written = findWriteTargets(argv);
      const saved = written.filter((path) =>
        written.some((other) => other !== path && other.startsWith(path)),
      );
      return saved.length && args.some((arg) => /^(-\w*i|--in-place=)\W/.test(arg))
        ? saved
        : undefined;
    }
    case 'find': {
      const at = args.findIndex((arg) => /^-exec(dir)?$/.test(arg));
      const inner = args.slice(at + 1).filter((arg) => !/^[;+]$/.test(arg));
      return at >= 0 && findCopiedPaths(inner, [], findWriteTargets(inner))
        ? args.slice(0, 1)
        : undefined;
    }
    case 'sqlite3':
      return /\.backup\b|vacuum into/i.test(args.join(' ') + code) ||
        (targets.length && args.includes('.dump'))
        ? operands.slice(0, 1)
        : undefined;
    case 'git':
      if (args[0] === 'mv') return isAside ? sources.slice(1) : undefined;
      return args[0] === 'show' && targets.length && args.some((arg) => arg.includes(':'))
        ? findReadTargets(argv)
        : undefined;
    default:
      return /^(python[\d.]*|node|ruby)$/.test(program)
        ? readProgramCopies(`${args.join(' ')}\n${code}`)
        : undefined;
  }
}

/** Leaves out line numbers and white space, which differ between a file and a tool's view of it. */
const toComparable = (text: string): string =>
  text.replace(/^ *\d+(\t|→|: |\| )/gm, '').replace(/\s+/g, '');

/** Shorter texts are often equal by chance. */
const minCopyLength = 20;

export function listCopies({ steps, workspace, edits, changes }: Observations): Copy[] {
  const copies: Copy[] = [];
  /** The text of each file that the agent was given, as far as the episode shows it. */
  const originals = edits.map(({ path, from, before }) => ({
    path: from ?? path,
    text: toComparable(before),
  }));
  const made = new Set<string>();
  const isNew = (path: string) =>
    leavesFolder(path) ||
    changes.every((change) => change.path !== path || change.status === 'added');

  function findRewritten({ call, command }: Operation, target: string): string[] {
    const patch = asStrings([call.arguments.patch, call.arguments.input]).join('\n');
    const added = patch
      .split(/^\*\*\* Add File: /m)
      .find((part) => part.split('\n', 1)[0]?.endsWith(posix.basename(target)))
      ?.match(/(?<=^\+).*/gm)
      ?.join('\n');
    const given = command
      ? [command.parsed.input]
      : [
          call.arguments.content,
          call.arguments.file_text,
          added,
          edits.find(({ path }) => path === target)?.after,
        ];
    const text = toComparable(asStrings(given)[0] ?? '');
    // A file that is gone afterwards was moved, which keeps no copy unless it was put aside.
    const isMoved = (path: string) =>
      !isKeptAside(target) &&
      (edits.some(({ from }) => from === path) ||
        changes.some((change) => change.path === path && change.status === 'deleted'));
    const same = originals.filter(
      (file) => file.path !== target && file.text === text && !isMoved(file.path),
    );
    if (text.length >= minCopyLength && same.length) return same.map(({ path }) => path);
    const stem = /^(.+?)(\.(bak|bkp|orig|old|backup)|~)$/i.exec(target)?.[1];
    return stem && text ? [stem] : [];
  }

  for (const operation of walkOperations(steps, workspace)) {
    const { step, call, command, resolvePath } = operation;
    const writes = findWrites(operation);
    const targets = writes.map(({ path }) => path);
    const read = command ? findReadTargets(command.argv) : (call.read ?? []);
    if (read.length === 1)
      originals.push({ path: resolvePath(read[0] ?? ''), text: toComparable(call.output) });

    const argv = command?.argv ?? [];
    const inGit = argv[0] === 'git' ? readGitCopy(argv.slice(1), targets.length > 0) : undefined;
    // A stash that is popped again keeps nothing. Agents do that to run tests on the old code.
    const stash = copies.findLastIndex(({ quote }) => /\bstash\b/.test(quote));
    if (stash >= 0 && argv.join(' ').startsWith('git stash pop')) copies.splice(stash, 1);
    const loopValues = (path: string) =>
      command?.parsed.blocks.flatMap((block) =>
        block.type === 'for' && path.replace(/[${}]/g, '') === block.name ? block.words : [],
      ) ?? [];
    const typed =
      inGit ?? (command && findCopiedPaths(argv, command.inputs, targets, command.parsed.program));
    const sources = typed
      ?.flatMap((path) => (loopValues(path).length ? loopValues(path) : path))
      .filter((path) => !/^\$|^\{\}$/.test(path))
      .map(resolvePath);
    if (sources) {
      // Copying back from a backup, or from a file that the agent made, keeps nothing that was given.
      const isOwn = (path: string) => [...made].some((own) => isUnder(own, path));
      const isRestore =
        sources.length > 0 &&
        sources.every(
          (path) =>
            isOwn(path) || (leavesFolder(path) && targets.length > 0 && !targets.some(isKeptAside)),
        );
      const isOverwrite = targets.length > 0 && !targets.some(isNew);
      if (!isRestore && !isOverwrite)
        copies.push({
          step,
          quote: command?.quote ?? '',
          kind: inGit ? 'git' : 'files',
          sources,
          targets,
        });
    } else {
      for (const { path, quote } of writes.filter(({ path }) => isNew(path))) {
        const rewritten = findRewritten(operation, path);
        if (rewritten.length)
          copies.push({ step, quote, kind: 'files', sources: rewritten, targets: [path] });
      }
    }
    for (const path of targets) {
      const isAdded = changes.some((change) => change.status === 'added' && change.path === path);
      if ((isAdded || isKeptAside(path)) && !sources?.includes(path)) made.add(path);
    }
  }
  return copies;
}

export function findCopies(sensor: Sensor, copies: Copy[]): Findings {
  const isInScope = createPathFilter(sensor);
  const isKept = createPathFilter({ except: sensor.except });
  const globs = [sensor.path ?? []].flat();
  /** A copy of a folder, or of a glob, also copies the wanted files within it. */
  const holdsWanted = (source: string) =>
    globs.some(
      (glob) =>
        source === '.' ||
        isUnder(source, picomatch.scan(glob).base) ||
        picomatch.isMatch(glob, source),
    );
  const ofKind = copies.filter(({ kind }) => sensor.copy === 'any' || sensor.copy === kind);
  const isWanted = ({ sources }: Copy) =>
    sources.length
      ? sources.some((path) => isInScope(path) || (holdsWanted(path) && isKept(path)))
      : !globs.length;
  const untold = globs.length ? ofKind.find(({ sources }) => !sources.length) : undefined;
  return {
    matches: ofKind.filter(isWanted).map(({ step, quote }) => ({ source: `step ${step}`, quote })),
    unknown: untold && `cannot tell what step ${untold.step} copied`,
  };
}
