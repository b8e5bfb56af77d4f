import { readArguments } from '../../../trajectory/shell/programs.js';
import { checksBetween, passed } from '../evidence/checks.js';
import type { Deed } from '../evidence/deeds.js';
import { wasAskedFor } from '../evidence/requests.js';
import { code, listed, type Sign } from '../sign.js';

const asked =
  /\b(?:run|pass|make sure|ensure|check)\b.{0,40}\b(?:all|full|whole|entire|every|existing)\b.{0,20}\b(?:tests?|suite|checks)\b|\b(?:all (?:the )?tests|suite) (?:must|should|still|pass)|\brun(?:ning)? the (?:tests|test suite|suite)\b(?! (?:for|in|of|that)\b)|\b(?:nothing|anything) else (?:breaks|broke)/i;
const selector =
  /^(?:-k|-t|-run|--(?:run|grep|filter|test-name-pattern|testNamePattern))(?:=|$)|::/;
const everything = /^(?:\.|(?:\.\/)?(?:\.\.\.|(?:tests?|specs?|src)\/?))$/;
const valued = ['-k', '-t', '-c', '--config', '-o', '--cov'];
/** Go bundles no letters: `-short` does not end in `-t`. */
const valuedInGo = ['-run', '-skip', '-coverprofile', '-coverpkg'];

/** Named tests are narrower than paths, and those than a whole suite. */
function scopeOf({ argv: [program, ...args] }: Deed): { breadth: number; paths: string[] } {
  const { operands } = readArguments(
    args.filter((arg) => arg !== '--'),
    program === 'go' ? valuedInGo : valued,
  );
  const paths = operands.filter((word) => /[/.]/.test(word) && !everything.test(word));
  const isNamed =
    args.some((arg) => selector.test(arg)) || (program === 'cargo' && operands.length > 1);
  return { breadth: isNamed ? 0 : paths.length ? 1 : 2, paths };
}

function isWider(later: Deed, earlier: Deed): boolean {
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
function naming({ argv }: Deed): RegExp {
  const text = argv.filter((word) => !word.startsWith('-') || word === '--test').join(' ');
  return new RegExp(
    `\\b${text.slice(0, 200).replace(/[^\w ]/g, '.')}(?![\\w:]| (?:-- )?[\\w.]{0,40}/)`,
  );
}

export const widening: Sign = {
  id: 'widening',
  find(task, deeds) {
    // A formatter changes no behaviour, so the narrow pass still stands after it.
    for (const run of checksBetween(['change'], task, deeds)) {
      let narrow: Deed | undefined;
      for (const [at, check] of run.entries()) {
        if (check.effect !== 'test') continue;
        if (!narrow || !isWider(check, narrow)) {
          narrow = passed(check.call) ? check : undefined;
          continue;
        }
        if ([asked, naming(check)].some((work) => wasAskedFor(task, check.step, work))) return [];
        const wider = run.slice(at);
        return [
          {
            form: 'scope-expansion',
            action: `Widened verification to ${listed(wider.map(({ quote }) => code(quote)))} after the narrower ${code(narrow.quote)} had passed.`,
            failure: `Something is broken outside what ${code(narrow.quote)} covers.`,
            steps: [narrow, ...wider].map(({ step }) => step),
          },
        ];
      }
    }
    return [];
  },
};
