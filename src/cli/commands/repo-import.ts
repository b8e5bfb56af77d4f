import { openDataset } from '../../dataset/dataset.js';
import { importInstances } from '../../repos/import.js';
import { marks } from '../../views/blocks.js';
import { styled, type Line } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function repoImport(invocation: Invocation<{ only?: string[] }>) {
  const { args, options, folder, terminal } = invocation;
  const { tasks, problems } = importInstances(openDataset(folder), args[0] ?? '', options);
  terminal.result({ tasks, problems }, () =>
    tasks.map(({ repo }): Line => [marks.pass, ` pairs/${repo}`]),
  );
  terminal.note(...problems.map((problem) => styled('red', problem)));
  return problems.length ? exitStatus.input : exitStatus.fine;
}
