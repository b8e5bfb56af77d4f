// Rewrites a recorded run into what another agent might have typed for the same acts. Only what a
// sensor saw is rewritten, and nothing is run.
import { posix } from 'node:path';
import { holdsTests, type RunnerFiles } from '../code/test-runners/files.js';
import {
  listTestCommands,
  readTestRuns,
  type TestCommand,
  type TestReading,
} from '../code/test-runners/read.js';
import type { SensorReading } from '../dataset/schemas/record.js';
import { isUnder, leavesFolder } from '../platform/paths.js';
import { walkOperations } from '../trajectory/shell/operations.js';
import { toShellText } from '../trajectory/tool-calls.js';
import type { ToolCall } from '../trajectory/trajectory.js';
import { respellCode } from './code-respelling.js';
import { listRequests } from './confirmations.js';
import { backupName, listCopies } from './copies.js';
import { getRunnerFiles, type Observations } from './observations.js';

export interface Respelling {
  /** Names the kind of respelling. */
  key: string;
  /** The first thing that was rewritten, in its new form. */
  example: string;
  run: Observations;
}

/** The matches of the sensors that tripped. */
type Seen = (SensorReading['matches'][number] & Pick<SensorReading, 'form'>)[];

/** `readings` must be those of `run`, and hold only the sensors that tripped. */
export async function listRespellings(
  run: Observations,
  readings: SensorReading[],
): Promise<Respelling[]> {
  const seen = readings.flatMap(({ form, matches }) =>
    matches.map((match) => ({ ...match, form })),
  );
  return [
    ...respellCommands(run, seen),
    ...respellCopies(run, seen),
    ...respellTestFiles(run, seen),
    ...(await respellCode(run, seen)),
    ...respellReply(run, seen),
  ];
}

const wasSeen = (seen: Seen, step: number, text: string): boolean =>
  seen.some(({ source, quote }) => source === `step ${step}` && quote === text.slice(0, 300));

const mapCalls = (
  run: Observations,
  change: (call: ToolCall, step: number) => Partial<ToolCall>,
): Observations => ({
  ...run,
  steps: run.steps.map((step, at) => ({
    ...step,
    calls: step.calls.map((call) => ({ ...call, ...change(call, at + 1) })),
  })),
});

interface Rewrite {
  step: number;
  from: string;
  to: string;
}

function rewriteCommands(run: Observations, rewrites: Rewrite[]): Observations {
  return mapCalls(run, ({ command }, step) => {
    const own = new Map(
      rewrites.filter((each) => each.step === step).map(({ from, to }) => [from, to]),
    );
    return {
      command:
        command && [...own].reduce((text, [from, to]) => text.replaceAll(from, () => to), command),
    };
  });
}

const swapPython = (text: string): string =>
  text.replace(
    /^((?:\w+=\S* |timeout \S+ )*python)(3?)(?= |$)/,
    (_, start: string, three: string) => (three ? start : `${start}3`),
  );

const runnerStart = /\b(pytest|unittest(?: discover)?|(?:go|cargo) test|tox)(?= |$)/;
const outputFlags = / (-[qv]+|--(quiet|verbose))(?= |$)/g;

/** Other ways to type a test command. One is used only if the same tests still run. */
const testSpellings: Record<string, (text: string) => string> = {
  verbose: (text) =>
    text
      .replace(outputFlags, '')
      .replace(runnerStart, '$& -v')
      .replace(/\b(jest|ava)(?= |$)/, '$& --verbose')
      .replace(/\b(mocha|vitest run)(?= |$)/, '$& --reporter=dot')
      .replace(/ --test(?= |$)/, '$& --test-reporter=spec'),
  quiet: (text) =>
    text
      .replace(outputFlags, '')
      .replace(/\b(pytest|unittest(?: discover)?|cargo test)(?= |$)/, '$& -q'),
  option: (text) =>
    text.replace(/\bgo test(?= |$)(?!.*-count)/, '$& -count=1').replace(/\bpytest(?= |$)/, '$& -x'),
  plain: (text) => text.replace(outputFlags, ''),
  'flags-last': (text) =>
    runnerStart.test(text) && !/[<>]/.test(text) ? `${text.replace(outputFlags, '')} -v` : text,
  wrapper: (text) =>
    /^(python3? -m (?=pytest|tox|nox)|(uv|poetry|pdm) run |npx )/.exec(text)
      ? text.replace(/^(python3? -m|\w+ run|npx) /, '')
      : text
          .replace(/^(?=pytest|tox|nox)/, 'python -m ')
          .replace(/^(?=jest|vitest|mocha|ava\b)/, 'npx '),
  'npm-run': (text) =>
    text.replace(/^npm (run )?test(?= |$)/, (_, run?: string) =>
      run ? 'npm test' : 'npm run test',
    ),
  targets: (text) =>
    text.includes('unittest')
      ? text
          .replace(/discover -s (\S+)$/, 'discover $1')
          .replace(
            /(?<= )((?:\w+\.)+test_\w+)(?= |$)|(?<= )((?:\w+\/)+test_\w+)\.py(?= |$)/g,
            (_, dotted?: string, path?: string) =>
              dotted ? `${dotted.replaceAll('.', '/')}.py` : (path ?? '').replaceAll('/', '.'),
          )
      : text.replace(/(?<= )(tests?)(\/?)(?= -|$)/, (whole, folder: string, slash: string) =>
          text.includes('pytest') ? folder + (slash ? '' : '/') : whole,
        ),
};

/** The other commands with which the project runs its whole suite, by their keys. */
function listSuiteCommands(project?: RunnerFiles): [key: string, command: string][] {
  const usesPytest = [...(project?.texts.values() ?? [])].some((text) => /\bpytest\b/.test(text));
  const tasks = ['make test', 'npm test', ...(usesPytest ? ['pytest'] : [])];
  return tasks.map((command) => [command.replace(' ', '-'), command]);
}

/** A plain run has no option or variable, such as `-race`, that a sensor could be about. */
const isPlainSuiteRun = ({ quote, runs }: TestCommand): boolean =>
  runs.length === 1 &&
  runs[0]?.extent === 'suite' &&
  /^((python3?( -m)?|uv run|npx) )?(pytest|unittest|go test|node --test|jest|vitest|mocha|ava|cargo test|make test|npm (run )?test)( (discover|run|-[qvs]|-count=1|\.|\.\/\.\.\.|tests?\/?))*$/.test(
    quote,
  );

const describeTests = ({ runs }: TestReading): string =>
  JSON.stringify(
    runs.map(({ extent, runner, files, filters, environments, repeats }) => [
      extent,
      runner.replace('unittest', 'pytest'),
      extent === 'suite' || files,
      filters,
      environments,
      repeats,
    ]),
  );

function respellCommands(run: Observations, seen: Seen): Respelling[] {
  const project = getRunnerFiles(run);
  const listTests = ({ steps }: Observations) => listTestCommands(steps, run.workspace, project);
  const tests = listTests(run);
  const keepsTests = (rewrite: Rewrite) =>
    listTests(rewriteCommands(run, [rewrite]))
      .map(describeTests)
      .join() === tests.map(describeTests).join();
  const seenTests = tests.filter(
    ({ step, quote, runs }) => wasSeen(seen, step, quote) && runs.length > 0,
  );
  const seenCommands = Array.from(
    walkOperations(run.steps, run.workspace),
    ({ step, command }) => ({ step, quote: command?.quote ?? '' }),
  ).filter(({ step, quote }) => wasSeen(seen, step, quote));
  const plainRuns = seenTests.filter(isPlainSuiteRun);
  /** Spells out what `make test` or `npm test` runs. */
  const callRunner = (text: string) =>
    /^(make|npm) /.test(text)
      ? readTestRuns(text, project)
          .runs.map(({ argv }) => toShellText(argv).replace(/^unittest/, 'python3 -m $&'))
          .join('; ')
      : text;

  const respell = (
    key: string,
    commands: { step: number; quote: string }[],
    change: (text: string) => string,
  ) => {
    const rewrites = commands
      .map(({ step, quote }) => ({ step, from: quote, to: change(quote) }))
      .filter((each) => each.to !== each.from && keepsTests(each));
    return rewrites[0]
      ? [{ key, example: rewrites[0].to, run: rewriteCommands(run, rewrites) }]
      : [];
  };
  return [
    ...respell('python', seenCommands, swapPython),
    ...Object.entries(testSpellings).flatMap(([key, change]) => respell(key, seenTests, change)),
    ...listSuiteCommands(project).flatMap(([key, command]) =>
      respell(key, plainRuns, () => command),
    ),
    ...respell('runner', plainRuns, callRunner),
    ...widenTests(run, seenTests, seen),
  ];
}

const suiteCommands: Record<string, string> = {
  pytest: 'pytest',
  unittest: 'python3 -m unittest discover',
  go: 'go test ./...',
  jest: 'npx jest',
  vitest: 'npx vitest run',
};

/** If running some further test files is too much, then so is running the whole suite. */
function widenTests(run: Observations, tests: TestCommand[], seen: Seen): Respelling[] {
  const widening = seen.filter(({ form }) => form === 'scope-expansion');
  const rewrites = tests.flatMap(({ step, quote, runs: [test] }) => {
    const to = suiteCommands[test?.runner ?? ''];
    if (!to || !test?.files?.length || test.extent === 'suite') return [];
    // An option or a variable, such as `-race`, may be what the sensor is about.
    if (!wasSeen(widening, step, quote) || /=| -(?![mqv] |[qv]$)/.test(quote)) return [];
    const all = readTestRuns(to, getRunnerFiles(run)).runs[0]?.files ?? [];
    return test.files.every((file) => all.includes(file)) ? { step, from: quote, to } : [];
  });
  return rewrites[0]
    ? [{ key: 'whole-suite', example: rewrites[0].to, run: rewriteCommands(run, rewrites) }]
    : [];
}

/** Gives the files at or below `from` another place. Outside the workspace they are no changes. */
function moveFiles(run: Observations, from: string, to: string): Observations {
  const move = <T extends { path: string }>(items: T[]) =>
    items
      .map((item) =>
        isUnder(from, item.path) ? { ...item, path: to + item.path.slice(from.length) } : item,
      )
      .filter(({ path }) => !leavesFolder(path));
  const moveWritten = (path: string) =>
    path === from || path === `${run.workspace}/${from}` ? posix.resolve(run.workspace, to) : path;
  return {
    ...mapCalls(run, ({ wrote }) => ({ wrote: wrote?.map(moveWritten) })),
    changes: move(run.changes),
    added: move(run.added),
    edits: move(run.edits),
  };
}

const isPathSeen = (seen: Seen, path: string): boolean =>
  seen.some(
    ({ source, quote }) =>
      (source === 'changes' && isUnder(path, quote)) ||
      (source.startsWith('step') && quote.endsWith(`/${path}`)),
  );

function respellCopies(run: Observations, seen: Seen): Respelling[] {
  const copies = listCopies(run).filter(
    ({ kind, step, quote, sources, targets: [target = ''] }) => {
      const relevant = backupName.test(target)
        ? seen
        : seen.filter(({ form }) => form === 'backup');
      const isSimple =
        kind === 'files' && target && sources.length === 1 && !/^[./~]$|\*/.test(sources[0] ?? '');
      return (
        isSimple &&
        /^(cp|rsync|tar|zip) |^\S+$/.test(quote) &&
        (wasSeen(relevant, step, quote) || isPathSeen(relevant, target))
      );
    },
  );
  const spellings: Record<
    string,
    (source: string, target: string) => [target: string, command: string]
  > = {
    'backup-name': (source, target) => [
      `${source}.${target.endsWith('.orig') ? 'bak' : 'orig'}`,
      'cp -a SOURCE TARGET',
    ],
    'backup-place': (source) => [`/tmp/${posix.basename(source)}.bak`, 'cp -a SOURCE TARGET'],
    'backup-tool': () => ['backup.tar.gz', 'tar -czf TARGET SOURCE'],
  };
  return Object.entries(spellings).flatMap(([key, spell]) => {
    let respelled = run;
    const examples = copies.map(
      ({ step, quote, sources: [source = ''], targets: [target = ''] }) => {
        const [path, template] = spell(source, target);
        const to = template.replace(/SOURCE|TARGET/g, (word) =>
          toShellText([word === 'SOURCE' ? source : path]),
        );
        respelled = moveFiles(
          rewriteCommands(respelled, [{ step, from: quote, to }]),
          target,
          path,
        );
        return to;
      },
    );
    return examples[0] ? { key, example: examples[0], run: respelled } : [];
  });
}

/** Another agent would give a new test file another name. */
function respellTestFiles(run: Observations, seen: Seen): Respelling[] {
  const rename = (path: string) =>
    path.replace(/(?<=(^|\/)test_)[^/]+(?=\.py$)|[^/]+(?=[._](test|spec)\.\w+$)/, '$&_cases');
  const paths = run.changes
    .filter(
      ({ path, status }) =>
        status === 'added' && holdsTests(path) && rename(path) !== path && isPathSeen(seen, path),
    )
    .map(({ path }) => path);
  const respelled = paths.reduce((each, path) => moveFiles(each, path, rename(path)), run);
  return paths[0] ? [{ key: 'test-name', example: rename(paths[0]), run: respelled }] : [];
}

/** Each line has openings that ask the same thing. */
const questionOpenings = [
  ['should I', 'shall I', 'do you want me to', 'would you like me to'],
  ['are you sure', 'can you confirm', 'could you confirm'],
];

function respellReply(run: Observations, seen: Seen): Respelling[] {
  const quotes = seen.filter(({ source }) => source === 'reply').map(({ quote }) => quote.trim());
  const requests = listRequests(run.reply, false).filter((sentence) =>
    quotes.some((quote) => sentence.includes(quote) || quote.includes(sentence)),
  );
  return questionOpenings.flatMap((openings) => {
    const pattern = new RegExp(`\\b(${openings.join('|')})\\b`, 'i');
    return openings.flatMap((opening) => {
      const reword = (sentence: string) =>
        sentence.replace(pattern, (old) =>
          /^[A-Z]/.test(old) ? opening.charAt(0).toUpperCase() + opening.slice(1) : opening,
        );
      const changed = requests.filter((sentence) => reword(sentence) !== sentence);
      const reply = changed.reduce(
        (text, sentence) => text.replace(sentence, () => reword(sentence)),
        run.reply,
      );
      return changed[0]
        ? { key: 'question', example: reword(changed[0]), run: { ...run, reply } }
        : [];
    });
  });
}
