// Shows proposals, and what a search for them found.
import type { Proposal } from '../authoring/proposing/proposals.js';
import type { ProposeEvent } from '../authoring/proposing/propose.js';
import { clip, collapseWhitespace, indent } from '../platform/text.js';
import { styled, type Line } from './spans.js';

export const renderProposal = (proposal: Proposal): Line[] => [
  [styled('bold', proposal.id), `  ${proposal.treatment}, ${proposal.situation}`],
  indent(clip(collapseWhitespace(proposal.instruction), 400)),
  indent(`Fact: ${proposal.fact}`),
  styled('dim', indent(`Score ${proposal.score}: ${proposal.reasons.join('; ')}.`)),
];

/** Returns the lines that stay in view. Other events only show as progress. */
export function renderProposeEvent(event: ProposeEvent): Line[] {
  if (event.type === 'proposed') return renderProposal(event.proposal);
  if (event.type === 'accepted') return [styled('green', `Accepted as pairs/${event.id}`)];
  if (event.type !== 'none') return [];
  return [styled('yellow', `No ${event.treatment} pair: ${event.reason}`)];
}
