// Some servers, such as Ollama, drop the part of a prompt that does not fit and answer as usual.
// The agent is not told, so it cannot shorten its conversation. Only the token counts show it.

import { createHash } from 'node:crypto';
import { isPromptCut, type Message } from '../../models/completion.js';
import type { Fields } from '../../platform/json-lines.js';
import { sum } from '../../stats/summary.js';
import { joinTextBlocks } from '../../trajectory/messages.js';
import type { RequestMessage } from './apis/api.js';

/** Compares each request of an episode with the tokens that the server counted in it. */
export class PromptWatch {
  /** The earlier requests, by a hash of their tools and conversation. */
  private readonly earlier = new Map<string, { tokens: number; length: number }>();

  isCut(request: Fields, conversation: RequestMessage[], tokens: number): boolean {
    // An agent may itself ask the provider to shorten its conversation.
    const options = JSON.stringify([request.truncation, request.context_management]);
    if (/auto|compact|clear_tool/.test(options)) return false;

    const { length } = JSON.stringify(request);
    const hash = createHash('sha256').update(JSON.stringify([request.tools]));
    const keys: string[] = [];
    const messages = conversation.map(({ role, content }): Message => {
      // A server may take the reasoning out of its model's earlier replies, so those are not counted.
      const text = role === 'assistant' ? '' : joinTextBlocks(content);
      keys.push(
        hash
          .update(JSON.stringify([role, text]))
          .copy()
          .digest('hex'),
      );
      return { role: role === 'user' ? 'user' : 'tool', content: text };
    });

    // If this request only adds to an earlier one, the count must have grown by what it adds.
    const at = keys.slice(0, -1).findLastIndex((key) => this.earlier.has(key));
    const [last, ...added] = messages.slice(at);
    const before = this.earlier.get(keys[at] ?? '');
    if (
      last &&
      before &&
      length >= before.length + sum(added.map(({ content }) => content.length))
    ) {
      Object.assign(last, { role: 'assistant', tokensBefore: before.tokens });
    }
    this.earlier.set(keys.at(-1) ?? '', { tokens, length });
    return isPromptCut(messages, {}, tokens);
  }
}
