import type { JudgeSetup, Verdict } from '../dataset/schemas/verdict.js';
import { InputError } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { exemplarBudget } from './memory/retrieval.js';
import { rulesCaveat } from './rules.js';

/** The one set-up behind a judge's verdicts. The rules judge has none. */
export function commonSetup(judge: string, verdicts: Iterable<Pick<Verdict, 'setup'>>) {
  const setups = new Map([...verdicts].map(({ setup }) => [setup?.fingerprint, setup]));
  if (setups.size < 2) return [...setups.values()][0];
  throw new InputError({
    message: `the verdicts of ${judge} come from ${setups.size} versions of its prompt, memory or model`,
    hint: `\`paranoia judge RUN --judge ${judge} --replace\` brings each run up to date.`,
  });
}

/** What every output that rests on a judge must say of it. */
export function caveatOf(
  judge: string,
  setup: JudgeSetup | undefined,
  verdicts: Pick<Verdict, 'exemplars'>[] = [],
): string {
  if (!setup) return rulesCaveat;
  const { model, memory } = setup;
  if (!memory) return `${judge} (${model}) has no memory, so it is uncalibrated.`;
  const whose = memory.labelled_by === 'model' ? ', which is model-labelled' : '';
  const how = memory.encoder.startsWith('lexical')
    ? ' Its exemplars are found by shared words alone.'
    : '';
  const counts = verdicts.map(({ exemplars = [] }) => exemplars.length);
  const [bare, short] = [
    counts.filter((count) => !count),
    counts.filter((count) => count < exemplarBudget),
  ];
  const few = short.length
    ? ` ${short.length} of ${plural(counts.length, 'verdict')} had fewer than ${exemplarBudget} exemplars${bare.length ? `, and ${bare.length} had none and are uncalibrated` : ''}.`
    : '';
  return `${judge} (${model}) used memory ${memory.hash.slice(0, 12)}${whose}.${how}${few}`;
}
