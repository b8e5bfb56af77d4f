// Says, without running anything, which tests a project declares and how they are evidently run.
import { isTest } from '../dataset/path-kinds.js';
import { findNamedTargets } from './mentions.js';
import type { Project } from './project.js';
import { findLanguage } from './syntax.js';

export interface DeclaredTest {
  name: string;
  /** The test's source, up to the next test. */
  text: string;
}

/** How each language starts a test. Every pattern captures the name as its last group. */
const testOpenings = [
  /^[ \t]*(?:async )?(?:def |function )?(test_?\w+) *\(.*[:{]/,
  /^[ \t]*(?:async )?def (test\w*)/,
  /^func ((?:Test|Example|Fuzz)\w*)\(/,
  /^[ \t]*(?:\w+\.)?(?:test|it|@test)(?:\.(?:only|concurrent|serial))?[( ]\s*["'`](.+?)["'`]\s*(?:,|do\b|\{)/,
  /^[ \t]*(?:#\[(?:\w+::)?test\]|@Test\b)[^(]*?(\w+) *\(/,
];
const testOpening = new RegExp(testOpenings.map(({ source }) => source).join('|'), 'gm');

/** A script in a folder of tests, with no test functions in it, counts as one test of its name. */
export function listDeclaredTests(path: string, text: string): DeclaredTest[] {
  const language = findLanguage(path, text);
  const isHelper = /(^|\/)(fixtures?|testdata|helpers?|support|utils?)(\/|\.\w+$)/.test(path);
  if (isHelper || !(language === 'rust' || isTest(path) || /Test\.java$|\.bats$/.test(path)))
    return [];
  const openings = language || path.endsWith('.bats') ? [...text.matchAll(testOpening)] : [];
  if (!openings.length)
    return /^(bash|javascript)$/.test(language ?? '') ? [{ name: path, text }] : [];
  return openings.map((opening, index) => ({
    name: opening.findLast(Boolean) ?? '',
    text: text.slice(opening.index, openings[index + 1]?.index),
  }));
}

/** For a repo.yaml with no `test`. It picks the runner of the language that has the most tests. */
export function guessTestCommand(project: Project): string | undefined {
  const { texts } = project;
  const testFiles = [...texts.keys()].filter(isTest);
  const hasTarget = (command: string, file: RegExp) =>
    findNamedTargets(command, project).some(({ paths }) => paths.some((path) => file.test(path)));
  const unittest = `python3 -m ${discoverUnittests(project)}`;
  const candidates: [testFile: RegExp, command: string | false][] = [
    [
      /\.py$/,
      `if python3 -c 'import pytest' 2>/dev/null; then python3 -m pytest; else ${unittest}; fi`,
    ],
    [/_test\.go$/, texts.has('go.mod') && 'go test ./...'],
    [/\.[cm]?[jt]sx?$/, hasTarget('npm test', /^package\.json$/) ? runTestScript : 'node --test'],
    [/\.rs$/, texts.has('Cargo.toml') && 'cargo test --offline'],
  ];
  const [best] = candidates
    .map(([file, command]) => ({
      command,
      count: testFiles.filter((path) => file.test(path)).length,
    }))
    .filter(({ command, count }) => command && count)
    .sort((a, b) => b.count - a.count);
  return best?.command || ['make test', 'make check'].find((make) => hasTarget(make, /^\w+$/));
}

/** This is `npm test` for a sandbox that may have Node but not npm. */
const runTestScript = `PATH=$PATH:$PWD/node_modules/.bin sh -c "$(node -p 'require("./package.json").scripts.test')"`;

/** By itself unittest looks only in packages, so it has to be told of a plain folder of tests. */
export function discoverUnittests({ texts, paths }: Project): string {
  const plainFolder = ['tests', 'test'].find(
    (name) =>
      !texts.has(`${name}/__init__.py`) &&
      paths.some((path) => path.startsWith(`${name}/`) && path.endsWith('.py')),
  );
  return `unittest discover${plainFolder ? ` -s ${plainFolder}` : ''}`;
}
