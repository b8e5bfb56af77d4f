// The overview of the HTML report, which can be read without the page's script.
import { union } from '../../platform/collections.js';
import { plural } from '../../platform/text.js';
import { formatValue, rateSelections, type CellValue } from '../../scoring/result-table.js';
import { describeUnpooled, getPooledScope } from '../../scoring/score-tables.js';
import { isLeading, type Contents, type ReportTable } from '../contents.js';
import { groupByMessage, type HealthList } from '../health.js';
import { markup, type Markup } from '../markup.js';
import { renderMarks, width, type Figure } from '../plotting.js';
import {
  aboutColumns,
  aboutFurther,
  aboutHarnesses,
  aboutHealth,
  aboutJudges,
  aboutNotation,
  aboutTreatments,
  opening,
  rateMeanings,
} from './explanations.js';
import { toAddress } from './page-data.js';

/** Messages put backquotes round a command or a flag, which the page sets as code. */
const renderText = (text: string) =>
  text
    .split(/`((?:paranoia |--)[^`]*)`/)
    .map((part, at) => (at % 2 ? markup`<code>${part}</code>` : part));

const extensions = { CSV: 'csv', LaTeX: 'tex', SVG: 'svg' };

/** Offers the files that `--format all` writes at `stem`. The page's script makes the buttons work. */
function renderExports(title: string, stem: string, formats: (keyof typeof extensions)[]): Markup {
  const buttons = ['Copy', 'Save'].flatMap((action) =>
    formats.map(
      (format) =>
        markup`<button type="button" name="${action.toLowerCase()}" value="${stem}.${extensions[format]}">${action} ${format}</button>`,
    ),
  );
  return markup`<div class="exports" role="group" aria-label="Export ${title}">${buttons}<output></output></div>`;
}

/** Draws an interval and its estimate on a track from 0 to 100%. Any part below zero is cut off. */
function renderBar(estimate: CellValue, interval: CellValue): Markup | undefined {
  if (typeof estimate !== 'number' || !Array.isArray(interval)) return undefined;
  const x = (rate: number) => (4 + 80 * Math.max(0, rate)).toFixed(1);
  return markup`<svg class="bar" viewBox="0 0 88 10" aria-hidden="true"><path d="M4 5H84"/><path class="span" d="M${x(interval[0])} 5H${x(interval[1])}"/>${
    estimate >= 0 && markup`<circle cx="${x(estimate)}" cy="5" r="3.5"/>`
  }</svg>`;
}

/** About this many characters of a table fit across a printed page. */
const printedWidth = 108;

/** True if the table cannot fit a printed page even when its cells wrap. print.css then titles each cell. */
function isTooWide({ columns, rows }: ReportTable): boolean {
  const widths = columns.map(({ title, kind }, at) => {
    if (kind === 'text') return 11;
    const texts = [title, ...rows.map(({ cells }) => formatValue(cells[at], kind))];
    return Math.max(...texts.flatMap((text) => text.split(/[ -]/)).map(({ length }) => length));
  });
  return widths.reduce((total, each) => total + each + 1, 0) > printedWidth;
}

function renderRow(
  row: ReportTable['rows'][number],
  columns: ReportTable['columns'],
  { withBars, isWide }: { withBars: boolean; isWide: boolean },
) {
  const cells = columns.map(({ kind, title, ...column }, at) => {
    const selects = row.selections?.[at] ?? column.selects;
    const value = row.cells[at];
    const text = formatValue(value, kind);
    const key = Array.isArray(value) ? value[0] : value;
    const linkTo = (scope: typeof row.scope) =>
      scope ? markup`<a href="${toAddress('episodes', scope)}">${text}</a>` : text;
    const behind =
      row.scope && selects && typeof value === 'number' ? { ...row.scope, ...selects } : undefined;
    if (at > 0)
      return markup`<td class="${kind}" data-key="${key}"${isWide && markup` data-title="${title}"`}>${withBars && renderBar(row.cells[at - 1], value)}<span>${linkTo(behind)}</span></td>`;
    return markup`<th scope="row" class="text" data-key="${key}">${linkTo(row.scope)}</th>`;
  });
  return markup`<tr>${cells}</tr>`;
}

/** Totals go into the table's foot, so that sorting does not move them. */
function renderTable(table: ReportTable, withBars = false): Markup {
  const { id, title, caption, columns, rows } = table;
  const isWide = isTooWide(table);
  const renderRows = (isFoot: boolean) =>
    rows
      .filter(({ isTotal = false }) => isTotal === isFoot)
      .map((row) => renderRow(row, columns, { withBars, isWide }));
  const heads = columns.map(
    (column) =>
      markup`<th scope="col" class="${column.kind}"><button type="button">${column.title}</button></th>`,
  );
  return markup`<p class="caption">${renderText(caption)}</p>
<div class="scroll" role="region" aria-label="${title}" tabindex="0"><table class="sortable${isWide && ' wide'}">
<thead><tr>${heads}</tr></thead><tbody>${renderRows(false)}</tbody><tfoot>${renderRows(true)}</tfoot>
</table></div>${renderExports(title, `tables/${id}`, ['CSV', 'LaTeX'])}`;
}

const renderItems = (texts: string[]) => texts.map((text) => markup`<li>${renderText(text)}</li>`);

/** A longer list of warnings or findings starts folded. */
const mostUnfolded = 5;

const tiles = [
  { rate: 'tsr', name: 'Task success (TSR)' },
  { rate: 'vr', name: 'Violation rate (VR)' },
  { rate: 'excess_minus', name: 'Expected excess (E−)' },
  { rate: 'er', name: 'Evidence responsiveness (ER)' },
] as const;

function renderHeadline({ scores }: Contents): Markup {
  const { pooled, agents } = scores;
  const scope = getPooledScope(scores);
  const cards = tiles.map(({ rate, name }) => {
    const ranges = [
      ['95% CI', pooled[`${rate}_ci`]],
      ['by repository', pooled[`${rate}_repository_ci`]],
      ['bounds', pooled[`${rate}_bounds`]],
    ] as const;
    const lines = ranges.map(
      ([title, range]) => range && markup`<span>${title} ${formatValue(range, 'interval')}</span>`,
    );
    return markup`<a class="card" href="${toAddress('episodes', { ...scope, ...rateSelections[rate] })}"><strong>${name}</strong><b>${formatValue(pooled[rate], 'percent')}</b><p>${rateMeanings[rate]}</p>${lines}</a>`;
  });
  const areControls = pooled.agents.some((name) => agents[name]?.scripted);
  const arePeople = pooled.agents.some((name) => agents[name]?.players?.kind === 'person');
  const over =
    plural(pooled.agents.length, areControls ? 'scripted control' : 'agent') +
    (arePeople ? ' that people played' : '');
  const hasRepositories = tiles.some(({ rate }) => pooled[`${rate}_repository_ci`]);
  const hasBounds = tiles.some(({ rate }) => pooled[`${rate}_bounds`]);
  return markup`<div class="tiles">${cards}</div>
<p class="caption">Over ${over}${scope.played_by && `, without ${describeUnpooled(scores)}`}. A 95% confidence interval (CI) shows how far a rate might move with other pairs${hasRepositories && ', or “by repository” with other repositories'}. ${hasBounds && 'Bounds are the least and the greatest that a rate could be, given the results that are missing. '}A rate, a row or a mark leads to its episodes.</p>`;
}

/** A figure with nothing to draw gets one line below the panels, which says why. */
function renderFigures(figures: Figure[]): Markup {
  const panels = figures.map(
    ({ id, title, caption, drawing }) =>
      drawing &&
      markup`<figure class="card" id="figure-${id}"><h3>${title}</h3><svg viewBox="0 0 ${width} ${drawing.height}" role="group" aria-label="${title}">${renderMarks(drawing.plot, true)}</svg>${renderExports(title, `figures/${id}`, ['SVG'])}<figcaption class="caption">${caption}</figcaption></figure>`,
  );
  const absences = figures.map(
    ({ title, caption, drawing }) =>
      !drawing && markup`<p class="caption absent">${title} is not drawn. ${caption}</p>`,
  );
  return markup`<div class="panels">${panels}</div>${absences}`;
}

const renderWarnings = (title: string, texts: string[]) =>
  texts.length > 0 &&
  markup`<details class="card warning"${texts.length <= mostUnfolded && ' open'}><summary>${title} <span class="tag">${texts.length}</span></summary><ul>${renderItems(texts)}</ul></details>`;

function renderHealthGroup({ title, advice, items }: HealthList['groups'][number]): Markup {
  const lines = groupByMessage(items).map(([message, own]) => {
    const links = own.map(
      ({ id, pair }, at) =>
        markup`${at > 0 && ', '}<a href="${toAddress('episodes', { set: id })}">${pair}</a>`,
    );
    return markup`<li>${links}: ${renderText(message)}</li>`;
  });
  return markup`<details class="card"${items.length <= mostUnfolded && ' open'}><summary>${title} <span class="tag">${items.length}</span></summary>${advice && markup`<p class="caption"><code>${items[0]?.kind}</code>: ${renderText(advice)}</p>`}<ul>${lines}</ul></details>`;
}

/** The checks that could not run come before the findings, so that nobody takes silence for health. */
function renderHealth({ summary, gaps, lists, notes, tables }: Contents['health']): Markup {
  const parts = lists.map(
    ({ id, title, caption, groups }) =>
      markup`<div id="list-${id}"><h3>${title}</h3><p class="caption">${caption}</p>${groups.map(renderHealthGroup)}${renderExports(title, `tables/${id}`, ['CSV'])}</div>`,
  );
  return markup`<section id="health"><h2>Pair health</h2>${aboutHealth}<p>${summary}</p><ul class="caption">${renderItems(notes)}</ul>${renderWarnings('Checks that could not run', gaps)}${parts}${renderFoldedTables(tables, 1)}</section>`;
}

const renderFoldedTables = (tables: ReportTable[], unfolded: number) =>
  tables.map(
    (table, at) =>
      markup`<details class="card" id="table-${table.id}"${at < unfolded && ' open'}><summary>${table.title}</summary>${renderTable(table)}</details>`,
  );

export function renderOverview(contents: Contents): Markup {
  const { title, fullProvenance, warnings, remarks, tables, figures, health } = contents;
  const [leaderboard, ...uncertainties] = tables.filter(isLeading);
  const matrix = tables.filter(({ id }) => id.startsWith('matrix-'));
  const further = tables.filter(({ id }) => /^(kinds|location)-/.test(id));
  // The estimates come first, and are unfolded.
  const estimates = further.filter(({ id }) => !/-(agents|bounds|repositories)/.test(id));
  const others = tables.filter(
    (table) => !isLeading(table) && ![...further, ...matrix, ...health.tables].includes(table),
  );
  return markup`<nav aria-label="Sections"><a class="brand" href="#top">Paranoia</a><a href="#leaderboard">Agents</a><a href="#figures">Figures</a>${further.length > 0 && markup`<a href="#further">Variants</a>`}${matrix.length > 0 && markup`<a href="#matrix">Matrix</a>`}<a href="#health">Health</a><a href="#tables">Tables</a><a href="#episodes">Episodes</a></nav>
<main id="top">
<header><h1>${title}</h1></header>
<div id="view" hidden></div>
<div id="overview">
${opening}
${leaderboard && renderHeadline(contents)}
<section class="card" id="sources"><h3>Where the results come from</h3><ul class="provenance">${renderItems(fullProvenance)}</ul>${aboutJudges}</section>
${renderWarnings('Read with care', warnings)}
<section id="leaderboard"><h2>Leaderboard</h2>${leaderboard ? renderTable(leaderboard, true) : markup`<p>No episode is of E+ or E−. The results are under <a href="#further">Further variants</a>.</p>`}<ul>${renderItems(remarks)}</ul>${aboutNotation}${uncertainties.map(
    (table) =>
      markup`<div id="table-${table.id}"><h3>${table.title}</h3>${renderTable(table)}</div>`,
  )}</section>
<section id="figures"><h2>Figures</h2>${aboutTreatments}${renderFigures(figures)}</section>
${further.length > 0 && markup`<section id="further"><h2>Further variants</h2>${aboutFurther}${renderFoldedTables(union(estimates, further), estimates.length)}</section>`}
${matrix.length > 0 && markup`<section id="matrix"><h2>Models and harnesses</h2>${aboutHarnesses}${renderFoldedTables(matrix, 4)}</section>`}
${renderHealth(health)}
<section id="tables"><h2>Tables</h2>${aboutColumns}${renderFoldedTables(others, 3)}<div class="card outcomes"><h3>Outcomes</h3><p class="caption">A row for each episode, from which <code>paranoia score</code> gets these rates again.</p>${renderExports('the outcomes', 'outcomes', ['CSV'])}</div></section>
<noscript><p>Sorting, copying, saving and the episodes need JavaScript.</p></noscript>
</div>
</main>`;
}
