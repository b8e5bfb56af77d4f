// Finds secrets that have a recognisable format: vendors' API tokens, private keys and credentials
// in URLs. secretlint's rules find most of the tokens.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { isSecretValue, isStandIn, looksGenerated } from '../secret-names.js';
import {
  createSpan,
  findMatches,
  findMatchesAt,
  findPositions,
  isWordStart,
  matchAt,
  type Span,
} from '../spans.js';

/** The version that package.json pins. A test checks that the two agree. */
export const secretlintVersion = '11.7.1';

/**
 * secretlint is too slow to read whole logs, so it reads only the text around these triggers. For
 * each rule, the trigger occurs near the start of everything that the rule reports.
 */
export const triggers: Record<string, RegExp> = {
  aws: /(?:AKIA|ASIA|AGPA|AIDA|AROA|AIPA|ANPA|ANVA|A3T[A-Z0-9])[A-Z0-9]{16}\b|(?:KEY|[Kk]ey)(?<=(?:ACCESS|ccess)_?...)/,
  npm: /npm_\w{36}|:x-oauth-basic@/,
  slack: /xox[abopr]-|xapp-|\.slack\.com/,
  openai: /T3BlbkFJ/,
  anthropic: /sk-ant-/,
  linear: /_api_(?<=lin_api_)/,
  sendgrid: /SG\.\w{16}/,
  shopify: /shp(?:pa|ca|at|ss)_/,
  github: /gh[pousr]_|b_pat_(?<=github_pat_)/,
  '1password': /ops_ey/,
};

/** The secretlint rules that are not run, with the reasons. */
export const skippedRules: Record<string, string> = {
  'filter-comments': 'it would let a log switch the others off',
  gcp: 'it judges whole files; findPrivateKeys finds the key inside',
  privatekey: 'findPrivateKeys also finds blocks that are cut off, numbered or encrypted',
  basicauth: 'it reports the whole URL; findUrlSecrets finds the password in any scheme',
  'database-connection-string': 'it has the same fault as basicauth',
};

export const getRuleName = (id: string): string => id.replace('@secretlint/secretlint-rule-', '');

const triggerSources = Object.values(triggers).map(({ source }) => source);
const anyTrigger = new RegExp(triggerSources.join('|'), 'g');

const windowReach = { before: 300, after: 1500 };
/** Overlapping windows are joined up to this length, so that text with many triggers is read once. */
const maxWindowLength = 20_000;

/**
 * The rules are called directly, because secretlint's own runner never frees the profiling marks of
 * a call. The secret is taken from a report's data, because some rules report a wrong range.
 */
const reported: string[] = [];
const context = {
  createTranslator: () => (_id: string, data: Record<string, string>) => ({ data }),
  report({ message }: { message: { data: Record<string, string> } }) {
    reported.push(...Object.values(message.data).slice(0, 1));
  },
} as unknown as SecretLintRuleContext;

const scanners = rules
  .filter(({ meta }) => getRuleName(meta.id) in triggers)
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

/** Yields the ranges of the text that lie around triggers. */
function* listWindows(text: string): Generator<{ from: number; to: number }> {
  let window: { from: number; to: number } | undefined;
  for (const { index } of findMatches(anyTrigger, text)) {
    const from = Math.max(0, index - windowReach.before);
    if (window && (from > window.to || index - window.from > maxWindowLength)) {
      yield window;
      window = undefined;
    }
    window = { from: window?.from ?? from, to: index + windowReach.after };
  }
  if (window) yield window;
}

export function* findWithSecretlint(text: string): Generator<Span> {
  for (const { from, to } of listWindows(text)) {
    // The rules would take the n of an escaped `\n` for the first letter of the next word.
    const content = text
      .slice(from, to)
      .replace(/\\[nrt]|\[[0-9;]{1,12}m/g, (found) => ' '.repeat(found.length));
    for (const scanner of scanners) void scanner.file?.({ content } as SecretLintSourceCode);
    for (const secret of new Set(reported.splice(0)))
      for (
        let at = content.indexOf(secret);
        at >= 0;
        at = content.indexOf(secret, at + secret.length)
      )
        yield createSpan(from + at, secret, 'secret');
  }
}

/** Tokens that secretlint does not know, or knows at only one length. */
const tokenShapes: [prefix: string, rest: string][] = [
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
const tokenPrefix = new RegExp(tokenShapes.map(([start]) => start).join('|'), 'g');
const wholeToken = new RegExp(
  tokenShapes.map(([start, rest]) => `(?:${start})${rest}`).join('|'),
  'y',
);

/** Tells a key from a name such as `sk-learn-compatible-estimators`. */
const looksRandom = (found: string): boolean =>
  /[A-Za-z0-9]{12}/.test(found) && /\d|[a-z][A-Z]{2}/.test(found);

export function* findPrefixedTokens(text: string): Generator<Span> {
  for (const { index } of findMatches(tokenPrefix, text)) {
    // URL-safe base64 contains `-` and `_`, so a short prefix can follow one of those by chance.
    if (!isWordStart(text, index) || /^[\w-]{24}[_-]$/.test(text.substring(index - 25, index)))
      continue;
    const found = matchAt(wholeToken, text, index)?.[0];
    if (!found || !looksRandom(found)) continue;
    tokenPrefix.lastIndex = index + found.length;
    yield createSpan(index, found, 'secret');
  }
}

const keyMarker = /PRIVATE KEY(?: BLOCK)?-----/g;
const afterBegin = /(?<=-----BEGIN ?[A-Z0-9 ]{0,20})/y;
const maxKeyLength = 16_000;

/** A line of base64 that starts soon after the previous one. The gap allows for line numbers. */
const nextKeyLine = /[^\0]{0,120}?(?<!\\)([A-Za-z0-9+/]{40,16000}={0,2})/y;
/** The last line of a key is short. */
const lastKeyLine = /[^\0]{0,120}?(?=-----END )/y;

const trailingLinePrefix = /(?:\r?\n|\\+r\\+n|\\+n)[\s\d→|+-]*$| +$/;

/** Finds the text between the BEGIN and END lines. A block that was cut off ends with its base64. */
export function* findPrivateKeys(text: string): Generator<Span> {
  for (const match of findMatches(keyMarker, text)) {
    if (!matchAt(afterBegin, text, match.index)) continue;
    const from = match.index + match[0].length;
    const rest = text.slice(from, from + maxKeyLength);
    const closing = rest.indexOf('-----');
    const block = closing < 0 ? rest : rest.slice(0, closing + '-----END '.length);
    const lines: string[] = [];
    let start = 0;
    let end = 0;
    for (;;) {
      const line = matchAt(nextKeyLine, block, end)?.[1];
      if (!line) break;
      end = nextKeyLine.lastIndex;
      if (!lines.length) start = end - line.length;
      lines.push(line);
    }
    if (!lines.length) continue;
    end += matchAt(lastKeyLine, block, end)?.[0].replace(trailingLinePrefix, '').length ?? 0;
    keyMarker.lastIndex = from + end;
    yield createSpan(from + start, block.slice(start, end), 'secret', lines.join(''));
  }
}

/** A password that was not URL-encoded may contain a slash. Digits before a slash are a port. */
const userAndPassword =
  /:\/\/[^\s:/"'\\\0]{0,100}:([^\s/"'\\\0]{1,300}|(?!\d{1,5}\/|\$)[^\s"'\\\0,]{1,100})@/dy;
const tokenAsUser = /:\/\/([\w-]{20,200})@/dy;
const webhook =
  /:\/\/(?:[^\s"'\\\0]{1,120}?\/(?:(?:web)?hooks?(?:b2)?|IncomingWebhook|with\/key)\/(?:(?:catch|\d{1,20})\/){0,2}|api\.telegram\.org\/bot|hc-ping\.com\/|\w{1,30}\.(?:infura\.io|g\.alchemy\.com)\/v\d\/)([\w@:/-]{16,300})/dy;
const parameter = /[?&](?:code|appid|hmac|jwt|ticket|otp|access)=([\w%.~+/=-]{16,1000})/dy;

/** Logins without a URL scheme: Go's `user:password@tcp(…)` and Oracle's `thin:user/password@`. */
const beforeDriver =
  /(?<=\w:([^\s"'\\\0:]{3,100}))@(?:tcp|unix)\(|(?<=thin:\w{1,40}\/([^\s"'\\\0]{3,100}))@/dy;
/** Matches `user:password@host`. */
const beforeHost =
  /(?<=(?:^|[\s"'=])[\w.-]{1,40}:([^\s"'\\\0:/]{6,100}))@(?!sha\d)[A-Za-z][\w-]{0,60}[.:]/dy;

/** The span of whichever of the first two groups matched, unless that text only stands in for a secret. */
function toCapturedSecret(match: RegExpExecArray | null): Span | undefined {
  const group = match?.[1] === undefined ? 2 : 1;
  const value = match?.[group];
  const range = match?.indices?.[group];
  return value && range && !isStandIn(value) ? createSpan(range[0], value, 'secret') : undefined;
}

/** Finds secrets in URLs and connection strings. `findNamedSecrets` covers parameters like `?token=`. */
export function* findUrlSecrets(text: string): Generator<Span> {
  for (const index of findPositions('://', text)) {
    const password = toCapturedSecret(matchAt(userAndPassword, text, index));
    if (password && password.value !== 'x-oauth-basic') yield password;
    const token = toCapturedSecret(
      matchAt(tokenAsUser, text, index) ?? matchAt(webhook, text, index),
    );
    if (token && /\d[A-Za-z]|[a-z][A-Z]{2}/.test(token.value)) yield token;
  }
  for (const sign of '?&')
    for (const match of findMatchesAt(sign, parameter, text)) {
      const token = toCapturedSecret(match);
      if (token && isSecretValue(token.value, 'token')) yield token;
    }
  for (const at of findPositions('@', text)) {
    const certain = toCapturedSecret(matchAt(beforeDriver, text, at));
    const likely = certain ?? toCapturedSecret(matchAt(beforeHost, text, at));
    if (likely && (certain ?? looksGenerated(likely.value))) yield likely;
  }
}
