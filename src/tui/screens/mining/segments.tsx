// The list of mined segments, and the view of one segment, which coding and the holdout use too.
import { useMemo, useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import { openScrubbedDataset } from '../../../mining/importing/import-logs.js';
import { prefillFrom, type PairSeed } from '../../../mining/prefill.js';
import {
  browseSegments,
  getFlags,
  listCandidates,
  toSearchText,
  type Candidate,
} from '../../../mining/screening/screenings.js';
import type { Segment } from '../../../mining/segments.js';
import { readSegment } from '../../../mining/store/segments.js';
import { wrapToFit } from '../../../views/layout.js';
import {
  formatFlagForms,
  renderFlags,
  renderRequest,
  renderSegmentContext,
  renderSegmentSteps,
} from '../../../views/segments.js';
import { styled } from '../../../views/spans.js';
import { Rows, TextPanel, usePanelSize } from '../../components/layout.js';
import { List, useList } from '../../components/list.js';
import { Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { startNewPair } from '../authoring/new-pair.js';

/** Runs a job that reads stored logs, after the current privacy settings have been applied to them. */
export function readStoredLogs<T>(studio: Studio, step: string, read: (dataset: Dataset) => T) {
  return studio.runJob(step, async (job) =>
    read(await openScrubbedDataset(studio.openDataset(), job)),
  );
}

export async function startPairFromSegments(studio: Studio, seed: PairSeed): Promise<void> {
  const fields = await readStoredLogs(studio, 'reading the log', (dataset) =>
    prefillFrom(dataset, seed),
  );
  if (fields) await startNewPair(studio, undefined, fields);
}

export const bindNewPair = (studio: Studio, segmentId: string) =>
  bind('n', 'new pair', 'start a pair from this segment', () =>
    startPairFromSegments(studio, { segments: [segmentId] }),
  );

export function openSegmentList(studio: Studio): Promise<void> {
  return readStoredLogs(studio, 'reading the segments', (dataset) =>
    studio.push(<SegmentList dataset={dataset} hasFlags={listCandidates(dataset).length > 0} />),
  );
}

function SegmentList({ dataset, hasFlags }: { dataset: Dataset; hasFlags: boolean }) {
  const studio = useStudio();
  const [showsAll, setShowsAll] = useState(!hasFlags);
  const segments = useMemo(() => browseSegments(dataset, { all: showsAll }), [dataset, showsAll]);
  const list = useList(segments, { searchText: toSearchText });
  const keys = [
    list.bind('enter l right', 'read', 'read it', ({ id }) => openSegment(studio, dataset, id)),
    list.selected && bindNewPair(studio, list.selected.id),
    bind('a', showsAll ? 'flagged' : 'all', 'every segment, or only the flagged', () =>
      setShowsAll(!showsAll),
    ),
    list.keys,
  ];
  const { flags = [], source = '' } = list.selected ?? {};
  return (
    <Screen title="Browse" keys={keys}>
      <Rows sizes={['fill', 7]}>
        <List
          list={list}
          title={showsAll ? 'Segments' : 'Candidates'}
          empty={showsAll ? 'No logs are imported.' : 'Nothing is flagged.'}
          columns={[
            { width: 6, cell: ({ id }) => styled('dim', id.slice(0, 6)) },
            { width: 20, cell: (segment) => styled('yellow', formatFlagForms(segment.flags)) },
            { cell: ({ request }) => request },
          ]}
        />
        <TextPanel lines={[...renderFlags(flags), styled('dim', source)]} />
      </Rows>
    </Screen>
  );
}

export function openSegment(studio: Studio, dataset: Dataset, id: string): void {
  const segment = readSegment(dataset, id);
  studio.push(<SegmentScreen segment={segment} flags={getFlags(dataset, segment.id)} />);
}

function SegmentScreen({ segment, flags }: { segment: Segment; flags: Candidate['flags'] }) {
  const studio = useStudio();
  const view = useSegmentView(segment, flags);
  return (
    <Screen title="Segment" keys={[bindNewPair(studio, segment.id), view.keys]}>
      <SegmentView view={view} />
    </Screen>
  );
}

/** The state and the keys of a `SegmentView`, which opens at the first flagged step. */
export function useSegmentView(segment: Segment, flags: Candidate['flags']) {
  const [isFolded, setFolded] = useState(true);
  const [showsContext, setShowsContext] = useState(false);
  const sections = useMemo(() => {
    const unfoldHint = isFolded ? 'o unfolds' : undefined;
    return showsContext
      ? renderSegmentContext(segment, unfoldHint)
      : renderSegmentSteps(segment, flags, unfoldHint);
  }, [segment, isFolded, showsContext]);

  // Steps are numbered from 1, and sections from 0.
  const flagged = flags.flatMap(({ steps }) => steps.map((step) => step - 1)).sort((a, b) => a - b);
  const stepScroll = useScroll(segment, flagged[0]);
  const contextScroll = useScroll(segment);
  const scroll = showsContext ? contextScroll : stepScroll;

  function goToNextFlagged(): void {
    setShowsContext(false);
    const next = flagged.find((section) => section > stepScroll.top.section);
    stepScroll.goToSection(next ?? flagged[0] ?? 0);
  }

  function toggleFolding(): void {
    setFolded(!isFolded);
    scroll.goToSection(scroll.top.section);
  }

  const keys = [
    flagged.length > 0 && bind('f', 'flagged', 'the next flagged step', goToNextFlagged),
    bind('o', isFolded ? 'unfold' : 'fold', 'unfold or fold long text', toggleFolding),
    bind('c', showsContext ? 'steps' : 'context', 'the steps, or what came before them', () =>
      setShowsContext(!showsContext),
    ),
    bind(']', '', 'the next step', scroll.goToNextSection),
    bind('[', '', 'the step before', scroll.goToPreviousSection),
    scroll.keys,
  ];
  return { segment, flags, sections, showsContext, scroll, keys };
}

/** A segment's request and flags, above its steps or the context that came before them. */
export function SegmentView({ view }: { view: ReturnType<typeof useSegmentView> }) {
  const { segment, flags, sections, showsContext, scroll } = view;
  const { width, height } = usePanelSize();
  // The request gets at most two rows, and the whole summary at most half of the region.
  const summary = wrapToFit([renderRequest(segment, 2 * width - 20), ...renderFlags(flags)], {
    width,
    height: Math.max(2, Math.floor(height / 2) - 1),
  });
  return (
    <Rows sizes={[summary.length + 2, 'fill']}>
      <TextPanel title={`${segment.id}  ${segment.format}`} lines={summary} />
      <ScrollView
        scroll={scroll}
        title={showsContext ? 'Context' : 'Steps'}
        sections={sections}
        sectionName={showsContext ? 'part' : 'step'}
      />
    </Rows>
  );
}
