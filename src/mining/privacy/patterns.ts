import { InputError } from '../../platform/errors.js';
import { spanAt, type Finder } from './spans.js';

const refuse = (pattern: string, fault: string, hint: string) =>
  new InputError({
    file: 'mining/settings.yaml',
    message: `the privacy pattern "${pattern}" ${fault}`,
    hint,
  });

/** On this, one that can match nothing only beside something, such as `\b`, shows it too. */
const probe = 'a A 0_-.\n';

function compile(source: string): RegExp {
  let pattern;
  try {
    pattern = new RegExp(source, /\\[pP]\{|\\u\{/.test(source) ? 'gmu' : 'gm');
  } catch (error) {
    throw refuse(source, 'is no regular expression', (error as SyntaxError).message);
  }
  if (''.match(pattern) || probe.match(pattern)?.includes(''))
    throw refuse(source, 'matches empty text', 'Make it need a character: + in place of *, say.');
  return pattern;
}

export function patternFinder(sources: string[]): Finder {
  const patterns = sources.map(compile);
  return function* (text) {
    for (const pattern of patterns)
      if (text.search(pattern) >= 0)
        for (const { index, 0: found } of text.matchAll(pattern))
          if (found) yield spanAt(index, found, 'custom');
  };
}
