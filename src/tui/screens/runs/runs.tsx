// The list of runs, and the form that plans a new one.
import { basename } from 'node:path';
import { useMemo, useState } from 'react';
import { listAgentNames, playerKinds } from '../../../agents/settings.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { peekAgent } from '../../../dataset/matrix.js';
import { openRun, runNames, type Run } from '../../../dataset/runs.js';
import type { RunManifest } from '../../../dataset/schemas/run.js';
import { planRun } from '../../../episodes/plan.js';
import type { RunOptions } from '../../../episodes/run.js';
import { union } from '../../../platform/collections.js';
import { parseCount } from '../../../platform/text.js';
import { listRunsNewestFirst } from '../../../scoring/results/latest-runs.js';
import { formatRunSynopsis, renderLeftOutPairs, renderRunPlan } from '../../../views/runs.js';
import { styled } from '../../../views/spans.js';
import { Form, useForm, useTextFields, type Field } from '../../components/form.js';
import { fitColumn, useList, type Column } from '../../components/list.js';
import { ListScreen, openPage, Screen } from '../../components/screen.js';
import { useDataset, useIsOnTop, useStudio } from '../../hooks.js';
import { bind } from '../../keys.js';
import { openLabelling } from '../annotation/labelling.js';
import { judgeAndOpenResults } from '../results/open-results.js';
import { EpisodeList } from './episode-list.js';
import { findOutsideModel, listChosenVariants, LiveRun } from './live-run.js';
import { reopenPilot } from './pilot.js';

export function RunList() {
  const studio = useStudio();
  const dataset = useDataset();
  const isOnTop = useIsOnTop();
  const runs = useMemo(() => listRunRows(dataset), [isOnTop, studio.counts]);
  const list = useList(runs, { searchText: ({ name, synopsis }) => `${name} ${synopsis}` });
  const bindRun = (key: string, hint: string, help: string, open: (run: Run) => unknown) =>
    list.bind(key, hint, help, ({ name }) => open(openRun(dataset, name)));
  const keys = [
    list.bind('enter', 'score', 'judge it, and show its scores', ({ name }) =>
      judgeAndOpenResults(studio, dataset, name),
    ),
    bindRun('e', 'episodes', 'see its episodes', (run) => studio.push(<EpisodeList run={run} />)),
    bindRun('P', 'pilot', "read it as a pilot: each pair's episodes beside its card", (run) =>
      reopenPilot(studio, run),
    ),
    bind('n', 'new run', 'plan a run, and start it', () => studio.push(<RunForm />)),
    bindRun('r', 'resume', 'go on with this run', (run) =>
      studio.push(<RunForm earlier={run.manifest} />),
    ),
    bindRun('l', 'label', 'label its episodes, blind', (run) =>
      openLabelling(studio, dataset, run, false),
    ),
    bindRun('a', '', 'adjudicate the episodes on which two labels differ', (run) =>
      openLabelling(studio, dataset, run, true),
    ),
  ];
  const columns: Column<(typeof runs)[number]>[] = [
    { width: fitColumn(runs, ({ name }) => name), cell: ({ name }) => name },
    { cell: ({ synopsis }) => styled('dim', synopsis) },
  ];
  const empty = 'No run yet. Press n to start one.';
  return <ListScreen title="Runs" keys={keys} list={list} columns={columns} empty={empty} />;
}

/** A run whose manifest cannot be read is listed too, so that opening it shows what is wrong. */
function listRunRows(dataset: Dataset) {
  const manifests = new Map(
    listRunsNewestFirst(dataset).map(({ folder, manifest }) => [basename(folder), manifest]),
  );
  return runNames(dataset)
    .toReversed()
    .map((name) => {
      const manifest = manifests.get(name);
      return { name, synopsis: manifest ? formatRunSynopsis(manifest) : '' };
    });
}

function parseOptionalCount(text: string, noun: string, max = Infinity): number | undefined {
  if (!text.trim()) return undefined;
  const count = parseCount(text);
  if (count && count <= max) return count;
  throw new Error(`"${text}" is no number of ${noun}.`);
}

/** Asks what to run, and shows the plan. With `earlier`, the fields start out so as to resume that run. */
function RunForm({ earlier }: { earlier?: RunManifest }) {
  const studio = useStudio();
  const dataset = useDataset();
  const [agents, setAgents] = useState(earlier?.agents.map(({ name }) => name) ?? []);
  const earlierRepeats = earlier?.agents.flatMap(({ repeats }) => Object.values(repeats)) ?? [];
  const { values, textField } = useTextFields({
    pairs: earlier?.pairs.map(({ id }) => id).join(' ') ?? '',
    variants: earlier ? listChosenVariants(earlier).join(' ') : '',
    repeats: `${Math.max(1, ...earlierRepeats)}`,
    release: earlier?.release ?? '',
    name: earlier?.name ?? '',
    jobs: '',
    budget: '',
  });

  async function showPlan(): Promise<void> {
    if (!agents.length) throw new Error('Choose an agent: Enter turns one on.');
    const options: RunOptions = {
      agents,
      model: earlier && findOutsideModel(earlier),
      pairs: values.pairs.split(/[\s,]+/).filter(Boolean),
      variants: values.variants.split(/[\s,]+/).filter(Boolean),
      repeats: parseOptionalCount(values.repeats, 'repeats', 1000),
      name: values.name.trim() || undefined,
      release: values.release.trim() || undefined,
      jobs: parseOptionalCount(values.jobs, 'jobs', 1024),
      budget: parseOptionalCount(values.budget, 'tokens'),
    };
    const plan = await studio.runJob('planning', (job) => planRun(dataset, { ...options, ...job }));
    if (!plan) return;
    const start = bind('enter', 'start', 'start the run', () => {
      studio.pop();
      studio.replace(
        <LiveRun
          options={options}
          onScore={(name) => judgeAndOpenResults(studio, dataset, name)}
        />,
      );
    });
    openPage(studio, 'Plan', [...renderLeftOutPairs(plan), ...renderRunPlan(plan)], start);
  }

  function agentField(name: string): Field {
    const isOn = agents.includes(name);
    const builtIn = playerKinds.some((each) => each === name) ? 'external' : 'scripted control';
    const kind = peekAgent(dataset.config, name)?.harness ?? builtIn;
    return {
      label: name,
      help: 'Enter turns an agent on or off. Real ones are declared in paranoia.yaml.',
      lines: [isOn ? styled('cyan', `● ${kind}`) : styled('dim', `○ ${kind}`)],
      hint: isOn ? 'leave out' : 'include',
      run: () => setAgents(isOn ? agents.filter((agent) => agent !== name) : [...agents, name]),
    };
  }

  const form = useForm([
    ...union(listAgentNames(dataset), playerKinds).map(agentField),
    textField('pairs', 'Pairs', 'Ids or globs, with spaces between. By default all.'),
    textField('repeats', 'Repeats', 'Episodes for each variant.'),
    textField('name', 'Name', "An earlier run's name resumes it. By default the time."),
    textField('jobs', 'Jobs', 'Episodes at once. By default one for each core.'),
    textField('budget', 'Budget', 'Tokens, such as 500k or 2M, after which no request is sent.'),
    textField('release', 'Release', 'A release to run. By default the pairs as they are now.'),
    textField('variants', 'Variants', 'Names, kinds or all. By default E+ and E−.'),
  ]);
  const planKey = bind('p', 'plan', 'see the plan and its estimate; nothing is sent yet', showPlan);
  return (
    <Screen title="New run" keys={[form.keys, planKey]}>
      <Form form={form} />
    </Screen>
  );
}
