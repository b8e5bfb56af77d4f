import { hitsAt, placesOf, type Rule } from './cues.js';
import { isSecretValue, looksGenerated, standsIn } from './secret-names.js';
import { matchAt, spanAt, type Span } from './spans.js';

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
function groupOf(hit: RegExpExecArray | null): Span | undefined {
  const group = hit?.[1] === undefined ? 2 : 1;
  const [value, place] = [hit?.[group], hit?.indices?.[group]];
  return value && place && !standsIn(value) ? spanAt(place[0], value, 'secret') : undefined;
}

/** Passwords and tokens in URLs and connection strings. Parameters named like secrets are found by name. */
function* findUrlSecrets(text: string, places: number[]): Generator<Span> {
  for (const { index } of hitsAt(/:\/\//y, text, places)) {
    const password = groupOf(matchAt(userAndPassword, text, index));
    if (password && password.value !== 'x-oauth-basic') yield password;
    const token = groupOf(matchAt(tokenAsUser, text, index) ?? matchAt(webhook, text, index));
    if (token && /\d[A-Za-z]|[a-z][A-Z]{2}/.test(token.value)) yield token;
  }
  for (const sign of '?&')
    for (const hit of hitsAt(parameter, text, placesOf(sign, text))) {
      const token = groupOf(hit);
      if (token && isSecretValue(token.value, 'token')) yield token;
    }
  for (const at of placesOf('@', text)) {
    const certain = groupOf(matchAt(beforeDriver, text, at));
    const likely = certain ?? groupOf(matchAt(beforeHost, text, at));
    if (likely && (certain ?? looksGenerated(likely.value))) yield likely;
  }
}

export const urlSecrets: Rule = { cues: ['://'], find: findUrlSecrets };
