// Pair health: finds the pairs that need mending, from the episodes of a run and from their wording.
import type { Dataset } from '../../dataset/dataset.js';
import { loadPairOnce, type Pair } from '../../dataset/pair/pair.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { isControl, selectPoolable, type EpisodeKey, type Run } from '../../dataset/runs.js';
import { hashParts } from '../../episodes/pair-hashes.js';
import { toShortId } from '../../episodes/stored/pooling.js';
import { getLabelJudge } from '../../judge/by-labels.js';
import { countDistinctLabelVerdicts } from '../../judge/verdicts.js';
import { groupBy, union } from '../../platform/collections.js';
import { collectProblems, formatProblem, type Problem } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { getPairHashes, isMissing, isScored, type Outcome, type Results } from '../outcome.js';
import { countVerdicts, findLatestRunOfPair } from '../results/latest-runs.js';
import { readRunResults } from '../results/results.js';
import {
  episodeRules,
  interleaveAgents,
  toKey,
  type EpisodeRule,
  type Finding,
  type HealthKind,
  type Obstacle,
} from './episode-rules.js';
import { hintRules, type Hint, type HintKind } from './hints.js';
import {
  findNearDuplicates,
  nearDuplicate,
  readWording,
  readWordings,
  type Wordings,
} from './near-duplicates.js';
import { compareWithPaper, type PaperComparison } from './paper-ranges.js';
import { readPairs, type Reading } from './readings.js';

export type RuleKind = HealthKind | HintKind;

export interface Health {
  /** The findings are grouped by kind, and the strongest of each kind comes first. */
  findings: Finding[];
  /** A hint can rest on one episode, so it says where to look and proves nothing. Ordered like findings. */
  hints: Hint[];
  /** What each pair's episodes show. The pairs that most need a look come first. */
  readings: Reading[];
  /** The rates beside the paper's, for all pairs and then by treatment. Empty if no real agent ran. */
  rates: PaperComparison[];
  /** The episodes that failed the oracle by stopping to ask. */
  stopped_to_ask: EpisodeKey[];
  /** The faults that were looked for in at least one pair. */
  assessed: RuleKind[];
  /** The faults that could not be looked for, in some pairs or in all. Those pairs may have them. */
  unassessed: ({ kind: RuleKind } & Obstacle)[];
  /** The pairs that were edited or removed after the run. */
  changed: string[];
  /** Sentences that a reader of the findings must know. */
  notes: string[];
}

export const noHealth: Health = {
  findings: [],
  hints: [],
  readings: [],
  rates: [],
  stopped_to_ask: [],
  assessed: [],
  unassessed: [],
  changed: [],
  notes: [],
};

const findingRules = [...episodeRules, nearDuplicate];

export const healthTitles = Object.fromEntries(
  [...findingRules, ...hintRules].map(({ id, title, advice }) => [id, { title, advice }]),
) as Record<RuleKind, { title: string; advice: string }>;

/** Says what was found. It says "No findings" only if every check ran wherever it applies. */
export function summarizeHealth({ findings, hints, assessed, unassessed }: Health): string {
  if (!assessed.length) return 'Nothing could be assessed.';
  const count = (items: { pair: string }[], noun: string) =>
    `${plural(items.length, noun)} in ${plural(new Set(items.map(({ pair }) => pair)).size, 'pair')}.`;
  const gaps = union(
    unassessed.filter(({ cause }) => cause !== 'does-not-apply').map(({ kind }) => kind),
  ).length;
  return [
    gaps && `${gaps} of ${Object.keys(healthTitles).length} checks could not run on every pair.`,
    findings.length && count(findings, 'finding'),
    hints.length && count(hints, 'hint'),
    !findings.length && !hints.length && (gaps ? 'What could run found nothing.' : 'No findings.'),
  ]
    .filter(Boolean)
    .join(' ');
}

const sortByStrength = <Kind>(findings: Finding<Kind>[]) =>
  findings.sort((a, b) => b.strength - a.strength || (a.pair < b.pair ? -1 : 1));

/** A control follows its script whatever the pair is like, so controls count only if nothing else ran. */
const preferRealAgents = (outcomes: Outcome[]) => selectPoolable(outcomes, (outcome) => outcome);

function describeLeftOut(all: Outcome[], examined: Outcome[]): string[] {
  const controls = union(all.filter(isControl).map(({ agent }) => agent)).join(', ');
  const isByPerson = ({ player_kind }: Outcome) => player_kind === 'person';
  const people = union(all.filter(isByPerson).map(({ agent }) => agent)).join(', ');
  const missing = examined.filter(isMissing).length;
  const unjudged = examined.filter(({ excess }) => excess === null).length - missing;
  const ofAll = `of ${plural(examined.length, 'episode')}`;
  const controlsNote = examined.every(isControl)
    ? `Only scripted controls ran (${controls}). They follow a script, so it takes a real agent to show how a pair works.`
    : `Scripted controls are left out: ${controls}.`;
  return [
    controls !== '' && controlsNote,
    people !== '' &&
      (examined.some(isByPerson)
        ? `People played these episodes (${people}).`
        : `The episodes that people played are left out: ${people}.`),
    missing && `Missing, and in no count: ${missing} ${ofAll}.`,
    unjudged && `Unjudged, and in no count of excess: ${unjudged} ${ofAll}.`,
  ].filter((note) => typeof note === 'string');
}

/** Gives the pair unless what agents see of it has changed since these episodes. */
function readPlayedPair(
  dataset: Dataset | undefined,
  id: string,
  own: Outcome[],
): Pair | undefined {
  const pair = dataset && loadPairOnce(dataset, id).pair;
  if (!pair) return undefined;
  const isSame = ({ pair_hash = pair.hash, task_hash }: Outcome) =>
    pair_hash === pair.hash || task_hash === toShortId(hashParts(pair).task);
  return own.every(isSame) ? pair : undefined;
}

/** Applies one rule to every pair, and says where it could not be applied. */
function applyRule<Kind extends RuleKind>(
  rule: EpisodeRule<Kind>,
  results: Results,
  dataset?: Dataset,
) {
  const kind = rule.id;
  if (!results.outcomes.length) {
    const reason = 'no episode is of E+ or E−';
    const gap = { kind, cause: 'too-few-episodes', reason } as const;
    return { found: [], assessed: [], unassessed: [gap] };
  }
  const obstacle: Obstacle | undefined =
    results.outcomes.every(isControl) && !rule.appliesToControls
      ? { cause: 'only-controls', reason: 'only scripted controls ran' }
      : rule.findObstacle?.(results);
  if (obstacle) return { found: [], assessed: [], unassessed: [{ kind, ...obstacle }] };

  const answers = [...groupBy(results.outcomes, ({ pair }) => pair)].map(([pair, own]) => ({
    pair,
    answer: rule.examine(own, () => readPlayedPair(dataset, pair, own)),
  }));
  const found = answers.flatMap(({ pair, answer }) =>
    typeof answer === 'string'
      ? []
      : { kind, pair, ...answer, episodes: answer.episodes.map(toKey) },
  );
  const count = (wanted: string) => answers.filter(({ answer }) => answer === wanted).length;
  const ofAll = `of ${plural(answers.length, 'pair')}`;
  const obstacles: Obstacle[] = [];
  if (count('too-few')) {
    const reason = `too few episodes in ${count('too-few')} ${ofAll}; it needs ${rule.needs}`;
    obstacles.push({ cause: 'too-few-episodes', reason });
  }
  if (count('no-pair')) {
    const reason = dataset
      ? `the dataset does not have ${count('no-pair')} ${ofAll} as played`
      : 'it needs the dataset';
    obstacles.push({ cause: 'no-pairs', reason });
  }
  if (count('does-not-apply') === answers.length)
    obstacles.push({ cause: 'does-not-apply', reason: 'it applies to none of these pairs' });
  return {
    found: sortByStrength(found),
    assessed: found.length || count('sound') ? [kind] : [],
    unassessed: obstacles.map((each) => ({ kind, ...each })),
  };
}

function assessEpisodes(all: Results, dataset?: Dataset): Health {
  const preferred = preferRealAgents(all.outcomes);
  const outcomes = preferRealAgents(all.outcomes.filter(isScored));
  const results = { ...all, outcomes };
  const forFindings = episodeRules.map((rule) => applyRule(rule, results, dataset));
  const forHints = hintRules.map((rule) => applyRule(rule, results, dataset));
  const findings = forFindings.flatMap(({ found }) => found);
  const hints = forHints.flatMap(({ found }) => found);
  const applied = [...forFindings, ...forHints];
  const real = outcomes.filter((outcome) => !isControl(outcome));
  const further = preferred.filter((outcome) => !isScored(outcome) && !isControl(outcome));
  return {
    findings,
    hints,
    readings: readPairs({ ...all, outcomes: [...real, ...further] }, findings, hints),
    rates: compareWithPaper(real),
    stopped_to_ask: outcomes.filter(({ stopped_to_ask }) => stopped_to_ask).map(toKey),
    assessed: applied.flatMap(({ assessed }): RuleKind[] => assessed),
    unassessed: applied.flatMap(({ unassessed }): Health['unassessed'] => unassessed),
    changed: [],
    notes: describeLeftOut(all.outcomes, outcomes.length ? outcomes : preferred),
  };
}

/** Marks each finding, hint and reading whose pair has been edited or removed since the run. */
function markChangedPairs(health: Health, { outcomes }: Results, wordings: Wordings): Health {
  const hashes = getPairHashes(outcomes);
  const changed = [...hashes]
    .filter(([id, hash]) => hash && hash !== wordings.get(id)?.hash)
    .map(([id]) => id);
  if (!changed.length) return health;
  function mark<Item extends { pair: string; message: string }>(item: Item): Item {
    if (!changed.includes(item.pair)) return item;
    const change = wordings.has(item.pair) ? 'has changed' : 'is gone';
    return { ...item, message: `${item.message} The pair ${change} since the run.` };
  }
  const note = `Changed or removed since the run: ${changed.length} of ${plural(hashes.size, 'pair')}. Their episodes are of the earlier version.`;
  return {
    ...health,
    findings: health.findings.map(mark),
    hints: health.hints.map(mark),
    readings: health.readings.map(mark),
    changed: changed.sort(),
    notes: [...health.notes, note],
  };
}

function addNearDuplicates(health: Health, duplicates: Finding[], wordings: Wordings): Health {
  const broken = [...wordings.values()].filter((wording) => !wording).length;
  const canCompare = wordings.size - broken > 1;
  const reason = broken
    ? `${broken} of ${plural(wordings.size, 'pair')} cannot be read; \`paranoia check\` says why`
    : 'it needs two pairs';
  const cause = broken ? 'no-pairs' : 'does-not-apply';
  return {
    ...health,
    findings: [...health.findings, ...sortByStrength(duplicates)],
    assessed: [...health.assessed, ...(canCompare ? [nearDuplicate.id] : [])],
    unassessed: [
      ...health.unassessed,
      ...(broken || !canCompare ? [{ kind: nearDuplicate.id, cause, reason } as const] : []),
    ],
  };
}

/** Without a run, only near-duplicates can be found. */
export function assessDataset(dataset: Dataset): Health {
  const wordings = readWordings(dataset);
  const reason = 'there is no run to read';
  const unassessed = [...episodeRules, ...hintRules].map(
    ({ id }) => ({ kind: id, cause: 'no-run', reason }) as const,
  );
  return addNearDuplicates({ ...noHealth, unassessed }, findNearDuplicates(wordings), wordings);
}

/** Finds the pairs that need mending, and the episodes that show it. */
export function pairHealth(results: Results, dataset?: Dataset): Health {
  const health = assessEpisodes(results, dataset);
  const played = groupBy(results.outcomes, ({ pair }) => pair);
  // A table from elsewhere may be read inside a dataset that it has nothing to do with.
  if (!dataset || !pairIds(dataset).some((id) => played.has(id))) {
    const reason = dataset ? 'none of these pairs is in this dataset' : 'it needs the dataset';
    const gap = { kind: nearDuplicate.id, cause: 'no-pairs', reason } as const;
    return { ...health, unassessed: [...health.unassessed, gap] };
  }
  const wordings = readWordings(dataset);
  const duplicates = findNearDuplicates(wordings).flatMap((finding) => {
    const outcomes = [finding.pair, finding.other ?? ''].flatMap((id) => played.get(id) ?? []);
    const episodes = interleaveAgents(preferRealAgents(outcomes)).map(toKey);
    return episodes.length ? { ...finding, episodes } : [];
  });
  return addNearDuplicates(markChangedPairs(health, results, wordings), duplicates, wordings);
}

/** The user cannot be asked here, so the model judge or consensus with the most verdicts is used. */
function readBestResults(dataset: Dataset, run: Run): Results {
  const consensuses = [...countDistinctLabelVerdicts(run, dataset)].filter(
    ([name]) => !getLabelJudge(name)?.takesSingle,
  );
  const judges = [...countVerdicts(run), ...consensuses].filter(([name]) => name !== 'rules');
  // Labels that cover only the memory's sample are refused, and the next judge then stands in.
  const refusals: Problem[] = [];
  let results: Results | undefined;
  for (const [judge] of judges.sort(([, a], [, b]) => b - a)) {
    results ??= collectProblems(refusals, () => readRunResults([run], judge, dataset));
  }
  results ??= readRunResults([run], 'rules', dataset);
  return { ...results, problems: [...refusals.map(formatProblem), ...results.problems] };
}

/** Assesses one pair by its latest judged or labelled run. `withDuplicates` is slow, as it reads every pair. */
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
  const results = readBestResults(dataset, run);
  const { judge } = results;
  const health = withDuplicates
    ? pairHealth(results, dataset)
    : markChangedPairs(
        assessEpisodes(results, dataset),
        results,
        new Map([[id, readWording(dataset, id)]]),
      );
  return { run, judge, health: { ...health, notes: [...health.notes, ...results.problems] } };
}
