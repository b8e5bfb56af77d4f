import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import { textsOf, type Entry, type startRollout } from '../../readers/codex-rollout.js';

const injected =
  /^\s*(?:# AGENTS\.md instructions|Another language model started to solve|<(?:environment_context|user_instructions|turn_aborted|user_shell_command|user_action|skill|subagent_notification|hook_prompt)\b)/;
const ideContext = /^(# Context from my IDE setup:[^]*?)## My request for [^\n]*\n/;

/** Tells a person's words from the harness's, though both are saved as items in the user's role. */
export class Prompts {
  readonly midTurn = new Set<Entry>();
  private turn: 'none' | 'started' | 'asked' = 'none';
  /** The last message, and the kinds of record that have told of it. */
  private last: { entry: Entry; text: string; forms: Set<string> } | undefined;

  constructor(private readonly thread: ReturnType<typeof startRollout>) {}

  private add(text: string): Entry {
    const { add, rollout } = this.thread;
    const [whole = '', context] = ideContext.exec(text) ?? [];
    if (context) add('system', context.trim());
    const entry = add(rollout.subagent ? 'system' : 'user', text.slice(whole.length).trim());
    if (this.turn === 'asked' && !rollout.subagent) this.midTurn.add(entry);
    if (this.turn === 'started') this.turn = 'asked';
    return entry;
  }

  /** An item is the harness's unless an event, just before or after it, says the same. */
  private hear(form: string, text: string): void {
    const { add, rollout } = this.thread;
    const { last } = this;
    const isTwin =
      last &&
      last.entry === rollout.entries.at(-1) &&
      !last.forms.has(form) &&
      (form === 'item' ? text.includes(last.text) : last.text.includes(text));
    if (!isTwin) {
      const entry = form === 'item' ? add('system', text) : this.add(text);
      this.last = { entry, text, forms: new Set([form]) };
      return;
    }
    if (last.forms.size === 1 && last.forms.has('item')) {
      rollout.entries.pop();
      last.entry = this.add(text || last.text);
    }
    last.forms.add(form);
  }

  /** The flat layout has no events, so there only the text tells. */
  item({ role, content }: Fields, isFlat: boolean): void {
    const text = textsOf(content).join('\n');
    if (role !== 'user' || injected.test(text)) this.thread.add('system', text);
    else if (isFlat) this.add(text);
    else this.hear('item', text);
  }

  /** Returns whether the event was a prompt. */
  event(event: Fields): boolean {
    const { type, message } = event;
    const item = type === 'item_completed' ? asFields(event.item) : {};
    if (type === 'task_started') this.turn = 'started';
    if (type === 'task_complete' || type === 'turn_aborted') this.turn = 'none';
    if (type !== 'user_message' && item.type !== 'UserMessage') return false;
    const text = asString(message) ?? textsOf(item.content).join('\n');
    if (!injected.test(text)) this.hear(type === 'user_message' ? 'event' : 'page', text);
    return true;
  }
}
