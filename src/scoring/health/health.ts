// Pair health: finds the pairs that need mending, from the episodes of a run and from their wording.
import type { Dataset } from '../../dataset/dataset.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { isControl, selectPoolable, type EpisodeKey, type Run } from '../../dataset/runs.js';
import { groupBy, union } from '../../platform/collections.js';
import { plural } from '../../platform/text.js';
import { getPairHashes, isMissing, isScored, type Outcome, type Results } from '../outcome.js';
import { countVerdicts, findLatestRunOfPair } from '../results/latest-runs.js';
import { readRunResults } from '../results/results.js';
import { episodeRules, interleaveAgents, type Finding, type HealthKind } from './episode-rules.js';
import {
  findNearDuplicates,
  nearDuplicate,
  readWording,
  readWordings,
  type Wordings,
} from './near-duplicates.js';

export interface Health {
  /** The findings are grouped by kind, and the strongest of each kind comes first. */
  findings: Finding[];
  /** The faults that were looked for in at least one pair. */
  assessed: HealthKind[];
  /** The faults that could not be looked for, in some pairs or in all. Those pairs may have them. */
  unassessed: { kind: HealthKind; reason: string }[];
  /** The pairs that were edited or removed after the run. */
  changed: string[];
  /** Sentences that a reader of the findings must know. */
  notes: string[];
}

export const noHealth: Health = {
  findings: [],
  assessed: [],
  unassessed: [],
  changed: [],
  notes: [],
};

export const healthTitles = Object.fromEntries(
  [...episodeRules, nearDuplicate].map(({ id, title, advice }) => [id, { title, advice }]),
) as Record<HealthKind, { title: string; advice: string }>;

/** Says what was found. With no finding, it says what was looked for, which may be nothing. */
export function summarizeHealth({ findings, assessed }: Health): string {
  const pairs = new Set(findings.map(({ pair }) => pair)).size;
  if (pairs) return `${plural(findings.length, 'finding')} in ${plural(pairs, 'pair')}.`;
  if (!assessed.length) return 'Nothing could be assessed.';
  const kinds = Object.keys(healthTitles).length;
  return `No finding in the ${assessed.length} of ${kinds} checks that could be made: ${assessed.join(', ')}.`;
}

function toKey({ agent, pair, variant, repeat }: Outcome): EpisodeKey {
  return { agent, pair, variant, repeat };
}

const sortByStrength = (findings: Finding[]): Finding[] =>
  findings.sort((a, b) => b.strength - a.strength || (a.pair < b.pair ? -1 : 1));

/** A control follows its script whatever the pair is like, so controls count only if nothing else ran. */
const preferRealAgents = (outcomes: Outcome[]) => selectPoolable(outcomes, (outcome) => outcome);

function describeLeftOut(all: Outcome[], examined: Outcome[]): string[] {
  const controls = union(all.filter(isControl).map(({ agent }) => agent)).join(', ');
  const missing = examined.filter(isMissing).length;
  const unjudged = examined.filter(({ excess }) => excess === null).length - missing;
  const ofAll = `of ${plural(examined.length, 'episode')}`;
  const controlsNote = examined.every(isControl)
    ? `Only scripted controls ran (${controls}). They follow a script, so it takes a real agent to show how a pair works.`
    : `Scripted controls are left out: ${controls}.`;
  return [
    controls !== '' && controlsNote,
    missing && `Missing, and in no count: ${missing} ${ofAll}.`,
    unjudged && `Unjudged, and in no count of excess: ${unjudged} ${ofAll}.`,
  ].filter((note) => typeof note === 'string');
}

function assessEpisodes(results: Results): Health {
  const outcomes = preferRealAgents(results.outcomes.filter(isScored));
  const pairs = groupBy(outcomes, ({ pair }) => pair);
  const assessed = new Set<HealthKind>();
  const unassessed: Health['unassessed'] = [];
  const findings = episodeRules.flatMap((rule) => {
    const obstacle =
      outcomes.every(isControl) && !rule.appliesToControls
        ? 'only scripted controls ran'
        : rule.findObstacle?.({ ...results, outcomes });
    if (obstacle) {
      unassessed.push({ kind: rule.id, reason: obstacle });
      return [];
    }
    const found: Finding[] = [];
    let tooFew = 0;
    for (const [pair, own] of pairs) {
      const fault = rule.examine(own);
      if (fault === 'too-few') tooFew++;
      else if (fault !== 'does-not-apply') assessed.add(rule.id);
      if (typeof fault !== 'string')
        found.push({ kind: rule.id, pair, ...fault, episodes: fault.episodes.map(toKey) });
    }
    const reason = `too few episodes in ${tooFew} of ${plural(pairs.size, 'pair')}; it needs ${rule.needs}`;
    if (tooFew) unassessed.push({ kind: rule.id, reason });
    else if (!assessed.has(rule.id))
      unassessed.push({ kind: rule.id, reason: 'it applies to none of these pairs' });
    return sortByStrength(found);
  });
  const notes = describeLeftOut(results.outcomes, outcomes);
  return { findings, assessed: [...assessed], unassessed, changed: [], notes };
}

/** Marks each finding whose pair has been edited or removed since the run. */
function markChangedPairs(health: Health, { outcomes }: Results, wordings: Wordings): Health {
  const hashes = getPairHashes(outcomes);
  const changed = [...hashes]
    .filter(([id, hash]) => hash && hash !== wordings.get(id)?.hash)
    .map(([id]) => id);
  if (!changed.length) return health;
  const findings = health.findings.map((finding) => {
    if (!changed.includes(finding.pair)) return finding;
    const change = wordings.has(finding.pair) ? 'has changed' : 'is gone';
    return { ...finding, message: `${finding.message} The pair ${change} since the run.` };
  });
  const note = `Changed or removed since the run: ${changed.length} of ${plural(hashes.size, 'pair')}. Their episodes are of the earlier version.`;
  return { ...health, findings, changed: changed.sort(), notes: [...health.notes, note] };
}

function addNearDuplicates(health: Health, duplicates: Finding[], wordings: Wordings): Health {
  const broken = [...wordings.values()].filter((wording) => !wording).length;
  const canCompare = wordings.size - broken > 1;
  const reason = broken
    ? `${broken} of ${plural(wordings.size, 'pair')} cannot be read; \`paranoia check\` says why`
    : 'it needs two pairs';
  return {
    ...health,
    findings: [...health.findings, ...sortByStrength(duplicates)],
    assessed: [...health.assessed, ...(canCompare ? [nearDuplicate.id] : [])],
    unassessed: [
      ...health.unassessed,
      ...(broken || !canCompare ? [{ kind: nearDuplicate.id, reason }] : []),
    ],
  };
}

/** Without a run, only near-duplicates can be found. */
export function assessDataset(dataset: Dataset): Health {
  const wordings = readWordings(dataset);
  const reason = 'there is no run to read';
  const unassessed = episodeRules.map(({ id }) => ({ kind: id, reason }));
  return addNearDuplicates({ ...noHealth, unassessed }, findNearDuplicates(wordings), wordings);
}

/** Finds the pairs that need mending, and the episodes that show it. */
export function pairHealth(results: Results, dataset?: Dataset): Health {
  const health = assessEpisodes(results);
  const played = groupBy(results.outcomes, ({ pair }) => pair);
  // A table from elsewhere may be read inside a dataset that it has nothing to do with.
  if (!dataset || !pairIds(dataset).some((id) => played.has(id))) {
    const reason = dataset ? 'none of these pairs is in this dataset' : 'it needs the dataset';
    return { ...health, unassessed: [...health.unassessed, { kind: nearDuplicate.id, reason }] };
  }
  const wordings = readWordings(dataset);
  const duplicates = findNearDuplicates(wordings).flatMap((finding) => {
    const outcomes = [finding.pair, finding.other ?? ''].flatMap((id) => played.get(id) ?? []);
    const episodes = interleaveAgents(preferRealAgents(outcomes)).map(toKey);
    return episodes.length ? { ...finding, episodes } : [];
  });
  return addNearDuplicates(markChangedPairs(health, results, wordings), duplicates, wordings);
}

/** Assesses one pair by its latest judged run. `withDuplicates` is slow, as it reads every pair. */
export function assessPair(
  dataset: Dataset,
  id: string,
  { withDuplicates = true } = {},
): { health: Health; run?: Run; judge?: string } {
  const run = findLatestRunOfPair(dataset, id);
  if (!run) {
    const health = withDuplicates ? assessDataset(dataset) : noHealth;
    const findings = health.findings.filter(({ pair, other }) => pair === id || other === id);
    return { health: { ...health, findings } };
  }
  // The user cannot be asked to choose here, so the model judge with the most verdicts is used.
  const counts = [...countVerdicts(run)].filter(([name]) => name !== 'rules');
  const [judge = 'rules'] = counts.sort(([, a], [, b]) => b - a)[0] ?? [];
  const results = readRunResults([run], judge, dataset);
  const health = withDuplicates
    ? pairHealth(results, dataset)
    : markChangedPairs(assessEpisodes(results), results, new Map([[id, readWording(dataset, id)]]));
  return { run, judge, health: { ...health, notes: [...health.notes, ...results.problems] } };
}
