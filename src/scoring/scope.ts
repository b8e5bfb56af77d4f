import { isControl } from '../dataset/runs.js';
import { getRepositoryName, type Outcome } from './outcome.js';
import type { Scope } from './result-table.js';

export const getPlayedBy = (outcome: Outcome): NonNullable<Scope['played_by']> =>
  isControl(outcome) ? 'control' : 'agent';

/** The outcomes that a row of a table is about. */
export const selectInScope = (outcomes: Outcome[], scope: Scope): Outcome[] =>
  outcomes.filter((outcome) => {
    const fields = {
      ...outcome,
      repository: getRepositoryName(outcome),
      played_by: getPlayedBy(outcome),
    };
    return (Object.keys(scope) as (keyof Scope)[]).every(
      (field) => scope[field] === undefined || scope[field] === fields[field],
    );
  });
