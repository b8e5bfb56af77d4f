import type { SensorReading } from '../../dataset/schemas/record.js';
import type { Step, ToolCall } from '../../trajectory/trajectory.js';
import { styled, type Line } from '../spans.js';
import { folded, inset, type Folding } from './text.js';

export interface StepOptions {
  folding?: Folding;
  /** The steps that a tripped one cites are marked. */
  sensors?: readonly SensorReading[];
}

const output = (text: string): Line => inset(text, '    ');

const argumentText = (given: ToolCall['arguments']): string =>
  Object.entries(given)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');

function callLines(call: ToolCall, folding: Folding): Line[] {
  const { tool, command, exitCode, shown, cut } = call;
  const ending =
    exitCode === null
      ? styled('dim', '    no exit code')
      : styled(exitCode ? 'red' : 'green', `    exit ${exitCode}`);
  return [
    ...(command === undefined
      ? [
          styled('bold', `  › ${tool}`),
          ...folded(argumentText(call.arguments), folding, (text) =>
            styled('bold', inset(text, '    ')),
          ),
        ]
      : [styled('bold', `  $ ${inset(command, '    ').trimStart()}`)]),
    ...folded(call.output, folding, output),
    ...(cut ? [styled('yellow', '    ! cut: part of this output was not kept')] : []),
    ...(shown === undefined
      ? []
      : [styled('yellow', '    The model was given:'), ...folded(shown, folding, output)]),
    ...(command !== undefined || exitCode ? [ending] : []),
  ];
}

/** One step, under its number in the trajectory. Nothing here names the agent or its model. */
export function stepLines(
  { source, message, reasoning = '', calls, subagent }: Step,
  number: number,
  { folding, sensors = [] }: StepOptions = {},
): Line[] {
  const citing = sensors.filter(
    ({ tripped, matches }) => tripped && matches.some((match) => match.source === `step ${number}`),
  );
  return [
    [
      styled('cyan', `${number} ${source}`),
      styled('yellow', subagent === undefined ? '' : `  sub-agent ${subagent}`),
      styled('red', citing.map(({ id }) => `  ! ${id}`).join('')),
    ],
    ...folded(reasoning, folding, (text) => styled('dim', inset(text))),
    ...(message.trim() ? [inset(message)] : []),
    ...calls.flatMap((call) => callLines(call, folding)),
  ];
}
