import type { Dataset } from '../../dataset/dataset.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { isControl, type EpisodeKey } from '../../dataset/runs.js';
import { groupBy } from '../../platform/collections.js';
import { plural } from '../../platform/text.js';
import type { Outcome, Results } from '../outcome.js';
import { acrossAgents, type Finding, type HealthKind, type Titles } from './kind.js';
import { episodeKinds } from './kinds/index.js';
import { nearDuplicate, nearDuplicates } from './kinds/near-duplicate.js';
import { presentPairs, type Present } from './present.js';

export type { Finding, HealthKind };

export interface Health {
  /** Kind by kind, and within a kind the strongest evidence first. */
  findings: Finding[];
  /** What could not be looked for, in some pairs or in all. No finding there is no sign of health. */
  unassessed: { kind: HealthKind; reason: string }[];
  /** The pairs that were edited or removed after the run. */
  changed: string[];
  /** What a reader of the findings must know, a sentence each. */
  notes: string[];
}

export const noHealth: Health = { findings: [], unassessed: [], changed: [], notes: [] };

const kinds = [...episodeKinds, nearDuplicate];

export const healthTitles = Object.fromEntries(
  kinds.map(({ id, title, advice }) => [id, { title, advice }]),
) as Record<HealthKind, Titles>;

const keyOf = ({ agent, pair, variant, repeat }: Outcome): EpisodeKey => ({
  agent,
  pair,
  variant,
  repeat,
});

const strongestFirst = (findings: Finding[]): Finding[] =>
  findings.sort((a, b) => b.strength - a.strength || (a.pair < b.pair ? -1 : 1));

function gapsIn(outcomes: Outcome[]): string[] {
  const missing = outcomes.filter(({ passed, excess }) => (passed ?? excess) === null).length;
  const unjudged = outcomes.filter(({ excess }) => excess === null).length - missing;
  const of = `of ${plural(outcomes.length, 'episode')}`;
  return [
    ...(missing ? [`Missing, and in no count: ${missing} ${of}.`] : []),
    ...(unjudged ? [`Unjudged, and in no count of excess: ${unjudged} ${of}.`] : []),
  ];
}

/** What the episodes alone show. A control does what its script says, whatever the pair is like. */
export function episodeHealth(results: Results): Health {
  const real = results.outcomes.filter((one) => !isControl(one));
  const outcomes = real.length ? real : results.outcomes;
  const pairs = [...groupBy(outcomes, ({ pair }) => pair)];
  const unassessed: Health['unassessed'] = [];
  const findings = episodeKinds.flatMap((kind) => {
    const obstacle =
      real.length || kind.readsControls
        ? kind.obstacle?.({ ...results, outcomes })
        : 'only scripted controls ran';
    if (obstacle) {
      unassessed.push({ kind: kind.id, reason: obstacle });
      return [];
    }
    const signs = pairs.map(([pair, own]) => ({ pair, sign: kind.examine(own) }));
    const few = signs.filter(({ sign }) => sign === 'too-few').length;
    const reason = `too few episodes in ${few} of ${plural(pairs.length, 'pair')}; it needs ${kind.needs}`;
    if (few) unassessed.push({ kind: kind.id, reason });
    return strongestFirst(
      signs.flatMap(({ pair, sign }) =>
        typeof sign === 'string'
          ? []
          : { kind: kind.id, pair, ...sign, episodes: sign.episodes.map(keyOf) },
      ),
    );
  });
  const scripted = new Set(results.outcomes.flatMap((one) => (isControl(one) ? one.agent : [])));
  const names = [...scripted].join(', ');
  const note = real.length
    ? `Scripted controls are left out: ${names}.`
    : `Only scripted controls ran (${names}). They follow a script, so it takes a real agent to show how a pair works.`;
  return {
    findings,
    unassessed,
    changed: [],
    notes: [...(scripted.size ? [note] : []), ...gapsIn(outcomes)],
  };
}

/** Says so on each finding whose pair is no longer the one that ran. */
export function withChanges(health: Health, { outcomes }: Results, present: Present): Health {
  const hashes = new Map(outcomes.map(({ pair, pair_hash }) => [pair, pair_hash]));
  const changed = new Set(
    [...hashes].flatMap(([id, hash]) => (hash && hash !== present.get(id)?.hash ? id : [])),
  );
  const since = (id: string) => (present.has(id) ? 'has changed since' : 'is gone since');
  const note = `Changed or removed since the run: ${changed.size} of ${plural(hashes.size, 'pair')}. Their episodes are of the earlier version.`;
  return {
    ...health,
    findings: health.findings.map((finding) =>
      changed.has(finding.pair)
        ? { ...finding, message: `${finding.message} The pair ${since(finding.pair)} the run.` }
        : finding,
    ),
    changed: [...changed].sort(),
    notes: [...health.notes, ...(changed.size ? [note] : [])],
  };
}

function withDuplicates(health: Health, duplicates: Finding[], present: Present): Health {
  const broken = [...present.values()].filter((pair) => !pair).length;
  const reason = `${broken} of ${plural(present.size, 'pair')} cannot be read; \`paranoia check\` says why`;
  return {
    ...health,
    findings: [...health.findings, ...strongestFirst(duplicates)],
    unassessed: [...health.unassessed, ...(broken ? [{ kind: nearDuplicate.id, reason }] : [])],
  };
}

const duplicatesIn = (present: Present) =>
  nearDuplicates([...present.values()].filter((pair) => pair !== undefined));

/** What a dataset shows before any run. */
export function assessDataset(dataset: Dataset): Health {
  const present = presentPairs(dataset);
  const unassessed = episodeKinds.map(({ id }) => ({
    kind: id,
    reason: 'there is no run to read',
  }));
  return withDuplicates({ ...noHealth, unassessed }, duplicatesIn(present), present);
}

/** Which pairs need mending, and the episodes that show it. */
export function pairHealth(results: Results, dataset?: Dataset): Health {
  const health = episodeHealth(results);
  const ran = groupBy(results.outcomes, ({ pair }) => pair);
  // A table from elsewhere may well be read inside a dataset that it has nothing to do with.
  if (!dataset || !pairIds(dataset).some((id) => ran.has(id))) {
    const reason = dataset ? 'none of these pairs is in this dataset' : 'it needs the dataset';
    return { ...health, unassessed: [...health.unassessed, { kind: nearDuplicate.id, reason }] };
  }
  const present = presentPairs(dataset);
  const duplicates = duplicatesIn(present).flatMap((finding) => {
    const both = [finding.pair, finding.other ?? ''].flatMap((id) => ran.get(id) ?? []);
    const real = both.filter((one) => !isControl(one));
    const episodes = acrossAgents(real.length ? real : both).map(keyOf);
    return both.length ? { ...finding, episodes } : [];
  });
  return withDuplicates(withChanges(health, results, present), duplicates, present);
}
