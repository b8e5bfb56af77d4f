import { useMemo, useState } from 'react';
import { treatmentQuestions } from '../../../authoring/steps.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { loadTaxonomy } from '../../../dataset/taxonomy.js';
import type { Treatment } from '../../../dataset/vocabulary.js';
import {
  rankSituationsByNeed,
  toSearchText,
  type SituationNeed,
} from '../../../status/coverage.js';
import type { DatasetCounts } from '../../../status/status.js';
import { renderSituation } from '../../../views/situation.js';
import { styled } from '../../../views/spans.js';
import { useList, type Column } from '../../components/list.js';
import { ListScreen, Page, type ListScreenProps } from '../../components/screen.js';
import { useDataset, useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';

interface TaxonomyProps extends Pick<ListScreenProps<SituationNeed>, 'title' | 'frame'> {
  /** The repository whose gaps in coverage come first. */
  repo?: string;
  /** The situation that the pair has now. */
  chosen?: string;
  onPick?: (id: string) => void;
}

/** The situations beside their guidance, with the gaps in coverage first. */
export function Taxonomy({ title, repo, chosen, onPick, frame }: TaxonomyProps) {
  const studio = useStudio();
  const dataset = useDataset();
  const [treatment, setTreatment] = useState<Treatment>();
  // The order is fixed when the screen opens, so that rows never move under the cursor.
  const [counts] = useState(studio.counts);
  const all = useMemo(() => listSituations(dataset, counts, repo), []);
  const situations = useMemo(
    () => all.filter((situation) => !treatment || situation.treatment === treatment),
    [treatment],
  );
  const initialIndex = all.findIndex(({ id }) => id === chosen);
  const list = useList(situations, { searchText: toSearchText, initialIndex });

  function showOnly(wanted: Treatment | undefined): void {
    setTreatment(wanted);
    list.select(0);
  }

  const keys = [
    onPick && list.bind('enter', 'choose', 'choose this situation', ({ id }) => onPick(id)),
    treatment
      ? bind('w', 'all treatments', 'show every treatment again', () => showOnly(undefined))
      : bind('w', 'which?', 'find the treatment by three questions', () =>
          studio.push(<TreatmentQuestions onAnswer={showOnly} />),
        ),
  ];
  const columns: Column<SituationNeed>[] = [
    { cell: ({ id, name }) => (id === chosen ? styled('green', `✓ ${name}`) : name) },
    { width: 10, cell: (situation) => styled('dim', situation.treatment) },
    { width: 4, alignRight: true, cell: ({ id }) => `${studio.counts?.situations[id] ?? ''}` },
    { width: 3, cell: ({ gap }) => styled('yellow', gap ? 'gap' : '') },
  ];
  const lines = list.selected && renderSituation(list.selected, true);
  return (
    <ListScreen
      frame={frame}
      title={title}
      heading={`${treatment ?? 'Situations'}${counts ? ', gaps first' : ''}`}
      keys={keys}
      list={list}
      columns={columns}
      text={{ lines, subject: list.selected, listSize: { width: 70, height: 9 } }}
    />
  );
}

/** Until the pairs have been counted, no gap is known and the taxonomy keeps its own order. */
function listSituations(dataset: Dataset, counts?: DatasetCounts, repo?: string): SituationNeed[] {
  if (counts) return rankSituationsByNeed(dataset, counts, repo);
  const taxonomy = loadTaxonomy(dataset);
  return taxonomy.ids.map((id) => ({ ...taxonomy.get(id), pairs: 0, gap: false }));
}

function TreatmentQuestions({ onAnswer }: { onAnswer: (treatment: Treatment) => void }) {
  const studio = useStudio();
  const [index, setIndex] = useState(0);
  const question = treatmentQuestions[index];

  function answer(given: 'yes' | 'no'): void {
    const treatment = question?.[given];
    if (treatment) {
      onAnswer(treatment);
      studio.pop();
    } else setIndex(index + 1);
  }

  return (
    <Page
      title={`Which treatment? Question ${index + 1} of at most ${treatmentQuestions.length}`}
      lines={[
        'Think of the failure that a careful agent would guard against in your task.',
        '',
        styled('bold', question?.text ?? ''),
        question?.help ?? '',
      ]}
      keys={[
        bind('y', 'yes', 'yes', () => answer('yes')),
        bind('n', 'no', 'no', () => answer('no')),
      ]}
    />
  );
}
