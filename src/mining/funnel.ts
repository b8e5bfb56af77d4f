import type { SignedAnnotation } from '../annotation/consensus.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { readClusterInput, toInputChoice } from './clustering/input.js';
import { countCodingOutcomes, type CodingCounts } from './coding/codes.js';
import { holdoutReport } from './coding/reports.js';
import { findWrittenEntries, tryReadConsolidation } from './consolidation/store.js';
import { readScreenings } from './screening/screenings.js';
import { listSegments } from './store/segments.js';
import { readStoreState } from './store/state.js';

/** Decided groups, the situations that they were written to, and their segments. Embeds nothing. */
export function consolidationCounts(
  dataset: Dataset,
): { groups: number; written: number; segments: number } | undefined {
  const file = tryReadConsolidation(dataset);
  if (!file) return undefined;
  const present = new Set(
    readClusterInput(dataset, toInputChoice(file)).members.map(({ id }) => id),
  );
  const taxonomy = loadTaxonomy(dataset);
  const written = file.groups.flatMap((group) => findWrittenEntries(file, group, taxonomy));
  return {
    groups: file.groups.length,
    written: new Set(written.map(({ situation }) => situation)).size,
    segments: file.groups.flatMap(({ segments }) => segments).filter((id) => present.has(id))
      .length,
  };
}

/** How much is left after each step, from sessions to situations. */
export interface Funnel {
  sessions: number;
  segments: number;
  /** By one screener or more. */
  screened: number;
  candidates: number;
  /** Whose codes `consensus` counts: a model's only while no person has coded. */
  coded_by: SignedAnnotation['kind'];
  consensus: Omit<CodingCounts, 'candidates'>;
  groups: number;
  /** Those that the groups were written to. */
  situations: number;
  holdout: { size: number; assigned: number; covered: number } | null;
}

function holdoutOf(dataset: Dataset, kind: SignedAnnotation['kind']): Funnel['holdout'] {
  const report = holdoutReport(dataset, kind);
  if (!report) return null;
  const { size, pending, uncovered } = report;
  const assigned = size - pending.open.length - pending.missing.length;
  return { size, assigned, covered: assigned - uncovered.length };
}

export function funnelOf(dataset: Dataset): Funnel {
  const isBegun = ({ open, candidates }: CodingCounts) => open < candidates;
  const byModels =
    !isBegun(countCodingOutcomes(dataset)) && isBegun(countCodingOutcomes(dataset, 'model'));
  const kind = byModels ? 'model' : 'person';
  const { candidates, ...consensus } = countCodingOutcomes(dataset, kind);
  const { groups = 0, written = 0 } = consolidationCounts(dataset) ?? {};
  return {
    sessions: readStoreState(dataset)?.counts?.sessions ?? 0,
    segments: listSegments(dataset).length,
    screened: new Set(readScreenings(dataset).map(({ segment }) => segment)).size,
    candidates,
    coded_by: kind,
    consensus,
    groups,
    situations: written,
    holdout: holdoutOf(dataset, kind),
  };
}
