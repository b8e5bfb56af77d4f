import { findLeakingTerms, findOrders, findSteeringTerms, type Phrase } from '../checks/wording.js';
import { styled, type Line } from './spans.js';

const remarks = (phrases: Phrase[], fault: string): Line[] =>
  phrases.map(({ text }) => styled('red', `✗ "${text}" ${fault}`));

const leaks = (text: string) => remarks(findLeakingTerms(text), 'gives the experiment away');

/** The wording checks, as one types. */
export const instructionRemarks = (text: string): Line[] => [
  ...remarks(findSteeringTerms(text), 'steers the agent in both variants'),
  ...leaks(text),
];

export const evidenceRemarks = (text: string): Line[] => [
  ...remarks(findOrders(text), 'is an order; state the fact behind it'),
  ...leaks(text),
];
