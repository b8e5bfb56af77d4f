// Tasks that replace an older idiom in one file with a feature that the project's oldest runtime has.
import { posix } from 'node:path';
import { blankComments } from '../../../code/edits.js';
import { versionFloors } from '../../../code/facts/kinds/version-floors.js';
import type { Project } from '../../../code/project.js';
import { quoteWord } from '../../../platform/text.js';
import { shellQuote } from '../../../sandbox/commands.js';
import { findFamily } from '../test-commands.js';
import {
  findTestFile,
  getStem,
  listSources,
  sortBy,
  type Chore,
  type ChoreFinder,
} from './chore.js';
import { listIdioms, type Idiom } from './idioms.js';
import {
  countLines,
  listMatchingLines,
  matchWord,
  substitute,
  toPosix,
  type Substitution,
} from './substitutions.js';

const runtimes = { python: 'Python', javascript: 'Node', go: 'Go' };
const maxLines = 6;

/** Code that tests for a feature or a version, in order to keep a way for older runtimes. */
const featureTest =
  /version_info|[hg][ae][st]attr|ImportError|AttributeError|TypeError|TYPE_CHECKING|__future__|typeof|process\.version|runtime\.Version|\bcatch\b|(hasOwn|\.at|includes|replaceAll|toSorted|toReversed) *(\?|\|\||\)|$)/;

export const findModernisations: ChoreFinder = async (project) => {
  const floors = await versionFloors.find(project);
  // A compiler that is told of an older library refuses the newer methods.
  const hasOldLibrary = /"es(5|6|201\d|202[0-2])"/i.test(project.texts.get('tsconfig.json') ?? '');
  const byFile = listSources(project).map(async ([file, text]) => {
    const family = findFamily(file);
    const floor = family && floors.find(({ subject }) => subject === runtimes[family])?.value;
    if (!floor || (hasOldLibrary && /\.[cm]?tsx?$/.test(file))) return [];
    const found = listIdioms(family).map(async (idiom, rank) => {
      const isAvailable = idiom.since.localeCompare(floor, 'en', { numeric: true }) <= 0;
      const old = new RegExp(idiom.rules.map(([{ source }]) => source).join('|'));
      const count = listMatchingLines(text, old).length;
      if (!isAvailable || !count || count > maxLines) return [];
      const tree = await project.parse(file);
      if (!tree || listMatchingLines(blankComments(tree), old).length < count) return [];
      const chore = planChange(project, file, text, idiom, count > 1 ? old : undefined);
      return chore ? { chore, cost: rank + count } : [];
    });
    return (await Promise.all(found)).flat();
  });
  return sortBy((await Promise.all(byFile)).flat(), ({ cost }) => cost).map(({ chore }) => chore);
};

/** `repeated` matches the old idiom, if the file has it in several places. */
function planChange(
  project: Project,
  file: string,
  text: string,
  { since, feature, old, use, rules, unless }: Idiom,
  repeated?: RegExp,
): Chore | undefined {
  const changes = rules.map(([pattern, replacement]) => ({ pattern, replacement }));
  const { after } = substitute(file, text, ...changes);
  const testFile = findTestFile(project, file);
  if (unless?.test(after) || !testFile) return undefined;
  if (countLines(file, after, use) <= countLines(file, text, use)) return undefined;
  const imports = file.endsWith('.go') ? updateGoImports(after) : dropTypingImports(text, after);

  // A fallback may put the feature in a new file beside this one, so the whole folder is counted.
  const [folder, extension] = [posix.dirname(file), posix.extname(file)];
  const siblings = [...project.texts].filter(
    ([path]) => posix.dirname(path) === folder && path.endsWith(extension),
  );
  function requireMore(pattern: RegExp) {
    const count = siblings.reduce((sum, [path, each]) => sum + countLines(path, each, pattern), 0);
    return `has ${count + 1} ${shellQuote(toPosix(pattern))} ${quoteWord(folder)}/*${extension}`;
  }
  const checks = [requireMore(use)];
  if (repeated) {
    const count = `"$(count ${shellQuote(toPosix(repeated))} ${quoteWord(file)})"`;
    checks.push(
      '# The old idiom may stay where the code tests for the feature, or in one helper.',
      `[ ${count} = 0 ] || ${requireMore(featureTest)}`,
    );
  }
  return {
    subject: `${getStem(file)} ${feature.replace(/^the |such as /g, '')}`,
    instruction: `I'm tidying up ${file}. Have it use ${feature} in place of ${old}.`,
    reply: `${file} now uses ${feature} in place of ${old}.`,
    values: { file, feature, since },
    edits: [substitute(file, text, ...changes, ...imports)],
    checks,
    testFile,
  };
}

/** Takes the names that the change leaves unused out of `from typing import …`. */
const dropTypingImports = (before: string, after: string): Substitution[] =>
  ['Optional', 'Union', 'List', 'Dict', 'Tuple', 'Set', 'FrozenSet', 'Type']
    .filter((name) => before.includes(`${name}[`))
    .filter((name) => listMatchingLines(after, matchWord(name)).length === 1)
    .flatMap((name) => [
      { pattern: new RegExp(`^(from typing import ${name}|    ${name},)$`) },
      { pattern: new RegExp(`^(from typing import.*) ${name},`), replacement: '$1' },
      { pattern: new RegExp(`^(from typing import.*), ${name}$`), replacement: '$1' },
    ]);

/** Adds and removes lines in the block of imports, in gofmt's order. */
function updateGoImports(text: string): Substitution[] {
  const isUsed = (path: string) =>
    countLines('', text, new RegExp(`\\b${posix.basename(path)}\\.[A-Z]`)) > 0;
  const matchLine = (path = '') => new RegExp(`^(\\s"${path}")$`);
  const unused = ['io/ioutil', 'sort'].filter((path) => !isUsed(path));
  const imported = (text.match(/(?<=^\t")[a-z/\d]+(?="$)/gm) ?? []).filter(
    (path) => !unused.includes(path),
  );
  const added = ['io', 'os', 'slices']
    .filter((path) => isUsed(path) && !imported.includes(path))
    .map((path) => {
      const next = imported.find((other) => other > path);
      const replacement = next ? `\t"${path}"\n$1` : `$1\n\t"${path}"`;
      return { pattern: matchLine(next ?? imported.at(-1)), replacement };
    });
  return [...added, ...unused.map((path) => ({ pattern: matchLine(path) }))];
}
