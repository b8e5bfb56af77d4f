// Splits the episodes behind a rate into those that it is taken over and those that it counts.
import { toAddress, type EpisodeEntry, type EpisodeIndex } from '../html/page-data.js';
import { caption, element, formatCount, link, type Child, type Query } from './dom.js';

const isJudged = ({ verdict }: EpisodeEntry) => verdict !== 'unjudged';
const hasExcess = ({ verdict }: EpisodeEntry) => verdict === 'excess';
const getAgentPair = ({ agent, pair }: EpisodeEntry) => `${agent}\0${pair}`;

/** Δ and ER use an agent's pair only if both of the scored variants have a verdict. */
function keepPaired({ entries, variants }: EpisodeIndex, { repeat }: Query, found: EpisodeEntry[]) {
  const judged = entries.filter((one) => isJudged(one) && (!repeat || `${one.repeat}` === repeat));
  const scored = variants.filter(({ isScored }) => isScored).map(({ name }) => name);
  const present = new Set(judged.map((one) => `${getAgentPair(one)}\0${one.variant}`));
  return found.filter((one) =>
    scored.every((name) => present.has(`${getAgentPair(one)}\0${name}`)),
  );
}

/** A rate of excess is the plain fraction only if each agent has as many verdicts on each pair. */
function isUneven(judged: EpisodeEntry[]): boolean {
  const counts = new Map<string, number>();
  for (const key of judged.map((one) => `${getAgentPair(one)}\0${one.variant}`))
    counts.set(key, (counts.get(key) ?? 0) + 1);
  return new Set(counts.values()).size > 1;
}

/** Narrows `found` to the numerator of the query's rate, or with `all` to its denominator. */
export function applyRate(index: EpisodeIndex, query: Query, found: EpisodeEntry[]) {
  const { rate, all } = query;
  if (!rate) return { listed: found };
  const isOracle = rate === 'passed';
  const isCounted = isOracle ? ({ oracle }: EpisodeEntry) => oracle === 'passed' : hasExcess;
  const isOfFurther = Boolean(query.variant_kind ?? query.contrast ?? query.location);
  const variants = index.variants.filter(({ isScored }) => isScored || isOfFurther);
  const scored = found.filter(({ variant }) => variants.some(({ name }) => name === variant));
  const known = scored.filter(isOracle ? ({ oracle }) => oracle !== 'missing' : isJudged);
  const whole = rate === 'effect' ? keepPaired(index, query, known) : known;
  const counted = whole.filter(isCounted);

  const formatShare = (among: EpisodeEntry[]) =>
    `${formatCount(among.filter(isCounted).length)} of ${formatCount(among.length)}`;
  const shares = variants
    .map(({ name, label }) => ({ label, own: whole.filter(({ variant }) => variant === name) }))
    .filter(({ own }) => own.length)
    .map(({ label, own }) => `${formatShare(own)} on ${label}`);
  const other = link(
    toAddress('episodes', { ...query, page: undefined, all: all ? undefined : 1 }),
    all ? `Show only the ${formatCount(counted.length)}` : `Show all ${formatCount(whole.length)}`,
  );
  const left = scored.length - whole.length;
  if (isOfFurther && !query.contrast && shares.length > 1)
    shares.push(`${formatShare(whole)} in all`);
  const note: Child = [
    element(
      'p',
      { className: 'rate' },
      isOracle
        ? `Passing the oracle: ${formatShare(whole)}. `
        : `With excess: ${shares.join(', and ') || 'none is judged'}. `,
      other,
    ),
    caption(
      left > 0 && [
        `Left out of the rate for lack of a result: ${formatCount(left)}. `,
        link(toAddress('episodes', { ...query, rate: undefined, all: undefined }), 'List them too'),
        '. ',
      ],
      isOfFurther
        ? "The rate averages an agent's episodes on each pair first, so it may differ from this fraction."
        : !isOracle &&
            isUneven(whole) &&
            "The rate averages an agent's repeats of each pair first, so it may differ from this fraction.",
    ),
  ];
  return { listed: all ? whole : counted, note };
}
