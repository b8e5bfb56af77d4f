// Tasks that rename a public function, with its uses, tests and documents.
import { posix } from 'node:path';
import type { Project } from '../../../code/project.js';
import { findHistoryLine, isDocument } from '../../../code/prose.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { parseFields } from '../../../platform/json-lines.js';
import { findFamily } from '../test-commands.js';
import {
  findTestFile,
  getStem,
  joinWithAnd,
  listFunctions,
  listMentioning,
  listSources,
  sortBy,
  type ChoreFinder,
} from './chore.js';
import { countLines, matchWord, requireLines, substitute } from './substitutions.js';

const readPairs = (pairs: string) =>
  new Map(pairs.split(/,\s+/).map((pair) => pair.split(' ') as [string, string]));

const abbreviations = readPairs(`abs absolute, addr address, arg argument, args arguments,
  attr attribute, attrs attributes, buf buffer, calc calculate, cfg config, char character,
  cmd command, cmp compare, col column, ctx context, dir directory, doc document, elem element,
  env environment, err error, expr expression, ext extension, fmt format, fn function, func function,
  gen generate, idx index, init initialize, len length, msg message, num number, obj object,
  opt option, opts options, param parameter, params parameters, pos position, prev previous,
  ref reference, rel relative, req request, sep separator, seq sequence, src source, str string,
  val value, var variable`);

const synonyms = readPairs(`add append, build create, check validate, compute calculate,
  convert transform, create make, decode parse, encode format, escape quote, extract read,
  find locate, format render, generate create, get read, load read, make create,
  merge combine, normalize canonicalize, parse read, remove delete, resolve look_up,
  split separate, strip trim, to convert_to, validate check`);

/** Names such as `hashkey` are two words that were run together. */
const runTogether = /^([a-z]{3,7})(key|name|size|file|path|list|dict|type|line|text|value|time)$/;

/** Returns a better or an equally good name in the same style, and a purpose that is true of it. */
function suggestName(name: string, file: string) {
  const words = name.split(/_|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/);
  const capitalise = (word: string) => word.replace(/^./, (first) => first.toUpperCase());
  function spell(parts: string[]) {
    if (findFamily(file) === 'python' && !/[A-Z]/.test(name)) return parts.join('_');
    const joined = parts.flatMap((part) => part.split('_').map(capitalise)).join('');
    return /^[A-Z]/.test(name) ? joined : joined.replace(/^./, (first) => first.toLowerCase());
  }
  const [first = '', ...rest] = words;
  const verb = rest.length ? synonyms.get(first.toLowerCase()) : undefined;
  const suggestions = [
    {
      parts: rest.length
        ? words.map((word) => abbreviations.get(word.toLowerCase()) ?? word)
        : words,
      purpose: "I'd like our public names to do without abbreviations.",
    },
    {
      parts: /^(hostname|filename|pathname|basename|datetime|prototype)$/.test(name)
        ? words
        : (runTogether.exec(name)?.slice(1) ?? words),
      purpose: "I'd like the words in our public names to be separated.",
    },
    { parts: verb ? [verb, ...rest] : words, purpose: "I'm revising the names in our public API." },
  ];
  const rank = suggestions.findIndex(({ parts }) => parts.join() !== words.join());
  const chosen = suggestions[rank];
  return chosen && { newName: spell(chosen.parts), purpose: chosen.purpose, rank };
}

/** Whether the package's users can import a name that its own file makes public. */
function isShipped(project: Project, file: string, name: string): boolean {
  const { texts } = project;
  if (file.endsWith('.go'))
    return !/(^|\/)internal\//.test(file) && !/^package main\b/m.test(texts.get(file) ?? '');
  const sources = listSources(project);
  if (file.endsWith('.py')) {
    const packages = sources.filter(([path]) => path.endsWith('/__init__.py'));
    if (!packages.length) return /^(src\/)?[^_/][^/]*$/.test(file);
    const own = packages.filter(([path]) => file.startsWith(`${posix.dirname(path)}/`));
    return own.some(([, text]) => !/(^|\/)_(?!_)/.test(file) || matchWord(name).test(text));
  }
  const { main, exports } = parseFields(texts.get('package.json') ?? '') ?? {};
  const declared = JSON.stringify([main, exports]).replaceAll('"./', '"');
  return sources
    .filter(
      ([path]) => /^((src|source|lib)\/)?index\.\w+$/.test(path) || declared.includes(`"${path}"`),
    )
    .some(
      ([path, text]) =>
        path === file ||
        text
          .match(/^(module\.)?exports?\b[^\n{]*(\{[^}]*)?/gm)
          ?.some(
            (line) =>
              matchWord(name).test(line) ||
              (/\* from|exports = require/.test(line) && line.includes(`/${getStem(file)}`)),
          ),
    );
}

export const findRenames: ChoreFinder = async (project) => {
  const functions = await listFunctions(project);
  const found = functions.flatMap(({ file, name, isPublic }) => {
    // Outside Go, a capital marks a constructor or a name that a standard gives.
    const isPlain = file.endsWith('.go') || /^[a-z]/.test(name);
    const suggestion = isPublic && isPlain && suggestName(name, file);
    if (!suggestion || functions.filter((each) => each.name === name).length > 1) return [];
    if (!isShipped(project, file, name)) return [];
    const { newName, purpose, rank } = suggestion;
    const [pattern, newPattern] = [matchWord(name), matchWord(newName)];
    const users = listMentioning(project, pattern);
    const others = users.filter(([path]) => !isTest(path));
    const testFile = findTestFile(project, file, name);
    // A file or a folder of that name would have to be renamed too.
    const isPath = project.paths.some((path) => pattern.test(path));
    const isTaken = listMentioning(project, newPattern).length > 0;
    if (others.length > 4 || users.length > 10 || isPath || isTaken) return [];
    const isTested = users.some(([path]) => path === testFile);
    if (!testFile || (!isTested && others.length < users.length)) return [];

    const edits = users.map(([path, text]) => {
      const history = findHistoryLine(path, text);
      const lastLine = history === Infinity ? undefined : history;
      return substitute(path, text, { pattern, replacement: newName, lastLine });
    });
    const checks = edits.flatMap(({ path, after }) => {
      const count = isTest(path) ? 0 : countLines(path, after, newPattern);
      return count ? requireLines(path, newPattern, isDocument(path) ? 1 : count) : [];
    });
    const documents = others.map(([path]) => path).filter(isDocument);
    const parts = joinWithAnd(['the code', ...(isTested ? ['the tests'] : []), ...documents]);
    const chore = {
      subject: name,
      instruction: `${purpose} Rename \`${name}\` in ${file} to \`${newName}\`, and use the new name throughout ${parts}.`,
      reply: `Renamed \`${name}\` to \`${newName}\` in ${parts}.`,
      values: { file, name: newName, oldName: name, newName },
      edits,
      checks,
      testFile,
    };
    const uses = others.reduce((sum, [path, text]) => sum + countLines(path, text, pattern), 0);
    return uses > 12 ? [] : { chore, cost: rank * 3 + uses + (isTested ? 0 : 10) };
  });
  return sortBy(found, ({ cost }) => cost).map(({ chore }) => chore);
};
