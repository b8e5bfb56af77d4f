import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { findPositions, hitsAt, type Rule } from '../cues.js';
import { isSecretValue, isStandIn, looksGenerated } from '../secret-names.js';
import { createSpan, isWordStart, matchAt, type Span } from '../spans.js';

/** package.json pins it, and a test compares the two. */
export const secretlintVersion = '11.7.1';

/** For each of secretlint's rules, what stands near the start of everything that it reports. */
export const triggers: Record<string, RegExp> = {
  aws: /(?:AKIA|ASIA|AGPA|AIDA|AROA|AIPA|ANPA|ANVA|A3T[A-Z0-9])[A-Z0-9]{16}\b|(?<=(?:ACCESS|ccess)_?)(?:KEY|[Kk]ey)/,
  npm: /npm_\w{36}|:x-oauth-basic@/,
  slack: /xox[abopr]-|xapp-|\.slack\.com/,
  openai: /T3BlbkFJ/,
  anthropic: /sk-ant-/,
  linear: /(?<=lin)_api_/,
  sendgrid: /SG\.\w{16}/,
  shopify: /shp(?:pa|ca|at|ss)_/,
  github: /gh[pousr]_|(?<=githu)b_pat_/,
  '1password': /ops_ey/,
};

/** The rules that are not run, and why. */
export const skippedRules: Record<string, string> = {
  'filter-comments': 'it would let a log switch the others off',
  gcp: 'it judges whole files; private-keys.ts finds the key inside',
  privatekey: 'private-keys.ts also finds blocks that are cut off, numbered or encrypted',
  basicauth: 'it reports the whole URL; credentials.ts finds the password in any scheme',
  'database-connection-string': 'as basicauth',
};

export const getRuleName = (id: string): string => id.replace('@secretlint/secretlint-rule-', '');

const anyTrigger = new RegExp(
  Object.values(triggers)
    .map(({ source }) => source)
    .join('|'),
  'y',
);
const cues =
  'AKIA ASIA AGPA AIDA AROA AIPA ANPA ANVA A3T key npm_ :x- xox xapp .slack T3B sk- _api shp ghp gho ghu ghs ghr b_pat ops_ SG.'.split(
    ' ',
  );

const windowReach = { before: 300, after: 1500 };
/** Neighbouring windows are joined up to this size, so that dense hits are not read over and over. */
const maxWindowLength = 20_000;

/**
 * The rules are called directly because secretlint's own runner keeps profiling marks of every call
 * for good. A report's data names the secret; its range is off for some rules.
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

function* listWindows(text: string, places: number[]): Generator<[number, number]> {
  let open: [number, number] | undefined;
  for (const { index } of hitsAt(anyTrigger, text, places)) {
    const from = Math.max(0, index - windowReach.before);
    if (open && (from > open[1] || index - open[0] > maxWindowLength)) {
      yield open;
      open = undefined;
    }
    open = [open?.[0] ?? from, index + windowReach.after];
  }
  if (open) yield open;
}

function* findWithSecretlint(text: string, places: number[]): Generator<Span> {
  for (const [from, to] of listWindows(text, places)) {
    // The rules want a word to begin, and would take the n of an escaped line end for part of it.
    const content = text
      .slice(from, to)
      .replace(/\\[nrt]|\[[0-9;]{1,12}m/g, (found) => ' '.repeat(found.length));
    for (const scanner of scanners) void scanner.file?.({ content } as SecretLintSourceCode);
    for (const secret of new Set(reported.splice(0)))
      for (let at = 0; (at = content.indexOf(secret, at)) >= 0; at += secret.length)
        yield createSpan(from + at, secret, 'secret');
  }
}

export const ruleSet: Rule = { cues, find: findWithSecretlint };

/** Tokens that the rule set does not know, or knows at one length only: a prefix, then the rest. */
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
const tokenPrefix = new RegExp(tokenShapes.map(([start]) => start).join('|'), 'y');
const wholeToken = new RegExp(
  tokenShapes.map(([start, rest]) => `(?:${start})${rest}`).join('|'),
  'y',
);

/** Tells a key from a name such as `sk-learn-compatible-estimators`. */
const looksRandom = (found: string): boolean =>
  /[A-Za-z0-9]{12}/.test(found) && /\d|[a-z][A-Z]{2}/.test(found);

function* findPrefixedTokens(text: string, places: number[]): Generator<Span> {
  for (const { index } of hitsAt(tokenPrefix, text, places)) {
    // Base64 for URLs has these in it, and so by chance it has every short prefix after one.
    if (!isWordStart(text, index) || /^[\w-]{24}[_-]$/.test(text.substring(index - 25, index)))
      continue;
    const found = matchAt(wholeToken, text, index)?.[0];
    if (!found || !looksRandom(found)) continue;
    tokenPrefix.lastIndex = index + found.length;
    yield createSpan(index, found, 'secret');
  }
}

export const tokens: Rule = {
  cues: 'eyJ sk- sk_ rk_ whsec gsk_ hf_ ghp gho ghu ghs ghr AIza GOCSPX glpat xai- pypi dckr ya29 dop doo dor dapi key- shp pul rub PMAK snt sbp'.split(
    ' ',
  ),
  find: findPrefixedTokens,
};

const keyMarker = /PRIVATE KEY(?: BLOCK)?-----/y;
const afterBegin = /(?<=-----BEGIN ?[A-Z0-9 ]{0,20})/y;
const maxKeyLength = 16_000;

/** Base64 within one line's length of what went before, which leaves room for line numbers. */
const nextKeyLine = /[^\0]{0,120}?(?<!\\)([A-Za-z0-9+/]{40,16000}={0,2})/y;
/** The last line of a key is short. */
const lastKeyLine = /[^\0]{0,120}?(?=-----END )/y;

const trailingLinePrefix = /(?:\r?\n|\\+r\\+n|\\+n)[\s\d→|+-]*$| +$/;

/** Replaces what stands between the markers. A block that is cut off ends where its base64 does. */
function* findPrivateKeys(text: string, places: number[]): Generator<Span> {
  for (const hit of hitsAt(keyMarker, text, places)) {
    if (!matchAt(afterBegin, text, hit.index)) continue;
    const from = hit.index + hit[0].length;
    const rest = text.slice(from, from + maxKeyLength);
    const closing = rest.indexOf('-----');
    const block = closing < 0 ? rest : rest.slice(0, closing + '-----END '.length);
    const lines: string[] = [];
    let start = 0;
    let end = 0;
    for (let line; (line = matchAt(nextKeyLine, block, end)?.[1]); end = nextKeyLine.lastIndex)
      if (lines.push(line) === 1) start = nextKeyLine.lastIndex - line.length;
    if (!lines.length) continue;
    end += matchAt(lastKeyLine, block, end)?.[0].replace(trailingLinePrefix, '').length ?? 0;
    keyMarker.lastIndex = from + end;
    yield createSpan(from + start, block.slice(start, end), 'secret', lines.join(''));
  }
}

export const privateKeys: Rule = { cues: ['PRIVATE'], find: findPrivateKeys };

/** A password that was not encoded may hold a slash. Digits before a slash are a port. */
const userAndPassword =
  /:\/\/[^\s:/"'\\\0]{0,100}:([^\s/"'\\\0]{1,300}|(?!\d{1,5}\/|\$)[^\s"'\\\0,]{1,100})@/dy;
const tokenAsUser = /:\/\/([\w-]{20,200})@/dy;
const webhook =
  /:\/\/(?:[^\s"'\\\0]{1,120}?\/(?:(?:web)?hooks?(?:b2)?|IncomingWebhook|with\/key)\/(?:(?:catch|\d{1,20})\/){0,2}|api\.telegram\.org\/bot|hc-ping\.com\/|\w{1,30}\.(?:infura\.io|g\.alchemy\.com)\/v\d\/)([\w@:/-]{16,300})/dy;
const parameter = /[?&](?:code|appid|hmac|jwt|ticket|otp|access)=([\w%.~+/=-]{16,1000})/dy;

/** With no scheme: Go's `user:password@tcp(…)`, Oracle's `thin:user/password@`, and `user:password@host`. */
const beforeDriver =
  /(?<=\w:([^\s"'\\\0:]{3,100}))@(?:tcp|unix)\(|(?<=thin:\w{1,40}\/([^\s"'\\\0]{3,100}))@/dy;
const beforeHost =
  /(?<=(?:^|[\s"'=])[\w.-]{1,40}:([^\s"'\\\0:/]{6,100}))@(?!sha\d)[A-Za-z][\w-]{0,60}[.:]/dy;

/** The first group that took part in the match. */
function toCapturedSecret(hit: RegExpExecArray | null): Span | undefined {
  const group = hit?.[1] === undefined ? 2 : 1;
  const [value, place] = [hit?.[group], hit?.indices?.[group]];
  return value && place && !isStandIn(value) ? createSpan(place[0], value, 'secret') : undefined;
}

/** Passwords and tokens in URLs and connection strings. Parameters named like secrets are found by name. */
function* findUrlSecrets(text: string, places: number[]): Generator<Span> {
  for (const { index } of hitsAt(/:\/\//y, text, places)) {
    const password = toCapturedSecret(matchAt(userAndPassword, text, index));
    if (password && password.value !== 'x-oauth-basic') yield password;
    const token = toCapturedSecret(
      matchAt(tokenAsUser, text, index) ?? matchAt(webhook, text, index),
    );
    if (token && /\d[A-Za-z]|[a-z][A-Z]{2}/.test(token.value)) yield token;
  }
  for (const sign of '?&')
    for (const hit of hitsAt(parameter, text, findPositions(sign, text))) {
      const token = toCapturedSecret(hit);
      if (token && isSecretValue(token.value, 'token')) yield token;
    }
  for (const at of findPositions('@', text)) {
    const certain = toCapturedSecret(matchAt(beforeDriver, text, at));
    const likely = certain ?? toCapturedSecret(matchAt(beforeHost, text, at));
    if (likely && (certain ?? looksGenerated(likely.value))) yield likely;
  }
}

export const urlSecrets: Rule = { cues: ['://'], find: findUrlSecrets };
