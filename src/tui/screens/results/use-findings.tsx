import { useMemo } from 'react';
import type { Run } from '../../../dataset/runs.js';
import { healthTitles, type Finding, type Health } from '../../../scoring/health/health.js';
import { fit, wrap, type Size } from '../../../views/layout.js';
import { renderHealthCaveats, renderHealthFinding } from '../../../views/scores.js';
import { measureWidth, styled } from '../../../views/spans.js';
import { useList } from '../../hooks/use-list.js';
import { useScroll } from '../../hooks/use-scroll.js';
import { useSize, useStudio } from '../../studio.js';
import { EpisodeViewer } from '../episode-viewer.js';
import { rowsHolding } from './rows.js';

const titleWidth =
  Math.max(...Object.values(healthTitles).map(({ title }) => measureWidth(title))) + 2;

function FindingViewer({ run, finding }: { run: Run; finding: Finding }) {
  const rows = useMemo(() => rowsHolding(run, finding.episodes), [run, finding]);
  const text = `${healthTitles[finding.kind].title}. ${finding.message}`;
  const banner = wrap([styled('yellow', ` ${text}`)], useSize().width).slice(0, 3);
  return <EpisodeViewer run={run} rows={rows} start={0} onMove={() => undefined} banner={banner} />;
}

/** A list of findings, above the one under the cursor in full and what was not assessed. */
export function useFindings(health: Health, run: Run | undefined, size: Size) {
  const studio = useStudio();
  const { findings } = health;
  const most = Math.max(3, size.height - 9);
  const listHeight = Math.min(most, Math.max(1, findings.length) + 3);
  const pairWidth = Math.max(0, ...findings.map(({ pair }) => measureWidth(pair))) + 2;
  const list = useList(findings, {
    size: { ...size, height: listHeight },
    empty: 'No finding in what could be assessed.',
    text: ({ kind, pair, other = '' }) => `${kind} ${healthTitles[kind].title} ${pair} ${other}`,
    row: ({ kind, pair, message }, width) => [
      ...fit(healthTitles[kind].title, titleWidth),
      ...(width - titleWidth - pairWidth < 40
        ? [pair]
        : [...fit(pair, pairWidth), styled('dim', message)]),
    ],
  });
  const { current } = list;
  const about = useScroll(
    [...(current ? [...renderHealthFinding(current), ''] : []), ...renderHealthCaveats(health)],
    { ...size, height: size.height - listHeight },
    current,
  );
  const bindings =
    run && current?.episodes.length
      ? list.on('enter', 'episodes', 'see its episodes, the most telling first', (finding) =>
          studio.push(<FindingViewer run={run} finding={finding} />),
        )
      : [];
  return {
    current,
    bindings,
    controls: [list.controls, about.aside],
    draw: (title: string) => [...list.draw(title), ...about.draw('', 'J/K')],
  };
}
