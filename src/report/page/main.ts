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

/** A view is built anew each time, so its focus is found again by its position among these. */
const listControls = () => [...view.querySelectorAll('h2, a, button, select, input')];

const getPlace = (focus: Element | null) => ({
  top: scrollY,
  focus,
  at: listControls().findIndex((control) => control === focus),
});
type Place = ReturnType<typeof getPlace>;

/** The place at which the reader left each entry of the history, by the entry's id. */
const places = new Map<unknown, Place>();

/** The id of the entry that is shown. It is unset while another is being prepared. */
let shown: unknown;

/** The place at the last click on a link. */
let clicked: Place | undefined;

function moveFocus(to?: Element | null): void {
  if (to instanceof HTMLElement || to instanceof SVGElement) to.focus({ preventScroll: true });
}

/** Shows what the address names, and returns a function that scrolls to its start. */
async function show(hash: string): Promise<(() => void) | undefined> {
  const [name = '', query] = hash.split('?');
  const render = views.get(name);
  if (!render) {
    overview.hidden = false;
    view.hidden = true;
    const target = document.getElementById(hash.slice(1));
    if (target instanceof HTMLDetailsElement) target.open = true;
    return () => target?.scrollIntoView();
  }
  let content: Child;
  try {
    content = await render(await readIndex(), Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    content = caption(`The episodes cannot be read. Was the file cut short? ${String(error)}`);
  }
  if (hash !== location.hash) return undefined;
  const controlId = document.activeElement?.id ?? '';
  view.replaceChildren(element('div', {}, content));
  overview.hidden = true;
  view.hidden = false;
  return () => {
    // A filter that was just changed keeps the focus, and the page stays where it is.
    const control = document.getElementById(controlId);
    moveFocus(control ?? view.querySelector('h2'));
    if (!control) view.scrollIntoView();
  };
}

async function route(): Promise<void> {
  const byLink = clicked?.focus?.getAttribute('href') === location.hash ? clicked : undefined;
  if (shown) places.set(shown, byLink ?? getPlace(document.activeElement));
  shown = clicked = undefined;
  if (!history.state) history.replaceState(1 + Math.random(), '');
  const entry: unknown = history.state;
  const goToStart = await show(location.hash);
  if (!goToStart) return;
  shown = entry;
  const place = places.get(entry);
  if (place) {
    moveFocus(listControls()[place.at] ?? place.focus);
    scrollTo(0, place.top);
  } else goToStart();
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

/** A click on a heading sorts its column. A click on a cell follows its own link or its row's, unless it selects text. */
function onTableClick({ target }: MouseEvent): void {
  if (!(target instanceof Element) || target.closest('a')) return;
  const head = target.closest<HTMLTableCellElement>('.sortable thead th');
  if (head) sortBy(head);
  else if (getSelection()?.isCollapsed !== false)
    (target.closest('td:has(a)') ?? target.closest('tr'))?.querySelector('a')?.click();
}

history.scrollRestoration = 'manual';
document.addEventListener('click', (event) => {
  // The browser may scroll to a link's target before `route` runs, so the place is noted here.
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (link) clicked = getPlace(link);
  onTableClick(event);
});
addEventListener('hashchange', () => void route());
void route();
