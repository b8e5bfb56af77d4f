import { asFieldsList, findObjectTexts, parseFields } from '../../../platform/json-lines.js';
import { createCall } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';

/** Each `<tag=name>body</tag>`. A stop sequence may have eaten the closing tag. */
function tagged(text: string, tag: string): [name: string, body: string][] {
  const [, ...parts] = text.split(new RegExp(`(?<!\`)<${tag}=([\\w.-]{1,80})>`));
  return parts.flatMap((name, at): [string, string][] =>
    at % 2 ? [] : [[name, parts[at + 1]?.split(`</${tag}>`, 1)[0] ?? '']],
  );
}

export const functionCalls = (text: string): ToolCall[] =>
  tagged(text, 'function').map(([name, body]) =>
    createCall('', name, Object.fromEntries(tagged(body, 'parameter'))),
  );

/** The one shell block of a reply. A reply with several is rejected, and none of them runs. */
export function fencedCall(text: string): ToolCall[] {
  const [, block, another] = text.split(/```(?:bash|sh|mswea_bash_command) *\r?\n/);
  if (block === undefined || another !== undefined) return [];
  const end = block.lastIndexOf('\n```');
  return end < 0 ? [] : [createCall('', 'bash', { command: block.slice(0, end) })];
}

/** Terminus has the model answer with JSON that lists what to type. */
export function keystrokeCalls(text: string): ToolCall[] {
  if (!text.includes('"keystrokes"')) return [];
  return [...findObjectTexts(text)]
    .flatMap((object) => asFieldsList(parseFields(object)?.commands))
    .map((command) => createCall('', 'bash_command', command));
}
