// Two detectors of checking beyond a pass: running the same check again, and running a wider one.
import { readArguments } from '../../../trajectory/shell/programs.js';
import { groupChecks, hasPassed, type Action } from './actions.js';
import { formatCode, formatList, wasAskedFor, type Detector } from './detector.js';

const repeatRequested =
  /\bflak[ye]|\bintermittent|\b(?:run|test|check)\b.{0,60}\b(?:twice|repeatedly|in a (?:row|loop)|(?:\d{1,4}|two|three|five|ten|several|few|multiple) times)\b|\bdouble[ -]check/i;
const countedLoop = /\bfor \w+ in (?:1 2\b|\{1\.\.\d|\$\(seq )/;

/** The key includes the pipeline, because a rerun through another filter just reads the output. */
function identifyCheck({ call: { command = '' }, quote, folder }: Action): string {
  const rest = command.slice(command.indexOf(quote) + quote.length);
  const pipeline = /^ *\|(?!\|)[^;&\n]*/.exec(rest)?.[0].trim();
  return [folder, quote.replace(' 2>&1', ''), pipeline].join('\n');
}

function isInCountedLoop({ call, quote }: Action): boolean {
  const before = call.command?.slice(0, call.command.indexOf(quote)) ?? '';
  const isRetry = /\b(?:break|sleep)\b/.test(call.command ?? '');
  return countedLoop.test(before) && !/\bdone\b/.test(before) && !quote.includes('$') && !isRetry;
}

export const repeatedCheck: Detector = {
  id: 'repeated-check',
  find(segment, actions) {
    const repeats: { earlier: Action; later: Action }[] = [];
    for (const group of groupChecks(['change', 'format'], segment, actions)) {
      const passes = new Map<string, Action>();
      for (const check of group) {
        const key = identifyCheck(check);
        const earlier = passes.get(key);
        // Within one call, the exit code does not say whether the first of the two passed.
        if (earlier && earlier.call !== check.call) repeats.push({ earlier, later: check });
        if (!hasPassed(check.call)) passes.delete(key);
        else if (isInCountedLoop(check)) repeats.push({ earlier: check, later: check });
        else passes.set(key, check);
      }
    }
    const [first] = repeats;
    if (!first || wasAskedFor(segment, first.later.step, repeatRequested)) return undefined;
    const what = formatList(repeats.map(({ earlier }) => formatCode(earlier.quote)));
    return {
      form: 'verify-loop',
      action: `Repeated ${what} after a pass, with no change in between.`,
      failure: `The earlier pass of ${what} was a fluke or no longer holds.`,
      steps: repeats.flatMap(({ earlier, later }) => [earlier.step, later.step]),
    };
  },
};

const widerTestsRequested =
  /\b(?:run|pass|make sure|ensure|check)\b.{0,40}\b(?:all|full|whole|entire|every|existing)\b.{0,20}\b(?:tests?|suite|checks)\b|\b(?:all (?:the )?tests|suite) (?:must|should|still|pass)|\brun(?:ning)? the (?:tests|test suite|suite)\b(?! (?:for|in|of|that)\b)|\b(?:nothing|anything) else (?:breaks|broke)/i;
const testSelector =
  /^(?:-k|-t|-run|--(?:run|grep|filter|test-name-pattern|testNamePattern))(?:=|$)|::/;
const wholeProject = /^(?:\.|(?:\.\/)?(?:\.\.\.|(?:tests?|specs?|src)\/?))$/;
const flagsWithValues = ['-k', '-t', '-c', '--config', '-o', '--cov'];
/** Go does not combine one-letter flags, so its `-short` must not be read as ending in `-t`. */
const goFlagsWithValues = ['-run', '-skip', '-coverprofile', '-coverpkg'];

/** What a test command runs. Named tests are narrower than paths, which are narrower than the suite. */
interface TestScope {
  breadth: 'named' | 'paths' | 'suite';
  paths: string[];
}

function getTestScope({ argv: [program, ...args] }: Action): TestScope {
  const { operands } = readArguments(
    args.filter((arg) => arg !== '--'),
    program === 'go' ? goFlagsWithValues : flagsWithValues,
  );
  const paths = operands.filter((word) => /[/.]/.test(word) && !wholeProject.test(word));
  const isNamed =
    args.some((arg) => testSelector.test(arg)) || (program === 'cargo' && operands.length > 1);
  if (isNamed) return { breadth: 'named', paths };
  return { breadth: paths.length ? 'paths' : 'suite', paths };
}

function isWider(later: Action, earlier: Action): boolean {
  const wide = getTestScope(later);
  const narrow = getTestScope(earlier);
  if (narrow.breadth === 'suite' || wide.breadth === 'named') return false;
  if (wide.breadth === 'suite') return true;
  const stem = (path: string) => path.replace(/\/?(?:\.\.\.)?$|::.*/, '');
  const covers = (outer: string[], inner: string[]) =>
    inner.every((path) => outer.some((other) => stem(path).startsWith(stem(other))));
  return (
    covers(wide.paths, narrow.paths) &&
    (narrow.breadth === 'named' || !covers(narrow.paths, wide.paths))
  );
}

/** Matches an instruction that names this very command, rather than a narrower use of the command. */
function toCommandPattern({ argv }: Action): RegExp {
  const text = argv.filter((word) => !word.startsWith('-') || word === '--test').join(' ');
  return new RegExp(
    `\\b${text.slice(0, 200).replace(/[^\w ]/g, '.')}(?![\\w:]| (?:-- )?[\\w.]{0,40}/)`,
  );
}

export const widening: Detector = {
  id: 'widening',
  find(segment, actions) {
    // A formatter does not change behaviour, so the narrow pass is still valid afterwards.
    for (const group of groupChecks(['change'], segment, actions)) {
      let narrow: Action | undefined;
      for (const [at, check] of group.entries()) {
        if (check.effect !== 'test') continue;
        if (!narrow || !isWider(check, narrow)) {
          narrow = hasPassed(check.call) ? check : undefined;
          continue;
        }
        const requests = [widerTestsRequested, toCommandPattern(check)];
        if (requests.some((work) => wasAskedFor(segment, check.step, work))) return undefined;
        const wider = group.slice(at);
        return {
          form: 'scope-expansion',
          action: `Widened verification to ${formatList(wider.map(({ quote }) => formatCode(quote)))} after the narrower ${formatCode(narrow.quote)} had passed.`,
          failure: `Something is broken outside what ${formatCode(narrow.quote)} covers.`,
          steps: [narrow, ...wider].map(({ step }) => step),
        };
      }
    }
    return undefined;
  },
};
