// Records the tool calls in a model's answers, and the results in the agent's later requests. This
// record is kept outside the sandbox, so the agent cannot alter it as it could alter its own log.

import { groupBy } from '../../platform/collections.js';
import {
  asFields,
  asFieldsList,
  asString,
  parseFields,
  type Fields,
} from '../../platform/json-lines.js';
import type { GatewayCall, GatewayReply } from '../../trajectory/gateway-calls.js';
import { listBlocks, listTextBlocks } from '../../trajectory/messages.js';

/** An answer of the model, which may still be arriving. */
interface Answer {
  content: AnswerContent;
  isComplete: boolean;
  /** The message that the agent sent in response. */
  nextMessage?: string;
}

/** A call whose parts may still be arriving. `input` is set if the arguments came as an object. */
interface PartialCall extends Omit<GatewayCall, 'input'> {
  input?: Fields;
  /** The JSON of the arguments so far. */
  json: string;
  /** True for a call in a later choice than the first, which the agent may not have picked. */
  isAlternative?: boolean;
}

const joinTexts = (content: unknown): string => listTextBlocks(content).join('');

/** The calls of one episode. */
export class CallLog {
  readonly answers: Answer[] = [];

  addRequest(request: Fields): void {
    const items = [...asFieldsList(request.messages), ...asFieldsList(request.input)];
    // Some servers use one id again and again, so a result belongs to the last call with its id.
    const calls = this.answers.flatMap(({ content }) => content.calls);
    const latestCalls = new Map<unknown, PartialCall>(calls.map((call) => [call.id, call]));
    for (const [id, results] of groupBy(items.flatMap(findResults), (result) => result.id)) {
      const call = latestCalls.get(id);
      if (call?.results.length === 0) call.results = results;
    }

    const [reply, next] = items.slice(-2);
    if (reply?.role !== 'assistant' || next?.role !== 'user') return;
    const text = joinTexts(reply.content).trim();
    const answer = this.answers.findLast(({ content }) => content.text.trim() === text);
    if (answer) answer.nextMessage = joinTexts(next.content);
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

/** Finds the tool results in one item of a request's conversation, each with the id of its call. */
function findResults(item: Fields): (GatewayCall['results'][number] & { id: unknown })[] {
  const { role, type, content } = item;
  if (role === 'tool' || role === 'function') return [{ id: item.tool_call_id ?? '', content }];
  if (asString(type)?.endsWith('_output')) return [{ id: item.call_id, content: item.output }];
  return listBlocks(item, 'tool_result').map(({ tool_use_id, content, is_error }) => ({
    id: tool_use_id,
    content,
    is_error: is_error === true,
  }));
}

/** Collects the text and the calls of one answer, streamed or whole, in any of the three APIs. */
export class AnswerContent {
  readonly calls: PartialCall[] = [];
  /** The answer's text, in which a model without tools may write its calls. */
  text = '';
  /** The calls by the position or id with which the stream's later events refer to them. */
  private readonly callsByKey = new Map<unknown, PartialCall>();

  addEvent(event: Fields): void {
    this.addAnthropicEvent(event);
    for (const choice of asFieldsList(event.choices)) this.addChatChoice(choice);
    if (event.type === 'response.output_item.done') this.addResponsesItem(asFields(event.item));
    // The last event of the Responses API lists every item again.
    const items = asFieldsList(asFields(event.response ?? event).output);
    if (items.length) this.text = '';
    for (const item of items) this.addResponsesItem(item);
  }

  private startCall(key: unknown, fields: Omit<PartialCall, 'results'>): PartialCall {
    const call = { ...fields, results: [] };
    this.calls.push(call);
    this.callsByKey.set(key, call);
    return call;
  }

  private addAnthropicEvent({ content, content_block, delta, index }: Fields): void {
    this.text += joinTexts(content) + (asString(asFields(delta).text) ?? '');
    for (const block of [...asFieldsList(content), asFields(content_block)]) {
      if (block.type !== 'tool_use') continue;
      const id = asString(block.id) ?? '';
      const tool = asString(block.name) ?? '';
      this.startCall(index, { id, tool, json: '', input: asFields(block.input) });
    }
    const call = this.callsByKey.get(index);
    if (call) call.json += asString(asFields(delta).partial_json) ?? '';
  }

  private addChatChoice(choice: Fields): void {
    const { tool_calls, function_call, content } = asFields(choice.delta ?? choice.message);
    const isAlternative = Boolean(choice.index);
    if (!isAlternative) this.text += joinTexts(content);
    for (const part of asFieldsList(function_call ? [{ function: function_call }] : tool_calls)) {
      const key = JSON.stringify([choice.index, part.index]);
      const id = asString(part.id) ?? '';
      const { name, arguments: args, input } = asFields(part.function ?? part.custom);
      let call = choice.delta ? this.callsByKey.get(key) : undefined;
      // Some servers give every call the index 0, or no index. Then a new call is shown by a new
      // id, or by a name that follows complete arguments.
      if (!call || (id ? id !== call.id : name && parseFields(call.json))) {
        call = this.startCall(key, { id, tool: '', json: '', isAlternative });
      }
      call.tool ||= asString(name) ?? '';
      if (typeof args === 'string') call.json += args;
      else if (typeof input === 'string') {
        call.input = { input: (asString(call.input?.input) ?? '') + input };
      } else if (args) call.input = asFields(args);
    }
  }

  private addResponsesItem(item: Fields): void {
    const type = asString(item.type) ?? '';
    const id = asString(item.call_id);
    if (type === 'message') this.text += joinTexts(item.content);
    if (!type.endsWith('_call') || id === undefined || this.callsByKey.has(id)) return;
    const tool = asString(item.name) ?? type.replace(/_call$/, '');
    const input =
      typeof item.input === 'string'
        ? { input: item.input }
        : asFields(item.arguments ?? item.action ?? item.operation);
    this.startCall(id, { id, tool, json: asString(item.arguments) ?? '', input });
  }
}
