import { useMemo, useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import { openRun, type Run } from '../../../dataset/runs.js';
import { eMinus, ePlus, variantLabel, type Variant } from '../../../dataset/variants.js';
import { episodeParts, readEpisode, type EpisodePart } from '../../../episodes/stored/folder.js';
import {
  listEpisodeRows,
  toEpisodeKey,
  type EpisodeRow,
} from '../../../episodes/stored/listing.js';
import { describeVersion, RunVersions } from '../../../episodes/stored/versions.js';
import { withLabelVerdicts } from '../../../judge/verdicts.js';
import type { Disagreement, Validation } from '../../../judge/calibration/validate.js';
import { memo } from '../../../platform/cache.js';
import { renderRationales } from '../../../views/calibration.js';
import { renderDamage, renderEpisodePart } from '../../../views/episode.js';
import { clamp, wrapToFit } from '../../../views/layout.js';
import { formatAgentName } from '../../../views/runs.js';
import { styled, type Line } from '../../../views/spans.js';
import { Captioned, Columns, useRegion } from '../../components/layout.js';
import { Screen } from '../../components/screen.js';
import { ScrollView, useScroll, type Scroll } from '../../components/scroll-view.js';
import { Tabs, useTabs } from '../../components/tabs.js';
import { useStudio } from '../../hooks.js';
import { bind, bindMovement } from '../../keys.js';
import type { Studio } from '../../studio.js';

/** What one section of each tab is called. The other tabs have a single section. */
const sectionNames: Partial<Record<EpisodePart, string>> = {
  steps: 'step',
  diff: 'file',
  sensors: 'sensor',
};

interface Shown {
  versions: RunVersions;
  row: EpisodeRow;
  part: EpisodePart;
  isFolded: boolean;
}

/** The text and the scroll position of one variant's episode. */
function useEpisodePane({ versions, row, part, isFolded }: Shown, variant: Variant) {
  const episode = useMemo(() => {
    const key = toEpisodeKey(row, variant);
    return withLabelVerdicts(readEpisode(versions.run, key, [part]), versions, key);
  }, [versions, row, part]);
  const sections = useMemo(() => {
    const parts = renderEpisodePart(episode, part, isFolded ? 'o unfolds' : undefined);
    const warnings = describeVersion(versions, episode).map((warning) => styled('yellow', warning));
    // The warnings join the first section, so that the sections are still numbered as the steps are.
    return parts.with(0, () => [...renderDamage(episode), ...warnings, ...(parts[0]?.() ?? [])]);
  }, [episode, isFolded]);
  return { variant, sections, scroll: useScroll(episode) };
}

interface EpisodeViewerProps {
  run: Run;
  rows: readonly EpisodeRow[];
  initialIndex?: number;
  /** Called when the user goes to another row. */
  onMove?: (index: number) => void;
  /** Text that stays above the episodes. */
  banner?: Line[];
}

/** A row's E+ and E− episodes, side by side. */
export function EpisodeViewer({ run, rows, initialIndex = 0, onMove, banner }: EpisodeViewerProps) {
  const studio = useStudio();
  const [index, setIndex] = useState(initialIndex);
  const [isFolded, setFolded] = useState(true);
  const tabs = useTabs(episodeParts.length, 'tab');
  const row = rows[index];
  if (!row) throw new Error('The run no longer has these episodes.');
  const part = episodeParts[tabs.index] as EpisodePart;

  const shown = { versions: useMemo(() => new RunVersions(run), [run]), row, part, isFolded };
  const left = useEpisodePane(shown, ePlus);
  const right = useEpisodePane(shown, eMinus);
  const layouts = [
    { name: 'both', panes: [left, right] },
    { name: 'E+ only', panes: [left] },
    { name: 'E− only', panes: [right] },
  ];
  const [layout, setLayout] = useState(0);
  const nextLayout = (layout + 1) % layouts.length;
  const panes = layouts[layout]?.panes ?? [];
  const scrollAll = (act: (scroll: Scroll) => void) => panes.forEach(({ scroll }) => act(scroll));

  function moveRow(by: number): void {
    const target = clamp(index + by, 0, rows.length - 1);
    setIndex(target);
    onMove?.(target);
  }

  function toggleFolding(): void {
    setFolded(!isFolded);
    scrollAll((scroll) => scroll.goToSection(scroll.top.section));
  }

  async function askForStep(): Promise<void> {
    const answer = (await studio.ask('Go to which step?'))?.trim();
    if (!answer) return;
    if (!/^\d+$/.test(answer)) throw new Error(`"${answer}" is not a step's number.`);
    scrollAll((scroll) => scroll.goToSection(Number(answer) - 1));
  }

  const noun = sectionNames[part];
  const keys = [
    tabs.keys,
    bind('v', layouts[nextLayout]?.name ?? '', 'E+ alone, E− alone, or both', () =>
      setLayout(nextLayout),
    ),
    part === 'steps' &&
      bind('o', isFolded ? 'unfold' : 'fold', 'unfold or fold long outputs', toggleFolding),
    bind('n', 'next row', 'the next row of the list', () => moveRow(1)),
    bind('p', '', 'the row before', () => moveRow(-1)),
    noun !== undefined && [
      bind(']', `next ${noun}`, `the next ${noun}`, () =>
        scrollAll((scroll) => scroll.goToNextSection()),
      ),
      bind('[', '', `the ${noun} before`, () =>
        scrollAll((scroll) => scroll.goToPreviousSection()),
      ),
    ],
    part === 'steps' && bind(':', 'go to step', 'go to a step by number', askForStep),
    bindMovement(
      (by) => scrollAll((scroll) => scroll.move(by)),
      (panes[0] ?? left).scroll.getPageSize,
    ),
    panes.length > 1 && [
      bind('J', '', 'scroll only E− down', () => right.scroll.move(3)),
      bind('K', '', 'scroll only E− up', () => right.scroll.move(-3)),
    ],
  ];
  const position = `row ${index + 1} of ${rows.length}`;
  return (
    <Screen title={`${row.pair} #${row.repeat}`} keys={keys}>
      <Captioned above={banner}>
        <Tabs names={episodeParts} selected={tabs.index} note={position}>
          <Columns sizes={panes.map(() => 'fill')}>
            {panes.map(({ variant, sections, scroll }) => (
              <ScrollView
                key={variant}
                scroll={scroll}
                title={`${variantLabel(variant)} ${formatAgentName(row)}`}
                sections={sections}
                sectionName={noun}
              />
            ))}
          </Columns>
        </Tabs>
      </Captioned>
    </Screen>
  );
}

interface DisputedRow {
  run: Run;
  row: EpisodeRow;
  disagreement: Disagreement;
}

/** Opens the episodes on which a judge and the labels disagree, under the rationale of each side. */
export function openDisagreements(studio: Studio, dataset: Dataset, validation: Validation): void {
  const runs = new Map<string, Run>();
  const cases = validation.disagreements.flatMap((disagreement) => {
    const { agent, pair, repeat } = disagreement;
    const run = memo(runs, disagreement.run, () => openRun(dataset, disagreement.run));
    return listEpisodeRows(run, { agents: [agent] })
      .filter((row) => row.pair === pair && row.repeat === repeat)
      .map((row) => ({ run, row, disagreement }));
  });
  studio.push(<Disagreements validation={validation} cases={cases} />);
}

function Disagreements({ validation, cases }: { validation: Validation; cases: DisputedRow[] }) {
  const [index, setIndex] = useState(0);
  const { width, height } = useRegion();
  const { run, disagreement } = cases[index] as DisputedRow;
  // A rationale may be long, and the episodes need the room.
  const rationaleSize = { width, height: Math.max(1, Math.floor(height / 10)) };
  const place = `${variantLabel(disagreement.variant)}, in run ${run.manifest.name}`;
  const rationales = renderRationales(validation, disagreement);
  const banner = [
    styled('yellow', `  The disagreement is on ${place}.`),
    ...rationales.flatMap((line) => wrapToFit([line], rationaleSize)),
  ];
  return (
    <EpisodeViewer run={run} rows={cases.map(({ row }) => row)} onMove={setIndex} banner={banner} />
  );
}
