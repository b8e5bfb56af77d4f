import { planPower, type PowerOptions } from '../../scoring/power/plan.js';
import { groundsOf, powerTables, powerWarnings } from '../../scoring/power/tables.js';
import { renderResultTable } from '../../views/result-table.js';
import { styled } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { namedResults, type ResultFlags } from '../results.js';

export default function power(invocation: Invocation<PowerOptions & ResultFlags>) {
  const { args, options, terminal } = invocation;
  const results = args.length ? namedResults(invocation).results : null;
  const plan = planPower(results?.outcomes, options);
  const source = results && { ...results, outcomes: undefined };
  terminal.result({ ...plan, source }, () => [
    ...powerTables(plan).flatMap((table) => [...renderResultTable(table), '']),
    ...[
      ...(source
        ? [
            `From ${source.runs.join(', ')}. Dataset hash ${source.dataset.hash?.slice(0, 12) ?? 'not recorded'}.`,
            `Judge: ${source.judge}. ${source.note ?? ''}`,
          ]
        : []),
      ...groundsOf(plan),
    ].map((note) => styled('dim', note)),
    ...[...powerWarnings(plan), ...(source?.problems ?? [])].map((note) => styled('yellow', note)),
  ]);
  return exitStatus.fine;
}
