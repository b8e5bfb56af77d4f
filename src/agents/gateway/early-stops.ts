// Recognises an answer that a working provider cut short or refused. Such a stop follows from what
// the agent and its model did, so it is never missing data.

import { isContextOverflow } from '../../models/http.js';

export const stopMessages = {
  context: 'its context was full',
  refusal: 'its model refused, or its provider blocked the answer',
  limit: "its model's answer was cut at the limit on output tokens",
};

export interface EarlyStop {
  cause: keyof typeof stopMessages;
  /** The provider's own words. */
  detail: string;
}

const causesByStopReason: [RegExp, EarlyStop['cause']][] = [
  [/context|model_length/i, 'context'],
  [/refus|filter|safety|block|prohibited|recitation|spii|guardrail|sensitive/i, 'refusal'],
  [/length|max_(output_)?tokens/i, 'limit'],
];

/** Reads the reason that ends a complete answer, in any API. */
export function readStopReason(detail = ''): EarlyStop | undefined {
  const cause = causesByStopReason.find(([pattern]) => pattern.test(detail))?.[1];
  return cause && { cause, detail };
}

const namesSafetyBlock =
  /content.?(filter|policy|management policy)|cyber_policy|(was|been) flagged|data_?inspection_?failed/i;

/** Reads an error, which has no status if it came inside an answer. */
export function findStopCause(error: string, status?: number): EarlyStop['cause'] | undefined {
  if (isContextOverflow(error, status)) return 'context';
  // A filter that is itself out of order gives a server's error.
  const isBlock = namesSafetyBlock.test(error) && status !== 401 && (status ?? 0) < 500;
  return isBlock ? 'refusal' : undefined;
}
