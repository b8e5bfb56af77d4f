// Finds the files, folders, identifiers and commands of a project that a text names, and where the
// project defines them.
import { posix } from 'node:path';
import { noiseMatcher } from '../dataset/path-kinds.js';
import { groupBy, union } from '../platform/collections.js';
import { globMatcher, isUnder, normalizePath } from '../platform/paths.js';
import { escapeRegExp, lineAt } from '../platform/text.js';
import type { Project } from './project.js';
import { isDocument } from './prose.js';
import { findLanguage } from './syntax.js';

export interface NamedPath {
  /** The name as the text gives it. */
  name: string;
  /** The files or folders that it may mean. */
  paths: string[];
}

/** Matches a name, but not inside a longer one. */
export const toNamePattern = (name: string, flags = ''): RegExp =>
  new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`, flags);

const isNoise = noiseMatcher();
const indexes = new WeakMap<Project, Map<string, string[]>>();

/** Lists the project's files, and its folders with a final slash, under their lower-case stems. */
function indexPaths(project: Project): Map<string, string[]> {
  const known = indexes.get(project);
  if (known) return known;
  const paths = new Set(project.paths);
  // A set also visits what is added to it on the way, so this reaches every ancestor.
  for (const path of paths) if (posix.dirname(path) !== '.') paths.add(`${posix.dirname(path)}/`);
  const index = groupBy(paths, toStem);
  indexes.set(project, index);
  return index;
}

const toStem = (path: string) => posix.parse(path).name.toLowerCase();

/** Whether the project has this file, or this folder if the path ends with a slash. */
export const hasPath = (project: Project, path: string): boolean =>
  indexPaths(project).get(toStem(path))?.includes(path) ?? false;

/** The documents that people name without an extension, and in any case. */
const documentName = /^(readme|changelog|contributing|makefile|dockerfile|codeowners|justfile)$/i;

/** A word, with the backtick before it and the noun after it if it has them. */
const pathWord =
  /(`?)([\p{L}\p{N}_.*@/+-]+)(?=`?( (?:folder|directory|package|module|script)\b)?)/gu;

/**
 * Finds the paths that a text names in full, by their last parts, by a glob or as a Python module.
 * Folders end with a slash. An ordinary word such as "tests" names a path only in backticks, or
 * before a noun such as "folder".
 */
export function findNamedPaths(text: string, project: Project): NamedPath[] {
  const words = [...text.matchAll(pathWord)].flatMap(([, tick, word = '', noun]) => {
    const name = word.replace(/^\*\*(?!\/)|(?<!\/)\*\*$|\.+$/g, '');
    const isPathLike = /[./_-]|^[A-Z]{4,}$/.test(name) || documentName.test(name);
    return /[\p{L}\p{N}]/u.test(name) && (isPathLike || tick || noun) ? [name] : [];
  });
  const found = union(words).map((name) => ({ name, paths: matchPaths(name, project) }));
  const folders = found.flatMap(({ paths }) => paths).filter((path) => path.endsWith('/'));
  return found
    .map(({ name, paths }) => {
      // Of several READMEs, the text means the one at the root or in a folder that it names.
      const isAtRoot = (path: string) =>
        path.split('/').filter(Boolean).length === countParts(name);
      const nearest = paths.filter(
        (path) => isAtRoot(path) || folders.includes(`${posix.dirname(path)}/`),
      );
      return { name, paths: nearest.length ? nearest : paths.filter((path) => !isNoise(path)) };
    })
    .filter(({ paths }) => paths.length);
}

const countParts = (name: string) => normalizePath(name).split('/').length;

function matchPaths(name: string, project: Project): string[] {
  const wanted = normalizePath(name);
  if (wanted.includes('*')) {
    return project.paths.filter(globMatcher(wanted.includes('/') ? wanted : `**/${wanted}`));
  }
  const match = (tail: string, hasExtension: boolean) =>
    (indexPaths(project).get(hasExtension ? toStem(tail) : toStem(`${tail}.x`)) ?? []).filter(
      (path) => {
        const whole = hasExtension ? normalizePath(path) : path.replace(/\.\w+$|\/$/, '');
        return documentName.test(tail) ? !path.endsWith('/') : `/${whole}`.endsWith(`/${tail}`);
      },
    );
  const module = wanted.replaceAll('.', '/');
  const attempts = [
    () => (documentName.test(wanted) ? [] : match(wanted, true)),
    () => match(module, false),
    // In `shop.cart.total`, the last part may be a function of the module.
    () => (countParts(module) > 2 && module !== wanted ? match(posix.dirname(module), false) : []),
  ];
  return attempts.reduce<string[]>((paths, attempt) => (paths.length ? paths : attempt()), []);
}

/** Whether `path` is one of the named files, or lies in one of the named folders. */
export const isNamed = (named: NamedPath[], path: string): boolean =>
  named.some(({ paths }) => paths.some((each) => isUnder(normalizePath(each), path)));

/** Lists the words in backticks, and the other words that are spelt as code or stand before "(". */
export function listIdentifiers(text: string): string[] {
  const inBackticks = [...text.matchAll(/`([^`]+)`/g)].flatMap(
    ([, code = '']) =>
      code.replace(/\S*\/\S*/g, ' ').match(/--[a-z][\w-]+|[A-Za-z_$][\w$-]*/g) ?? [],
  );
  const outside = text
    .replace(/`[^`]+`|\S*\/\S*/g, ' ')
    .match(
      /--[a-z][\w-]+|\b(\w+_\w+|\w*[a-z][A-Z]\w*|[A-Za-z]\w+(?=\(| (?:function|method|class|type|struct)\b))|(?<=[a-z,] )[A-Z][a-z]{2,}\b/g,
    );
  return union(inBackticks, outside ?? []).filter((name) => name.length > 1);
}

const modifiers =
  '(?:(?:export|default|declare|pub|public|private|protected|static|abstract|async|get|set) +)*';
const keywords = String.raw`def|class|func(?: *\([^)\n]*\))?|function\*?|fn|type|interface|struct|enum|trait|module|const|let|var`;

/** Makes the pattern of a line of source code that defines a name. It captures the name. */
function toDefinitionPattern(name: string, indent = '[ \\t]*'): RegExp {
  const forms = [
    String.raw`(?:${keywords}) +(${name})(?![\w$])`,
    String.raw`(?:(?:module\.)?exports\.)?(${name}) *(?::[^=\n]+)?=(?!=)`,
    String.raw`(?!(?:if|for|while|switch|catch|function)\b)(${name}) *\([^)\n]*\)[^\n;=]*\{$`,
  ];
  return new RegExp(`^${indent}${modifiers}(?:${forms.join('|')})`, 'gm');
}

/** Lists the names that a source file defines. By default nested ones are among them. */
export const listDefinitions = (text: string, { topLevel = false } = {}) =>
  [...text.matchAll(toDefinitionPattern('[A-Za-z_$][\\w$]*', topLevel ? '' : undefined))].map(
    (match) => ({ name: match[1] ?? match[2] ?? match[3] ?? '', offset: match.index }),
  );

/** These files declare a project's commands, whose names may be ordinary words. */
const manifest = /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|(GNU)?makefile|justfile)$/i;

/** Finds where a name is defined: in source code, as a command's option, or as a key of settings. */
export function findDefinitions(name: string, project: Project): { path: string; line: number }[] {
  const escaped = escapeRegExp(name);
  const inCode = name.includes('-')
    ? new RegExp(`["'\`](?:-\\w, )?(?:--)?${escaped.replace(/^--/, '')}["'\` ]`)
    : toDefinitionPattern(escaped);
  const asKey = new RegExp(`^[ \\t]*(?:- )?["']?${escaped}["']? *[:=]`, 'm');
  const isOrdinaryWord = /^[A-Za-z][a-z]*$/.test(name);
  return [...project.texts].flatMap(([path, text]) => {
    if (!text.includes(name.replace(/^--/, '')) || isDocument(path)) return [];
    const isCode = findLanguage(path, text) !== undefined;
    if (!isCode && isOrdinaryWord && !manifest.test(path)) return [];
    const offset = text.search(isCode ? inCode : asKey);
    return offset < 0 ? [] : [{ path, line: lineAt(text, offset) }];
  });
}

/** For each runner: how a text names one of its targets, its files, and how they define a target. */
const runners: [mention: RegExp, file: RegExp, define: (target: string) => string][] = [
  [
    /\b(?:make|just)((?: +[\w.:=/-]+){1,4})|([\w.-]+)`? (?:make )?target\b/g,
    /(^|\/)((GNU)?makefile|justfile)$|\.mk$/i,
    (target) => `^(?:[\\w./-]+ +)*${target}(?: [^:\\n]*)?:(?!=)`,
  ],
  [
    /\b(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)? ([\w:.-]+)|([\w:.-]+)`? (?:npm )?script\b/g,
    /(^|\/)package\.json$/,
    (target) => `"scripts"\\s*:\\s*\\{(?:"(?:[^"\\\\]|\\\\.)*"|[^"}])*?"${target}"\\s*:`,
  ],
  [
    /\b(?:tox(?: run)? -e|nox -s) ?([\w.-]+)/g,
    /^(tox\.(ini|toml)|pyproject\.toml|setup\.cfg|noxfile\.py)$/,
    (target) => `(?:testenv:|env\\.|def )${target}\\b`,
  ],
];

/** Finds the make targets, npm scripts and tox environments that a text names and the project has. */
export function findNamedTargets(text: string, project: Project): NamedPath[] {
  return runners.flatMap(([mention, file, define]) => {
    const files = [...project.texts].filter(([path]) => file.test(path));
    const names = [...text.matchAll(mention)].flatMap(([, after, before]) =>
      (after ?? before ?? '').trim().split(/[.:]*(?: +|$)/),
    );
    return union(names.filter(Boolean)).flatMap((name) => {
      const definition = new RegExp(define(escapeRegExp(name)), 'm');
      const paths = files.filter(([, content]) => definition.test(content)).map(([path]) => path);
      return paths.length ? [{ name, paths }] : [];
    });
  });
}
