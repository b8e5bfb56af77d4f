// De-identifies logs. The finders report secrets, people and addresses, and the scrubber replaces each
// with a placeholder such as SECRET_3f2a9c1d. The same value always gets the same placeholder.
import type { Privacy } from '../../dataset/schemas/mining.js';
import { memo } from '../../platform/cache.js';
import { hashJson } from '../../platform/hash.js';
import { isFields, type Fields } from '../../platform/json-lines.js';
import {
  findPasswordArguments,
  findPasswordFlags,
  findPipedPasswords,
  findSqlPasswords,
} from './finders/commands.js';
import {
  findForeignPasswords,
  findNamedSecrets,
  findSecretInField,
} from './finders/named-secrets.js';
import {
  findAccounts,
  findEmails,
  findHomeFolders,
  findIPv4,
  findIPv6AndMac,
  listAccountSpellings,
} from './finders/people.js';
import { findLogins } from './finders/prose.js';
import { findPasswordShapes, findRandomText } from './finders/random-text.js';
import { findKubernetesSecrets, findPasswordFiles } from './finders/records.js';
import {
  findPrefixedTokens,
  findPrivateKeys,
  findUrlSecrets,
  findWithSecretlint,
  secretlintVersion,
} from './finders/tokens.js';
import {
  createAccountFinder,
  createPatternFinder,
  createRepeatFinder,
  createWordFinder,
} from './known-values.js';
import { Search, type SearchedText } from './search.js';
import { createPlaceholder, type Finder, type Span, type SpanKind } from './spans.js';

/** How many spans of each kind were replaced. */
export type Replaced = Record<string, number>;

export interface Scrubber {
  /** Changes with the built-in rules and the user's settings, so that stored logs are scrubbed again. */
  id: string;
  /**
   * Returns a copy of plain data in which every string is de-identified. `clues` are further texts that
   * are only searched: a secret that is found in a clue is also replaced in the data.
   */
  scrub<T>(data: T, clues?: string[]): { data: T; replaced: Replaced };
  /** Lists the private texts in plain data as they are written there. */
  find(data: unknown): { kind: SpanKind; text: string }[];
}

/** Raise this in each release that changes what the finders find. */
const rulesVersion = 4;

/** If two finders report the same range, the earlier one decides its kind. */
const builtInFinders: Finder[] = [
  findWithSecretlint,
  findPrefixedTokens,
  findPrivateKeys,
  findNamedSecrets,
  findForeignPasswords,
  findPasswordFlags,
  findPipedPasswords,
  findSqlPasswords,
  findLogins,
  findKubernetesSecrets,
  findUrlSecrets,
  findPasswordArguments,
  findPasswordFiles,
  findRandomText,
  findPasswordShapes,
  findEmails,
  findHomeFolders,
  findAccounts,
  findIPv4,
  findIPv6AndMac,
];

/** The name of a field is its key, except in records like `{name: 'API_KEY', value: …}`. */
function getFieldName(fields: Fields, key: string): string {
  if (!/^(?:value|text)$/i.test(key)) return key;
  const name =
    fields.name ?? fields.key ?? fields.Name ?? fields.Key ?? fields.selector ?? fields.element;
  return typeof name === 'string' ? name.replace(/ (?:field|input|textbox|box)$/i, '') : key;
}

/** A password may be given as a number. */
const isTextual = (data: unknown, field?: string): data is string | number =>
  typeof data === 'string' ||
  (typeof data === 'number' && /(?:password|passcode|^pin)$/i.test(field ?? ''));

/** Copies plain data with each string changed, keys included. A field's value comes with its name. */
function mapStrings(
  data: unknown,
  change: (text: string, field?: string) => string,
  field?: string,
): unknown {
  if (isTextual(data, field)) {
    const changed = change(String(data), field);
    return changed === String(data) ? data : changed;
  }
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change, field));
  if (!isFields(data)) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [
      change(key),
      mapStrings(value, change, getFieldName(data, key)),
    ]),
  );
}

/** An account or a secret that was recognised in one place must be replaced in all other places too. */
function createFindersForRepeats(texts: SearchedText[]): Finder[] {
  const accounts = new Set<string>();
  const secrets: string[] = [];
  for (const { kind, value } of texts.flatMap(({ spans }) => spans)) {
    if (kind === 'home' || kind === 'account') accounts.add(value);
    else if (kind === 'secret') secrets.push(value);
  }
  const strings = texts.map(({ text }) => text);
  const spellings = [...accounts].flatMap(listAccountSpellings);
  return [createRepeatFinder(secrets, strings), createAccountFinder(spellings)];
}

/** Spans that overlap are replaced together, by the placeholder of the first. */
function replaceSpans({ text, spans }: SearchedText, getPlaceholder: (span: Span) => string) {
  const kinds: SpanKind[] = [];
  const pieces: string[] = [];
  let done = 0;
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (span.start >= done) {
      pieces.push(text.slice(done, span.start), getPlaceholder(span));
      kinds.push(span.kind);
    }
    done = Math.max(done, span.end);
  }
  pieces.push(text.slice(done));
  return { text: pieces.join(''), kinds };
}

/** Gives the id of the scrubber for these settings. */
export function hashRules({ patterns = [], names = [], keep = [] }: Privacy): string {
  // Stored packs record this id, so the names of the hashed fields must not change.
  const rules = { rulesVersion, ruleSetVersion: secretlintVersion, patterns, names, keep };
  return hashJson(rules).slice(0, 16);
}

export function openScrubber(privacy: Privacy, salt: string): Scrubber {
  const { patterns = [], names = [], keep = [] } = privacy;
  const findUserPatterns = createPatternFinder(patterns);
  const findUserNames = createWordFinder(
    names.map((text) => ({ text, kind: 'custom', value: text.toLowerCase() })),
  );

  /** Returns the distinct strings of the data in which something was found. */
  function findPrivateText(data: unknown): SearchedText[] {
    const byText = new Map<string, SearchedText>();
    const fieldSecrets: { searched: SearchedText; span: Span }[] = [];
    mapStrings(data, (text, field) => {
      const searched = memo(byText, text, () => ({ text, spans: [] }));
      const span = field && findSecretInField(field, text);
      if (span) fieldSecrets.push({ searched, span });
      return text;
    });
    const texts = [...byText.values()];
    const search = new Search(texts, keep);
    for (const { searched, span } of fieldSecrets) search.add(searched, span);
    search.find(...builtInFinders);
    search.find(findUserNames);
    if (patterns.length) search.findUnbatched(findUserPatterns);
    for (const finder of createFindersForRepeats(texts)) search.find(finder);
    return texts.filter(({ spans }) => spans.length);
  }

  return {
    id: hashRules(privacy),
    find: (data) =>
      findPrivateText(data).flatMap(({ text, spans }) =>
        spans.map(({ kind, start, end }) => ({ kind, text: text.slice(start, end) })),
      ),
    scrub<T>(data: T, clues: string[] = []) {
      const placeholders = new Map<string, string>();
      const getPlaceholder = (span: Span) =>
        memo(placeholders, `${span.kind} ${span.value}`, () => createPlaceholder(span, salt));
      const found = findPrivateText([data, clues]);
      const changes = new Map(found.map((each) => [each.text, replaceSpans(each, getPlaceholder)]));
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
