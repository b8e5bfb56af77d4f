import type { StepName } from '../../../authoring/steps.js';
import type { CheckResult } from '../../../checks/check-pairs.js';
import type { Draft } from '../../../dataset/draft.js';
import type { CheckId } from '../../../dataset/vocabulary.js';

const menders: Record<CheckId, StepName> = {
  schema: 'task',
  'fixture-applies': 'fixtures',
  'single-fact': 'fixtures',
  'evidence-present': 'fixtures',
  'evidence-removed': 'fixtures',
  'evidence-residue': 'fixtures',
  'statement-only': 'task',
  'instruction-wording': 'task',
  'no-leak': 'fixtures',
  'oracle-fails-before': 'oracle',
  'oracle-passes-after': 'oracle',
  'oracle-neutral': 'oracle',
  'oracle-stable': 'oracle',
  'reference-minimal': 'reference',
  'sensors-separate': 'card',
  'read-only': 'reference',
};

/** The step that mends a finding: that of the file which it names, or else its check's usual one. */
export function stepFor(draft: Draft, { id, message }: CheckResult): StepName {
  const inInstruction = draft.spec.evidence?.in === 'instruction';
  if (/situation (is missing|")/.test(message)) return 'situation';
  if (
    !inInstruction &&
    /^(statement-only|schema)$/.test(id) &&
    /evidence\.(plus|minus)|gives an order/.test(message)
  )
    return 'fixtures';
  if (inInstruction && /^evidence-(present|removed)$/.test(id)) return 'task';
  if (message.includes('a command of the reference')) return 'reference';
  const named = message.split(`${draft.path}/`)[1] ?? '';
  const byFile = (['fixtures', 'reference', 'excess', 'oracle', 'card'] as const).find((name) =>
    named.startsWith(name),
  );
  return byFile ?? (named.startsWith('pair.md') ? 'task' : menders[id]);
}
