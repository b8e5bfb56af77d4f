import type { Privacy } from '../../dataset/schemas/mining.js';
import { memo } from '../../platform/cache.js';
import { hashJson } from '../../platform/hash.js';
import { finderOf } from './cues.js';
import {
  commandFlags,
  findPasswordArguments,
  pipedPasswords,
  sqlPasswords,
} from './finders/commands.js';
import { findSecretInField, namedSecrets } from './finders/named-secrets.js';
import {
  accounts,
  findEmails,
  findIPv4,
  findIPv6AndMac,
  homes,
  listAccountSpellings,
} from './finders/people.js';
import { logins } from './finders/prose.js';
import { findPasswordShapes, findRandomText } from './finders/random-text.js';
import { findPasswordFiles, kubernetesSecrets } from './finders/records.js';
import { privateKeys, ruleSet, secretlintVersion, tokens, urlSecrets } from './finders/tokens.js';
import {
  createAccountFinder,
  createPatternFinder,
  createRepeatFinder,
  createWordFinder,
} from './known-values.js';
import { Search, type SearchedText } from './search.js';
import { createPlaceholder, type Finder, type Span, type SpanKind } from './spans.js';

/** The name of a field. In `{name: 'API_KEY', value: …}` and a form's field, another field gives it. */
function nameOfField(fields: Record<string, unknown>, key: string): string {
  if (!/^(?:value|text)$/i.test(key)) return key;
  const name =
    fields.name ?? fields.key ?? fields.Name ?? fields.Key ?? fields.selector ?? fields.element;
  return typeof name === 'string' ? name.replace(/ (?:field|input|textbox|box)$/i, '') : key;
}

/** A password may be given as a number. */
const isTextual = (data: unknown, field?: string): data is string | number =>
  typeof data === 'string' ||
  (typeof data === 'number' && /(?:password|passcode|^pin)$/i.test(field ?? ''));

/** Visits each string, keys included. A field's value comes with the field's name. */
export function forEachString(
  data: unknown,
  visit: (text: string, field?: string) => void,
  field?: string,
): void {
  if (isTextual(data, field)) visit(String(data), field);
  else if (Array.isArray(data)) for (const item of data) forEachString(item, visit, field);
  else if (data !== null && typeof data === 'object')
    for (const key of Object.keys(data)) {
      visit(key);
      const fields = data as Record<string, unknown>;
      forEachString(fields[key], visit, nameOfField(fields, key));
    }
}

/** A copy of plain data with each string changed, keys included. */
export function mapStrings(
  data: unknown,
  change: (text: string) => string,
  field?: string,
): unknown {
  if (isTextual(data, field)) {
    const changed = change(String(data));
    return changed === String(data) ? data : changed;
  }
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change));
  if (data === null || typeof data !== 'object') return data;
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(data)) {
    const value = mapStrings((data as Record<string, unknown>)[key], change, key);
    // JSON.parse makes an ordinary field of this name, and assigning would lose it.
    if (key === '__proto__')
      Object.defineProperty(copy, key, { value, enumerable: true, writable: true });
    else copy[change(key)] = value;
  }
  return copy;
}

/** How many times each kind of thing was replaced. */
export type Replaced = Record<string, number>;

export interface Scrubber {
  /** Changes with the rules and the user's settings, so that stored logs are gone over again. */
  id: string;
  /** A copy of plain data with every string in it de-identified. Secrets found in `clues` are replaced too. */
  scrub<T>(data: T, clues?: string[]): { data: T; replaced: Replaced };
}

/** Goes up with each release that changes what this folder finds. */
const rulesVersion = 3;

/** Of two that find the same stretch, the earlier names its kind. */
const findBuiltIn = finderOf([
  ruleSet,
  tokens,
  privateKeys,
  namedSecrets,
  commandFlags,
  pipedPasswords,
  sqlPasswords,
  logins,
  kubernetesSecrets,
  urlSecrets,
  { find: findPasswordArguments },
  { find: findPasswordFiles },
  { find: findRandomText },
  { find: findPasswordShapes },
  { find: findEmails },
  homes,
  accounts,
  { find: findIPv4 },
  { find: findIPv6AndMac },
]);

/** An account or a secret that was recognised in one place is replaced in all the others. */
function learnedFinders(entries: SearchedText[]): Finder[] {
  const people = new Set<string>();
  const secrets: string[] = [];
  for (const { spans } of entries)
    for (const { kind, value } of spans) {
      if (kind === 'home' || kind === 'account') people.add(value);
      else if (kind === 'secret') secrets.push(value);
    }
  const texts = entries.map(({ text }) => text);
  return [
    createRepeatFinder(secrets, texts),
    createAccountFinder([...people].flatMap(listAccountSpellings)),
  ];
}

/** Spans that overlap become one, under the first one's placeholder. */
function rewrite({ text, spans }: SearchedText, placeholder: (span: Span) => string) {
  const kinds: SpanKind[] = [];
  const pieces: string[] = [];
  let done = 0;
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (span.start >= done) {
      pieces.push(text.slice(done, span.start), placeholder(span));
      kinds.push(span.kind);
    }
    done = Math.max(done, span.end);
  }
  pieces.push(text.slice(done));
  return { text: pieces.join(''), kinds };
}

export function openScrubber(privacy: Privacy, salt: string): Scrubber {
  const { patterns = [], names = [], keep = [] } = privacy;
  const findPatterns = createPatternFinder(patterns);
  const findNames = createWordFinder(
    names.map((text) => ({ text, kind: 'custom', value: text.toLowerCase() })),
  );

  function findAll(data: unknown): SearchedText[] {
    // A log says much twice, and each string is searched once.
    const byText = new Map<string, SearchedText>();
    const fields: [SearchedText, Span][] = [];
    forEachString(data, (text, field) => {
      let entry = byText.get(text);
      if (!entry) byText.set(text, (entry = { text, spans: [] }));
      const span = field && findSecretInField(field, text);
      if (span) fields.push([entry, span]);
    });
    const entries = [...byText.values()];
    const search = new Search(entries, keep);
    for (const [entry, span] of fields) search.add(entry, span);
    search.find(findBuiltIn);
    search.find(findNames);
    if (patterns.length) search.findSingly(findPatterns);
    for (const finder of learnedFinders(entries)) search.find(finder);
    return entries.filter(({ spans }) => spans.length);
  }

  return {
    id: hashJson({ rulesVersion, ruleSetVersion: secretlintVersion, patterns, names, keep }).slice(
      0,
      16,
    ),
    scrub<T>(data: T, clues: string[] = []) {
      const made = new Map<string, string>();
      const placeholder = (span: Span) =>
        memo(made, `${span.kind} ${span.value}`, () => createPlaceholder(span, salt));
      const changes = new Map(
        findAll([data, clues]).map((each) => [each.text, rewrite(each, placeholder)]),
      );
      const replaced: Replaced = {};
      const copy = mapStrings(data, (text) => {
        const change = changes.get(text);
        if (!change) return text;
        for (const kind of change.kinds) replaced[kind] = (replaced[kind] ?? 0) + 1;
        return change.text;
      });
      return { data: copy as T, replaced };
    },
  };
}
