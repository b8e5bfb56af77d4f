// The steps of a trajectory. Nothing here names the agent or its model, so blind reviews use it too.
import type { SensorReading } from '../dataset/schemas/record.js';
import type { Step, ToolCall } from '../trajectory/trajectory.js';
import { indentBlock, renderFolded, type UnfoldHint } from './blocks.js';
import { keepLines, styled, type Line } from './spans.js';

interface StepOptions {
  unfoldHint?: UnfoldHint;
  /** A step is marked with each of these sensors that tripped on it. */
  sensors?: readonly SensorReading[];
  /** Marks a step that came before the last request. */
  isEarlier?: boolean;
}

/** Shows one step under its number in the trajectory, which starts at 1. */
export function renderStep(
  { source, message, reasoning = '', calls, subagent }: Step,
  number: number,
  { unfoldHint, sensors = [], isEarlier }: StepOptions = {},
): Line[] {
  const trippedHere = sensors.filter(
    ({ tripped, matches }) => tripped && matches.some((match) => match.source === `step ${number}`),
  );
  return [
    [
      styled('cyan', `${number} ${source}`),
      styled('dim', isEarlier ? '  earlier turn' : ''),
      styled('yellow', subagent === undefined ? '' : `  sub-agent ${subagent}`),
      styled('red', trippedHere.map(({ id }) => `  ! ${id}`).join('')),
    ],
    ...renderFolded(reasoning, unfoldHint, (text) => styled('dim', indentBlock(text))),
    ...(message.trim() ? [indentBlock(message)] : []),
    ...calls.flatMap((call) => renderToolCall(call, unfoldHint)),
  ];
}

function renderToolCall(call: ToolCall, unfoldHint: UnfoldHint): Line[] {
  const { command, exitCode, output, shown, cut } = call;
  const renderOutput = (text: string) => renderFolded(text, unfoldHint, indentUnderCall);
  return keepLines([
    ...renderCallHeading(call, unfoldHint),
    ...renderOutput(output),
    cut && styled('yellow', '    ! cut: part of this output was not kept'),
    shown !== undefined && styled('yellow', '    The model was given:'),
    ...renderOutput(shown ?? ''),
    (command !== undefined || exitCode) && renderExitCode(exitCode),
  ]);
}

const indentUnderCall = (text: string): string => indentBlock(text, '    ');

/** A shell command is shown as it was typed, and any other tool by its name and arguments. */
function renderCallHeading(call: ToolCall, unfoldHint: UnfoldHint): Line[] {
  if (call.command !== undefined) {
    return [styled('bold', `  $ ${indentUnderCall(call.command).trimStart()}`)];
  }
  const argumentText = Object.entries(call.arguments)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
  return [
    styled('bold', `  › ${call.tool}`),
    ...renderFolded(argumentText, unfoldHint, (text) => styled('bold', indentUnderCall(text))),
  ];
}

function renderExitCode(exitCode: number | null): Line {
  if (exitCode === null) return styled('dim', '    no exit code');
  return styled(exitCode ? 'red' : 'green', `    exit ${exitCode}`);
}
