import { statSync } from 'node:fs';
import { openOptionalDataset } from '../../dataset/dataset.js';
import { outputFile } from '../../dataset/outputs.js';
import type { Resampling } from '../../stats/random.js';
import { analyzeResponses } from '../../study/analyze.js';
import { formatRatingsTable, parseRatingsTable } from '../../study/ratings-table.js';
import { readResponses } from '../../study/responses.js';
import { renderStudyAnalysis } from '../../views/study.js';
import { givenFile } from '../given-file.js';
import { exitStatus, type Invocation } from '../invocation.js';

interface Flags extends Resampling {
  model?: boolean;
  ratings?: string;
  force?: boolean;
}

function named(name: string, folder: string | undefined) {
  const found = statSync(name, { throwIfNoEntry: false });
  const isTable = found ? !found.isDirectory() : /\.[ct]sv$/i.test(name);
  if (isTable) return parseRatingsTable(name, givenFile(name));
  return readResponses(openOptionalDataset(folder), name);
}

export default function studyAnalyze({ args, options, folder, terminal }: Invocation<Flags>) {
  const [name = 'main'] = args;
  const { ratings: file, force, model, ...resampling } = options;
  const responses = named(name, folder);
  if (file !== undefined)
    outputFile(file, { force, inputs: [name] }).write(formatRatingsTable(responses));
  const analysis = analyzeResponses(responses, { ...resampling, kind: model ? 'model' : 'person' });
  terminal.result(analysis, () => renderStudyAnalysis(analysis));
  return exitStatus.fine;
}
