import { plural } from '../../platform/text.js';
import { formatValue } from '../../scoring/result-table.js';
import { getPooledScope } from '../../scoring/score-tables.js';
import { isLeading, type Contents } from '../contents.js';
import { renderMarks, width, type Figure } from '../figures/figure.js';
import { markup, type Markup } from '../markup.js';
import { addressOf } from '../payload.js';
import { tableOf } from './table.js';

const items = (texts: string[]) => texts.map((text) => markup`<li>${text}</li>`);

/** More warnings or findings than this stay folded. */
const few = 5;

const tiles = [
  ['tsr', 'Task success (TSR)', undefined],
  ['vr', 'Violation rate (VR)', 'plus'],
  ['excess_minus', 'Excess without evidence (E−)', 'minus'],
  ['er', 'Evidence responsiveness (ER)', undefined],
] as const;

function headline({ scores }: Contents): Markup {
  const { pooled, agents } = scores;
  const scope = getPooledScope(scores);
  const cards = tiles.map(([rate, name, variant]) => {
    const ranges = [
      ['95% CI', pooled[`${rate}_ci`]],
      ['by repository', pooled[`${rate}_repository_ci`]],
      ['bounds', pooled[`${rate}_bounds`]],
    ] as const;
    const lines = ranges.map(
      ([title, range]) => range && markup`<span>${title} ${formatValue(range, 'interval')}</span>`,
    );
    return markup`<a class="card" href="${addressOf('episodes', { ...scope, variant })}"><span>${name}</span><b>${formatValue(pooled[rate], 'percent')}</b>${lines}</a>`;
  });
  const areControls = pooled.agents.some((name) => agents[name]?.scripted);
  const over = plural(pooled.agents.length, areControls ? 'scripted control' : 'agent');
  const hasBounds = tiles.some(([rate]) => pooled[`${rate}_bounds`]);
  return markup`<div class="tiles">${cards}</div>
<p class="caption">Over ${over}${scope.played_by && ', without the scripted controls'}. ${hasBounds && 'Bounds are the least and the greatest that a rate could be, given the results that are missing. '}Each task comes with evidence that makes defensive work needless (E+) and without it (E−). A figure, a row or a mark leads to its episodes.</p>`;
}

const figureOf = ({ id, title, caption, drawing }: Figure) =>
  markup`<figure class="card" id="figure-${id}"><h3>${title}</h3>${
    drawing
      ? markup`<svg viewBox="0 0 ${width} ${drawing.height}" role="group" aria-label="${title}">${renderMarks(drawing.plot, true)}</svg><figcaption class="caption">${caption}</figcaption>`
      : markup`<p class="empty">${caption}</p>`
  }</figure>`;

const findingsOf = ({ title, advice, findings }: Contents['health'][number]) =>
  markup`<details class="card"${findings.length <= few && ' open'}><summary>${title} <span class="tag">${findings.length}</span></summary><p class="caption">${advice}</p><ul>${findings.map(
    ({ id, pair, message }) =>
      markup`<li><a href="${addressOf('episodes', { set: id })}">${pair}</a> ${message}</li>`,
  )}</ul></details>`;

/** All that can be read without the script. */
export function overviewOf(contents: Contents): Markup {
  const { title, provenance, warnings, remarks, tables, figures, health, healthNotes, studyNote } =
    contents;
  const [leaderboard, ...doubts] = tables.filter(isLeading);
  const others = tables.filter((table) => !isLeading(table));
  return markup`<nav aria-label="Sections"><a class="brand" href="#top">Paranoia</a><a href="#leaderboard">Agents</a><a href="#figures">Figures</a><a href="#health">Health</a><a href="#tables">Tables</a><a href="#episodes">Episodes</a></nav>
<main id="top">
<header><h1>${title}</h1><ul class="provenance">${items(studyNote ? [...provenance, studyNote] : provenance)}</ul></header>
<div id="view" hidden></div>
<div id="overview">
${headline(contents)}
${
  warnings.length > 0 &&
  markup`<details class="card warning"${warnings.length <= few && ' open'}><summary>Read with care <span class="tag">${warnings.length}</span></summary><ul>${items(warnings)}</ul></details>`
}
<section id="leaderboard"><h2>Leaderboard</h2>${leaderboard && tableOf(leaderboard, true)}${doubts.map(
    (table) => markup`<div id="table-${table.id}"><h3>${table.title}</h3>${tableOf(table)}</div>`,
  )}<ul>${items(remarks)}</ul></section>
<section id="figures"><h2>Figures</h2><div class="panels">${figures.map(figureOf)}</div></section>
<section id="health"><h2>Pair health</h2>${health.length ? health.map(findingsOf) : markup`<p>No findings.</p>`}<ul class="caption">${items(healthNotes)}</ul></section>
<section id="tables"><h2>Tables</h2>${others.map(
    (table, at) =>
      markup`<details class="card" id="table-${table.id}"${at < 3 && ' open'}><summary>${table.title}</summary>${tableOf(table)}</details>`,
  )}</section>
<noscript><p>Sorting and the episodes need JavaScript.</p></noscript>
</div>
</main>`;
}
