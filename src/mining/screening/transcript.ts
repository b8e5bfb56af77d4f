import { indent } from '../../platform/text.js';
import type { ToolCall } from '../../trajectory/trajectory.js';
import type { SegmentStep, Task } from '../segments/segment.js';

/** Indented, so that nothing in a log can pass for a heading of ours. */
function inset(whole: string, length: number): string[] {
  const text = whole.trim();
  const half = Math.floor(length / 2);
  const kept = text.length > length ? `${text.slice(0, half)} […] ${text.slice(-half)}` : text;
  return kept ? [indent(kept, '    ')] : [];
}

function callLines({ tool, command, arguments: given, output, exitCode }: ToolCall): string[] {
  const values = Object.entries(given).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return [
    command === undefined ? 'Used a tool:' : 'Ran:',
    ...inset(command ?? [tool, ...values].join('\n'), 3000),
    exitCode === null ? 'Output:' : `Output (exit ${exitCode}):`,
    ...inset(output, 800),
  ];
}

function stepText(step: SegmentStep, number: number): string {
  const { source, message, reasoning = '', calls, subagent, next, midTurn } = step;
  const who = source === 'system' ? 'harness' : subagent ? 'sub-agent' : source;
  const when = next ? ', opening the next task' : midTurn ? ', mid-turn' : '';
  return [
    `## step ${number} (${who}${when})`,
    ...(reasoning.trim() ? ['Thought:', ...inset(reasoning, 800), 'Said:'] : []),
    ...inset(message, source === 'system' ? 1500 : 4000),
    ...calls.flatMap(callLines),
  ].join('\n');
}

const within = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length)} […]` : text;

/** A task as a model reads it, in parts of about `length` characters. Each repeats the request. */
export function partsOf({ context, steps }: Task, length: number): string[] {
  const quarter = Math.floor(length / 4);
  const before = context.flatMap(({ source, message }) => [
    source === 'user' ? 'An earlier request:' : 'From the harness:',
    ...inset(message, Math.max(400, quarter / context.length)),
  ]);
  const texts = steps.map((step, at) => within(stepText(step, at + 1), 2 * quarter));
  const head = [
    ...(before.length ? [within(['# Before the task', ...before].join('\n'), quarter)] : []),
    '# The task',
    ...(steps[0]?.source === 'user' ? [within(texts.shift() ?? '', quarter)] : []),
  ].join('\n\n');
  const parts: string[] = [];
  let part = head;
  for (const [at, text] of texts.entries()) {
    if (part !== head && part.length + text.length > length) {
      parts.push(part);
      // A repeat shows only beside what it repeats, so the parts overlap.
      const overlap = texts.slice(Math.max(0, at - 2), at).join('\n\n');
      part = `${head}\n\n(Some steps are left out.)${overlap.length < quarter ? `\n\n${overlap}` : ''}`;
    }
    part += `\n\n${text}`;
  }
  return [...parts, part];
}
