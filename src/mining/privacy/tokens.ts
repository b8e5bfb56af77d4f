import { hitsAt, type Rule } from './cues.js';
import { matchAt, spanAt, startsWord, type Span } from './spans.js';

/** Tokens that the rule set does not know, or knows at one length only: a prefix, then the rest. */
const shapes: [prefix: string, rest: string][] = [
  ['eyJ', String.raw`[\w-]{8,2000}\.[\w-]{8,16000}\.[\w-]{0,2000}`],
  ['sk-', String.raw`[\w-]{20,400}`],
  ['[sr]k_(?:live|test)_|whsec_|gsk_|hf_|gh[pousr]_', '[A-Za-z0-9]{20,255}'],
  ['AIza|GOCSPX-|glpat-|xai-|pypi-AgE|dckr_pat_', String.raw`[\w-]{20,400}`],
  [String.raw`ya29\.`, String.raw`[\w.-]{20,2000}`],
  // These are hexadecimal after their prefix, and would pass for hashes.
  [
    'do[por]_v1_|dapi|key-|sk_|shp(?:at|ss)_|pul-|rubygems_|PMAK-|sntry[su]_|sbp_',
    String.raw`[\da-f]{24}[\da-f-]{8,80}`,
  ],
];
const prefix = new RegExp(shapes.map(([start]) => start).join('|'), 'y');
const token = new RegExp(shapes.map(([start, rest]) => `(?:${start})${rest}`).join('|'), 'y');

/** Tells a key from a name such as `sk-learn-compatible-estimators`. */
const looksRandom = (found: string): boolean =>
  /[A-Za-z0-9]{12}/.test(found) && /\d|[a-z][A-Z]{2}/.test(found);

function* findTokens(text: string, places: number[]): Generator<Span> {
  for (const { index } of hitsAt(prefix, text, places)) {
    // Base64 for URLs has these in it, and so by chance it has every short prefix after one.
    if (!startsWord(text, index) || /^[\w-]{24}[_-]$/.test(text.substring(index - 25, index)))
      continue;
    const found = matchAt(token, text, index)?.[0];
    if (!found || !looksRandom(found)) continue;
    prefix.lastIndex = index + found.length;
    yield spanAt(index, found, 'secret');
  }
}

export const tokens: Rule = {
  cues: 'eyJ sk- sk_ rk_ whsec gsk_ hf_ ghp gho ghu ghs ghr AIza GOCSPX glpat xai- pypi dckr ya29 dop doo dor dapi key- shp pul rub PMAK snt sbp'.split(
    ' ',
  ),
  find: findTokens,
};
