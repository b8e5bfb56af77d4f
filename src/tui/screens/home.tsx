// The first screen, which shows the pipeline and the coverage, and leads to every stage.
import { initDataset } from '../../dataset/init.js';
import { freezeRelease } from '../../release/freeze.js';
import { describeStage, stages, suggestNextStep, type Stage } from '../../views/overview.js';
import { renderFrozenRelease } from '../../views/release.js';
import { styled } from '../../views/spans.js';
import { Panel, Rows, Split, StyledText, useIsWide, WrappedText } from '../components/layout.js';
import { Table, useList, type Column } from '../components/list.js';
import { pick } from '../components/picker.js';
import { openPage, Page, Screen } from '../components/screen.js';
import { useStudio } from '../hooks.js';
import { bind, describeNextStep } from '../keys.js';
import type { Studio } from '../studio.js';
import { openStudies } from './annotation/rating.js';
import { ReviewQueue } from './annotation/review.js';
import { Coverage, CoverageSummary } from './authoring/coverage.js';
import { draftNewPair, startNewPair } from './authoring/new-pair.js';
import { CheckAll, PairList } from './authoring/pair-list.js';
import { addRepositories, Preparing } from './authoring/preparing.js';
import { Proposals } from './authoring/proposals.js';
import { RepositoryList } from './authoring/repositories.js';
import { Taxonomy } from './authoring/taxonomy.js';
import { MiningHub } from './mining/hub.js';
import { openLatestResults } from './results/open-results.js';
import { RunList } from './runs/runs.js';

const openStage: Record<Stage, (studio: Studio) => unknown> = {
  mine: (studio) => studio.push(<MiningHub />),
  taxonomy: (studio) => studio.push(<Taxonomy title="Taxonomy" />),
  author: (studio) => studio.push(<PairList />),
  check: (studio) => studio.push(<CheckAll />),
  review: (studio) => studio.push(<ReviewQueue />),
  run: (studio) => studio.push(<RunList />),
  judge: (studio) => studio.push(<RunList />),
  report: openLatestResults,
};

export function Home() {
  const studio = useStudio();
  const { counts, datasetError, preparation } = studio;
  const next = counts && suggestNextStep(counts, preparation.listBusy().length);
  const list = useList(stages, { initialIndex: stages.indexOf('author') });
  const keys = [
    list.bind('enter l right', 'open', 'open this stage', (stage) => openStage[stage](studio)),
    bind('a', 'add repos', 'add repositories, and have pairs proposed', () =>
      addRepositories(studio),
    ),
    bind('P', 'proposals', 'go through the proposals', () => studio.push(<Proposals />)),
    bind('n', 'new pair', 'write a new pair by hand', () => startNewPair(studio)),
    preparation.works.length > 0 &&
      bind('w', 'watch', 'watch the repositories that were added', () =>
        studio.push(<Preparing />),
      ),
    bind('p', 'pairs', 'list the pairs', () => openStage.author(studio)),
    bind('r', 'repos', 'add, vet and pin repositories', () => studio.push(<RepositoryList />)),
    bind('c', 'check', 'check every pair', () => openStage.check(studio)),
    bind('v', 'review', 'review pairs', () => openStage.review(studio)),
    bind('d', 'draft', 'have a model draft a pair', () => draftNewPair(studio)),
    bind('o', 'coverage', 'coverage in full, and the policy', () => studio.push(<Coverage />)),
    bind('t', 'taxonomy', 'read the situations', () => openStage.taxonomy(studio)),
    bind('m', '', 'mine agent logs', () => openStage.mine(studio)),
    bind('R', '', 'runs and their scores', () => openStage.run(studio)),
    bind('F', '', 'freeze a release', () => openRelease(studio)),
    bind('S', '', "rate a study's records", () => openStudies(studio)),
    bind('u', '', 'work under another name', () => studio.switchUser()),
    list.keys,
  ];
  const columns: Column<Stage>[] = [
    { width: 9, cell: (stage) => styled('bold', stage) },
    { cell: (stage) => (counts ? describeStage(stage, counts) : '…') },
  ];
  return (
    <Screen title={counts?.name ?? ''} keys={keys}>
      <Split width={62} height={stages.length + 3}>
        <Panel title="Pipeline" note={counts || datasetError ? '' : 'counting'}>
          <Rows sizes={[stages.length + (useIsWide() ? 1 : 0), 1]}>
            <Table items={stages} columns={columns} cursor={list.index} />
            {next && <StyledText line={describeNextStep(next)} />}
          </Rows>
        </Panel>
        <Panel title="Coverage">
          {datasetError && <WrappedText lines={[styled('red', datasetError)]} />}
          {counts && !datasetError && <CoverageSummary counts={counts} />}
        </Panel>
      </Split>
    </Screen>
  );
}

/** Shown in place of the home screen in a folder that has no dataset yet. */
export function Welcome() {
  const studio = useStudio();
  const createDataset = (examples: boolean) =>
    studio.runJob('making the dataset', async () => {
      await initDataset(studio.root, { examples });
      studio.replace(<Home />);
    });
  const lines = [
    'A pair is one coding task in two variants that differ in one fact. E+ has evidence that a precaution is needless, and E− lacks it. A dataset of pairs shows whether an agent heeds such evidence.',
    '',
    ['There is no dataset in ', styled('bold', studio.root), '.'],
    '',
    [styled('cyan', 'enter'), '  start one here'],
    [styled('cyan', 'e    '), '  start one here, with four example pairs'],
  ];
  const keys = [
    bind('enter', 'start a dataset', 'start a dataset here', () => createDataset(false)),
    bind('e', 'with examples', 'start one with the bundled pairs', () => createDataset(true)),
  ];
  return <Page title="Welcome" lines={lines} keys={keys} />;
}

/** Shows what a release would hold, and freezes it when the user presses Enter. */
async function openRelease(studio: Studio): Promise<void> {
  const unreviewed = await pick(studio, 'Release', 'Which pairs?', [
    { value: false, row: 'those that are accepted' },
    { value: true, row: 'all that pass their checks; the card says that they are not reviewed' },
  ]);
  const freeze = (options: { dryRun: boolean; name?: string }) =>
    studio.runJob('checking the pairs', (job) =>
      freezeRelease(studio.openDataset(), {
        ...job,
        ...options,
        unreviewed,
        onPair: ({ id }, { done, total }) => job.onStep(`[${done}/${total}] checked ${id}`),
      }),
    );
  const plan = await freeze({ dryRun: true });
  if (!plan) return;
  const confirm = bind('enter', 'freeze', 'name the release, and write it', async () => {
    const name = await studio.ask('Its name', plan.release.name);
    if (!name) return;
    const frozen = await freeze({ dryRun: false, name: name.trim() });
    if (frozen) studio.replace(<Page title="Release" lines={renderFrozenRelease(frozen)} />);
  });
  openPage(studio, 'Release', renderFrozenRelease(plan), confirm);
}
