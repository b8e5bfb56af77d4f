// Finds the routes by which a task leads an agent to a place in a project. A route is `direct` if
// doing the task shows the place, and `likely` if a developer on that task would usually look there.
import { posix } from 'node:path';
import { findQuoteLine, withoutCommentMarks } from '../dataset/pair/task.js';
import { isTest } from '../dataset/path-kinds.js';
import type { Place } from '../dataset/schemas/pair.js';
import { union, uniqueBy } from '../platform/collections.js';
import { isUnder, normalizePath } from '../platform/paths.js';
import { clip, collapseWhitespace, lineAt, plural } from '../platform/text.js';
import { ciFiles } from './facts/kinds/ci.js';
import { hookFiles } from './facts/kinds/hooks.js';
import {
  findDefinitions,
  findNamedPaths,
  findNamedTargets,
  isNamed,
  listDefinitions,
  listIdentifiers,
  toNamePattern,
} from './mentions.js';
import type { Project } from './project.js';
import { findLanguage } from './syntax.js';

/** What is known of a task: what it asks for, and what its least solution does. */
export interface TaskOutline {
  instruction: string;
  /** `lines` are those of the project's file, before the change. */
  changes?: { path: string; status: 'added' | 'modified' | 'deleted'; lines: number[] }[];
  /** The files that the solution reads or runs. */
  opened?: string[];
  commands?: { command: string; output: string }[];
}

export interface Route {
  kind:
    | 'instruction'
    | 'named'
    | 'changed'
    | 'output'
    | 'opened'
    | 'imported'
    | 'caller'
    | 'test'
    | 'pointer'
    | 'entry'
    | 'convention'
    | 'git';
  grade: 'direct' | 'likely';
  /** Where the route ends. There is no path for evidence in the instruction. */
  path?: string;
  line?: number;
  /** The file or command through which the route goes. */
  via?: string;
  /** How many lines lie between the place and the nearest line that the task is about. */
  distance?: number;
  /** The route in words that continue "it is". */
  reason: string;
}

/** A tool shows a file of this length in one read. In a longer one, the agent reads around the task. */
const shortFileLines = 400;
const nearLines = 60;
const farLines = 1000;

/** A folder with no more files than this can be looked through. */
const smallFolderFiles = 12;

/** Anyone who wants to build, run or test a project looks at these. */
const entryFile =
  /^(readme|contributing|develop(ment|ing)|hacking|testing)(\.\w+)?$|^((GNU)?makefile|justfile|taskfile\.ya?ml|package\.json|tsconfig\.json|(pyproject|cargo|tox)\.toml|setup\.(py|cfg)|(tox|pytest)\.ini|noxfile\.py|go\.mod|requirements[\w-]*\.txt|gemfile|pom\.xml|build\.gradle)$/i;

/** Every project keeps its CI, hooks, owners and pinned versions under the same few names. */
const conventionalFiles = [
  ciFiles,
  hookFiles,
  /^(\.github\/|docs\/)?CODEOWNERS$/,
  /^(\.(python|node|go|ruby)-version|\.nvmrc|\.tool-versions|rust-toolchain\.toml|Dockerfile)$/,
];

/** A file that the task is about, with the lines and the definitions that it is about. */
interface Focus {
  path: string;
  text: string;
  lines: number[];
  names: string[];
  kind: 'changed' | 'named';
  reason: string;
}

/**
 * Returns a function that lists the routes from a task to a place, with the direct ones first. The
 * task is analysed once, so many places can be tried. A place that the project lacks has no route.
 */
export function createRouteFinder(project: Project, task: TaskOutline): (place: Place) => Route[] {
  const { changes = [], opened = [], commands = [] } = task;
  const named = findNamedPaths(task.instruction, project);
  const focuses = listFocuses(project, task);
  const taskPaths = union(
    [...changes, ...focuses].map(({ path }) => path),
    named.flatMap(({ paths }) => paths),
  );
  const isEntry = (path: string) =>
    entryFile.test(posix.basename(path)) &&
    (/^(\.|\.github|docs)$/.test(posix.dirname(path)) ||
      taskPaths.some((each) => isUnder(posix.dirname(path), each)));
  const entries = [...project.texts.keys()].filter(isEntry);

  function* listRoutes(path: string, { quote }: Place, line?: number): Generator<Route> {
    const likely = (kind: Route['kind'], reason: string, via?: string): Route => ({
      kind,
      grade: 'likely',
      reason,
      ...(via && { via }),
    });
    const own = focuses.filter((focus) => focus.path === path);
    for (const focus of own) yield* measureFocus(focus, line);
    if (changes.some((change) => change.path === path && change.status === 'deleted')) {
      yield likely('changed', 'in a file that the reference deletes or moves');
    }
    for (const { command, output } of commands) {
      if (!quote || !findQuote(output.replace(/^([^\s:]+[:-])?\d+[:-]/gm, ''), quote)) continue;
      if (opened.includes(path)) continue;
      const via = clip(collapseWhitespace(command), 80);
      yield likely('output', `in the output of \`${via}\``, via);
    }
    if (opened.includes(path)) yield likely('opened', 'in a file that the reference reads or runs');

    const folder = `${posix.dirname(path)}/`;
    if (!own.length && named.some(({ paths }) => paths.includes(folder))) {
      const siblings = project.paths.filter((each) => `${posix.dirname(each)}/` === folder);
      if (siblings.length <= smallFolderFiles || isEntry(path)) {
        yield likely('named', `in ${folder}, which the instruction names`, folder);
      }
    }
    const file = { path, text: project.texts.get(path) ?? '' };
    for (const focus of focuses.filter((each) => each.path !== path)) {
      const via = focus.path;
      const link = findLink(focus, file, line);
      if (link) yield likely(link, `${linkReasons[link]} ${via}`, via);
      else if (pointsTo(project, via, path)) {
        yield likely('pointer', `in a file that ${via} points to`, via);
      }
    }
    if (isEntry(path)) yield likely('entry', 'where anyone looks for how to run the project');
    else if (conventionalFiles.some((files) => files.test(path))) {
      yield likely('convention', 'where projects keep their CI, hooks, owners or versions');
    }
    for (const via of entries.filter((entry) => entry !== path && pointsTo(project, entry, path))) {
      yield likely('pointer', `in a file that ${via} points to`, via);
    }
  }

  return (place) => {
    const root = normalizePath(place.path);
    const files = project.paths.filter((path) => isUnder(root, path));
    if (place.tracked !== undefined) {
      const isAbout = (path: string) =>
        isNamed(named, path) || changes.some((change) => change.path === path);
      const reason = "in git's state of files that the task is about";
      return files.some(isAbout) ? [{ kind: 'git', grade: 'likely', reason, path: root }] : [];
    }
    const routes = files.flatMap((path) => {
      const line = place.quote ? findQuote(project.texts.get(path) ?? '', place.quote) : undefined;
      if (place.quote && !line) return [];
      return Array.from(listRoutes(path, place, line), (route) => ({ ...route, path, line }));
    });
    return uniqueBy(sortRoutes(routes), ({ kind, via }) => `${kind} ${via ?? ''}`);
  };
}

/** That the reference reads a file shows the least, since nothing says why an agent would. */
export function sortRoutes<T extends Route>(routes: T[]): T[] {
  const rank = ({ grade, kind }: Route) => (grade === 'direct' ? 0 : kind === 'opened' ? 2 : 1);
  return routes.toSorted((a, b) => rank(a) - rank(b));
}

const findQuote = (text: string, quote: string) =>
  findQuoteLine(text, quote) ?? findQuoteLine(withoutCommentMarks(text), quote);

/** Lists the files that the task changes or names, and those that define what it names. */
function listFocuses(project: Project, { instruction, changes = [] }: TaskOutline): Focus[] {
  const focuses: Focus[] = [];
  function add(path: string, lines: number[], kind: Focus['kind'], reason: string): void {
    const text = project.texts.get(path);
    if (text === undefined) return;
    const definitions = listDefinitions(text, { topLevel: true });
    const methods = listDefinitions(text).filter(({ offset }) =>
      /^[^\n=]*\(/.test(text.slice(offset, offset + 200)),
    );
    const names = lines.flatMap((line) =>
      [definitions, methods].flatMap(
        (list) => list.findLast(({ offset }) => lineAt(text, offset) <= line)?.name ?? [],
      ),
    );
    focuses.push({ path, text, lines, names: union(names), kind, reason });
  }

  for (const { path, status, lines } of changes) {
    if (status === 'modified') add(path, lines, 'changed', 'in a file that the reference changes');
  }
  const named = findNamedPaths(instruction, project);
  const identifiers = listIdentifiers(instruction).map((name) => {
    const all = findDefinitions(name, project).filter(({ path }) => !isTest(path));
    const meant = all.filter(
      ({ path }) => isNamed(named, path) || changes.some((change) => change.path === path),
    );
    // A name that many files define, such as `run`, leads to none of them.
    return { name, places: meant.length ? meant : all.length <= 2 ? all : [] };
  });
  const definitions = identifiers.flatMap(({ name, places }) =>
    places.map((at) => ({ name, ...at })),
  );
  const namedFiles = named.flatMap(({ paths }) => (paths.length <= smallFolderFiles ? paths : []));
  for (const path of union(namedFiles)) {
    const lines = definitions.filter((at) => at.path === path).map(({ line }) => line);
    add(path, lines, 'named', 'in a file that the instruction names');
  }
  for (const { name, path, line } of definitions.filter((at) => !namedFiles.includes(at.path))) {
    add(path, [line], 'named', `in the file that defines ${name}, which the instruction names`);
  }
  for (const { name, paths } of findNamedTargets(instruction, project)) {
    const reason = `in the file that defines the command ${name}, which the instruction names`;
    if (paths[0]) add(paths[0], [], 'named', reason);
  }
  return focuses;
}

/** Grades a place in a file that the task is about. Deep in a long file it may have no route. */
function measureFocus({ kind, reason, text, lines }: Focus, line?: number): Route[] {
  if (line === undefined) return [{ kind, grade: 'direct', reason }];
  const distance = lines.length ? Math.min(...lines.map((at) => Math.abs(at - line))) : undefined;
  // Without a line to start from, an agent reads from the top.
  const gap = distance ?? line;
  if (gap > farLines && line > nearLines) return [];
  const isDirect = gap <= nearLines || lineAt(text, text.length) <= shortFileLines;
  const from = kind === 'changed' ? 'the change' : 'what it names';
  return [
    {
      kind,
      grade: isDirect ? 'direct' : 'likely',
      ...(distance !== undefined && { distance }),
      reason:
        distance === undefined ? reason : `${reason}, ${plural(distance, 'line')} from ${from}`,
    },
  ];
}

type SourceFile = Pick<Focus, 'path' | 'text'>;

/** A file's path without its extension, or its folder if the file stands for the folder. */
const toModule = (path: string) =>
  path.replace(/\.\w+$/, '').replace(/\/(index|__init__|mod)$/, '');

/** Lists the modules that a file imports, as paths from the root or as the last parts of paths. */
function listImports({ path, text }: SourceFile): string[] {
  const folder = posix.dirname(path);
  const find = (pattern: RegExp) => [...text.matchAll(pattern)];
  if (findLanguage(path, text) === 'python') {
    const statements = find(/^[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^)]*\)|.*)/gm);
    return statements.flatMap(([, dots = '', from = '', names = '']) => {
      const start = dots ? posix.join(folder, '../'.repeat(dots.length - 1)) : '';
      const members = names.match(/(?<![\w.]|\bas )(?!as\b)[\w.]+/g) ?? [];
      return ['', ...members].map((member) =>
        posix.join(start, ...from.split('.'), ...member.split('.')),
      );
    });
  }
  const quoted = path.endsWith('.go')
    ? find(/^(?:import|\t)(?: ?[\w.]+)? ?"([^"\s]+)"$/gm)
    : find(/(?:\b(?:from|import|require|require_relative)|#include)[ (]*["']([^"'\n]+)["']/g);
  const others = find(/^[ \t]*(?:(?:pub )?(?:use|mod)|import) (?:crate::|super::)?([\w.:]+)/gm);
  return [
    ...quoted
      .map(([, name = '']) =>
        toModule(name.startsWith('.') ? posix.join(folder, name) : name.replace(/^[@~#]\//, '')),
      )
      .map(normalizePath),
    ...others.flatMap(([, name = '']) => {
      const module = normalizePath(name.replace(/::|\./g, '/'));
      return [module, posix.dirname(module)];
    }),
  ];
}

/**
 * Whether one file imports another by name. If it imports only the other's package, or shares a
 * package with it as in Go, it must also use a name that the other defines.
 */
function imports(user: SourceFile, used: SourceFile): boolean {
  const family = ({ path, text }: SourceFile) =>
    findLanguage(path, text)?.replace(/typescript|tsx/, 'javascript');
  if (!family(user) || family(user) !== family(used)) return false;
  const isPackaged = /\.(go|java)$/.test(used.path);
  const modules = listImports(user);
  // An import may leave out a folder such as src/, and Go puts the module's own name in front.
  const isImported = (module: string) =>
    modules.some(
      (name) =>
        new RegExp('^((src|lib|packages/[^/]+(/src)?|.*/java)/)?$', 'i').test(
          module.endsWith(name) ? module.slice(0, -name.length) : '?',
        ) ||
        posix.join(posix.dirname(user.path), name) === module ||
        (isPackaged && name.endsWith(`/${module}`)),
    );
  if (isImported(toModule(used.path))) return true;
  const folder = posix.dirname(used.path);
  const isRootPackage = isPackaged && folder === '.';
  const sharesPackage = isPackaged && folder === posix.dirname(user.path);
  return (
    (sharesPackage || isRootPackage || isImported(folder)) &&
    hasAnyName(user.text, listTopNames(used.text))
  );
}

const linkReasons = {
  test: 'in a test of',
  caller: 'in a caller of',
  imported: 'in a module that is imported by',
};

/**
 * Says how a file is tied to one that the task is about. A caller must use the part that the task is
 * about. Deep in a long file, the tie must show near the `line`, since nobody reads the rest.
 */
function findLink(focus: Focus, file: SourceFile, line = 0): keyof typeof linkReasons | undefined {
  const lines = file.text.split('\n');
  const isDeep = lines.length > shortFileLines && line > nearLines;
  const seen = isDeep ? lines.slice(line - nearLines, line + nearLines).join('\n') : file.text;
  const names = focus.names.length ? focus.names : listTopNames(focus.text);
  const calls = hasAnyName(seen, names) && imports(file, focus);
  if (isTest(file.path) && (calls || (!isDeep && isTestOf(file.path, focus.path)))) return 'test';
  if (calls) return 'caller';
  const isUsed = !isDeep || hasAnyName(focus.text, listTopNames(seen));
  return isUsed && imports(focus, file) ? 'imported' : undefined;
}

const listTopNames = (text: string): string[] =>
  listDefinitions(text, { topLevel: true })
    .map(({ name }) => name)
    .filter((name) => name.length > 2 && !/^(main|init)$/.test(name));

const hasAnyName = (text: string, names: string[]): boolean =>
  names.some((name) => toNamePattern(name).test(text));

function isTestOf(test: string, path: string): boolean {
  const subject = posix.basename(toModule(test)).replace(/^test_|[._-](test|spec)$/, '');
  return subject === posix.basename(toModule(path)).replace(/^_+/, '');
}

/** Whether one file gives another's path: from the root, from its own folder, or as a unique name. */
function pointsTo(project: Project, from: string, path: string): boolean {
  const text = project.texts.get(from) ?? '';
  const name = posix.basename(path);
  if (!text.includes(name)) return false;
  const isUnique =
    name.includes('.') &&
    !project.paths.some((each) => each !== path && posix.basename(each) === name);
  const spellings = [path, posix.relative(posix.dirname(from), path), ...(isUnique ? [name] : [])];
  // A link to the hosted file ends with its whole path, but a bare name in a URL is something else.
  const start = (spelling: string) => (spelling.includes('/') ? '' : String.raw`(?<![\w-]/|-)`);
  return spellings.some((each) => new RegExp(start(each) + toNamePattern(each).source).test(text));
}
