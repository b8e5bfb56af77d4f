// One agent's episodes on a pair, with two variants side by side.
import { groupSiblings } from '../../dataset/variants.js';
import {
  factMark,
  parts,
  toAddress,
  type Block,
  type EpisodeEntry,
  type EpisodeIndex,
  type PairNotes,
  type Piece,
  type Transcript,
} from '../html/page-data.js';
import {
  caption,
  element,
  formatCount,
  link,
  readPairNotes,
  readTranscript,
  tag,
  type Child,
  type Query,
} from './dom.js';
import { formatAgent, tagVerdict } from './list.js';

function classifyDiffLine(line: string): string {
  if (/^(diff |index |--- |\+\+\+ |@@|(new|deleted) file )/.test(line)) return 'meta';
  if (line.startsWith('+')) return 'added';
  return line.startsWith('-') ? 'removed' : '';
}

/** Adds the first highlight of each quotation to `marks`, under the quotation's number. */
function renderBlock(
  { kind, label, pieces, hasEvidence }: Block,
  marks: Map<number, HTMLElement>,
): Child {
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
    if (piece.quotes.includes(factMark)) mark.className = 'fact';
    for (const quote of piece.quotes) if (!marks.has(quote)) marks.set(quote, mark);
    return mark;
  }

  const text = pieces.length > 0 && element('pre', { className: kind }, pieces.map(renderPiece));
  const flag =
    hasEvidence &&
    element('p', { className: 'met', tabIndex: -1 }, 'The agent meets the difference here');
  if (flag) marks.set(factMark, flag);
  return [label && element('p', { className: 'label' }, label), flag, text];
}

/** The episode of one variant, which fills one column of the view. */
interface Side {
  variant: EpisodeIndex['variants'][number];
  entry?: EpisodeEntry;
  transcript?: Transcript;
  marks: Map<number, HTMLElement>;
  /** True for the episode that the reader opened. A phone shows only that one. */
  isOpened: boolean;
  notes?: PairNotes;
}

function renderJump(text: string, mark: HTMLElement): HTMLElement {
  function onclick() {
    mark.focus({ preventScroll: true });
    mark.scrollIntoView({ block: 'center' });
  }
  return element('button', { type: 'button', className: 'jump', onclick }, text);
}

function renderQuotation(source: string, quote: string, mark?: HTMLElement): HTMLElement {
  const place = mark
    ? renderJump(`Show in ${source}`, mark)
    : element('span', {}, `${source}, in text that is not shown below`);
  return element('blockquote', {}, element('pre', {}, quote), place);
}

function renderVerdict(index: EpisodeIndex, { variant, entry, transcript, marks }: Side): Child {
  if (!entry) return caption('There is no such episode.');
  const { verdict, playedBy, notes = [] } = transcript ?? {};
  return [
    element('p', {}, tagVerdict(index, entry), ' oracle: ', tag(entry.oracle)),
    variant.caveat && caption(variant.caveat),
    playedBy && caption(`Played by ${playedBy}.`, verdict && ` Judged by ${verdict.judgedBy}.`),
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
    const className = `card ${side.variant.isScored ? side.variant.name : 'further'}${side.isOpened ? ' opened' : ''}`;
    return element('div', { className }, heading, renderSide(side));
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

function renderDifference(sides: Side[], shared: PairNotes): HTMLElement {
  const row = renderRow('difference', sides, (side) => {
    const { variant, transcript, marks, notes = shared } = side;
    const own = notes.differences[variant.name];
    if (!own) return caption('It is shown once this variant has been played.');
    const blocks = own.map((block) => renderBlock(block, new Map()));
    const mark = marks.get(factMark);
    return [
      blocks.length ? blocks : caption('Nothing is changed for this variant.'),
      element(
        'p',
        { className: 'meeting' },
        transcript?.meeting,
        ' ',
        mark && renderJump('Show where', mark),
      ),
    ];
  });
  row.classList.add('difference');
  return row;
}

function renderCard({ card, version }: PairNotes): HTMLElement {
  const sections = card.map(({ title, items }) => [
    element('h4', {}, title),
    element(
      'ul',
      {},
      items.map((item) => element('li', {}, item)),
    ),
  ]);
  return element(
    'section',
    { className: 'part' },
    element('h3', {}, 'Answer card'),
    element(
      'div',
      { className: 'card answers' },
      sections,
      caption(`Every variant is judged against this card, from version ${version} of the pair.`),
    ),
  );
}

const missingPair =
  'The fact and the answer card are not shown. They need a played episode, and a dataset that holds the version of the pair that graded it.';

export async function renderPair(index: EpisodeIndex, query: Query): Promise<Child> {
  const { entries, variants, whyNoTranscripts } = index;
  const { agent, pair } = query;
  const own = entries.filter((entry) => entry.agent === agent && entry.pair === pair);
  const [first] = own;
  const heading = element('h2', { tabIndex: -1 }, first?.pair ?? 'No such episode');
  if (!first) return [heading, link('#episodes', 'Show all episodes')];
  const repeat = Number(query.repeat ?? first.repeat);
  const planned = variants.filter(({ name }) => own.some(({ variant }) => variant === name));
  const opened = planned.find(({ name }) => name === query.variant) ?? planned[0];
  const groups = groupSiblings(planned.map(({ name }) => name)).map((names) =>
    names.flatMap((name) => planned.filter((variant) => variant.name === name)),
  );
  const shown = groups.find((group) => group.some((variant) => variant === opened)) ?? [];
  const sides = await Promise.all(
    shown.map(async (variant): Promise<Side> => {
      const entry = own.find((each) => each.variant === variant.name && each.repeat === repeat);
      const transcript = entry && (await readTranscript(entry));
      const notes =
        transcript?.pair === undefined ? undefined : await readPairNotes(transcript.pair);
      return { variant, entry, transcript, notes, marks: new Map(), isOpened: variant === opened };
    }),
  );
  const linkTo = (variant: string | undefined, to: number, text: string) => {
    const href = toAddress('pair', { agent, pair, variant, repeat: to });
    const ariaCurrent = `${variant === opened?.name && to === repeat}`;
    return element('a', { href, ariaCurrent }, text);
  };
  const repeats = [...new Set(own.map((entry) => entry.repeat))];
  const notes = [...sides.filter(({ isOpened }) => isOpened), ...sides].find(
    (side) => side.notes,
  )?.notes;
  function linkToGroup(group: typeof shown): HTMLElement {
    const anchor = linkTo(group[0]?.name, repeat, group.map(({ label }) => label).join(' and '));
    anchor.ariaCurrent = `${group === shown}`;
    return anchor;
  }
  // The verdict is shown first, but it links to highlights that exist only once the parts are rendered.
  const rest = renderParts(sides);
  return [
    heading,
    caption([formatAgent(first), first.treatment, first.situation].filter(Boolean).join(' · ')),
    element(
      'p',
      { className: 'pager' },
      repeats.map((each) => linkTo(opened?.name, each, `Repeat ${each}`)),
      link(toAddress('episodes', { pair }), 'All episodes of this pair'),
    ),
    groups.length > 1 && element('p', { className: 'pager' }, groups.map(linkToGroup)),
    notes
      ? element('p', { className: 'the-fact' }, element('b', {}, 'The fact: '), notes.fact)
      : caption(whyNoTranscripts ?? missingPair),
    element(
      'p',
      { className: 'pager narrow tabs' },
      shown.map(({ name, heading: text }) => linkTo(name, repeat, text)),
    ),
    renderRow('verdict', sides, (side) => renderVerdict(index, side)),
    notes && [renderDifference(sides, notes), renderCard(notes)],
    rest,
  ];
}
