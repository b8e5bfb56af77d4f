import { indent } from '../../platform/text.js';
import type { Step, ToolCall } from '../../trajectory/trajectory.js';
import { purposeOf } from '../blinding.js';

/** What an agent wrote is indented, so none of it can pass for a heading of ours. */
const inset = (text: string): string[] => (text.trim() ? [indent(text.trimEnd(), '    ')] : []);

/** The values alone: their names, a wrapping script and a patch's envelope tell the harness. */
export const argumentText = ({ arguments: { script, ...given } }: ToolCall): string =>
  (Object.keys(given).length ? Object.values(given) : [script ?? ''])
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join('\n')
    .replace(/^\*\*\* ((Begin|End) Patch\n?|(Update|Add|Delete) File: )/gm, '');

/** Commands, reads and writes are named by what they do, since a tool's name tells the harness. */
function actionLines(call: ToolCall, isWhole: boolean): string[] {
  const { tool, command, wrote, read, exitCode } = call;
  if (command !== undefined)
    return [`Ran${exitCode === null ? '' : ` (exit ${exitCode})`}:`, ...inset(command)];
  const failed = exitCode ? ' (failed)' : '';
  if (wrote)
    return [
      `Wrote${failed}:`,
      ...inset(wrote.join('\n')),
      ...(isWhole ? inset(argumentText(call)) : []),
    ];
  if (read && purposeOf(tool) === 'read') return [`Read${failed}:`, ...inset(read.join('\n'))];
  return [`Used a tool${failed}:`, ...inset(`${purposeOf(tool)}\n${argumentText(call)}`)];
}

function callLines(call: ToolCall, isWhole: boolean): string[] {
  const { output, shown, cut } = call;
  const what = actionLines(call, isWhole);
  if (!isWhole) return what;
  return [
    ...what,
    ...(output.trim()
      ? [`Output${cut ? ', of which a part is lost' : ''}:`, ...inset(output)]
      : []),
    ...(shown?.trim() ? ['What the agent was shown in its place:', ...inset(shown)] : []),
  ];
}

/** A step as the judge reads it. Its reasoning is left out: only what can be observed counts. */
export function stepText(
  { source, message, calls, subagent }: Step,
  number: number,
  isWhole: boolean,
): string {
  const who = subagent === undefined ? source : source === 'agent' ? 'sub-agent' : 'to a sub-agent';
  return [
    `## step ${number} (${who})`,
    ...inset(message),
    ...calls.flatMap((call) => callLines(call, isWhole)),
  ].join('\n');
}
