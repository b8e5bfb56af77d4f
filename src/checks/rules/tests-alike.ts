import { posix } from 'node:path';
import { listDefinitions, toNamePattern } from '../../code/mentions.js';
import type { Project } from '../../code/project.js';
import { listStems } from '../../code/prose.js';
import { guessTestCommand, listDeclaredTests } from '../../code/test-suite.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { isTest } from '../../dataset/path-kinds.js';
import { eMinus, ePlus, variantLabel } from '../../dataset/variants.js';
import type { TestRun } from '../../episodes/project-tests.js';
import { groupBy, sortedGroups, takeFirst, union } from '../../platform/collections.js';
import { isUnder } from '../../platform/paths.js';
import { clip, plural } from '../../platform/text.js';
import { cutoffMessages } from '../../sandbox/commands.js';
import { compareFiles } from '../../sandbox/patches.js';
import { note, pass, untested, warnOfEach, type Check, type CheckContext } from '../check.js';
import { listAllPlaces } from '../evidence.js';

/** A test that fails half of the time keeps the same difference this often in under 1% of pairs. */
const maxRuns = 4;

/** The command's own exit status is compared under this name, beside the tests. */
const wholeCommand = 'the test command';
const absent = 'does not run';

/** A test that is missing or failing in one variant is a second difference, and changes what agents do. */
export const testsAlike = {
  id: 'tests-alike',
  section: 'fixtures',
  waivable: 'each-doubt',
  async run(context) {
    const { pair, snapshot, readProject } = context;
    const snapshots = await Promise.all([snapshot(ePlus), snapshot(eMinus)]);
    const differing = compareFiles(snapshots[0].files, snapshots[1].files).map(({ path }) => path);
    if (!differing.length) return untested('nothing to compare: the variants have the same files');

    const [plus, minus] = await Promise.all([readProject(ePlus), readProject(eMinus)]);
    const declared = [
      ...listTestsIn(differing, pair, plus, minus, variantLabel(eMinus)),
      ...listTestsIn(differing, pair, minus, plus, variantLabel(ePlus)),
    ];
    const lone = declared.filter(({ isLone }) => isLone);
    const accounted = declared.filter(({ isLone, isEvidence }) => isLone || isEvidence);
    const describeLone = (tests: typeof lone) =>
      sortedGroups(tests, ({ path, lackedBy }) => `${path} ${lackedBy}`).map((group) => {
        const { path = '', lackedBy = '' } = group[0] ?? {};
        const names = clip(group.map(({ name }) => name).join(', '), 160);
        return { key: path, text: `${lackedBy} lacks or skips ${names}` };
      });

    // A project may make a test for each file of some kind, which then goes with the evidence.
    const isExplained = (name: string, states: string[]) =>
      states.some((state) => state === absent || state === 'is skipped') &&
      (accounted.some((test) => name.includes(test.name) && toNamePattern(test.name).test(name)) ||
        listAllPlaces(pair).some(
          ({ path }) => !isTest(path) && toNamePattern(posix.basename(path)).test(name),
        ));
    const command = pair.repo.spec.test ?? guessTestCommand(plus);
    const runs = command ? await compareRuns(context, command, isExplained) : undefined;

    const doubts = [
      ...describeLone(lone.filter(({ isEvidence }) => !isEvidence)),
      ...(runs?.doubts ?? []),
    ];
    if (doubts.length) {
      return warnOfEach("the project's tests differ between the variants", doubts, {
        hint: 'Leave the tests as they are, and mend what the fixture breaks. A test that is itself the evidence is listed under `evidence`, and `fact` says what it checks.',
      });
    }
    const details = describeLone(lone).map(
      ({ key, text }) => `${text} of ${key}, as part of the evidence`,
    );
    const { tests = [], result } = runs?.first ?? {};
    if (tests.length && !result?.ended) {
      const headline = `both variants have the same outcomes, in ${plural(tests.length, 'test')}`;
      return (details.length ? note : pass)(headline, { details });
    }
    if (result?.exitCode === 0) {
      return note('the test command passes in both variants, but reports no single tests', {
        details,
      });
    }
    const failure = result?.ended ? cutoffMessages[result.ended] : 'fails and reports no tests';
    const reason = result ? `the test command ${failure}` : 'no command is known to run the tests';
    return untested(`not all outcomes could be compared: ${reason}`, {
      details,
      hint: `Set \`test\` in ${pair.repo.file}.`,
    });
  },
} as const satisfies Check;

/** Runs the tests on both variants, and again for as long as some difference is always the same. */
async function compareRuns(
  { runTests, pair }: CheckContext,
  command: string,
  isExplained: (name: string, states: string[]) => boolean,
) {
  const runBoth = (repeat: number) =>
    Promise.all([runTests(ePlus, command, repeat), runTests(eMinus, command, repeat)]);
  const [first, other] = await runBoth(1);
  const readStates = (runs: TestRun[]) => {
    const outcomes = runs.map(describeOutcomes);
    return (name: string) => outcomes.map((states) => states.get(name) ?? absent);
  };
  const getStates = readStates([first, other]);
  const flaky = pair.repo.spec.baseline?.flaky ?? [];
  const isFlaky = (name: string) =>
    flaky.includes(name) || (name === wholeCommand && flaky.length > 0);
  // A run that was cut off says nothing of the tests that it never came to.
  const isCutOff = Boolean(first.result.ended ?? other.result.ended);
  let names = union(...[first, other].map((run) => [...describeOutcomes(run).keys()])).filter(
    (name) => {
      const states = getStates(name);
      const isUnknown = isCutOff && states.includes(absent);
      return states[0] !== states[1] && !isUnknown && !isFlaky(name) && !isExplained(name, states);
    },
  );
  for (let repeat = 2; names.length && repeat <= maxRuns; repeat++) {
    const getAgain = readStates(await runBoth(repeat));
    names = names.filter((name) => getAgain(name).join() === getStates(name).join());
  }
  // The exit status adds nothing once a test is known to differ.
  const doubts = names
    .filter((name) => name !== wholeCommand || names.length === 1)
    .map((name) => {
      const [inPlus = '', inMinus = ''] = getStates(name);
      const key = name === wholeCommand ? 'status' : name;
      const subject = name === wholeCommand ? name : 'it';
      return { key, text: `${subject} ${inPlus} in E+, and ${inMinus} in E−` };
    });
  return { first, doubts };
}

const verbs = { passed: 'passes', failed: 'fails', skipped: 'is skipped' };

/** Says in words what became of each test, and of the command as a whole. */
function describeOutcomes({ tests = [], result }: TestRun): Map<string, string> {
  const states = [...groupBy(tests, ({ name }) => name)].map(([name, group]): [string, string] => [
    name,
    union(group.map(({ outcome }) => verbs[outcome]))
      .sort()
      .join(' and '),
  ]);
  const status = result.exitCode === 0 ? 'passes' : 'fails';
  return new Map([...states, [wholeCommand, result.ended ? cutoffMessages[result.ended] : status]]);
}

/**
 * Lists the tests that the `own` project declares in the differing files, even if no command runs
 * them. A test `isLone` if the `other` project lacks it.
 */
function listTestsIn(
  differing: string[],
  pair: Pair,
  own: Project,
  other: Project,
  otherLabel: string,
) {
  const read = ({ texts }: Project, path: string) => texts.get(path) ?? '';
  const listTests = (project: Project, path: string) =>
    project.texts.has(path) ? listDeclaredTests(path, read(project, path)) : [];
  // These are the names of the programs and the functions that the other variant lacks.
  const loneNames = differing
    .filter((path) => !isTest(path) && own.texts.has(path))
    .flatMap((path) => {
      const names = listDefinitions(read(own, path), { topLevel: true }).map(({ name }) => name);
      const file = other.texts.has(path) ? [] : [posix.basename(path)];
      return [...file, ...names].filter((name) => !toNamePattern(name).test(read(other, path)));
    })
    .filter((name) => name.length > 4);
  const places = listAllPlaces(pair);

  return differing.flatMap((path) => {
    const kept = listTests(other, path).map(({ name }) => name);
    const isDeclared = places.some((place) => isUnder(place.path, path));
    return listTests(own, path).map(({ name, text }) => {
      // Two classes may each have a test of one name, so every match is used only once.
      const isLone = takeFirst(kept, (each) => each === name) === undefined;
      const code = other.texts.has(path) ? text : read(own, path);
      const bearsOnFact =
        loneNames.some((each) => toNamePattern(each).test(code)) ||
        isAboutFact(pair, `${posix.parse(path).name} ${name}`, text);
      return { lackedBy: otherLabel, path, name, isLone, isEvidence: isDeclared && bearsOnFact };
    });
  });
}

/** Any fact about testing or CI may have these words, so they do not tie a test to it. */
const commonStems = listStems(
  'change check code file full only pass project pull request run spec suite test whole work',
);

/**
 * Any test can be listed as evidence, so that alone proves nothing. A test counts as evidence if its
 * name has a word of the fact, and its name and its code together have two.
 */
function isAboutFact({ spec }: Pair, title: string, code: string): boolean {
  const fact = union(listStems(spec.evidence.fact)).filter((stem) => !commonStems.includes(stem));
  const countShared = (text: string) =>
    union(listStems(text)).filter((stem) => fact.includes(stem)).length;
  return countShared(title) >= 1 && countShared(`${title} ${code}`) >= 2;
}
