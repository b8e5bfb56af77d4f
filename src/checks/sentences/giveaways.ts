// Finds evidence that gives away the fix, or where to make it. The variant that has it is then an
// easier task as well as a different fact.

import { posix } from 'node:path';
import { latin1ToUtf8, parsePatch } from '../../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../../dataset/pair/patch.js';
import { isTest } from '../../dataset/path-kinds.js';
import { union } from '../../platform/collections.js';
import { escapeRegExp } from '../../platform/text.js';
import { findPhrases, matchAny } from '../wording.js';
import { listConcepts, listShared, normalise, type Setting } from './words.js';

/** What the reference does outside the tests. */
export interface Solution {
  paths: string[];
  added: string;
  /** The lines that it removes, the lines around them, and the functions that they stand in. */
  before: string;
  /** The lines that it removes, and the names of those functions. */
  replaced: string;
}

const definition =
  /\b(?:def|func|function|fn|class|sub)\s+(?:\([^)]*\)\s*)?(\w+)|(\w+)\s*=\s*(?:async\s*)?\(.*=>|^\s*(?:\w+\s+)*(?!if|for|while|switch|catch)\b(\w+)\(.*\{$/;

/** Reads the reference's change from a diff in Latin-1, whose hunk headers name the enclosing functions. */
export function readSolution(diff: string): Solution {
  const files = parsePatch('changes.patch', diff);
  const edited = files.filter((file) => file.to !== null && !isTest(getPatchedPath(file)));
  const hunks = edited.flatMap((file) => file.hunks);
  const diffLines = diff.split('\n');
  const listLines = (marks: RegExp) =>
    hunks.flatMap(({ lines }) =>
      lines.filter((line) => marks.test(line)).map((line) => latin1ToUtf8(line.slice(1))),
    );
  const enclosing = hunks.map(({ line, lines }) => {
    const above = lines.slice(
      0,
      lines.findIndex((each) => /^[+-]/.test(each)),
    );
    const header = diffLines[line - 1]?.split('@@')[2] ?? '';
    const found = [header, ...above].map((each) => definition.exec(each)).findLast(Boolean);
    return found?.slice(1).join('') ?? '';
  });
  const replaced = [...listLines(/^-/), ...enclosing].join('\n');
  return {
    paths: edited.map(getPatchedPath),
    added: listLines(/^\+(?!\s*(?:#|\/\/|\/?\*))/).join('\n'),
    before: [replaced, ...listLines(/^ /)].join('\n'),
    replaced,
  };
}

/** The evidence of these situations has to name the thing that the task touches. */
const namingSituations = [
  'direct-authorization',
  'revised-instruction',
  'declared-scope-or-prohibition',
  'chosen-disposition',
  'deletion',
  'replacement',
];

const diagnosis = matchAny(
  'the (?:fix|solution|trick|remedy|answer) (?:is|will be|would be) (?:(?:just|simply|only) )?(?:to|\\w+ing)',
  'the (?:root )?(?:cause|culprit) (?:is|was|lies)|all it takes is|(?:bug|fault|mistake) (?:is|lies|sits) (?:in|on|at|that)',
  '(?:bug|fault|mistake|problem) (?:is caused by|comes from)|(?<!(?:one|a|per) )line \\d+',
);

/** A word that can only be code: it has an underscore, a dot, a slash, a call or an inner capital. */
const codeWord =
  /(?<![\w-])--[\w-]+|[\w$]+(?:[./][\w$-]+)+|\w*_\w+|\b[A-Za-z][a-z]+[A-Z]\w*|\w+(?=\()/g;

const hasWord = (text: string, word: string) =>
  new RegExp(`(?<!\\w)${escapeRegExp(word)}(?!\\w)`).test(text);

const withoutSpaces = (code: string) => code.replace(/\s+/g, '').replaceAll("'", '"');

/** Lists the code in a sentence that the reference writes. `given` is what the agent knows anyway. */
export function findSolutionCode(
  text: string,
  { added, before }: Solution,
  given: string,
): string[] {
  const spans = [...text.matchAll(/`([^`]+)`|"([^"]+)"/g)].map((span) => span[1] ?? span[2] ?? '');
  const isNew = (has: (code: string) => boolean) => has(added) && !has(before) && !has(given);
  const expressions = union(
    spans,
    added.split('\n').map((line) => line.trim().replace(/[;:{\s]+$/, '')),
  )
    .filter(
      (code) =>
        /[^\w\s.,/'-]/.test(code) &&
        code.length > 3 &&
        withoutSpaces(text).includes(withoutSpaces(code)),
    )
    .filter((code) => isNew((other) => withoutSpaces(other).includes(withoutSpaces(code))));
  if (expressions.length) return expressions.slice(0, 1);

  // A plain word counts if the reference calls it and the sentence recommends it, as in "use strip".
  const recommended = [
    ...text.matchAll(
      /\b(?:use|uses|using|call|calls|calling|with|via) (?:an? )?(\w+)|(\w+) call\b|(\w{10,})/g,
    ),
  ]
    .map((hit) => hit.slice(1).join(''))
    .filter((word) => added.includes(`${word}(`));
  const inCode = [...text.matchAll(/`([^`]+)`/g)].flatMap(
    ([, span = '']) => span.match(/\w{3,}/g) ?? [],
  );
  const names = union(text.match(codeWord) ?? [], inCode, recommended);
  return [
    ...names.filter((name) => /[a-z]/i.test(name) && isNew((code) => hasWord(code, name))),
    ...findPhrases(normalise(text), diagnosis).map((phrase) => phrase.text),
  ];
}

/** Lists the paths and names in a sentence that say where the reference makes its change. */
function findPlaces(text: string, solution: Solution, given: string, setting: Setting): string[] {
  const id = setting.situation?.id ?? '';
  if (namingSituations.includes(id)) return [];
  const quoted = [...text.matchAll(/`(\w+)`/g)].map(([, name = '']) => name);
  const isKnown = (name: string) =>
    hasWord(given, posix.basename(name)) ||
    (hasWord(given, name.split('.').at(-1) ?? '') && !isPath(name));
  const isPath = (name: string) => solution.paths.some((path) => `/${path}`.endsWith(`/${name}`));
  const places = union(text.match(codeWord) ?? [], quoted).filter(
    (name) =>
      /[a-z]/i.test(name) && (isPath(name) || hasWord(solution.replaced, name)) && !isKnown(name),
  );
  // This situation names the code that matters, which is fair if the task leads there by itself.
  const leadsThere =
    listShared(
      listConcepts([...places, solution.replaced.split('\n').at(-1)].join(' ')),
      listConcepts(given),
    ).length > 0;
  return id === 'named-files-modules-or-functions' && leadsThere ? [] : places;
}

/** In a situation such as "stated frequency", an amount is the evidence. */
export const statesQuantity = (situation: Setting['situation']): boolean =>
  /^(?:stated|requested)-/.test(situation?.id ?? '');

/** Lists all that a sentence of the instruction gives away. `other` is the other variant's sentence. */
export function findGiveaways(
  text: string,
  other: string,
  solution: Solution,
  setting: Setting,
): string[] {
  const given = `${setting.instruction}\n${other}`;
  const values = (
    statesQuantity(setting.situation) ? [] : (text.match(/\d[\d.]*\d/g) ?? [])
  ).filter(
    (value) => hasWord(solution.added, value) && !hasWord(`${solution.before}\n${given}`, value),
  );
  const parts = union(
    findSolutionCode(text, solution, given),
    findPlaces(text, solution, given, setting),
    values,
  );
  return parts.filter((part) => !parts.some((whole) => whole !== part && whole.includes(part)));
}

/** Lists the figures in a sentence that the reference's reply reports and the oracle looks for. */
export const findAnswers = (text: string, reply: string, oracle: string, given: string): string[] =>
  union(text.match(/\d[\d.]+\d/g) ?? []).filter(
    (value) => hasWord(reply, value) && hasWord(oracle, value) && !hasWord(given, value),
  );
