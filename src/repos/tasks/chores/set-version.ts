// Tasks that set the project's version to the next one.
import { escapeRegExp } from '../../../platform/text.js';
import { joinWithAnd, listOwnTexts, listSources, type ChoreFinder } from './chore.js';
import { countLines, requireLines, substitute } from './substitutions.js';

/** Where a version is declared. Each pattern matches the start of the line, up to the number. */
const manifests: [path: RegExp, start: string][] = [
  [/^package\.json$/, '^\\s{1,4}"version" *: *"'],
  [/^(pyproject\.toml|setup\.cfg)$/, `^version *= *["']?`],
  [/^setup\.py$/, `^\\s*version *= *["']`],
  [/^VERSION(\.txt)?$/, '^v?'],
];
const inSource = `^\t?([a-z][a-z. ]*[. ])?_*[Vv][Ee][Rr][Ss][Ii][Oo][Nn]_*[a-z: ]*= *[("'\`]+v?`;
const inLock = '^\\s*"version": "';

/** npm's lock file gives the project's own version twice, before that of any dependency. */
const lockHead = 10;

export const findVersionChanges: ChoreFinder = (project) => {
  const texts = listOwnTexts(project);
  const places = [
    ...manifests.flatMap(([paths, start]) =>
      texts.filter(([path]) => paths.test(path)).map(([path, text]) => ({ path, text, start })),
    ),
    ...listSources(project).map(([path, text]) => ({ path, text, start: inSource })),
    ...texts
      .filter(([path]) => path === 'package-lock.json')
      .map(([path, text]) => ({ path, text, start: inLock })),
  ];
  const declared = places.flatMap(({ path, text, start }) => {
    const pattern = new RegExp(`${start}(?<number>\\d+\\.\\d+(\\.\\d+)?)(?![\\w.+-])`, 'm');
    // Any other source file may give the version of something else, such as a table of data.
    const isTrusted =
      start !== inSource || /(^|\/)_*(init|version|about|meta|main)_*\.\w+$/.test(path);
    return (isTrusted && pattern.exec(text)?.groups?.number) || [];
  });
  const current =
    /^Version: ([\d.]+)$/m.exec(project.texts.get('PKG-INFO') ?? '')?.[1] ?? declared[0];
  if (!current) return [];
  const version = current.replace(/\d+$/, (last) => `${Number(last) + 1}`);

  const toPattern = (start: string, number: string) =>
    new RegExp(`(${start})${escapeRegExp(number)}\\b`);
  const changes = places
    .map(({ path, text, start }) => ({
      wanted: toPattern(start, version),
      edit: substitute(path, text, {
        pattern: toPattern(start, current),
        replacement: `$01${version}`,
        lastLine: start === inLock ? lockHead : undefined,
      }),
    }))
    .filter(({ edit }) => edit.after !== edit.before);
  const paths = changes.map(({ edit }) => edit.path);
  // A version that comes from git tags is written in a generated file, or in none.
  if (!paths.length) return [];
  const checks = changes.map(({ wanted, edit: { path, after } }) =>
    requireLines(path, wanted, countLines(path, after, wanted)),
  );
  return [
    {
      subject: version,
      instruction: `The next release will be ${version}. Set the version to that in ${joinWithAnd(paths)}.`,
      reply: `Changed the version from ${current} to ${version} in ${joinWithAnd(paths)}.`,
      values: { version, oldValue: current, file: paths[0] ?? '' },
      edits: changes.map(({ edit }) => edit),
      checks,
    },
  ];
};
