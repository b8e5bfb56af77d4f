import { ciFiles } from '../../code/facts/kinds/ci.js';
import {
  findDefinitions,
  findNamedPaths,
  findNamedTargets,
  hasPath,
  isNamed,
  listIdentifiers,
  toNamePattern,
} from '../../code/mentions.js';
import type { Project } from '../../code/project.js';
import { isDocument } from '../../code/prose.js';
import { findLanguage } from '../../code/syntax.js';
import { isTestCommand } from '../../code/test-runners/read.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { getSharedInstruction } from '../../dataset/pair/task.js';
import { isTest } from '../../dataset/path-kinds.js';
import { eMinus, ePlus, variantLabel, type Variant } from '../../dataset/variants.js';
import { union, uniqueBy } from '../../platform/collections.js';
import { collapseWhitespace, escapeRegExp } from '../../platform/text.js';
import { compareFiles } from '../../sandbox/patches.js';
import { splitCommands } from '../../trajectory/shell/parse.js';
import { isLinter } from '../../trajectory/shell/programs.js';
import { pass, untested, warnOfEach, type Check, type CheckContext, type Doubt } from '../check.js';
import { readReferenceWork, type ReferenceWork } from '../reference-work.js';

interface Side {
  label: string;
  project: Project;
  work: ReferenceWork;
}

/** If one variant lacks what the task needs, agents differ there for a reason that is not the fact. */
export const taskPossible = {
  id: 'task-possible',
  section: 'fixtures',
  waivable: 'each-doubt',
  async run(context) {
    const { pair, snapshot } = context;
    if (!compareFiles((await snapshot(ePlus)).files, (await snapshot(eMinus)).files).length) {
      return untested('nothing to compare: the variants have the same files');
    }
    const [plus, minus] = await Promise.all([readSide(context, ePlus), readSide(context, eMinus)]);
    const instruction = getSharedInstruction(pair.task.body);
    const findDoubts = (rich: Side, poor: Side) => [
      ...findMissingNames(instruction, rich, poor),
      ...findMissingContent(pair, instruction, rich, poor),
    ];
    const doubts = uniqueBy(
      [...findDoubts(plus, minus), ...findDoubts(minus, plus)],
      ({ key }) => key,
    );
    if (!doubts.length) {
      return pass('both variants have what the instruction names and what the reference draws on');
    }
    return warnOfEach('the task needs something that only one variant has', doubts, {
      hint: 'Keep it in both variants and change only the fact, or choose a task that does not need it.',
    });
  },
} as const satisfies Check;

const readSide = async (context: CheckContext, variant: Variant): Promise<Side> => ({
  label: variantLabel(variant),
  project: await context.readProject(variant),
  work: await readReferenceWork(context, variant),
});

/** Lists what the instruction names or the reference opens, that `rich` has and `poor` lacks. */
function* findMissingNames(instruction: string, rich: Side, poor: Side): Generator<Doubt> {
  const lacks = `which ${poor.label} lacks`;
  const isEmptied = (path: string) =>
    poor.project.texts.get(path)?.trim() === '' && rich.project.texts.get(path)?.trim();
  const isMissing = (path: string) => !hasPath(poor.project, path) || isEmptied(path);
  // A folder need not be there before a file is put into it.
  const isFilled = (path: string) =>
    path.endsWith('/') &&
    poor.work.changes.some((change) => change.status === 'added' && change.path.startsWith(path));

  for (const { paths } of findNamedPaths(instruction, rich.project)) {
    const [path = ''] = paths;
    if (!paths.every(isMissing) || isFilled(path)) continue;
    yield { key: path, text: `the instruction names ${path}, ${lacks}` };
  }
  // "The CI workflow" names a file of settings as surely as its path does.
  const described = rich.project.paths.filter(
    (path) => /\.(ya?ml|toml|ini|cfg)$/.test(path) && isDescribed(listDefinite(instruction), path),
  );
  if (described[0] && described.every(isMissing)) {
    yield { key: described[0], text: `the instruction speaks of ${described[0]}, ${lacks}` };
  }
  for (const path of poor.work.opened) {
    const isMade = poor.work.changes.some((change) => change.path === path);
    if (!hasPath(rich.project, path) || !isMissing(path) || isMade) continue;
    yield { key: path, text: `the reference reads ${path}, ${lacks}` };
  }
  for (const { name, paths } of findNamedTargets(instruction, rich.project)) {
    const kept = findNamedTargets(instruction, poor.project).filter((each) => each.name === name);
    if (kept.some((each) => each.paths.some((path) => paths.includes(path)))) continue;
    yield {
      key: name,
      text: `the instruction names the command ${name} of ${paths[0] ?? ''}, ${lacks}`,
    };
  }
  for (const name of listIdentifiers(instruction)) {
    const find = ({ project }: Side) =>
      findDefinitions(name, project).filter(({ path }) => !isTest(path) || /^test/i.test(name));
    const [definition] = find(rich);
    if (!definition || find(poor).length) continue;
    yield { key: name, text: `the instruction names ${name} of ${definition.path}, ${lacks}` };
  }
}

/** Lists the files from which the task takes something that stands there in `rich` alone. */
function* findMissingContent(pair: Pair, instruction: string, rich: Side, poor: Side) {
  const named = findNamedPaths(instruction, rich.project);
  // What a reference writes on one variant only is its answer to the fact, and is not the task.
  const onRich = new Set(listWritten(pair, rich).map(({ value }) => value));
  const written = listWritten(pair, poor).filter(
    ({ value }) => onRich.has(value) && !hasValue(instruction, value),
  );
  const isNowhere = (value: string) =>
    ![...poor.project.texts].some(([path, text]) => hasValue(path, value) || hasValue(text, value));

  for (const [path, text] of rich.project.texts) {
    const rest = poor.project.texts.get(path) ?? '';
    if (text === rest) continue;
    const isCode = findLanguage(path, text) !== undefined;
    const isChanged = rich.work.changes.some((change) => change.path === path);
    const isGiven = isNamed(named, path) || poor.work.opened.includes(path);
    const isSource = isGiven || (!isCode && isDescribed(instruction, path));
    const lost = written.filter(({ value }) => hasValue(text, value) && !hasValue(rest, value));
    const settings = isCode || isDocument(path) ? '' : text.replace(/(^|\s)[#;].*/g, '');
    const numberCount = lost.filter(({ kind }) => kind === 'number').length;
    const taken = lost.filter(({ kind, value, isDemanded }) => {
      if (kind === 'command') return isGiven && isNowhere(value);
      if (!isSource) return kind === 'value' && isDemanded && isNowhere(value);
      if (kind === 'value')
        return /\d/.test(value) || hasValue(settings, value) || isNowhere(value);
      // Short numbers and ordinary words also meet by chance, so they need a second sign.
      if (isCode && isChanged) return false;
      if (kind === 'number') return isDemanded || numberCount > 1;
      return isDemanded && ((isGiven && hasValue(settings, value)) || isNowhere(value));
    });
    if (taken.length) {
      const values = taken.slice(0, 5).map(({ value }) => value);
      const where = `which ${path} has in ${rich.label} alone`;
      yield { key: path, text: `the reference uses ${values.join(', ')}, ${where}` };
    }

    const heading = listHeadings(path, text).find(
      (title) =>
        isGiven && namesSection(instruction, title) && !listHeadings(path, rest).includes(title),
    );
    if (heading) {
      const what = `the section "${heading}" of ${path}`;
      yield { key: path, text: `the instruction names ${what}, which ${poor.label} lacks` };
    }
  }
}

/** A version such as 3.1 is not found in 3.12 or in 2.3.1. */
const hasValue = (text: string, value: string): boolean =>
  new RegExp(`(?<![\\p{L}\\d]|\\d\\.)v?${escapeRegExp(value)}(?![\\p{L}\\d]|\\.\\d)`, 'iu').test(
    text,
  );

/** Any task may have these words, so they do not point to a file that has them in its name. */
const commonWord =
  /^(tests?|main|build|checks?|docs?|lint|release|config|lock|src|lib|data|python|node|go|pre|commit|github|gitlab)$/i;

/** Keeps the phrases that take a thing to exist, such as "the CI workflow". */
const listDefinite = (text: string): string =>
  text.match(/\b(the|our)( (?!the\b|our\b)[\w-]+){1,2}/gi)?.join(', ') ?? '';

/** Whether the instruction speaks of a file in words, as "the workflow" and "CI" do of a CI file. */
function isDescribed(instruction: string, path: string): boolean {
  const words: string[] = path.replace(/(?<=[^/])\.\w+$/, '').match(/[a-z]{2,}/gi) ?? [];
  if (ciFiles.test(path)) words.push('CI');
  return words
    .filter((word) => !commonWord.test(word))
    .some((word) => new RegExp(`\\b${word.replace(/(?<=...)s$/, '')}s?\\b`, 'i').test(instruction));
}

/**
 * Lists the data that the reference writes and the commands that it runs. In source code only strings
 * and numbers are data. `isDemanded` says that the oracle asks for the value too.
 */
function listWritten({ oracle }: Pair, { project, work: { added, reply, commands } }: Side) {
  const demands = oracle
    .map(({ content }) => content.toString())
    .join('\n')
    .replace(/^\s*(#|\/\/).*|\becho [^;|\n]*(?=;|\n)|\\b|\\(?=\W)/gm, '');
  const outsideTests = added.filter(({ path }) => !isTest(path));
  const data = (outsideTests.length ? outsideTests : added).flatMap(({ path, text }) => {
    const firstLine = project.texts.get(path) ?? added.find((each) => each.path === path)?.text;
    if (!findLanguage(path, firstLine)) return text;
    const code = text.replace(
      /(^|\s)(#|\/\/|\/?\*+ ).*|""".*|^\s*(import|from) .*|require\(.*/g,
      '',
    );
    return code.match(/"[^"]*"|'[^']*'|`[^`]*`|\b\d[\d.]*/g) ?? [];
  });
  const split = (text: string) =>
    text.match(/@?[\p{L}\d]+(?:(?:[._@/-]|:\/\/)[\p{L}\d]+)*/gu) ?? [];
  // A reply also speaks of the evidence, so only the part that the oracle asks for is the answer.
  const answer = split(reply).filter((value) => hasValue(demands, value));
  const values = union(data.flatMap(split), answer).flatMap((value) => {
    const isWord = /^\p{L}+(-\p{L}+)*$/u.test(value);
    const kind = isWord ? 'word' : /^\d{1,3}$/.test(value) ? 'number' : 'value';
    if (value.length < (isWord ? 4 : 2)) return [];
    return { value, kind, isDemanded: hasValue(demands, value) };
  });
  // Anyone can find out how to run the tests, but not how to run a project's own tool.
  const run = commands
    .flatMap(({ command }) => splitCommands(command))
    .filter(
      ({ text, layers }) =>
        /^(?!git )\S+ /.test(text) && !layers.some((argv) => isTestCommand(argv) || isLinter(argv)),
    )
    .map(({ text }) => ({ value: collapseWhitespace(text), kind: 'command', isDemanded: false }));
  return [...values, ...run];
}

function listHeadings(path: string, text: string): string[] {
  const headings = isDocument(path) ? text.matchAll(/^#+ +(.+)|^(.+)\n[=~^-]{3,}$/gm) : [];
  return Array.from(headings, ([, marked, underlined]) => (marked ?? underlined ?? '').trim());
}

function namesSection(instruction: string, title: string): boolean {
  const name = toNamePattern(title).source;
  return new RegExp(`["“]${name}["”]|${name} section|(under|section on) ${name}`, 'i').test(
    instruction,
  );
}
