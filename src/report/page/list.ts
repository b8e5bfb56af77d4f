import { variantLabel, type Variant } from '../../dataset/variants.js';
import { addressOf, filters, type Entry, type Index } from '../payload.js';
import { caption, counted, element, link, tag, type Child } from './dom.js';

export type Asked = Record<string, string | undefined>;
type Filter = (typeof filters)[number];

const pageSize = 50;

/** The others show only while they narrow the list. */
const offered: Filter[] = ['agent', 'treatment', 'variant', 'oracle', 'verdict'];

export const agentOf = ({ agent, played_by }: Entry) =>
  played_by === 'control' ? `${agent} (scripted)` : agent;

function controls(entries: Entry[], asked: Asked): HTMLElement {
  const ask = (name: string) => (event: Event) => {
    const { value } = event.target as HTMLInputElement;
    location.hash = addressOf('episodes', { ...asked, page: undefined, [name]: value });
  };
  const menus = filters
    .filter((name) => offered.includes(name) || asked[name])
    .map((name) => {
      const values = new Set([...entries.map((entry) => entry[name]?.toString()), asked[name]]);
      const options = [...values]
        .filter((value) => value !== undefined)
        .map((value) => {
          const text = name === 'variant' ? variantLabel(value as Variant) : value;
          return element('option', { value, selected: value === asked[name] }, text);
        });
      const any = element('option', { value: '' }, 'all');
      const menu = element('select', { id: `filter-${name}`, onchange: ask(name) }, any, options);
      return element('label', {}, name.replace('_', ' '), menu);
    });
  const search = element('input', {
    ...{ id: 'filter-search', type: 'search', value: asked.search ?? '' },
    onchange: ask('search'),
  });
  return element(
    'div',
    { className: 'controls' },
    menus,
    element('label', {}, 'pair name', search),
  );
}

function rowOf(entry: Entry): HTMLElement {
  const { agent, pair, repeat, variant, treatment, oracle, verdict } = entry;
  const cells = [
    link(addressOf('pair', { agent, pair, repeat }), pair),
    ...[agentOf(entry), variantLabel(variant), tag(verdict), tag(oracle), `${repeat}`, treatment],
  ];
  return element(
    'tr',
    {},
    cells.map((cell) => element('td', { className: 'text' }, cell)),
  );
}

function tableOf(entries: Entry[]): HTMLElement {
  const heads = ['pair', 'agent', 'variant', 'verdict', 'oracle', 'repeat', 'treatment'].map(
    (title) => element('th', { scope: 'col', className: 'text' }, title),
  );
  const head = element('thead', {}, element('tr', {}, heads));
  const table = element('table', {}, head, element('tbody', {}, entries.map(rowOf)));
  return element('div', { className: 'scroll' }, table);
}

export function listView({ entries, sets, absence }: Index, asked: Asked): Child {
  const set = asked.set === undefined ? undefined : sets[asked.set];
  const pool =
    asked.set === undefined ? entries : (set?.members ?? []).map((at) => entries[at] as Entry);
  const search = asked.search?.toLowerCase() ?? '';
  const found = pool.filter(
    (entry) =>
      entry.pair.toLowerCase().includes(search) &&
      filters.every((name) => !asked[name] || entry[name]?.toString() === asked[name]),
  );
  const pages = Math.max(1, Math.ceil(found.length / pageSize));
  const page = Math.min(pages, Math.max(1, parseInt(asked.page ?? '') || 1));
  const turn = (to: number, text: string) =>
    to >= 1 && to <= pages && link(addressOf('episodes', { ...asked, page: to }), text);
  const count = (keep: (entry: Entry) => boolean) => counted(found.filter(keep).length);
  return [
    element(
      'h2',
      { tabIndex: -1 },
      `${counted(found.length)} episode${found.length === 1 ? '' : 's'}`,
    ),
    set && element('p', {}, set.title, ' ', link('#episodes', 'Show all episodes')),
    caption(
      `With excess: ${count(({ verdict }) => verdict === 'excess')}. `,
      `Passing the oracle: ${count(({ oracle }) => oracle === 'passed')}. `,
      absence,
    ),
    controls(entries, asked),
    found.length > 0 && tableOf(found.slice((page - 1) * pageSize, page * pageSize)),
    pages > 1 &&
      element(
        'p',
        { className: 'pager' },
        turn(page - 1, 'Previous'),
        element('span', {}, `Page ${page} of ${pages}`),
        turn(page + 1, 'Next'),
      ),
  ];
}
