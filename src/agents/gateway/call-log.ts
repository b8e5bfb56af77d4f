// Records the tool calls in a model's answers, and the results in the agent's later requests. This
// record is kept outside the sandbox, so the agent cannot alter it as it could alter its own log.

import { groupBy } from '../../platform/collections.js';
import { parseFields } from '../../platform/json-lines.js';
import type { GatewayCall, GatewayReply } from '../../trajectory/gateway-calls.js';
import { joinTextBlocks } from '../../trajectory/messages.js';
import type { AnswerContent, RequestMessage } from './apis/api.js';

/** An answer of the model, which may still be arriving. */
interface Answer {
  content: AnswerContent;
  isComplete: boolean;
  /** The message that the agent sent in response. */
  nextMessage?: string;
}

/** The calls of one episode. */
export class CallLog {
  readonly answers: Answer[] = [];

  /** Returns the log of the turn that has just ended, and begins that of the next. */
  takeTurn(): CallLog {
    return Object.assign(new CallLog(), { answers: this.answers.splice(0) });
  }

  addRequest(messages: RequestMessage[]): void {
    // Some servers use one id again and again, so a result belongs to the last call with its id.
    const calls = this.answers.flatMap(({ content }) => content.calls);
    const latestCalls = new Map(calls.map((call) => [(call.key ?? call.id) as unknown, call]));
    for (const [key, results] of groupBy(messages, ({ callKey }) => callKey)) {
      const call = latestCalls.get(key);
      if (call?.results.length === 0) call.results = results;
    }

    const [reply, next] = messages.slice(-2);
    if (reply?.role !== 'assistant' || next?.role !== 'user') return;
    const text = joinTextBlocks(reply.content).trim();
    const answer = this.answers.findLast(({ content }) => content.text.trim() === text);
    if (answer) answer.nextMessage = joinTextBlocks(next.content);
  }

  /**
   * Lists, in order, the calls that have a result or were part of a complete answer. A vendor's CLI
   * sends a result for every call that it runs, unless the episode ends first. It also makes
   * requests whose calls it never runs, such as for a summary. So with `sendsEveryResult`, a call
   * without a result counts only in the last answer.
   */
  listCalls({ sendsEveryResult = false } = {}): GatewayCall[] {
    const lastAnswer = this.answers.findLast(({ isComplete }) => isComplete);
    const calls: GatewayCall[] = [];
    for (const answer of this.answers) {
      const mayHaveRun = sendsEveryResult ? answer === lastAnswer : answer.isComplete;
      for (const call of answer.content.calls) {
        const { id, tool, json, results } = call;
        if (!results.length && (!mayHaveRun || call.isAlternative)) continue;
        // Arguments that are not valid JSON were cut off, so the agent cannot have run them.
        const input = json.trim() ? parseFields(json) : (call.input ?? {});
        if (input) calls.push({ id, tool, input, results });
      }
    }
    return calls;
  }

  /** For a model that never called a tool, lists each reply after which the agent asked again. */
  listReplies(): GatewayReply[] {
    if (this.answers.some(({ content }) => content.calls.length)) return [];
    return this.answers
      .filter(({ isComplete }) => isComplete)
      .slice(0, -1)
      .map(({ content, nextMessage }) => ({ text: content.text, nextMessage }));
  }
}
