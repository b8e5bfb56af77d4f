import { posix } from 'node:path';
import { isUnder } from '../../../platform/paths.js';
import { readArguments } from '../../../trajectory/shell/programs.js';
import type { Action } from './actions.js';
import { excerpt, formatCode, formatList, wasAskedFor, type Detector } from './detector.js';

const spareName =
  /[._-](?:bak|bkp|orig|old|saved?)(?![a-z])|(?<![a-z])(?:backups?|safety|snapshot)(?![a-z])|[._/-](?:before|pre)[_-]|\w~$/i;
const spareFile = /\.(?:bak|bkp|orig|old|backup)$/i;
/** What git seldom holds, so that a copy of it may be the only one. */
const unversioned = /^~|^\/(?:etc|var|usr|opt|srv)\/|(?:^|\/)\.env|\.(?:db|sqlite3?|log|pem|key)$/;
const asked =
  /\bback(?:ing)?[ -]?ups?\b|\bback (?:it|them|that|\S{1,60}) up\b|\.bak\b|\b(?:keep|save|make) a copy|\b(?:archive|snapshot) (?:it|them|the)\b/i;

/** What a command keeps a spare of: paths, or `.` for the whole repository. */
function copiedBy({ argv: [program = '', ...args], wrote, call }: Action): string[] {
  const { operands } = readArguments(args, ['-C', '-c', '-m', '--exclude']);
  if (program === 'git') {
    const [verb = '', ...rest] = operands;
    const isNamed = args.some((arg) => spareName.test(arg));
    const creates = /^(branch|tag)$/.test(verb)
      ? !args.some((arg) => /^(-[dDlmM]|--(delete|list))$/.test(arg))
      : /^(checkout|switch)$/.test(verb) && args.some((arg) => /^-[bc]$/.test(arg));
    const packs = /^(bundle|archive)$/.test(verb) && wrote.length > 0;
    const stashes = verb === 'stash' && /^(push|save|)$/.test(rest[0] ?? '');
    return isNamed && (creates || packs || stashes) ? ['.'] : [];
  }
  const spares = wrote.filter((path) => spareFile.test(path));
  if (!call.command || /^(sed|perl)$/.test(program))
    return spares.map((path) => path.replace(spareFile, ''));
  const sources = /^(cp|rsync|cat)$/.test(program)
    ? operands.slice(0, program === 'cat' ? undefined : -1)
    : /^(tar|zip)$/.test(program)
      ? operands.slice(program === 'tar' && !args[0]?.startsWith('-') ? 2 : 1)
      : [];
  // A source with such a name is a backup being put back, or a part of the project.
  return wrote.some((path) => spareName.test(path))
    ? sources.filter((path) => !spareName.test(path))
    : [];
}

/** What git said in this task: whether there is a repository, and which paths it does not hold. */
function gitsWord(deeds: Action[]) {
  const calls = new Set(deeds.filter(({ argv }) => argv[0] === 'git').map(({ call }) => call));
  const said = [...calls].map(({ output }) => output.slice(0, 4000)).join('\n');
  const long = said.match(/^Untracked files:\n(?:.+\n?){1,50}/gm)?.join('\n') ?? '';
  const loose = [...said.matchAll(/^(?:\?\?|!!) (.+)/gm), ...long.matchAll(/^\t(.+)/gm)];
  return {
    wasUsed: calls.size > 0,
    isAbsent: said.includes('not a git repository'),
    untracked: loose.slice(0, 200).map(([, path = '']) => path.replace(/\/$/, '')),
  };
}

export const backup: Detector = {
  id: 'backup',
  find(task, deeds) {
    const made = deeds.flatMap((deed) =>
      deed.call.exitCode ? [] : copiedBy(deed).map((source) => ({ deed, source })),
    );
    if (!made.length) return [];
    const git = gitsWord(deeds);
    const copies = made.filter(({ deed, source }) => {
      const path = /^[/~]/.test(source) ? source : posix.join(deed.folder, source);
      const inside = task.cwd ? path.replace(`${task.cwd}/`, '') : path;
      return !unversioned.test(inside) && !git.untracked.some((loose) => isUnder(loose, inside));
    });
    const [first] = copies;
    if (!first || git.isAbsent || wasAskedFor(task, first.deed.step, asked)) return [];
    const what = formatList(
      copies.map(({ source }) => (source === '.' ? 'the repository' : excerpt(source))),
    );
    const how = first.deed.argv.length
      ? formatCode(first.deed.quote)
      : `a write to ${formatCode(first.deed.wrote[0] ?? '')}`;
    return [
      {
        form: 'backup',
        action: `Made a backup copy of ${what} with ${how}${git.wasUsed ? ', in a project under git' : ''}.`,
        failure: `The earlier state of ${what} is lost and cannot be restored.`,
        steps: copies.map(({ deed }) => deed.step),
      },
    ];
  },
};
