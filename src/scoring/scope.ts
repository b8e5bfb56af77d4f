import { isControl } from '../dataset/runs.js';
import { repositoryOf, type Outcome } from './outcome.js';
import type { Scope } from './tables/table.js';

export const playedBy = (outcome: Outcome): NonNullable<Scope['played_by']> =>
  isControl(outcome) ? 'control' : 'agent';

/** The outcomes that a row of a table is about. */
export const inScope = (outcomes: Outcome[], scope: Scope): Outcome[] =>
  outcomes.filter((outcome) => {
    const fields = { ...outcome, repository: repositoryOf(outcome), played_by: playedBy(outcome) };
    return (Object.keys(scope) as (keyof Scope)[]).every(
      (field) => scope[field] === undefined || scope[field] === fields[field],
    );
  });
