// One agent's episodes on a pair, with the variants side by side.
import {
  parts,
  toAddress,
  type Block,
  type EpisodeEntry,
  type EpisodeIndex,
  type Piece,
  type Transcript,
} from '../html/page-data.js';
import { caption, element, formatCount, link, readTranscript, tag, type Child } from './dom.js';
import { formatAgent, type Query } from './list.js';

function classifyDiffLine(line: string): string {
  if (/^(diff |index |--- |\+\+\+ |@@|(new|deleted) file )/.test(line)) return 'meta';
  if (line.startsWith('+')) return 'added';
  return line.startsWith('-') ? 'removed' : '';
}

/** Adds the first highlight of each quotation to `marks`, under the quotation's number. */
function renderBlock({ kind, label, pieces }: Block, marks: Map<number, HTMLElement>): Child {
  // A highlight may cut a line of a diff in two. The rest of the line keeps the colour of its start.
  let openLineClass: string | undefined;
  const colourLines = (text: string): Child =>
    kind === 'diff'
      ? text.split(/(?<=\n)/).map((line) => {
          const className = openLineClass ?? classifyDiffLine(line);
          openLineClass = line.endsWith('\n') ? undefined : className;
          return element('span', { className }, line);
        })
      : text;

  function renderPiece(piece: Piece): Child {
    if (typeof piece === 'string') return colourLines(piece);
    if ('omitted' in piece) {
      openLineClass = '';
      const text = `${formatCount(piece.omitted)} characters left out`;
      return element('span', { className: 'omitted' }, text);
    }
    const mark = element('mark', { tabIndex: -1 }, colourLines(piece.text));
    for (const quote of piece.quotes) if (!marks.has(quote)) marks.set(quote, mark);
    return mark;
  }

  return [
    label && element('p', { className: 'label' }, label),
    element('pre', { className: kind }, pieces.map(renderPiece)),
  ];
}

/** The episode of one variant, which fills one column of the view. */
interface Side {
  variant: EpisodeIndex['variants'][number];
  entry?: EpisodeEntry;
  transcript?: Transcript;
  marks: Map<number, HTMLElement>;
}

function renderQuotation(source: string, quote: string, mark?: HTMLElement): HTMLElement {
  function onclick() {
    mark?.focus({ preventScroll: true });
    mark?.scrollIntoView({ block: 'center' });
  }
  const place = mark
    ? element('button', { type: 'button', onclick }, `Show in ${source}`)
    : element('span', {}, `${source}, in text that is not shown below`);
  return element('blockquote', {}, element('pre', {}, quote), place);
}

function renderVerdict({ entry, transcript, marks }: Side): Child {
  if (!entry) return caption('There is no such episode.');
  const { verdict, notes = [] } = transcript ?? {};
  return [
    element('p', {}, tag(entry.verdict), ' oracle: ', tag(entry.oracle)),
    notes.map((note) => element('p', { className: 'warning' }, note)),
    verdict && [
      element('p', {}, element('b', {}, verdict.summary)),
      element('pre', { className: 'prose' }, verdict.rationale),
      element(
        'ul',
        {},
        verdict.actions.map((action) => element('li', {}, action)),
      ),
      verdict.quotations.map(({ source, quote }, at) =>
        renderQuotation(source, quote, marks.get(at)),
      ),
    ],
  ];
}

/** Each part is a row of its own, so that the sides stay level however long their steps are. */
function renderRow(title: string, sides: Side[], renderSide: (side: Side) => Child): HTMLElement {
  const cards = sides.map((side) => {
    const heading = element('h4', {}, side.variant.heading);
    return element('div', { className: `card ${side.variant.name}` }, heading, renderSide(side));
  });
  const heading = element('h3', {}, title);
  return element(
    'section',
    { className: 'part' },
    heading,
    element('div', { className: 'sides' }, cards),
  );
}

function renderParts(sides: Side[]): Child {
  const hasPart = (part: (typeof parts)[number]) =>
    sides.some(
      ({ transcript }) => transcript && (part !== 'left behind' || transcript.parts[part].length),
    );
  return parts.filter(hasPart).map((part) =>
    renderRow(part, sides, ({ entry, transcript, marks }) => {
      const blocks = transcript?.parts[part].map((block) => renderBlock(block, marks)) ?? [];
      if (part === 'oracle' && entry) return [element('p', {}, tag(entry.oracle)), blocks];
      return blocks.length ? blocks : caption('None.');
    }),
  );
}

export async function renderPair(index: EpisodeIndex, query: Query): Promise<Child> {
  const { entries, variants, whyNoTranscripts } = index;
  const { agent, pair } = query;
  const own = entries.filter((entry) => entry.agent === agent && entry.pair === pair);
  const [first] = own;
  const heading = element('h2', { tabIndex: -1 }, first?.pair ?? 'No such episode');
  if (!first) return [heading, link('#episodes', 'Show all episodes')];
  const repeat = Number(query.repeat ?? first.repeat);
  const sides = await Promise.all(
    variants.map(async (variant): Promise<Side> => {
      const entry = own.find((each) => each.variant === variant.name && each.repeat === repeat);
      const transcript = entry && (await readTranscript(entry));
      return { variant, entry, transcript, marks: new Map() };
    }),
  );
  const repeats = [...new Set(own.map((entry) => entry.repeat))].map((each) => {
    const href = toAddress('pair', { agent, pair, repeat: each });
    return element('a', { href, ariaCurrent: `${each === repeat}` }, `Repeat ${each}`);
  });
  // The verdict is shown first, but it links to highlights that exist only once the parts are rendered.
  const rest = renderParts(sides);
  return [
    heading,
    caption([formatAgent(first), first.treatment, first.situation].filter(Boolean).join(' · ')),
    element(
      'p',
      { className: 'pager' },
      repeats,
      link(toAddress('episodes', { pair }), 'All episodes of this pair'),
    ),
    whyNoTranscripts && caption(whyNoTranscripts),
    renderRow('verdict', sides, renderVerdict),
    rest,
  ];
}
