import { openDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import { sampleMemory, type SampleOptions } from '../../judge/memory/sample.js';
import { renderMemorySample } from '../../views/judge.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function sample({ args, options, folder, terminal }: Invocation<SampleOptions>) {
  const dataset = openDataset(folder);
  const drawn = sampleMemory(
    dataset,
    args.map((name) => openRun(dataset, name)),
    options,
  );
  const runs = new Set(drawn.pairs.map(({ run }) => run));
  terminal.result(drawn, () => [
    ...renderMemorySample(drawn),
    ...[...runs].map((run) => `Next, by two annotators: paranoia label ${run}`),
  ]);
  return exitStatus.fine;
}
