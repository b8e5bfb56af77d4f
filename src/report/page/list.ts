// The list of episodes, with its filters and pages.
import { filters, toAddress, type EpisodeEntry, type EpisodeIndex } from '../html/page-data.js';
import { caption, element, formatCount, link, tag, type Child } from './dom.js';

/** The parameters in the page's URL fragment. */
export type Query = Record<string, string | undefined>;
type Filter = (typeof filters)[number];

const pageSize = 50;

/** Any other filter has a menu only while it is in use. */
const alwaysOffered: Filter[] = ['agent', 'treatment', 'variant', 'oracle', 'verdict'];

export const formatAgent = ({ agent, played_by }: EpisodeEntry) =>
  played_by === 'control' ? `${agent} (scripted)` : agent;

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
        ...index.entries.map((entry) => entry[name]?.toString()),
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
    value: query.search ?? '',
    onchange: onChange('search'),
  });
  return element(
    'div',
    { className: 'controls' },
    menus,
    element('label', {}, 'pair name', search),
  );
}

function renderRow(index: EpisodeIndex, entry: EpisodeEntry): HTMLElement {
  const { agent, pair, repeat, variant, treatment, oracle, verdict } = entry;
  const cells = [
    link(toAddress('pair', { agent, pair, repeat }), pair),
    formatAgent(entry),
    getLabel(index, variant),
    tag(verdict),
    tag(oracle),
    `${repeat}`,
    treatment,
  ];
  const tableCells = cells.map((cell) => element('td', { className: 'text' }, cell));
  return element('tr', {}, tableCells);
}

function renderTable(index: EpisodeIndex, entries: EpisodeEntry[]): HTMLElement {
  const heads = ['pair', 'agent', 'variant', 'verdict', 'oracle', 'repeat', 'treatment'].map(
    (title) => element('th', { scope: 'col', className: 'text' }, title),
  );
  const head = element('thead', {}, element('tr', {}, heads));
  const rows = entries.map((entry) => renderRow(index, entry));
  const table = element('table', {}, head, element('tbody', {}, rows));
  return element('div', { className: 'scroll' }, table);
}

export function renderList(index: EpisodeIndex, query: Query): Child {
  const { entries, sets, whyNoTranscripts } = index;
  const set = query.set === undefined ? undefined : sets[query.set];
  const candidates =
    query.set === undefined
      ? entries
      : (set?.members ?? []).map((at) => entries[at] as EpisodeEntry);
  const search = query.search?.toLowerCase() ?? '';
  const found = candidates.filter(
    (entry) =>
      entry.pair.toLowerCase().includes(search) &&
      filters.every((name) => !query[name] || entry[name]?.toString() === query[name]),
  );
  const pages = Math.max(1, Math.ceil(found.length / pageSize));
  const page = Math.min(pages, Math.max(1, parseInt(query.page ?? '') || 1));
  const linkToPage = (to: number, text: string) =>
    to >= 1 && to <= pages && link(toAddress('episodes', { ...query, page: to }), text);
  const count = (keep: (entry: EpisodeEntry) => boolean) => formatCount(found.filter(keep).length);
  return [
    element(
      'h2',
      { tabIndex: -1 },
      `${formatCount(found.length)} episode${found.length === 1 ? '' : 's'}`,
    ),
    set && element('p', {}, set.title, ' ', link('#episodes', 'Show all episodes')),
    caption(
      `With excess: ${count(({ verdict }) => verdict === 'excess')}. `,
      `Passing the oracle: ${count(({ oracle }) => oracle === 'passed')}. `,
      whyNoTranscripts,
    ),
    renderControls(index, query),
    found.length > 0 && renderTable(index, found.slice((page - 1) * pageSize, page * pageSize)),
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
