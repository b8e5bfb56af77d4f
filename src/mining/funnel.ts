import type { SignedAnnotation } from '../annotation/consensus.js';
import type { Dataset } from '../dataset/dataset.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { countCodingOutcomes, type CodingCounts } from './coding/codes.js';
import { holdoutReport } from './coding/reports.js';
import { findWrittenEntries, readConsolidation } from './consolidation/store.js';
import { readScreenings } from './screening/screenings.js';
import { listSegments } from './store/segments.js';
import { readStoreState } from './store/state.js';

/** How many items remain after each step of mining, from imported sessions to written situations. */
export interface Funnel {
  sessions: number;
  segments: number;
  /** The segments that at least one screener has read. */
  screened: number;
  candidates: number;
  /** Whose codes `consensus` counts. A model's codes are counted only while no person has coded. */
  coded_by: SignedAnnotation['kind'];
  consensus: Omit<CodingCounts, 'candidates'>;
  groups: number;
  /** The situations that the groups were written to. */
  situations: number;
  holdout: { size: number; assigned: number; covered: number } | null;
}

function countHoldout(dataset: Dataset, kind: SignedAnnotation['kind']): Funnel['holdout'] {
  const report = holdoutReport(dataset, kind);
  if (!report) return null;
  const { size, pending, uncovered } = report;
  const assigned = size - pending.open.length - pending.missing.length;
  return { size, assigned, covered: assigned - uncovered.length };
}

/** Counts the items at each step of mining, as `paranoia mine status` shows them. */
export function funnelOf(dataset: Dataset): Funnel {
  const hasBegun = ({ open, candidates }: CodingCounts) => open < candidates;
  const isModelCoded =
    !hasBegun(countCodingOutcomes(dataset)) && hasBegun(countCodingOutcomes(dataset, 'model'));
  const kind = isModelCoded ? 'model' : 'person';
  const { candidates, ...consensus } = countCodingOutcomes(dataset, kind);
  const file = readConsolidation(dataset);
  const written = file.groups.flatMap((group) =>
    findWrittenEntries(file, group, loadTaxonomy(dataset)),
  );
  return {
    sessions: readStoreState(dataset)?.counts?.sessions ?? 0,
    segments: listSegments(dataset).length,
    screened: new Set(readScreenings(dataset).map(({ segment }) => segment)).size,
    candidates,
    coded_by: kind,
    consensus,
    groups: file.groups.length,
    situations: new Set(written.map(({ situation }) => situation)).size,
    holdout: countHoldout(dataset, kind),
  };
}
