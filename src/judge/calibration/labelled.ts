import { findStatus } from '../../annotation/consensus.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Run } from '../../dataset/runs.js';
import type { Label, Verdict } from '../../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { dropCopies, readRunEpisodes } from '../../episodes/stored/pooling.js';
import { describeStale, formatPairList } from '../../episodes/stored/versions.js';
import { collectLabels, toSubject } from '../../labelling/desk.js';
import { collectProblems, type Problem } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { sum } from '../../stats/summary.js';
import { attachVerdict, type JudgedEpisode } from '../verdicts.js';

/** A finished episode, with what its annotators and a judge said of it against today's card. */
export interface Labelled extends JudgedEpisode {
  record: EpisodeRecord;
  scripted: boolean;
  treatment: Treatment;
  state: 'unlabelled' | 'unreadable' | 'open' | 'disputed' | 'agreed' | 'adjudicated';
  /** The independent labels, from before any adjudication. */
  opinions: Label[];
  consensus?: Label;
  /** How many of its labels were given against an earlier card, and do not count. */
  outdated: number;
  /** Why its labels are unreadable. */
  damage?: Problem[];
}

/** One that has both a consensus and a verdict. */
export type Compared = Labelled & { consensus: Label; verdict: Verdict };

/** Of two copies of an episode, the one that has come further counts. */
const rankCopy = ({ opinions, consensus, verdict }: Labelled): number =>
  opinions.length + (consensus ? 10 : 0) + (verdict ? 10 : 0);

/** Each finished episode of these runs, once. Verdicts are read only where there is a consensus. */
export function readLabelled(
  dataset: Dataset,
  runs: Run[],
  { judge, kind }: { judge?: string; kind: Label['kind'] },
  problems: Problem[],
): Labelled[] {
  const finished = readRunEpisodes(runs, dataset, problems).flatMap((stored): Labelled[] => {
    const { run, key, record, versions, version } = stored;
    if (!record?.oracle) return [];
    const { treatment } = version?.pair?.situation ?? record;
    const facts = { record, scripted: record.scripted, treatment };
    const damage: Problem[] = [];
    const panel = collectProblems(damage, () =>
      collectLabels(dataset, run, toSubject(key, record), versions),
    );
    problems.push(...damage);
    if (!panel)
      return [{ ...stored, ...facts, state: 'unreadable', opinions: [], outdated: 0, damage }];
    const { state, independent: opinions, consensus } = findStatus(panel, kind);
    return [
      {
        ...(consensus && judge ? attachVerdict(stored, judge, problems) : stored),
        ...facts,
        state: opinions.length ? state : 'unlabelled',
        opinions,
        consensus,
        outdated: panel.stale.filter((label) => label.kind === kind).length,
      },
    ];
  });
  return dropCopies(finished, ({ identity }) => identity, rankCopy);
}

/** The planned episodes of these runs, with each counted once. */
export const countPlanned = (dataset: Dataset, runs: Run[]): number =>
  dropCopies(readRunEpisodes(runs, dataset, []), ({ identity }) => identity).length;

/** Names the verdicts and labels that were given against an earlier card. */
export function describeUncounted(episodes: Labelled[]): Problem[] {
  const relabel = episodes.filter(({ outdated, consensus }) => outdated && !consensus);
  const labels = plural(sum(relabel.map(({ outdated }) => outdated)), 'label');
  const pairs = formatPairList(relabel.map(({ key }) => key.pair));
  const message = `The card of ${pairs} has changed, which leaves ${labels} stale. \`paranoia label RUN\` asks for them again.`;
  return [...describeStale(episodes), ...(relabel.length ? [message] : [])].map((text) => ({
    message: text,
  }));
}
