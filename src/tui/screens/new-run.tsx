import { useState } from 'react';
import { listAgentNames } from '../../agents/settings.js';
import type { RunManifest } from '../../dataset/schemas/run.js';
import { planRun } from '../../episodes/plan.js';
import type { RunOptions } from '../../episodes/run.js';
import { parseCount } from '../../platform/text.js';
import { renderLeftOutPairs, renderRunPlan } from '../../views/runs.js';
import { styled } from '../../views/spans.js';
import { bind } from '../bindings.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useForm, type Field } from '../hooks/use-form.js';
import { useSize, useStudio } from '../studio.js';
import { LiveRun } from './live-run.js';
import { Page } from './page.js';

const wordsOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

function countIn(text: string, what: string, most = Infinity): number | undefined {
  if (!text.trim()) return undefined;
  const count = parseCount(text);
  if (count && count <= most) return count;
  throw new Error(`"${text}" is no number of ${what}.`);
}

/** What to run, then the plan, then the run. With `earlier`, the fields resume that run. */
export function NewRun({ earlier }: { earlier?: RunManifest }) {
  const studio = useStudio();
  const dataset = useDataset();
  const [agents, setAgents] = useState(earlier?.agents.map(({ name }) => name) ?? []);
  const [values, setValues] = useState({
    pairs: earlier?.pairs.map(({ id }) => id).join(' ') ?? '',
    repeats: `${Math.max(1, ...(earlier?.agents ?? []).flatMap(({ repeats }) => Object.values(repeats)))}`,
    release: earlier?.release ?? '',
    name: earlier?.name ?? '',
    jobs: '',
    budget: '',
  });
  const text = (key: keyof typeof values, label: string, help: string): Field => ({
    label,
    help,
    optional: true,
    text: values[key],
    save: (typed: string) => setValues({ ...values, [key]: typed }),
  });

  async function plan(): Promise<void> {
    if (!agents.length) throw new Error('Choose an agent: Enter turns one on.');
    const options: RunOptions = {
      agents,
      pairs: wordsOf(values.pairs),
      repeats: countIn(values.repeats, 'repeats', 1000),
      name: values.name.trim() || undefined,
      release: values.release.trim() || undefined,
      jobs: countIn(values.jobs, 'jobs', 1024),
      budget: countIn(values.budget, 'tokens'),
    };
    const made = await studio.work('planning', (job) => planRun(dataset, { ...options, ...job }));
    if (!made) return;
    const start = bind('enter', 'start', 'start the run', () => {
      studio.pop();
      studio.pop();
      studio.push(<LiveRun options={options} />);
    });
    studio.push(
      <Page
        title="Plan"
        lines={[...renderLeftOutPairs(made), ...renderRunPlan(made)]}
        bindings={[start]}
      />,
    );
  }

  const fields: Field[] = [
    ...listAgentNames(dataset).map((name): Field => {
      const isOn = agents.includes(name);
      const kind = dataset.config.agents?.[name]?.harness ?? 'scripted control';
      return {
        label: name,
        help: 'Enter turns an agent on or off. Real ones are declared in paranoia.yaml.',
        shows: [styled(isOn ? 'cyan' : 'dim', `${isOn ? '●' : '○'} ${kind}`)],
        verb: isOn ? 'leave out' : 'run it',
        run: () => setAgents(isOn ? agents.filter((each) => each !== name) : [...agents, name]),
      };
    }),
    text('pairs', 'Pairs', 'Ids or globs, with spaces between. By default all.'),
    text('repeats', 'Repeats', 'Episodes for each variant.'),
    text('name', 'Name', "An earlier run's name resumes it. By default the time."),
    text('jobs', 'Jobs', 'Episodes at once. By default one for each core.'),
    text('budget', 'Budget', 'Tokens, such as 500k or 2M, after which no request is sent.'),
    text('release', 'Release', 'The name of one. By default the pairs as they are now.'),
  ];
  const form = useForm(fields, useSize());
  const bindings = [
    bind('p', 'plan', 'see the plan and its estimate, before anything is sent', plan),
  ];
  return (
    <Frame title="New run" body={() => form.draw('')} controls={[form.controls, { bindings }]} />
  );
}
