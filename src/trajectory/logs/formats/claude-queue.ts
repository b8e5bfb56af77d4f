import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import { textOf } from '../../readers/claude-tools.js';
import type { LoggedStep } from '../reader.js';
import { isHarnessText, type Conversation } from './claude-conversation.js';

/** What is typed while the agent works is logged by the queue, as an attachment, or by both. */
export class PromptQueue {
  private waiting: string[] = [];
  private readonly delivered: LoggedStep[] = [];

  constructor(private readonly conversation: Conversation) {}

  private prompt(text: string, record: Fields): LoggedStep {
    return Object.assign(this.conversation.say('user', text, record), { midTurn: true });
  }

  /** `remove` hands a prompt to the running turn. After `dequeue` it gets a line of its own. */
  operation(record: Fields): void {
    const { operation, content } = record;
    const text = textOf(content).trim();
    if (operation === 'enqueue') {
      if (text && !text.startsWith('/') && !isHarnessText(text)) this.waiting.push(text);
    } else if (operation === 'popAll') this.waiting = [];
    else {
      const at = text ? this.waiting.indexOf(text) : 0;
      const [next] = at < 0 ? [] : this.waiting.splice(at, 1);
      if (next && operation === 'remove') this.delivered.push(this.prompt(next, record));
    }
  }

  attachment(record: Fields, subagent?: string): void {
    const { prompt, commandMode = 'prompt', isMeta } = asFields(record.attachment);
    const text = textOf(prompt).trim();
    if (subagent || isMeta || commandMode !== 'prompt' || isHarnessText(text)) {
      this.conversation.say('system', text, record, subagent);
      return;
    }
    this.waiting = this.waiting.filter((each) => each !== text);
    // The attachment may add an image to the text that was queued.
    const at = this.delivered.findIndex(({ message }) => text.includes(message));
    const [twin] = at < 0 ? [] : this.delivered.splice(at, 1);
    if (twin) twin.key = asString(record.uuid);
    else this.prompt(text, record);
  }
}
