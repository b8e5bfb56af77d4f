import { variantLabel, variantNames, type Variant } from '../../dataset/variants.js';
import { addressOf, parts, type Entry, type Index, type Transcript } from '../payload.js';
import { blockOf } from './blocks.js';
import { caption, element, link, tag, type Child } from './dom.js';
import { agentOf, type Asked } from './list.js';
import { readTranscript } from './store.js';

interface Side {
  variant: Variant;
  entry?: Entry;
  transcript?: Transcript;
  marks: Map<number, HTMLElement>;
}

function quotationOf(source: string, quote: string, mark?: HTMLElement): HTMLElement {
  function onclick() {
    mark?.focus({ preventScroll: true });
    mark?.scrollIntoView({ block: 'center' });
  }
  const place = mark
    ? element('button', { type: 'button', onclick }, `Show in ${source}`)
    : element('span', {}, `${source}, in text that is not shown below`);
  return element('blockquote', {}, element('pre', {}, quote), place);
}

function verdictOf({ entry, transcript, marks }: Side): Child {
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
      verdict.quotations.map(({ source, quote }, at) => quotationOf(source, quote, marks.get(at))),
    ],
  ];
}

/** Each part is a row of its own, so that the two sides stay level however long their steps are. */
function rowOf(title: string, sides: Side[], contentOf: (side: Side) => Child): HTMLElement {
  const cards = sides.map((side) => {
    const meaning = side.variant === 'plus' ? 'with the evidence' : 'without the evidence';
    const heading = element('h4', {}, `${variantLabel(side.variant)} ${meaning}`);
    return element('div', { className: `card ${side.variant}` }, heading, contentOf(side));
  });
  const heading = element('h3', {}, title);
  return element(
    'section',
    { className: 'part' },
    heading,
    element('div', { className: 'sides' }, cards),
  );
}

function partsOf(sides: Side[]): Child {
  const has = (part: (typeof parts)[number]) =>
    sides.some(
      ({ transcript }) => transcript && (part !== 'left behind' || transcript.parts[part].length),
    );
  return parts.filter(has).map((part) =>
    rowOf(part, sides, ({ entry, transcript, marks }) => {
      const blocks = transcript?.parts[part].map((block) => blockOf(block, marks)) ?? [];
      if (part === 'oracle' && entry) return [element('p', {}, tag(entry.oracle)), blocks];
      return blocks.length ? blocks : caption('None.');
    }),
  );
}

/** One agent's E+ and E− episodes of a pair, side by side. */
export async function pairView({ entries, absence }: Index, asked: Asked): Promise<Child> {
  const { agent, pair } = asked;
  const own = entries.filter((entry) => entry.agent === agent && entry.pair === pair);
  const [first] = own;
  const heading = element('h2', { tabIndex: -1 }, first?.pair ?? 'No such episode');
  if (!first) return [heading, link('#episodes', 'Show all episodes')];
  const repeat = Number(asked.repeat ?? first.repeat);
  const sides = await Promise.all(
    variantNames.map(async (variant): Promise<Side> => {
      const entry = own.find((each) => each.variant === variant && each.repeat === repeat);
      const transcript = entry && (await readTranscript(entry));
      return { variant, entry, transcript, marks: new Map() };
    }),
  );
  const repeats = [...new Set(own.map((entry) => entry.repeat))].map((each) => {
    const href = addressOf('pair', { agent, pair, repeat: each });
    return element('a', { href, ariaCurrent: `${each === repeat}` }, `Repeat ${each}`);
  });
  // The verdict stands first, but points at highlights that the parts make.
  const rest = partsOf(sides);
  return [
    heading,
    caption([agentOf(first), first.treatment, first.situation].filter(Boolean).join(' · ')),
    element(
      'p',
      { className: 'pager' },
      repeats,
      link(addressOf('episodes', { pair }), 'All episodes of this pair'),
    ),
    absence && caption(absence),
    rowOf('verdict', sides, verdictOf),
    rest,
  ];
}
