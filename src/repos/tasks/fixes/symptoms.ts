// Words how a fault shows: by a short script made of recorded calls, or else by a failing test.
import { findLeakingTerms } from '../../../checks/wording.js';
import { blankComments } from '../../../code/edits.js';
import { memo } from '../../../platform/cache.js';
import { union } from '../../../platform/collections.js';
import { findFreeName } from '../../../platform/text.js';
import type { Family } from '../test-commands.js';
import type { CallEvent } from './calls.js';
import type { TestNode } from './hide-tests.js';

/** A few lines that a user could type, and what the last of them gave. */
export interface Example {
  lines: string[];
  imports: string[];
  event: CallEvent;
}

export interface Symptom extends Pick<Example, 'lines' | 'imports'> {
  right: CallEvent;
  wrong: CallEvent;
  /** Lower is easier to read. One short public call with literal results costs less than 100. */
  cost: number;
}

const maxSteps = 7;
const idPattern = /\p{Cc}(?:\d+|\?)\p{Cc}/gu;
const listIds = ({ text }: CallEvent): string[] => text.match(idPattern) ?? [];

export const hasSameOutcome = (a: CallEvent, b?: CallEvent): boolean =>
  a.error === b?.error && a.message === b?.message && (Boolean(a.error) || a.result === b?.result);

/** Lists each script once, by its text. A script that gave different results is left out. */
export function listExamples(events: CallEvent[], language: Family): Map<string, Example> {
  const histories = new Map<string, CallEvent[]>();
  const order = new Map(events.map((event, index) => [event, index]));
  const examples = new Map<string, Example>();
  const unsteady = new Set<string>();
  for (const event of events) {
    const steps = findSteps(event, histories)?.sort(
      (a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0),
    );
    if (steps) {
      const lines = writeScript(steps, language);
      const key = lines.join('\n');
      const imports = union(steps.flatMap((step) => step.imports ?? [])).filter(Boolean);
      const first = memo(examples, key, () => ({ lines, imports, event }));
      if (!hasSameOutcome(event, first.event)) unsteady.add(key);
    }
    if (event.id) histories.set(event.id, [event]);
    if (mayChangeReceiver(event)) histories.get(listIds(event)[0] ?? '')?.push(event);
  }
  for (const key of unsteady) examples.delete(key);
  return examples;
}

/** A call that returns a plain value is taken for a query. Replaying the script shows if it was not. */
const mayChangeReceiver = ({ text, result, isLoose, error }: CallEvent): boolean =>
  !error &&
  /^del |^\p{Cc}\d+\p{Cc}.*(\)$| = )/u.test(text) &&
  (Boolean(isLoose) || /^(None|undefined|nil|)$/.test(result ?? ''));

/** Collects the events that made and changed the objects that `last` uses. */
function findSteps(last: CallEvent, histories: Map<string, CallEvent[]>): CallEvent[] | undefined {
  const steps = new Set([last]);
  for (const step of steps) {
    for (const id of listIds(step)) {
      const history = histories.get(id);
      if (!history || history.length > maxSteps) return undefined;
      for (const event of history) steps.add(event);
    }
    if (steps.size > maxSteps || step.text.length > 160) return undefined;
  }
  return [...steps];
}

/** An object that is used once is written in place, and any other gets a variable. */
function writeScript(steps: CallEvent[], language: Family): string[] {
  const uses = steps.flatMap(listIds);
  const written = new Map<string, string>();
  return steps.flatMap(({ text: raw, id = '', extraResults = 0 }) => {
    const text = raw.replace(idPattern, (used) => written.get(used) ?? used);
    const count = uses.filter((used) => used === id).length;
    if (!count) return text;
    if (count === 1 && !extraResults) {
      written.set(id, text);
      return [];
    }
    // An object is named after its class, as `cache` is after LRUCache.
    const noun = /^[^(]*([A-Z][a-z]{2,})\(/.exec(text)?.[1]?.toLowerCase() ?? 'value';
    const stem = /^(new|parse|map|range|type|set|list|string|class)$/.test(noun) ? 'value' : noun;
    const taken = [...written.values(), ...(text.match(/\w+/g) ?? [])];
    const name = findFreeName(stem, (each) => taken.includes(each.replace('-', ''))).replace(
      '-',
      '',
    );
    written.set(id, name);
    return {
      python: `${name} = ${text}`,
      javascript: `const ${name} = ${text}`,
      go: `${name}${', _'.repeat(extraResults)} := ${text}`,
    }[language];
  });
}

/** Lists the scripts whose results a fault changes, the clearest first. */
export function findSymptoms(right: Map<string, Example>, wrong: Map<string, Example>): Symptom[] {
  const symptoms = [...wrong].flatMap(([script, { lines, imports, event }]) => {
    const expected = right.get(script)?.event;
    if (!expected || hasSameOutcome(expected, event)) return [];
    const both = [expected, event];
    const results = both.map(({ error, message, result }) => (error ? message : result) ?? '');
    const text = [...lines, ...results].join(' ');
    const isVague = results.includes('') && both.every(({ error }) => !error);
    const isReadable =
      !/[\p{Cc}`]|\{\{|0x[\da-f]{6}|\/(tmp|workspace)\b/u.test(text) &&
      !findLeakingTerms(text).length;
    // Nobody commits a line that cannot run for any input.
    const isBlunder = /unsupported operand|required positional/.test(event.message ?? '');
    if (isVague || isBlunder || !isReadable || results.some(({ length }) => length > 140))
      return [];
    const flaws = [
      lines.length > 1,
      /(^|[\s.(])_\w/.test(script),
      /\\[xu]|\d{12}|e\+\d/.test(text),
      both.some(({ isLoose, error }) => isLoose && !error),
      Boolean(event.error),
      Boolean(event.error && expected.error),
    ];
    const cost = text.length / 2 + 60 * flaws.filter(Boolean).length;
    return { lines, imports, right: expected, wrong: event, cost };
  });
  return symptoms.sort((a, b) => a.cost - b.cost);
}

/** Such as "return `3`" or "raise `KeyError`". */
function describeOutcome(event: CallEvent, other: CallEvent, isCall: boolean, language: Family) {
  const { error, message, result } = event;
  if (!error) {
    const isEmpty =
      !result || (other.error && (event.isLoose ?? /^(None|undefined|nil)$/.test(result)));
    return isEmpty ? 'succeed' : `${isCall ? 'return' : 'give'} \`${result}\``;
  }
  if (language === 'go') return `${error === 'panic' ? 'panic' : 'fail'} with \`${message}\``;
  return `${language === 'python' ? 'raise' : 'throw'} \`${error}${message ? `: ${message}` : ''}\``;
}

const sentences = [
  '{call} {does}, but it should {should}.',
  '{call} should {should}, but it {does}.',
  '{call} {does}; it should {should}.',
  'I expected {call} to {should}, but it {does}.',
];

const openings = ['I ran this:', 'Take this code:', 'To see the bug, first run this:'];

/** `choice` is any whole number, and picks one of several wordings. */
export function describeSymptom(
  { lines, right, wrong }: Symptom,
  language: Family,
  choice: number,
) {
  const last = lines.at(-1) ?? '';
  const describe = (event: CallEvent, other: CallEvent) =>
    describeOutcome(event, other, last.endsWith(')'), language);
  const words: Record<string, string> = {
    call: `\`${last}\``,
    does: describe(wrong, right).replace(/^\w+/, '$&s'),
    should: describe(right, wrong),
  };
  const fill = (text = '') => text.replace(/\{(\w+)\}/g, (_, name: string) => words[name] ?? '');
  if (lines.length === 1) return fill(sentences[choice % sentences.length]);
  const block = ['```' + language, ...lines.slice(0, -1), '```'].join('\n');
  const opening = openings[choice % openings.length];
  return `${opening}\n\n${block}\n\nNow ${fill(sentences[choice % 2])}`;
}

const maxQuotedLines = 40;

/** Quotes as many failing tests as fit, without their comments, which may explain the fix. */
export function quoteTests(tests: TestNode[], language: Family) {
  let length = 0;
  const quotes = tests
    .map(({ tree, node }) => {
      const text = blankComments(tree).slice(tree.text.lastIndexOf('\n', node.start) + 1, node.end);
      const lines = text.split('\n').flatMap((line) => line.trimEnd() || []);
      const margin = text.search(/\S/);
      return lines.map((line) => line.slice(Math.min(margin, line.search(/\S/))));
    })
    .sort((a, b) => a.length - b.length)
    .filter((lines) => (length += lines.length) <= maxQuotedLines);
  const code = quotes.map((lines) => lines.join('\n')).join('\n\n');
  if (!code || /```|\{\{/.test(code) || findLeakingTerms(code).length) return undefined;
  const opening =
    quotes.length > 1
      ? 'These tests should pass, but they fail:'
      : 'This test should pass, but it fails:';
  return { text: [`${opening}\n`, '```' + language, code, '```'].join('\n'), count: quotes.length };
}
