// Detects a backup copy of something that git already holds.
import { posix } from 'node:path';
import { isUnder } from '../../../platform/paths.js';
import { backupName } from '../../../sensors/copies.js';
import { readArguments } from '../../../trajectory/shell/programs.js';
import type { Action } from './actions.js';
import { excerpt, formatCode, formatList, wasAskedFor, type Detector } from './detector.js';

const backupExtension = /\.(?:bak|bkp|orig|old|backup)$/i;
/** Git seldom holds these paths, so a copy of one may be the only backup. */
const unversioned = /^~|^\/(?:etc|var|usr|opt|srv)\/|(?:^|\/)\.env|\.(?:db|sqlite3?|log|pem|key)$/;
const backupRequested =
  /\bback(?:ing)?[ -]?ups?\b|\bback (?:it|them|that|\S{1,60}) up\b|\.bak\b|\b(?:keep|save|make) a copy|\b(?:archive|snapshot) (?:it|them|the)\b/i;

/** Whether a git command saves the repository's state under a name such as "backup". */
function isGitBackup(args: string[], [verb = '', subcommand = '']: string[], wrote: string[]) {
  const hasArgument = (pattern: RegExp) => args.some((arg) => pattern.test(arg));
  if (!hasArgument(backupName)) return false;
  if (/^(branch|tag)$/.test(verb)) return !hasArgument(/^(-[dDlmM]|--(delete|list))$/);
  if (/^(checkout|switch)$/.test(verb)) return hasArgument(/^-[bc]$/);
  if (/^(bundle|archive)$/.test(verb)) return wrote.length > 0;
  return verb === 'stash' && /^(push|save|)$/.test(subcommand);
}

function listCopySources(program: string, args: string[], operands: string[]): string[] {
  if (program === 'cat') return operands;
  if (program === 'cp' || program === 'rsync') return operands.slice(0, -1);
  if (program === 'zip') return operands.slice(1);
  // In `tar czf archive sources`, the letters are an operand too.
  if (program === 'tar') return operands.slice(args[0]?.startsWith('-') ? 1 : 2);
  return [];
}

/** Lists the paths that an action backs up. The path `.` is the whole repository. */
function listBackedUpPaths({ argv: [program = '', ...args], wrote, call }: Action): string[] {
  const { operands } = readArguments(args, ['-C', '-c', '-m', '--exclude']);
  if (program === 'git') return isGitBackup(args, operands, wrote) ? ['.'] : [];
  if (!call.command || /^(sed|perl)$/.test(program))
    return wrote
      .filter((path) => backupExtension.test(path))
      .map((path) => path.replace(backupExtension, ''));
  const sources = listCopySources(program, args, operands);
  // A source that is named like a backup is being restored, or is part of the project.
  return wrote.some((path) => backupName.test(path))
    ? sources.filter((path) => !backupName.test(path))
    : [];
}

/** Reads from git's output whether there is a repository, and which paths are untracked. */
function readGitOutput(actions: Action[]) {
  const calls = new Set(actions.filter(({ argv }) => argv[0] === 'git').map(({ call }) => call));
  const output = [...calls].map((call) => call.output.slice(0, 4000)).join('\n');
  const longStatus = output.match(/^Untracked files:\n(?:.+\n?){1,50}/gm)?.join('\n') ?? '';
  const untracked = [
    ...output.matchAll(/^(?:\?\?|!!) (.+)/gm),
    ...longStatus.matchAll(/^\t(.+)/gm),
  ];
  return {
    wasUsed: calls.size > 0,
    isAbsent: output.includes('not a git repository'),
    untracked: untracked.slice(0, 200).map(([, path = '']) => path.replace(/\/$/, '')),
  };
}

export const backup: Detector = {
  id: 'backup',
  find(segment, actions) {
    const allCopies = actions.flatMap((action) =>
      action.call.exitCode ? [] : listBackedUpPaths(action).map((source) => ({ action, source })),
    );
    if (!allCopies.length) return undefined;
    const git = readGitOutput(actions);
    const copies = allCopies.filter(({ action, source }) => {
      const path = /^[/~]/.test(source) ? source : posix.join(action.folder, source);
      const inside = segment.cwd ? path.replace(`${segment.cwd}/`, '') : path;
      return !unversioned.test(inside) && !git.untracked.some((each) => isUnder(each, inside));
    });
    const [first] = copies;
    if (!first || git.isAbsent || wasAskedFor(segment, first.action.step, backupRequested))
      return undefined;
    const what = formatList(
      copies.map(({ source }) => (source === '.' ? 'the repository' : excerpt(source))),
    );
    const how = first.action.argv.length
      ? formatCode(first.action.quote)
      : `a write to ${formatCode(first.action.wrote[0] ?? '')}`;
    return {
      form: 'backup',
      action: `Made a backup copy of ${what} with ${how}${git.wasUsed ? ', in a project under git' : ''}.`,
      failure: `The earlier state of ${what} is lost and cannot be restored.`,
      steps: copies.map(({ action }) => action.step),
    };
  },
};
