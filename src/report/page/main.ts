// The script inside the HTML report. It shows the view that the URL fragment names, and sorts tables.
import { caption, element, getElement, readIndex, type Child } from './dom.js';
import './exports.js';
import { renderList } from './list.js';
import { renderPair } from './pair.js';

const overview = getElement('overview');
const view = getElement('view');
const views = new Map<string, typeof renderList | typeof renderPair>([
  ['#episodes', renderList],
  ['#pair', renderPair],
]);

/** The scroll position and focus at which the reader left each address, for the Back button. */
const positions = new Map<string, { top: number; focus: Element | null }>();

function showOverview(hash: string): void {
  const wasHidden = overview.hidden;
  overview.hidden = false;
  view.hidden = true;
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
  const place = wasHidden ? positions.get(hash) : undefined;
  if (!place) return target?.scrollIntoView();
  scrollTo(0, place.top);
  if (place.focus instanceof HTMLElement || place.focus instanceof SVGElement)
    place.focus.focus({ preventScroll: true });
}

async function route(): Promise<void> {
  const { hash } = location;
  const [name = '', query] = hash.split('?');
  const render = views.get(name);
  if (!render) {
    showOverview(hash);
    return;
  }
  let content: Child;
  try {
    content = await render(await readIndex(), Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    content = caption(`The episodes cannot be read. Was the file cut short? ${String(error)}`);
  }
  if (hash !== location.hash) return;
  // A filter that was just changed keeps the focus.
  const control = document.activeElement?.id ?? '';
  view.replaceChildren(element('div', {}, content));
  overview.hidden = true;
  view.hidden = false;
  const focus = document.getElementById(control) ?? view.querySelector('h2');
  focus?.focus({ preventScroll: true });
  scrollTo(0, positions.get(hash)?.top ?? 0);
}

/** A missing figure sorts last, whichever the direction. */
function sortBy(head: HTMLTableCellElement): void {
  const table = head.closest('table') as HTMLTableElement;
  const body = table.tBodies[0] as HTMLTableSectionElement;
  const sign = head.ariaSort === 'ascending' ? -1 : 1;
  for (const other of table.querySelectorAll('[aria-sort]')) other.removeAttribute('aria-sort');
  head.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
  const getKey = (row: HTMLTableRowElement) => row.cells[head.cellIndex]?.dataset.key ?? '';
  const isText = head.classList.contains('text');
  const rows = [...body.rows].sort((first, second) => {
    const a = getKey(first);
    const b = getKey(second);
    if (!a || !b) return Number(!a) - Number(!b);
    return sign * (isText ? a.localeCompare(b, 'en', { numeric: true }) : Number(a) - Number(b));
  });
  body.append(...rows);
}

/** A click on a heading sorts its column. A click on a row follows its link, unless it selects text. */
function onTableClick({ target }: MouseEvent): void {
  if (!(target instanceof Element) || target.closest('a')) return;
  const head = target.closest<HTMLTableCellElement>('.sortable thead th');
  if (head) sortBy(head);
  else if (getSelection()?.isCollapsed !== false) target.closest('tr')?.querySelector('a')?.click();
}

history.scrollRestoration = 'manual';
document.addEventListener('click', (event) => {
  const href = event.target instanceof Element && event.target.closest('a')?.getAttribute('href');
  if (href) {
    positions.set(location.hash, { top: scrollY, focus: document.activeElement });
    // A link opens its view at the top. Only the browser's own buttons restore a position.
    positions.delete(href);
  }
  onTableClick(event);
});
addEventListener('hashchange', () => void route());
void route();
