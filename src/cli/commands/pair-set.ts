import { setFields } from '../../authoring/fields.js';
import { openDataset, withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readDraft } from '../../dataset/draft.js';
import { tryLoadPair } from '../../dataset/pair/pair.js';
import { selectPair } from '../../dataset/pair/selection.js';
import { formatProblem } from '../../platform/errors.js';
import { indent } from '../../platform/text.js';
import { styled } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { nextInPair } from '../next-in-pair.js';
import { evidenceFields, plainFields, type FieldFlags } from '../pair-flags.js';
import type { Terminal } from '../terminal.js';

/** Sets the evidence, now that its place is known, and says what the pair still lacks. */
export function finishSetting(
  dataset: Dataset,
  id: string,
  flags: FieldFlags,
  terminal: Terminal,
): number {
  setFields(dataset, id, evidenceFields(flags, readDraft(dataset, id).spec.evidence?.in));
  const { problems = [] } = tryLoadPair(dataset, id);
  const lacks = problems.map(({ file, message }) =>
    styled('dim', indent(formatProblem({ file, message }))),
  );
  terminal.result({ id, problems: problems.map(formatProblem) }, () => [
    `Saved ${id}.${problems.length ? ' It is unfinished:' : ''}`,
    ...lacks,
    nextInPair(dataset, id),
  ]);
  return exitStatus.fine;
}

export default function pairSet({
  args: [name = ''],
  options,
  folder,
  terminal,
}: Invocation<FieldFlags>) {
  const dataset = openDataset(folder);
  const id = selectPair(dataset, name);
  return withDatasetLock(dataset, () => {
    setFields(dataset, id, plainFields(options));
    return finishSetting(dataset, id, options, terminal);
  });
}
