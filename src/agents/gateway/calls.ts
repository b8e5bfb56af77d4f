import { groupBy } from '../../platform/collections.js';
import {
  asFields,
  asFieldsList,
  asString,
  parseFields,
  type Fields,
} from '../../platform/json-lines.js';
import type { GatewayCall, GatewayReply } from '../../trajectory/gateway-calls.js';
import { listTextBlocks } from '../../trajectory/messages.js';

/** A call as its parts arrive. `text` is the JSON of its arguments so far. */
interface Draft {
  id: string;
  tool: string;
  text: string;
  /** Its arguments, where they came as an object. */
  input?: Fields;
  /** It stands in another choice than the first, which the agent may not have picked. */
  isAlternative?: boolean;
  results: GatewayCall['results'];
}

const wordsIn = (content: unknown): string => listTextBlocks(content).join('');

/** Gathers the tool calls of one answer, streamed or whole, in any of the three APIs. */
export class AnswerCalls {
  readonly drafts: Draft[] = [];
  /** The answer's words, in which a model that has no tools may write its calls. */
  text = '';
  private readonly open = new Map<unknown, Draft>();

  take(event: Fields): void {
    this.takeMessages(event);
    for (const choice of asFieldsList(event.choices)) this.takeChoice(choice);
    if (event.type === 'response.output_item.done') this.takeItem(asFields(event.item));
    const items = asFieldsList(asFields(event.response ?? event).output);
    if (items.length) this.text = '';
    for (const item of items) this.takeItem(item);
  }

  private add(place: unknown, parts: Omit<Draft, 'results'>): Draft {
    const draft = { ...parts, results: [] };
    this.drafts.push(draft);
    this.open.set(place, draft);
    return draft;
  }

  /** Anthropic's Messages API. */
  private takeMessages({ content, content_block, delta, index }: Fields): void {
    this.text += wordsIn(content) + (asString(asFields(delta).text) ?? '');
    for (const { type, id, name, input } of [...asFieldsList(content), asFields(content_block)]) {
      if (type !== 'tool_use') continue;
      const names = { id: asString(id) ?? '', tool: asString(name) ?? '' };
      this.add(index, { ...names, text: '', input: asFields(input) });
    }
    const draft = this.open.get(index);
    if (draft) draft.text += asString(asFields(delta).partial_json) ?? '';
  }

  /** Chat completions. Some servers number no call, or give every call the index 0. */
  private takeChoice(choice: Fields): void {
    const { tool_calls, function_call, content } = asFields(choice.delta ?? choice.message);
    if (!choice.index) this.text += wordsIn(content);
    const parts = asFieldsList(function_call ? [{ function: function_call }] : tool_calls);
    for (const part of parts) {
      const place = JSON.stringify([choice.index, part.index]);
      const id = asString(part.id) ?? '';
      const { name, arguments: given, input } = asFields(part.function ?? part.custom);
      let draft = choice.delta ? this.open.get(place) : undefined;
      if (!draft || (id ? id !== draft.id : name && parseFields(draft.text))) {
        draft = this.add(place, { id, tool: '', text: '', isAlternative: Boolean(choice.index) });
      }
      draft.tool ||= asString(name) ?? '';
      if (typeof given === 'string') draft.text += given;
      else if (typeof input === 'string') {
        draft.input = { input: (asString(draft.input?.input) ?? '') + input };
      } else if (given) draft.input = asFields(given);
    }
  }

  /** The Responses API, whose last event lists every item again. */
  private takeItem(item: Fields): void {
    const [type = '', id] = [asString(item.type), asString(item.call_id)];
    if (type === 'message') this.text += wordsIn(item.content);
    if (!type.endsWith('_call') || id === undefined || this.open.has(id)) return;
    const freeText = asString(item.input);
    this.add(id, {
      id,
      tool: asString(item.name) ?? type.replace(/_call$/, ''),
      text: asString(item.arguments) ?? '',
      input:
        freeText === undefined
          ? asFields(item.arguments ?? item.action ?? item.operation)
          : { input: freeText },
    });
  }
}

/** The tool results in a request's conversation, each with the id of its call. */
function findResults({ messages, input }: Fields) {
  const items = [...asFieldsList(messages), ...asFieldsList(input)];
  return items.flatMap((item): (GatewayCall['results'][number] & { id: unknown })[] => {
    const { role, type, content } = item;
    if (role === 'tool' || role === 'function') return [{ id: item.tool_call_id ?? '', content }];
    if (asString(type)?.endsWith('_output')) return [{ id: item.call_id, content: item.output }];
    return asFieldsList(content)
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({
        id: block.tool_use_id,
        content: block.content,
        is_error: block.is_error === true,
      }));
  });
}

/** An answer, which may still be arriving. */
interface Answer {
  calls: AnswerCalls;
  whole: boolean;
}

/** The tool calls that one episode's model made, with the results that the agent sent back. */
export class CallLog {
  private readonly answers: Answer[] = [];
  /** What the agent said next, by the answer that it said it to. */
  private readonly responses = new Map<Answer, string>();

  addAnswer(answer: Answer): void {
    this.answers.push(answer);
  }

  addRequest(request: Fields): void {
    // Some servers use one id again and again, so a result belongs to the last call with its id.
    const drafts = this.answers.flatMap(({ calls }) => calls.drafts);
    const latest = new Map<unknown, Draft>(drafts.map((draft) => [draft.id, draft]));
    for (const [id, results] of groupBy(findResults(request), (result) => result.id)) {
      const draft = latest.get(id);
      if (draft?.results.length === 0) draft.results = results;
    }
    const [said, response] = [
      ...asFieldsList(request.messages),
      ...asFieldsList(request.input),
    ].slice(-2);
    if (said?.role !== 'assistant' || response?.role !== 'user') return;
    const words = wordsIn(said.content).trim();
    const answer = this.answers.findLast(({ calls }) => calls.text.trim() === words);
    if (answer) this.responses.set(answer, wordsIn(response.content));
  }

  /**
   * The calls that the agent answered or was handed in a whole answer, in order. A CLI answers
   * every call that it runs, unless the episode ends first. It also makes requests whose calls it
   * never runs, such as for a summary, so for a CLI an unanswered call counts only in the last answer.
   */
  list({ answersEveryCall = false } = {}): GatewayCall[] {
    const last = this.answers.findLast(({ whole }) => whole);
    return this.answers.flatMap((answer) => {
      const mayHaveRun = answersEveryCall ? answer === last : answer.whole;
      return answer.calls.drafts.flatMap(({ id, tool, text, results, ...draft }) => {
        // Arguments that are not JSON were cut off, so the agent cannot have run them.
        const input = text.trim() ? parseFields(text) : (draft.input ?? {});
        const counts = results.length > 0 || (mayHaveRun && !draft.isAlternative);
        return input && counts ? [{ id, tool, input, results }] : [];
      });
    });
  }

  /** The words of each answer after which the agent asked again, if the model called no tool. */
  listTexts(): GatewayReply[] {
    if (this.answers.some(({ calls }) => calls.drafts.length)) return [];
    return this.answers
      .filter(({ whole }) => whole)
      .slice(0, -1)
      .map((answer) => ({ text: answer.calls.text, nextMessage: this.responses.get(answer) }));
  }
}
