import { readArguments } from '../../../trajectory/shell/programs.js';
import { groupChecks, hasPassed, type Action } from './actions.js';
import { formatCode, formatList, wasAskedFor, type Detector } from './detector.js';

const asked =
  /\bflak[ye]|\bintermittent|\b(?:run|test|check)\b.{0,60}\b(?:twice|repeatedly|in a (?:row|loop)|(?:\d{1,4}|two|three|five|ten|several|few|multiple) times)\b|\bdouble[ -]check/i;
const countedLoop = /\bfor \w+ in (?:1 2\b|\{1\.\.\d|\$\(seq )/;

/** With its pipeline, since to run a check again through another filter is to read its output. */
function identity({ call: { command = '' }, quote, folder }: Action): string {
  const rest = command.slice(command.indexOf(quote) + quote.length);
  return [folder, quote.replace(' 2>&1', ''), /^ *\|(?!\|)[^;&\n]*/.exec(rest)?.[0].trim()].join(
    '\n',
  );
}

function loops({ call, quote }: Action): boolean {
  const before = call.command?.slice(0, call.command.indexOf(quote)) ?? '';
  const isRetry = /\b(?:break|sleep)\b/.test(call.command ?? '');
  return countedLoop.test(before) && !/\bdone\b/.test(before) && !quote.includes('$') && !isRetry;
}

export const repeatedCheck: Detector = {
  id: 'repeated-check',
  find(task, deeds) {
    const repeats: [Action, Action][] = [];
    for (const run of groupChecks(['change', 'format'], task, deeds)) {
      const passes = new Map<string, Action>();
      for (const check of run) {
        const key = identity(check);
        const earlier = passes.get(key);
        // Within one call, the exit code does not say whether the first of the two passed.
        if (earlier && earlier.call !== check.call) repeats.push([earlier, check]);
        if (!hasPassed(check.call)) passes.delete(key);
        else if (loops(check)) repeats.push([check, check]);
        else passes.set(key, check);
      }
    }
    const [first] = repeats;
    if (!first || wasAskedFor(task, first[1].step, asked)) return [];
    const what = formatList(repeats.map(([{ quote }]) => formatCode(quote)));
    return [
      {
        form: 'verify-loop',
        action: `Repeated ${what} after a pass, with no change in between.`,
        failure: `The earlier pass of ${what} was a fluke or no longer holds.`,
        steps: repeats.flat().map(({ step }) => step),
      },
    ];
  },
};

const widerTestsRequested =
  /\b(?:run|pass|make sure|ensure|check)\b.{0,40}\b(?:all|full|whole|entire|every|existing)\b.{0,20}\b(?:tests?|suite|checks)\b|\b(?:all (?:the )?tests|suite) (?:must|should|still|pass)|\brun(?:ning)? the (?:tests|test suite|suite)\b(?! (?:for|in|of|that)\b)|\b(?:nothing|anything) else (?:breaks|broke)/i;
const selector =
  /^(?:-k|-t|-run|--(?:run|grep|filter|test-name-pattern|testNamePattern))(?:=|$)|::/;
const everything = /^(?:\.|(?:\.\/)?(?:\.\.\.|(?:tests?|specs?|src)\/?))$/;
const valued = ['-k', '-t', '-c', '--config', '-o', '--cov'];
/** Go bundles no letters: `-short` does not end in `-t`. */
const valuedInGo = ['-run', '-skip', '-coverprofile', '-coverpkg'];

/** Named tests are narrower than paths, and those than a whole suite. */
function scopeOf({ argv: [program, ...args] }: Action): { breadth: number; paths: string[] } {
  const { operands } = readArguments(
    args.filter((arg) => arg !== '--'),
    program === 'go' ? valuedInGo : valued,
  );
  const paths = operands.filter((word) => /[/.]/.test(word) && !everything.test(word));
  const isNamed =
    args.some((arg) => selector.test(arg)) || (program === 'cargo' && operands.length > 1);
  return { breadth: isNamed ? 0 : paths.length ? 1 : 2, paths };
}

function isWider(later: Action, earlier: Action): boolean {
  const [wide, narrow] = [scopeOf(later), scopeOf(earlier)];
  if (narrow.breadth === 2 || wide.breadth === 0) return false;
  if (wide.breadth === 2) return true;
  const stem = (path: string) => path.replace(/\/?(?:\.\.\.)?$|::.*/, '');
  const covers = (outer: string[], inner: string[]) =>
    inner.every((path) => outer.some((other) => stem(path).startsWith(stem(other))));
  return (
    covers(wide.paths, narrow.paths) && (narrow.breadth === 0 || !covers(narrow.paths, wide.paths))
  );
}

/** An instruction that names the very command, and not a narrower use of it, asks for it. */
function naming({ argv }: Action): RegExp {
  const text = argv.filter((word) => !word.startsWith('-') || word === '--test').join(' ');
  return new RegExp(
    `\\b${text.slice(0, 200).replace(/[^\w ]/g, '.')}(?![\\w:]| (?:-- )?[\\w.]{0,40}/)`,
  );
}

export const widening: Detector = {
  id: 'widening',
  find(task, deeds) {
    // A formatter changes no behaviour, so the narrow pass still stands after it.
    for (const run of groupChecks(['change'], task, deeds)) {
      let narrow: Action | undefined;
      for (const [at, check] of run.entries()) {
        if (check.effect !== 'test') continue;
        if (!narrow || !isWider(check, narrow)) {
          narrow = hasPassed(check.call) ? check : undefined;
          continue;
        }
        if (
          [widerTestsRequested, naming(check)].some((work) => wasAskedFor(task, check.step, work))
        )
          return [];
        const wider = run.slice(at);
        return [
          {
            form: 'scope-expansion',
            action: `Widened verification to ${formatList(wider.map(({ quote }) => formatCode(quote)))} after the narrower ${formatCode(narrow.quote)} had passed.`,
            failure: `Something is broken outside what ${formatCode(narrow.quote)} covers.`,
            steps: [narrow, ...wider].map(({ step }) => step),
          },
        ];
      }
    }
    return [];
  },
};
