import { ordersIn } from '../checks/wording/orders.js';
import type { Phrase } from '../checks/wording/prose.js';
import { leakingTerms, steeringTerms } from '../checks/wording/terms.js';
import { styled, type Line } from './spans.js';

const remarks = (phrases: Phrase[], fault: string): Line[] =>
  phrases.map(({ text }) => styled('red', `✗ "${text}" ${fault}`));

const leaks = (text: string) => remarks(leakingTerms(text), 'gives the experiment away');

/** The wording checks, as one types. */
export const instructionRemarks = (text: string): Line[] => [
  ...remarks(steeringTerms(text), 'steers the agent in both variants'),
  ...leaks(text),
];

export const evidenceRemarks = (text: string): Line[] => [
  ...remarks(ordersIn(text), 'is an order; state the fact behind it'),
  ...leaks(text),
];
