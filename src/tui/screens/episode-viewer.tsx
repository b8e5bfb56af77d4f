import { useMemo, useState } from 'react';
import type { Run } from '../../dataset/runs.js';
import { variantLabel, variantNames, type Variant } from '../../dataset/variants.js';
import { episodeParts, readEpisode, type EpisodePart } from '../../episodes/stored/folder.js';
import { toEpisodeKey, type EpisodeRow } from '../../episodes/stored/listing.js';
import { describeVersion, RunVersions } from '../../episodes/stored/versions.js';
import { renderDamage, renderEpisodePart } from '../../views/episode.js';
import { beside, inner, type Size } from '../../views/layout.js';
import type { Section } from '../../views/pager.js';
import { formatAgentName } from '../../views/runs.js';
import { styled, type Line } from '../../views/spans.js';
import { tabLine } from '../../views/tabs.js';
import { bind, clamp, movement } from '../bindings.js';
import { Frame } from '../frame.js';
import { usePager } from '../hooks/use-pager.js';
import { useTabs } from '../hooks/use-tabs.js';
import { useSize, useStudio } from '../studio.js';

interface Props {
  run: Run;
  rows: readonly EpisodeRow[];
  start: number;
  onMove: (at: number) => void;
  /** Rows that stay above the episodes. */
  banner?: Line[];
}

interface Showing {
  versions: RunVersions;
  row: EpisodeRow;
  part: EpisodePart;
  isFolded: boolean;
}

const nouns: Partial<Record<EpisodePart, string>> = {
  steps: 'step',
  diff: 'file',
  sensors: 'sensor',
};

function usePane({ versions, row, part, isFolded }: Showing, variant: Variant, size: Size) {
  const episode = useMemo(
    () => readEpisode(versions.run, toEpisodeKey(row, variant), [part]),
    [versions, row, part],
  );
  const warnings = () =>
    describeVersion(versions, episode).map((warning) => styled('yellow', warning));
  const sections = useMemo(
    () =>
      renderEpisodePart(episode, part, isFolded ? 'o unfolds' : undefined).map(
        // Damage and warnings join the first section, so that the sections keep the steps' numbers.
        (section, at): Section =>
          at ? section : () => [...renderDamage(episode), ...warnings(), ...section()],
      ),
    [episode, isFolded],
  );
  const pager = usePager(sections, size, episode);
  return {
    ...pager,
    draw: () => pager.draw(`${variantLabel(variant)} ${formatAgentName(row)}`, nouns[part] ?? ''),
  };
}

/** A row's E+ and E− episodes, side by side. */
export function EpisodeViewer({ run, rows, start, onMove, banner = [] }: Props) {
  const studio = useStudio();
  const [at, setAt] = useState(start);
  const [alone, setAlone] = useState<Variant>();
  const [isFolded, setFolded] = useState(true);
  const tabs = useTabs(episodeParts.length, 'tab');
  const [row, part] = [rows[at], episodeParts[tabs.at]];
  if (!row || !part) throw new Error('the viewer was opened on no episode');

  const { width, height } = useSize();
  const sized = (columns: number) => ({
    width: alone ? width : columns,
    height: height - 1 - banner.length,
  });
  const versions = useMemo(() => new RunVersions(run), [run]);
  const showing = { versions, row, part, isFolded };
  const plus = usePane(showing, 'plus', sized(Math.floor(width / 2)));
  const minus = usePane(showing, 'minus', sized(Math.ceil(width / 2)));
  const panes = (alone ? [alone] : variantNames).map((variant) => ({ plus, minus })[variant]);
  const each = (act: (pane: typeof plus) => unknown) => panes.forEach(act);

  function turn(by: number): void {
    const to = clamp(at + by, 0, rows.length - 1);
    setAt(to);
    onMove(to);
  }

  async function goToStep(): Promise<void> {
    const answer = (await studio.ask('Go to which step?'))?.trim();
    if (!answer) return;
    if (/^\d+$/.test(answer)) each((pane) => pane.goTo(Number(answer) - 1));
    else studio.fail(`"${answer}" is not a step's number.`);
  }

  const nextAlone = alone === undefined ? 'plus' : alone === 'plus' ? 'minus' : undefined;
  const noun = nouns[part];
  const bindings = [
    ...tabs.bindings,
    bind(
      'v',
      nextAlone ? `${variantLabel(nextAlone)} only` : 'both',
      'E+ alone, E− alone, or both',
      () => setAlone(nextAlone),
    ),
    ...(part === 'steps'
      ? [
          bind('o', isFolded ? 'unfold' : 'fold', 'unfold or fold long outputs', () =>
            setFolded(!isFolded),
          ),
        ]
      : []),
    bind('n', 'next row', 'the next row of the list', () => turn(1)),
    bind('p', '', 'the row before', () => turn(-1)),
    ...(noun
      ? [
          bind(']', `next ${noun}`, `the next ${noun}`, () => each((pane) => pane.next())),
          bind('[', '', `the ${noun} before`, () => each((pane) => pane.previous())),
        ]
      : []),
    ...(part === 'steps' ? [bind(':', 'go to step', 'go to a step by number', goToStep)] : []),
    ...movement((by) => each((pane) => pane.move(by)), inner(sized(width)).height - 1),
    ...(alone
      ? []
      : [
          bind('J', '', 'scroll only E− down', () => minus.move(3)),
          bind('K', '', 'scroll only E− up', () => minus.move(-3)),
        ]),
  ];

  const body = () => [
    ...banner,
    [...tabLine(episodeParts, tabs.at), styled('dim', `   row ${at + 1} of ${rows.length}`)],
    ...panes.map((pane) => pane.draw()).reduce(beside),
  ];
  return <Frame title={`${row.pair} #${row.repeat}`} body={body} controls={[{ bindings }]} />;
}
