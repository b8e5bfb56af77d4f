// A pilot is a small run on real players that is judged at once, and then read pair by pair. It is
// stored like any other run, so every command can read it, and any run can be read as a pilot.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { useMemo, useState } from 'react';
import { listDeclaredNames } from '../../../agents/settings.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { peekAgent } from '../../../dataset/matrix.js';
import { loadPairOnce } from '../../../dataset/pair/pair.js';
import { episodeId, openRun, type EpisodeKey, type Run } from '../../../dataset/runs.js';
import { isFurther, variantLabel, variantNames } from '../../../dataset/variants.js';
import { planRun } from '../../../episodes/plan.js';
import type { RunOptions, RunSummary } from '../../../episodes/run.js';
import { listEpisodeRows, type EpisodeRow } from '../../../episodes/stored/listing.js';
import { getLabelJudge, labelJudges } from '../../../judge/by-labels.js';
import { judgeRun } from '../../../judge/judge-run.js';
import { listJudgeNames, outsideKinds, toOutsideJudgeName } from '../../../judge/settings.js';
import { countDistinctLabelVerdicts, listJudgesWithVerdicts } from '../../../judge/verdicts.js';
import { union, uniqueBy } from '../../../platform/collections.js';
import { findFreeName, plural } from '../../../platform/text.js';
import { healthTitles, noHealth, pairHealth } from '../../../scoring/health/health.js';
import { readingTitles } from '../../../scoring/health/readings.js';
import { readResults } from '../../../scoring/results/results.js';
import { renderNotes } from '../../../views/blocks.js';
import { renderHealthFinding, renderOutcomes, renderReading } from '../../../views/health.js';
import { clamp } from '../../../views/layout.js';
import { renderLeftOutPairs, renderRunPlan, renderRunSummary } from '../../../views/runs.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { Rows, useIsWide, useRegion } from '../../components/layout.js';
import { List, useList, type Column } from '../../components/list.js';
import { pick, pickName, type Choice } from '../../components/picker.js';
import { openPage, Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { tryReading, useIsOnTop, useStudio, useTask } from '../../hooks.js';
import { bind, describeNextStep } from '../../keys.js';
import type { Job, Studio } from '../../studio.js';
import { openLabelling } from '../annotation/labelling.js';
import { EpisodeViewer } from './episode-viewer.js';
import { findOutsideModel, listChosenVariants, LiveJudging, LiveRun } from './live-run.js';

const toChoices = (entries: [string, string][]): Choice<string>[] =>
  uniqueBy(entries, ([name]) => name).map(([value, text]) => ({
    value,
    row: [styled('bold', value), `: ${text}`],
  }));

const listPlayers = (dataset: Dataset) =>
  toChoices([
    ...listDeclaredNames(dataset).map((name): [string, string] => {
      return [
        name,
        `an agent of paranoia.yaml (${peekAgent(dataset.config, name)?.harness ?? ''})`,
      ];
    }),
    ['model', 'models outside Paranoia, such as one in an IDE; needs no key'],
    ['person', 'people, each in a shell on this machine'],
  ]);

const listJudges = (dataset: Dataset) =>
  toChoices([
    ['rules', 'the sensors alone; free, but misses what they do not name'],
    ...listJudgeNames(dataset).map((name): [string, string] => [name, 'a judge of paranoia.yaml']),
    ...outsideKinds.map((kind): [string, string] => [
      toOutsideJudgeName(kind),
      `a ${kind} outside Paranoia answers the judge's prompts`,
    ]),
    ...labelJudges.map(({ name, kind, takesSingle }): [string, string] => [
      name,
      takesSingle
        ? `the labels of one ${kind}, unchecked`
        : `a ${kind}'s labels, agreed with a second`,
    ]),
  ]);

/** Asks only if one of the pairs has a further variant. Undefined stands for E+ and E−. */
async function askForVariants(studio: Studio, title: string, pairs: string[]) {
  const dataset = studio.openDataset();
  const further = pairs.flatMap((id) => loadPairOnce(dataset, id).pair?.further ?? []);
  if (!further.length) return undefined;
  const kinds = further.filter(({ role }) => role !== 'control').map(({ role }) => role);
  const choices = toChoices([
    ['both', 'E+ and E−'],
    ['all', `E+, E− and ${union(further.map(({ name }) => name)).join(', ')}`],
    ...kinds.map((kind): [string, string] => [kind, `E+, E− and the ${kind} variants`]),
  ]);
  return ['both', await pick(studio, title, 'Which variants?', choices)];
}

/** Asks who plays and who judges, and then runs the pairs. */
export async function startPilot(studio: Studio, pairs: string[]): Promise<void> {
  const dataset = studio.openDataset();
  const title = `Pilot ${pairs.length > 1 ? plural(pairs.length, 'pair') : pairs.join()}`;
  const agent = await pick(studio, title, 'Who plays?', listPlayers(dataset));
  const asksModel = agent === 'model' && !peekAgent(dataset.config, agent);
  const model = asksModel
    ? await studio.ask('Which model, for the records? It may stay empty.')
    : '';
  if (model === undefined) return;
  const variants = await askForVariants(studio, title, pairs);
  const judge = await pick(studio, title, 'Who judges?', listJudges(dataset));
  const name = findFreeName('pilot', (each) => existsSync(join(dataset.root, 'runs', each)));
  const options = { agents: [agent], pairs, variants, name, model: model.trim() || undefined };
  await confirmPlan(studio, options, () =>
    studio.push(<Pilot name={name} initialJudge={judge} initialRun={options} />),
  );
}

/** Shows the plan first, unless only outside players play, who cost no tokens. */
async function confirmPlan(studio: Studio, options: RunOptions, start: () => void): Promise<void> {
  const plan = await studio.runJob('planning', (job) =>
    planRun(studio.openDataset(), { ...options, ...job }),
  );
  if (!plan) return;
  if (plan.agents.every(({ desk }) => desk) && !plan.left_out.length) {
    start();
    return;
  }
  const confirm = bind('enter', 'start', 'start the pilot', () => {
    studio.pop();
    start();
  });
  openPage(studio, 'Plan', [...renderLeftOutPairs(plan), ...renderRunPlan(plan)], confirm);
}

/** Opens a stored run with the verdicts that it has. Nothing is sent to a model. */
export async function reopenPilot(studio: Studio, run: Run): Promise<void> {
  const { name } = run.manifest;
  const labelled = countDistinctLabelVerdicts(run, studio.openDataset()).keys();
  const judges = union(listJudgesWithVerdicts([run]), [...labelled]).filter(
    (each) => each !== 'rules',
  );
  const judge = judges.length ? await pickName(studio, name, 'Whose verdicts?', judges) : 'rules';
  studio.push(<Pilot name={name} initialJudge={judge} />);
}

/** Plays, then judges, and then shows the pairs, whose keys can start either step again. */
function Pilot(props: { name: string; initialJudge: string; initialRun?: RunOptions }) {
  const { name, initialJudge, initialRun } = props;
  const studio = useStudio();
  const [judge, setJudge] = useState(initialJudge);
  const [playing, setPlaying] = useState(initialRun);
  const [isJudging, setJudging] = useState(false);
  const [problems, setProblems] = useState<Line[]>([]);

  // Labels are only read, and the rules judge runs whenever the pilot is.
  function startJudging(by: string): void {
    const isDeclared = listJudgeNames(studio.openDataset()).includes(by);
    setJudge(by);
    setJudging(by !== 'rules' && (isDeclared || !getLabelJudge(by)));
  }
  function endPlaying(summary?: RunSummary): void {
    const isSound = !summary || summary.statuses.completed === summary.episodes;
    setProblems(isSound ? [] : renderRunSummary(summary));
    setPlaying(undefined);
    startJudging(judge);
  }
  function endJudging(found: Line[]): void {
    setProblems([...problems, ...found]);
    setJudging(false);
  }
  async function chooseJudge(): Promise<void> {
    const choices = listJudges(studio.openDataset());
    const isCurrent = ({ value }: Choice<string>) => Number(value === judge);
    const chosen = await pick(
      studio,
      name,
      'Who judges?',
      choices.sort((a, b) => isCurrent(b) - isCurrent(a)),
    );
    setProblems([]);
    startJudging(chosen);
  }
  function play(addedRepeats: number): Promise<void> {
    const { manifest } = openRun(studio.openDataset(), name);
    const repeats = manifest.agents.flatMap((agent) => Object.values(agent.repeats));
    const options = {
      ...{ name, release: manifest.release, model: findOutsideModel(manifest) },
      agents: manifest.agents.map((agent) => agent.name),
      pairs: manifest.pairs.map(({ id }) => id),
      variants: listChosenVariants(manifest),
      repeats: Math.max(...repeats) + addedRepeats,
    };
    return confirmPlan(studio, options, () => setPlaying(options));
  }

  if (playing) return <LiveRun options={playing} onEnd={endPlaying} />;
  if (isJudging) return <LiveJudging name={name} judge={judge} onEnd={endJudging} />;
  return <PilotPairs {...{ name, judge, problems, play, chooseJudge }} />;
}

/** Grades the run again and reads it, whenever its screen comes back to the top. */
function usePilot(name: string, wanted: string) {
  const studio = useStudio();
  const isOnTop = useIsOnTop();
  async function read(job: Job) {
    if (!isOnTop) return undefined;
    const dataset = studio.openDataset();
    const run = openRun(dataset, name);
    await judgeRun(run, { ...job, dataset, judge: 'rules' });
    const readBy = (judge: string) =>
      tryReading(() => readResults(dataset, [run.folder], { judge }));
    const { value, errorLines } = readBy(wanted);
    // The sensors stand in until the chosen judge has given a verdict.
    const results = value ?? readBy('rules').value;
    const notes = [
      ...(results ? errorLines : ['No episode is finished.']),
      ...renderNotes('yellow', results?.problems ?? []),
    ];
    const health = results ? pairHealth(results, dataset) : noHealth;
    return {
      dataset,
      run,
      health,
      notes,
      judge: results?.judge ?? wanted,
      outcomes: results?.outcomes ?? [],
    };
  }
  const { value, status } = useTask('grading', read, [isOnTop, wanted]);
  const findReading = (id?: string) => value?.health.readings.find(({ pair }) => pair === id);
  return { pilot: value, status, findReading };
}

interface PilotPairsProps {
  name: string;
  judge: string;
  problems: Line[];
  play: (addedRepeats: number) => Promise<void>;
  chooseJudge: () => Promise<void>;
}

function PilotPairs({ name, judge, problems, play, chooseJudge }: PilotPairsProps) {
  const studio = useStudio();
  const isWide = useIsWide();
  const { height } = useRegion();
  const { pilot, status, findReading } = usePilot(name, judge);
  const { outcomes = [], health = noHealth, notes = [] } = pilot ?? {};
  const ids = useMemo(() => pilot?.run.manifest.pairs.map(({ id }) => id) ?? [], [pilot]);
  const getTitle = (id: string) => {
    const reading = findReading(id);
    return reading ? readingTitles[reading.kind] : '';
  };
  const list = useList(ids, { searchText: (id) => `${id} ${getTitle(id)}` });
  const scroll = useScroll(list.selected);

  const isUnfinished =
    !outcomes.length || outcomes.some(({ passed, stale }) => passed === null && !stale);
  const keys = pilot && [
    list.bind('enter right', 'episodes', 'see its episodes beside its card', (id) => {
      const rows = list.items.flatMap((each) =>
        listEpisodeRows(pilot.run).filter(({ pair }) => pair === each),
      );
      studio.push(
        <PilotEpisodes
          {...{ judge, rows }}
          initialRun={pilot.run}
          initialIndex={rows.findIndex(({ pair }) => pair === id)}
        />,
      );
    }),
    getLabelJudge(judge) && [
      bind('l', 'label', 'label the episodes, blind', () =>
        openLabelling(studio, pilot.dataset, pilot.run, false),
      ),
      bind('a', '', 'adjudicate the episodes on which two labels differ', () =>
        openLabelling(studio, pilot.dataset, pilot.run, true),
      ),
      bind('u', 'user', 'work under another name', () => studio.switchUser()),
    ],
    isUnfinished && bind('r', 'resume', 'play the episodes that are left', () => play(0)),
    bind('v', 'judge', 'renew the verdicts, or choose another judge', chooseJudge),
    list.bind('e', 'edit', 'edit the pair in the wizard', (id) => studio.editPair(id, 'task')),
    bind('+', 'repeat', 'play every variant once more', () => play(1)),
  ];
  const columns: Column<string>[] = [
    { title: 'pair', cell: (id) => (isWide ? id : posix.basename(id)) },
    ...variantNames.map((variant) => ({
      title: variantLabel(variant),
      width: isWide ? 26 : 14,
      cell: (id: string) =>
        renderOutcomes(outcomes.filter((one) => one.pair === id && one.variant === variant)),
    })),
    // In a narrow terminal, only the pair's reading says what its further variants showed.
    ...(isWide && outcomes.some(({ variant }) => isFurther(variant))
      ? [
          {
            title: 'further',
            width: 20,
            cell: (id: string) =>
              renderOutcomes(outcomes.filter((one) => one.pair === id && isFurther(one.variant))),
          },
        ]
      : []),
    { title: 'reading', width: isWide ? 30 : 22, cell: getTitle },
  ];

  const reading = findReading(list.selected);
  const remarks = [...health.findings, ...health.hints]
    .filter(({ pair }) => pair === list.selected)
    .flatMap((each) => [
      styled('yellow', healthTitles[each.kind].title),
      ...renderHealthFinding(each),
    ]);
  const resume =
    pilot && isUnfinished ? [describeNextStep({ text: 'play the rest', key: 'r' })] : [];
  const parts = [status, problems, resume, reading ? renderReading(reading) : [], remarks, notes];
  const lines = parts.filter((part) => part.length).flatMap((part) => [...part, '']);
  const heading =
    pilot &&
    `Judged by ${pilot.judge}${pilot.judge === judge ? '' : `, until ${judge} has a verdict`}`;
  return (
    <Screen title={`Run ${name}, pair by pair`} keys={[keys, list.keys, scroll.secondPaneKeys]}>
      <Rows
        sizes={[clamp(ids.length + (list.filterLine ? 4 : 3), 4, Math.floor(height / 2)), 'fill']}
      >
        <List list={list} title={heading} columns={columns} empty="" />
        <ScrollView scroll={scroll} lines={lines} isSecondPane />
      </Rows>
    </Screen>
  );
}

function PilotEpisodes(props: {
  initialRun: Run;
  judge: string;
  rows: EpisodeRow[];
  initialIndex: number;
}) {
  const { initialRun, judge, rows, initialIndex } = props;
  const { pilot, findReading } = usePilot(initialRun.manifest.name, judge);
  const [index, setIndex] = useState(initialIndex);
  const reading = findReading(rows[index]?.pair);
  function describe(key: EpisodeKey): string {
    const own = pilot?.outcomes.filter((one) => episodeId(one) === episodeId(key));
    return own ? `: ${toPlainText(renderOutcomes(own))}` : '';
  }
  return (
    <EpisodeViewer
      {...{ rows, initialIndex, describe }}
      run={pilot?.run ?? initialRun}
      onMove={setIndex}
      banner={[reading ? styled('yellow', reading.message) : '']}
      withCard
    />
  );
}
