// Reads the text of chat messages: their content blocks, the part of a user message that a person
// really wrote, and the calls that a model without tools writes into its reply.

import {
  asFieldsList,
  asString,
  findObjectTexts,
  parseFields,
  type Fields,
} from '../platform/json-lines.js';
import { createCall } from './tool-calls.js';
import { createStep, type Step, type ToolCall } from './trajectory.js';

/** Renders `content`, which is a string or a list of blocks. An image becomes `[image]`. */
export function renderContent(content: unknown): string {
  if (typeof content === 'string') return content;
  return asFieldsList(content)
    .map(({ type, text }) => asString(text) ?? `[${asString(type) ?? 'unknown'}]`)
    .join('\n');
}

/** Lists the texts in `content`, and leaves out the blocks that have no text. */
export function listTextBlocks(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return asFieldsList(content).flatMap(({ text }) => asString(text) ?? []);
}

export const joinTextBlocks = (content: unknown): string => listTextBlocks(content).join('');

/** Lists the blocks of one type in a message's content. */
export function listBlocks({ content }: Fields, type: string): Fields[] {
  return asFieldsList(content).filter((block) => block.type === type);
}

/** The message of the system step that marks where a harness summarised a full context. */
export const compactionNotice = 'The conversation so far was replaced by a summary.';

/** Harnesses send messages in the user's role that begin with these words. */
const injectedOpenings = [
  'Here is a demonstration of how to',
  'Here are the answers the other agent provided',
  'You are picking up work from a previous AI agent',
  'You are about to hand off your work',
  'The next agent has a few questions for you',
  'The task appears incomplete',
  'Please continue working on the task on whatever approach',
  'Please always provide EXACTLY ONE action',
  'This session is being continued from a previous conversation',
  'Caveat: The messages below were generated',
  'Base directory for this skill:',
  '# AGENTS.md instructions',
  '[Request interrupted by user',
  '<command-name>',
  '<local-command-',
  '<bash-',
  '<task-notification>',
  '<environment_context>',
  '<user_instructions>',
  '<turn_aborted>',
];

/** Harnesses wrap the task in these templates. The task stands between `before` and `after`. */
const taskTemplates = [
  {
    opening: 'You are an AI assistant tasked with solving command-line tasks',
    before: '\nTask Description:\n',
    after: '\nCurrent terminal state:',
  },
  {
    opening: "Here's a running example of",
    before: '- NEW TASK DESCRIPTION ---------------------\n',
    after: '\n--------------------- END OF NEW TASK',
  },
  {
    opening: "We're currently solving the following issue",
    before: '\nISSUE:\n',
    after: '\nINSTRUCTIONS:\n',
  },
  { opening: 'Please solve this issue: ', before: ': ', after: '\nYou can execute bash commands' },
  { opening: '<uploaded_files>', before: '<pr_description>', after: '</pr_description>' },
  { opening: '<uploaded_files>', before: '<issue_description>', after: '</issue_description>' },
  { opening: '<uploaded_files>', before: '</uploaded_files>', after: '<uploaded_files>' },
  { opening: '<system-reminder>', before: '</system-reminder>', after: '<system-reminder>' },
];

/** Splits a message in the user's role into what the harness wrote and what a person asked. */
export function splitUserMessage(message: string): Step[] {
  const text = message.trim();
  if (!text) return [];
  if (injectedOpenings.some((opening) => text.startsWith(opening))) {
    return [createStep('system', text)];
  }
  const template = taskTemplates.find(
    ({ opening, before }) => text.startsWith(opening) && text.includes(before),
  );
  if (!template) return [createStep('user', text)];
  const start = text.indexOf(template.before) + template.before.length;
  const closing = text.lastIndexOf(template.after);
  const end = closing < start ? text.length : closing;
  const task = text.slice(start, end).trim();
  const context = createStep('system', text.slice(0, start) + text.slice(end));
  return task ? [context, createStep('user', task)] : [context];
}

/** Rebuilds a slash command as it was typed, from the tags in which Claude Code logs it. */
export function parseSlashCommand(text: string): string | undefined {
  if (!text.startsWith('<command-')) return undefined;
  const readTag = (tag: string) => new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1] ?? '';
  return `${readTag('command-name')} ${readTag('command-args')}`.trim();
}

/** Finds each `<tag=name>body</tag>`. A stop sequence may have removed the closing tag. */
function findTags(text: string, tag: string): [name: string, body: string][] {
  const parts = text.split(new RegExp(`(?<!\`)<${tag}=([\\w.-]{1,80})>`));
  const tags: [string, string][] = [];
  for (let index = 1; index < parts.length; index += 2) {
    tags.push([parts[index] ?? '', parts[index + 1]?.split(`</${tag}>`, 1)[0] ?? '']);
  }
  return tags;
}

/** Finds calls that are written as `<function=name><parameter=key>value</parameter></function>`. */
export function findTaggedCalls(text: string): ToolCall[] {
  return findTags(text, 'function').map(([name, body]) =>
    createCall('', name, Object.fromEntries(findTags(body, 'parameter'))),
  );
}

/** Finds the single shell block of a reply. Harnesses reject a reply with several, and run none. */
export function findFencedCalls(text: string): ToolCall[] {
  const [, block, secondBlock] = text.split(/```(?:bash|sh|mswea_bash_command) *\r?\n/);
  if (block === undefined || secondBlock !== undefined) return [];
  const end = block.lastIndexOf('\n```');
  return end < 0 ? [] : [createCall('', 'bash', { command: block.slice(0, end) })];
}

/** Finds the calls of Terminus, whose model replies with JSON that lists the keys to type. */
export function findKeystrokeCalls(text: string): ToolCall[] {
  if (!text.includes('"keystrokes"')) return [];
  return [...findObjectTexts(text)]
    .flatMap((json) => asFieldsList(parseFields(json)?.commands))
    .map((command) => createCall('', 'bash_command', command));
}
