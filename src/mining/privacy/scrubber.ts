import type { Privacy } from '../../dataset/schemas/mining.js';
import { memo } from '../../platform/cache.js';
import { hashJson } from '../../platform/hash.js';
import { accounts, wordsOfAccount } from './accounts.js';
import { findIPv4, findIPv6AndMac } from './addresses.js';
import { commandFlags, findPasswordArguments, pipedPasswords, sqlPasswords } from './commands.js';
import { namedSecrets, secretInField } from './credentials.js';
import { finderOf } from './cues.js';
import { findEmails } from './emails.js';
import { homes } from './homes.js';
import { patternFinder } from './patterns.js';
import { placeholderFor } from './placeholders.js';
import { forEachString, mapStrings } from './plain-data.js';
import { privateKeys } from './private-keys.js';
import { logins } from './prose.js';
import { findPasswordShapes, findRandomText } from './random-text.js';
import { findPasswordFiles, kubernetesSecrets } from './records.js';
import { accountFinder, repeatFinder } from './repeats.js';
import { ruleSet, ruleSetVersion } from './rule-set.js';
import { Search, type Entry } from './search.js';
import type { Finder, Kind, Span } from './spans.js';
import { tokens } from './tokens.js';
import { urlSecrets } from './urls.js';
import { wordFinder } from './words.js';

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
function learnedFinders(entries: Entry[]): Finder[] {
  const people = new Set<string>();
  const secrets: string[] = [];
  for (const { spans } of entries)
    for (const { kind, value } of spans) {
      if (kind === 'home' || kind === 'account') people.add(value);
      else if (kind === 'secret') secrets.push(value);
    }
  const texts = entries.map(({ text }) => text);
  return [repeatFinder(secrets, texts), accountFinder([...people].flatMap(wordsOfAccount))];
}

/** Spans that overlap become one, under the first one's placeholder. */
function rewrite({ text, spans }: Entry, placeholder: (span: Span) => string) {
  const kinds: Kind[] = [];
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
  const findPatterns = patternFinder(patterns);
  const findNames = wordFinder(
    names.map((text) => ({ text, kind: 'custom', value: text.toLowerCase() })),
  );

  function findAll(data: unknown): Entry[] {
    // A log says much twice, and each string is searched once.
    const byText = new Map<string, Entry>();
    const fields: [Entry, Span][] = [];
    forEachString(data, (text, field) => {
      let entry = byText.get(text);
      if (!entry) byText.set(text, (entry = { text, spans: [] }));
      const span = field && secretInField(field, text);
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
    id: hashJson({ rulesVersion, ruleSetVersion, patterns, names, keep }).slice(0, 16),
    scrub<T>(data: T, clues: string[] = []) {
      const made = new Map<string, string>();
      const placeholder = (span: Span) =>
        memo(made, `${span.kind} ${span.value}`, () => placeholderFor(span, salt));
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
