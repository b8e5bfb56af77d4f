// What a fact and a kind of fact are, and the searches that the kinds in kinds/ have in common.
import { isTest } from '../../dataset/path-kinds.js';
import { memo } from '../../platform/cache.js';
import { groupBy } from '../../platform/collections.js';
import { normalizePath } from '../../platform/paths.js';
import type { Project } from '../project.js';
import { isDenial, isDocument, splitSentences, type Sentence } from '../prose.js';

export interface FactPlace {
  path: string;
  line: number;
  endLine: number;
  quote: string;
  /**
   * A `mechanism` makes the fact true, and a `mention` tells a reader that it is. A `related` place
   * goes with the fact but does not establish it, such as a changelog's entry or a CI matrix.
   */
  role: 'mechanism' | 'mention' | 'related';
  /** The value that this place gives, which may differ from the fact's. */
  value?: string;
  /** True if the file is there for this fact alone. */
  isWholeFile?: boolean;
}

export interface Fact {
  /** Tells a kind's facts apart, in any variant of the project: "tests", "Python" or a path. */
  subject: string;
  sentence: string;
  value?: string;
  /** For a fact about the whole project, the words by which a sentence names it. */
  words?: RegExp;
  /** For a fact about certain files, their globs. */
  covers?: string[];
  places: FactPlace[];
}

export interface FactKind {
  id: string;
  situation: string;
  /** A kind that reads syntax trees may be asynchronous. */
  find(project: Project): Fact[] | Promise<Fact[]>;
  /** Whether a mechanism or mention still gives the fact this value. By default each one does. */
  upholds?(place: FactPlace, value: string): boolean;
  /** Whether a sentence exempts some code from the fact, which may then stay true of the rest. */
  isException?(sentence: Sentence, value: string): boolean;
  /** Set if one file holds the same mechanism for many things, such as a constraint in each table. */
  repeatsInFile?: true;
}

/** What other projects' code and the tests' sample data say is not said of this project. */
export const isForeign = (path: string): boolean =>
  /(^|\/)(_?vendor(ed)?|third[-_]?party|testdata|fixtures)\/|(^|\/)(LICEN[CS]E|COPYING)/.test(path);

/** Leaves out a workflow called test.yml and a page called tests.md, which only have a test's name. */
export const isTestCode = (path: string): boolean =>
  isTest(path) && !isDocument(path) && !/^\.|(^|\/)tests?\.ya?ml$/.test(path);

export const listTexts = ({ texts }: Project, paths: RegExp = /^/): [string, string][] =>
  [...texts].filter(([path]) => paths.test(path) && !isForeign(path));

export const placeFile = (path: string, text: string, role: FactPlace['role']): FactPlace => ({
  path,
  line: 1,
  endLine: text.split('\n').length,
  quote: /\S.*/.exec(text)?.[0] ?? '',
  role,
  isWholeFile: true,
});

/** Finds the lines that match in the files whose paths match. A group called `value` gives the value. */
export function findLines(
  project: Project,
  paths: RegExp,
  pattern: RegExp,
  role: FactPlace['role'],
) {
  const anywhere = new RegExp(pattern.source, `${pattern.flags}m`);
  return listTexts(project, paths)
    .filter(([, text]) => anywhere.test(text))
    .flatMap(([path, text]) =>
      text.split('\n').flatMap((quote, index): FactPlace[] => {
        const match = pattern.exec(quote);
        const line = index + 1;
        return match
          ? [{ path, line, endLine: line, quote: quote.trim(), role, value: match.groups?.value }]
          : [];
      }),
    );
}

const sentencesByProject = new WeakMap<Project, Map<string, Sentence[]>>();

/** Finds the sentences that match, in documents and comments. Code that does not match is not split. */
export function findSentences(project: Project, pattern: RegExp): Sentence[] {
  const byPath = sentencesByProject.get(project) ?? new Map<string, Sentence[]>();
  sentencesByProject.set(project, byPath);
  return listTexts(project)
    .filter(([path, text]) => isDocument(path) || pattern.test(text))
    .flatMap(([path, text]) => memo(byPath, path, () => splitSentences(path, text)))
    .filter(({ text }) => pattern.test(text));
}

/** A sentence is a mention if it states the fact, unless it stands in a changelog or a test. */
export function placeSentence(sentence: Sentence, statesFact: boolean): FactPlace {
  const { path, line, endLine, text, isHistory } = sentence;
  const role = statesFact && !isHistory && !isTestCode(path) ? 'mention' : 'related';
  return { path, line, endLine, quote: text, role };
}

/** Finds the sentences that match `pattern`. Those that also match `claim` and deny nothing are mentions. */
export const findMentions = (project: Project, pattern: RegExp, claim = pattern): FactPlace[] =>
  findSentences(project, pattern).map((sentence) =>
    placeSentence(sentence, claim.test(sentence.text) && !isDenial(sentence.text)),
  );

/** Groups mentions by the file or folder that they name, as "`dist/` is generated" names dist. */
export function groupByNamedPath(
  project: Project,
  mentions: FactPlace[],
): Map<string, FactPlace[]> {
  const known = new Set(project.paths);
  for (const path of known) known.add(path.replace(/\/[^/]*$/, ''));
  const named = mentions.flatMap((place) => {
    const folder = place.path.replace(/[^/]*$/, '');
    const names = place.quote.match(/[\w.-]*\w(\/[\w./-]*(?<!\.)|\.\w+)|(?<=`)[\w-]+(?=`)/g) ?? [];
    const paths = names.flatMap((name) => [name, folder + name].map(normalizePath));
    if (/\bthis (folder|directory)\b/i.test(place.quote)) paths.unshift(normalizePath(folder));
    if (/\bthis (file|script|page|module)\b/i.test(place.quote)) paths.unshift(place.path);
    const path = paths.find((each) => known.has(each));
    return path ? [{ path, place }] : [];
  });
  const groups = [...groupBy(named, ({ path }) => path)];
  return new Map(groups.map(([path, group]) => [path, group.map(({ place }) => place)]));
}

/** Makes one fact for each file or folder, from lists of places by path. */
export function listPathFacts(
  describe: (path: string) => string,
  ...lists: Iterable<readonly [string, FactPlace[]]>[]
): Fact[] {
  const groups = groupBy(
    lists.flatMap((list) => [...list]),
    ([path]) => path,
  );
  return [...groups].map(([path, group]) => ({
    subject: path,
    sentence: describe(path),
    covers: [path],
    places: group.flatMap(([, places]) => places),
  }));
}
