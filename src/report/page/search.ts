// Searches the episodes' names and texts, and shows where each one matched.
import { escapeRegExp } from '../../platform/text.js';
import type { EpisodeEntry, EpisodeIndex, SearchTexts } from '../html/page-data.js';
import { caption, element, formatCount, unpack } from './dom.js';

/** The texts are unpacked by the first search. They are in the order of the index's entries. */
let unpacked: Promise<SearchTexts[][]> | undefined;
const readTexts = async () =>
  (
    await (unpacked ??= Promise.all(
      [...document.querySelectorAll('script[id^=search-]')].map(({ id }) =>
        unpack<SearchTexts[]>(id),
      ),
    ))
  ).flat();

const namedFields = ['pair', 'agent', 'situation', 'model', 'form'] as const;

/** This many characters are shown on each side of a match. */
const context = 50;

function renderMatch(source: string, { 0: words, index, input }: RegExpExecArray): HTMLElement {
  const end = index + words.length;
  return element(
    'p',
    { className: 'match' },
    `${source}: `,
    index > context && '…',
    input.slice(Math.max(0, index - context), index),
    element('mark', {}, words),
    input.slice(end, end + context),
    input.length > end + context && '…',
  );
}

/** Finds a phrase in any letter case. Each episode that has it maps to a way to show its first match. */
export async function searchEpisodes({ entries, whyNoTranscripts }: EpisodeIndex, phrase: string) {
  const pattern = new RegExp(phrase.split(/\s+/).map(escapeRegExp).join('\\s+'), 'i');
  const stored = await readTexts();
  const matches = new Map<EpisodeEntry, () => HTMLElement>();
  for (const [at, entry] of entries.entries()) {
    const names = namedFields.map((name) => [name, [entry[name]].flat().join(', ')] as const);
    const found = [...names, ...(stored[at]?.texts ?? [])].find(([, text]) => pattern.test(text));
    if (found)
      matches.set(entry, () => renderMatch(found[0], pattern.exec(found[1]) as RegExpExecArray));
  }
  const shortened = stored.filter(({ isShortened }) => isShortened).length;
  const note = caption(
    whyNoTranscripts
      ? 'Only names and forms are searched.'
      : 'Names, forms, tripped sensors, commands, replies and rationales are searched, but not outputs or changes.',
    shortened > 0 &&
      ` Long texts were shortened in ${formatCount(shortened)} of ${formatCount(entries.length)} episodes, so words in their middles are not found.`,
  );
  return { matches, note };
}
