import { join, relative } from 'node:path';
import { openDataset } from '../../dataset/dataset.js';
import { listScriptedAgents } from '../../study/responses.js';
import { sampleStudy, type SampleOptions } from '../../study/sample.js';
import { renderStudySample } from '../../views/study.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { namedResults, type ResultFlags } from '../results.js';

export default function studySample(invocation: Invocation<ResultFlags & SampleOptions>): number {
  const { options, folder, terminal } = invocation;
  const dataset = openDataset(folder);
  const {
    folder: made,
    key,
    plan,
  } = sampleStudy(dataset, namedResults(invocation).results, options);
  const handout = join(made, 'handout');
  const raters = plan.raters.map(({ name, records }) => ({ name, records: records.length }));
  const scripted = listScriptedAgents(key.records);
  terminal.result({ study: plan.name, handout, ...key, scripted, raters }, () => [
    ...renderStudySample(key, plan),
    '',
    `Give raters ${relative('.', handout)}, and keep key.json from them.`,
    `Each runs \`paranoia study rate FOLDER --as NAME\`; then \`paranoia study analyze ${plan.name}\`.`,
  ]);
  return exitStatus.fine;
}
