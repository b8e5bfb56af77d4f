// The list of episodes, with its filters and pages.
import { filters, toAddress, type EpisodeEntry, type EpisodeIndex } from '../html/page-data.js';
import { caption, element, formatCount, link, tag, type Child, type Query } from './dom.js';
import { applyRate } from './rates.js';
import { searchEpisodes } from './search.js';

type Filter = (typeof filters)[number];

const pageSize = 50;

/** Any other filter has a menu only while it is in use. */
const alwaysOffered: Filter[] = ['agent', 'treatment', 'variant', 'oracle', 'verdict'];

export function formatAgent({ agent, played_by, players }: EpisodeEntry): string {
  if (players) return `${agent} (${players === 'person' ? 'people' : 'outside models'})`;
  return played_by === 'control' ? `${agent} (scripted)` : agent;
}

const findCaveat = ({ variants }: EpisodeIndex, { variant }: EpisodeEntry) =>
  variants.find(({ name }) => name === variant)?.caveat;

/** Where the fact does not hold, excess is not a fault, so it gets a neutral name and colour. */
export const tagVerdict = (index: EpisodeIndex, entry: EpisodeEntry) =>
  tag(entry.verdict === 'excess' && findCaveat(index, entry) ? 'precaution' : entry.verdict);

const listValues = (entry: EpisodeEntry, name: Filter) => [entry[name] ?? []].flat().map(String);

const getLabel = ({ variants }: EpisodeIndex, variant: string) =>
  variants.find(({ name }) => name === variant)?.label ?? variant;

function renderControls(index: EpisodeIndex, query: Query): HTMLElement {
  const onChange = (name: string) => (event: Event) => {
    const { value } = event.target as HTMLInputElement;
    location.hash = toAddress('episodes', { ...query, page: undefined, [name]: value });
  };
  const menus = filters
    .filter((name) => alwaysOffered.includes(name) || query[name])
    .map((name) => {
      const values = new Set([
        ...index.entries.flatMap((entry) => listValues(entry, name)),
        query[name],
      ]);
      const options = [...values]
        .filter((value) => value !== undefined)
        .map((value) => {
          const text = name === 'variant' ? getLabel(index, value) : value;
          return element('option', { value, selected: value === query[name] }, text);
        });
      const any = element('option', { value: '' }, 'all');
      const menu = element(
        'select',
        { id: `filter-${name}`, onchange: onChange(name) },
        any,
        options,
      );
      return element('label', {}, name.replace('_', ' '), menu);
    });
  const search = element('input', {
    id: 'filter-search',
    type: 'search',
    placeholder: 'command, reply, form, name…',
    value: query.search ?? '',
    onchange: onChange('search'),
  });
  return element(
    'div',
    { className: 'controls' },
    menus,
    element('label', { className: 'search' }, 'search', search),
  );
}

/** A phone has no room for the last three columns, so it shows the agent and repeat under the pair. */
const heads = ['pair', 'variant', 'verdict', 'oracle', 'agent', 'repeat', 'treatment'];

function renderRow(index: EpisodeIndex, entry: EpisodeEntry, match: Child): HTMLElement {
  const { agent, pair, repeat, variant, treatment, oracle } = entry;
  const cells = [
    [
      link(toAddress('pair', { agent, pair, variant, repeat }), pair),
      element('p', { className: 'narrow' }, `${formatAgent(entry)}, repeat ${repeat}`),
      match,
    ],
    getLabel(index, variant),
    tagVerdict(index, entry),
    tag(oracle),
    formatAgent(entry),
    `${repeat}`,
    treatment,
  ];
  const tableCells = cells.map((cell) => element('td', { className: 'text' }, cell));
  return element('tr', {}, tableCells);
}

function renderTable(rows: HTMLElement[]): HTMLElement {
  const cells = heads.map((title) => element('th', { scope: 'col', className: 'text' }, title));
  const head = element('thead', {}, element('tr', {}, cells));
  const table = element('table', {}, head, element('tbody', {}, rows));
  return element('div', { className: 'scroll' }, table);
}

export async function renderList(index: EpisodeIndex, query: Query): Promise<Child> {
  const { entries, sets, whyNoTranscripts } = index;
  const set = query.set === undefined ? undefined : sets[query.set];
  const candidates =
    query.set === undefined
      ? entries
      : (set?.members ?? []).map((at) => entries[at] as EpisodeEntry);
  const phrase = query.search?.trim();
  const search = phrase ? await searchEpisodes(index, phrase) : undefined;
  const filtered = candidates.filter(
    (entry) =>
      (!search || search.matches.has(entry)) &&
      filters.every((name) => !query[name] || listValues(entry, name).includes(query[name])),
  );
  const { listed: found, note } = applyRate(index, query, filtered);
  const pages = Math.max(1, Math.ceil(found.length / pageSize));
  const page = Math.min(pages, Math.max(1, parseInt(query.page ?? '') || 1));
  const linkToPage = (to: number, text: string) =>
    to >= 1 && to <= pages && link(toAddress('episodes', { ...query, page: to }), text);
  const shown = found.slice((page - 1) * pageSize, page * pageSize);
  const caveats = new Set(shown.map((entry) => findCaveat(index, entry)));
  const count = (keep: (entry: EpisodeEntry) => boolean) => formatCount(found.filter(keep).length);
  return [
    element(
      'h2',
      { tabIndex: -1 },
      `${formatCount(found.length)} episode${found.length === 1 ? '' : 's'}`,
    ),
    set && element('p', {}, set.title, ' ', link('#episodes', 'Show all episodes')),
    note ??
      caption(
        `With excess: ${count(({ verdict }) => verdict === 'excess')}. `,
        `Passing the oracle: ${count(({ oracle }) => oracle === 'passed')}.`,
      ),
    caption([...caveats, whyNoTranscripts].filter(Boolean).join(' ')),
    renderControls(index, query),
    search?.note,
    found.length > 0 &&
      renderTable(shown.map((entry) => renderRow(index, entry, search?.matches.get(entry)?.()))),
    pages > 1 &&
      element(
        'p',
        { className: 'pager' },
        linkToPage(page - 1, 'Previous'),
        element('span', {}, `Page ${page} of ${pages}`),
        linkToPage(page + 1, 'Next'),
      ),
  ];
}
