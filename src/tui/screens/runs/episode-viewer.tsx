import { useMemo, useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import type { RunKind } from '../../../dataset/pair/folder.js';
import { loadPairOnce } from '../../../dataset/pair/pair.js';
import { openRun, type EpisodeKey, type Run } from '../../../dataset/runs.js';
import { ePlus, groupSiblings, variantLabel, type VariantName } from '../../../dataset/variants.js';
import { episodeParts, readEpisode, type EpisodePart } from '../../../episodes/stored/folder.js';
import {
  listEpisodeRows,
  toEpisodeKey,
  type EpisodeRow,
} from '../../../episodes/stored/listing.js';
import { describeVersion, RunVersions } from '../../../episodes/stored/versions.js';
import type { Disagreement, Validation } from '../../../judge/calibration/validate.js';
import { withLabelVerdicts } from '../../../judge/verdicts.js';
import { memo } from '../../../platform/cache.js';
import { renderRationales } from '../../../views/calibration.js';
import { renderDamage, renderEpisodePart } from '../../../views/episode.js';
import { clamp, wrapToFit } from '../../../views/layout.js';
import { renderStandard } from '../../../views/pair.js';
import { formatAgentName } from '../../../views/runs.js';
import { styled, type Line } from '../../../views/spans.js';
import { Captioned, Columns, useIsWide, useRegion } from '../../components/layout.js';
import { pick } from '../../components/picker.js';
import { Screen } from '../../components/screen.js';
import { ScrollView, useScroll, type Scroll } from '../../components/scroll-view.js';
import { Tabs, useTabs } from '../../components/tabs.js';
import { useIsOnTop, useStudio } from '../../hooks.js';
import { bind, bindMovement } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { keepAsRun } from './keep-episode.js';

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
function useEpisodePane({ versions, row, part, isFolded }: Shown, variant: VariantName) {
  const episode = useMemo(() => {
    const key = toEpisodeKey(row, variant);
    return withLabelVerdicts(readEpisode(versions.run, key, [part]), versions, key);
  }, [versions, row, part, variant]);
  const sections = useMemo(() => {
    const parts = renderEpisodePart(episode, part, isFolded ? 'o unfolds' : undefined);
    const warnings = describeVersion(versions, episode).map((warning) => styled('yellow', warning));
    // The warnings join the first section, so that the sections are still numbered as the steps are.
    return parts.with(0, () => [...renderDamage(episode), ...warnings, ...(parts[0]?.() ?? [])]);
  }, [episode, isFolded]);
  return { variant, episode, sections, scroll: useScroll(`${episode.folder} ${part}`) };
}

interface EpisodeViewerProps {
  run: Run;
  rows: readonly EpisodeRow[];
  initialIndex?: number;
  /** Shows this variant beside its sibling, until the user chooses others. */
  variant?: VariantName;
  /** Called when the user goes to another row. */
  onMove?: (index: number) => void;
  /** Text that stays above the episodes. */
  banner?: Line[];
  /** Opens on the steps, with the pair's card beside them. */
  withCard?: boolean;
  /** Says more of an episode in its pane's title. */
  describe?: (key: EpisodeKey) => string;
}

/** Two of a row's episodes side by side: E+ and E−, or a further variant and its sibling. */
export function EpisodeViewer(props: EpisodeViewerProps) {
  const { run, rows, initialIndex = 0, onMove, banner, withCard = false, describe } = props;
  const studio = useStudio();
  const isOnTop = useIsOnTop();
  const isWide = useIsWide();
  const [showsCard, setShowsCard] = useState(withCard);
  const [index, setIndex] = useState(initialIndex);
  const [isFolded, setFolded] = useState(true);
  const tabs = useTabs(episodeParts.length, 'tab', withCard ? episodeParts.indexOf('steps') : 0);
  const row = rows[index];
  if (!row) throw new Error('The run no longer has these episodes.');
  const part = episodeParts[tabs.index] as EpisodePart;

  // The pair may be mended, and its episodes graded again, on a screen above this one.
  const versions = useMemo(() => new RunVersions(run), [run, isOnTop]);
  const shown = { versions, row, part, isFolded };
  const [chosen, choose] = useState<{ variant?: VariantName; instead?: VariantName }>({});
  const wanted = (chosen.instead === props.variant && chosen.variant) || props.variant;
  const groups = groupSiblings(row.variants);
  const group = groups.find((names) => wanted && names.includes(wanted)) ?? groups[0] ?? [];
  const nextGroup = groups[(groups.indexOf(group) + 1) % groups.length] ?? group;
  const [first = ePlus, sibling] = group;
  const left = useEpisodePane(shown, first);
  const right = useEpisodePane(shown, sibling ?? first);
  const both = sibling ? [left, right] : [left];
  const layouts = [
    // A narrow terminal has room for only one episode beside the card.
    ...(sibling && (!showsCard || isWide) ? [{ name: 'both', panes: both }] : []),
    ...both.map((pane) => ({ name: `${variantLabel(pane.variant)} only`, panes: [pane] })),
  ];
  const [layout, setLayout] = useState(0);
  const nextLayout = (layout + 1) % layouts.length;
  const panes = layouts[layout % layouts.length]?.panes ?? [];
  const cardScroll = useScroll(row.pair);
  const cardLines = useMemo(() => {
    if (!showsCard) return [];
    const record = [...panes, ...both].find(({ episode }) => episode.record)?.episode.record;
    const latest = versions.dataset && loadPairOnce(versions.dataset, row.pair).pair;
    const pair = record ? versions.find(record).pair : latest;
    return pair ? renderStandard(pair) : ['The dataset no longer has this version of the pair.'];
  }, [versions, row, showsCard, panes[0]?.variant]);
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

  const describePane = ({ variant, episode: { record } }: typeof left) =>
    `${variantLabel(variant)} ${record?.player?.name ?? formatAgentName(row)}${describe?.(toEpisodeKey(row, variant)) ?? ''}`;

  const keep = async (kind: RunKind) => {
    const choices = panes.map((pane) => ({ value: pane, row: describePane(pane) }));
    const pane = choices[1]
      ? await pick(studio, row.pair, 'Keep which episode?', choices)
      : panes[0];
    if (pane) await keepAsRun(studio, run, toEpisodeKey(row, pane.variant), kind);
  };

  const noun = sectionNames[part];
  const second = showsCard
    ? { name: 'the card', scroll: cardScroll }
    : panes.length > 1 && { name: `only ${variantLabel(right.variant)}`, scroll: right.scroll };
  const keys = [
    tabs.keys,
    layouts.length > 1 &&
      bind('v', layouts[nextLayout]?.name ?? '', 'either variant alone, or both', () =>
        setLayout(nextLayout),
      ),
    groups.length > 1 &&
      bind('V', variantLabel(nextGroup[0] ?? ePlus), 'the next variant, beside its sibling', () =>
        choose({ variant: nextGroup[0], instead: props.variant }),
      ),
    !row.scripted && [
      bind('r', 'keep: good', 'keep it as a reference, which the oracle must pass', () =>
        keep('reference'),
      ),
      bind('x', 'keep: excess', 'keep it as an excess run, which a sensor must catch', () =>
        keep('excess'),
      ),
      bind('w', '', 'keep it as a wrong run, which the oracle must fail', () => keep('wrong')),
    ],
    bind('c', showsCard ? '' : 'card', 'show or hide the card and the evidence', () =>
      setShowsCard(!showsCard),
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
    second && [
      bind('J', '', `scroll ${second.name} down`, () => second.scroll.move(3)),
      bind('K', '', `scroll ${second.name} up`, () => second.scroll.move(-3)),
    ],
  ];
  const views = panes.map((pane) => (
    <ScrollView
      key={pane.variant}
      scroll={pane.scroll}
      title={describePane(pane)}
      sections={pane.sections}
      sectionName={noun}
    />
  ));
  if (showsCard) {
    views.push(
      <ScrollView
        key="card"
        scroll={cardScroll}
        title="Evidence and card"
        lines={cardLines}
        isSecondPane
      />,
    );
  }
  const position = `row ${index + 1} of ${rows.length}`;
  return (
    <Screen title={`${row.pair} #${row.repeat}`} keys={keys}>
      <Captioned above={banner}>
        <Tabs names={episodeParts} selected={tabs.index} note={position}>
          <Columns sizes={views.map(() => 'fill')}>{views}</Columns>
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
    <EpisodeViewer
      run={run}
      rows={cases.map(({ row }) => row)}
      variant={disagreement.variant}
      onMove={setIndex}
      banner={banner}
    />
  );
}
