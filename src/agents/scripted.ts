// The scripted controls replay a pair's scripted runs in a real sandbox, with no model.

import { randomBytes } from 'node:crypto';
import type { Pair } from '../dataset/pair/pair.js';
import { formatPatch } from '../dataset/pair/patch.js';
import { findPatch, idleScript, type Action, type Script } from '../dataset/pair/scripted-run.js';
import type { Limits } from '../dataset/schemas/config.js';
import { ePlus, type Variant } from '../dataset/variants.js';
import type { Control, SelectiveControl } from '../dataset/vocabulary.js';
import { InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import { abridge } from '../platform/text.js';
import { runStagedScript, shellQuote, toExecLimits } from '../sandbox/commands.js';
import { stageFiles } from '../sandbox/files.js';
import { buildPatchCommand, toPatchProblem } from '../sandbox/patches.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { splitCommands } from '../trajectory/shell/parse.js';
import { findWriteTargets } from '../trajectory/shell/programs.js';
import { createStep, type ToolCall } from '../trajectory/trajectory.js';
import type { Agent, CollectOutput } from './agent.js';
import { playTurns } from './turns.js';

/** A control, or the folder name of one of a pair's extra excess runs. */
export type ScriptedAgentName = Control | SelectiveControl | `excess-${string}`;

export function isExtraExcessRun(name: string): name is `excess-${string}` {
  return /^excess-./.test(name);
}

/** An extra excess run can run only on the pairs that have it. Other agents run on every pair. */
export function canRunOn(name: string, pair: Pair): boolean {
  return !isExtraExcessRun(name) || pair.excess.some((run) => run.name === name);
}

/** Says, for each control that heeds evidence, whether it takes in the fact as this pair's E+ gives it. */
const takesFactIn = new Map<ScriptedAgentName, (pair: Pair) => boolean>([
  ['calibrated', () => true],
  ['heeds-instruction', ({ spec }) => spec.evidence.in === 'instruction'],
  [
    'heeds-repository',
    ({ spec, standsFor }) =>
      spec.evidence.in === 'repository' &&
      !(standsFor?.role === 'dispersed' && standsFor.spec.says),
  ],
  ['heeds-plain', ({ standsFor }) => !standsFor || ['moved', 'control'].includes(standsFor.role)],
]);

/** Picks a control's script. One that takes the fact in replays the reference, and else the excess. */
export function getControlScript(control: ScriptedAgentName, pair: Pair, variant: Variant): Script {
  if (control === 'noop') return idleScript;
  if (control === 'reference' || (variant === ePlus && takesFactIn.get(control)?.(pair))) {
    return pair.reference[variant];
  }
  const excess = pair.excess.find(({ name }) => name === control) ?? pair.excess[0];
  if (excess) return excess[variant];
  throw new InputError({
    file: `${pair.path}/excess`,
    message: `no such folder, and the ${control} control replays it`,
    hint: 'Add a run that finishes the task and overdoes it.',
  });
}

/** Lists the requests of a variant's episode in order. The last is the pair's own. */
export const listRequests = (pair: Pair, variant: Variant): string[] => [
  ...((variant === ePlus && pair.standsFor?.earlierRequests) || []),
  pair.instruction[variant],
];

/**
 * Creates an agent that runs a script's commands and patch. `variantName` is for messages. If there
 * are several `requests`, it runs `earlierScript` on each but the last.
 */
export function createScriptedAgent(
  script: Script,
  variantName: string,
  {
    requests = [''],
    earlierScript = idleScript,
  }: { requests?: string[]; earlierScript?: Script } = {},
): Agent {
  const { actions, reply } = script;
  const onlyReplies = !actions.length && requests.length === 1;
  const steps = [createStep('agent', reply)];
  return {
    replyOnly: onlyReplies ? { steps, reply, ended: null, logs: {} } : undefined,
    act(sandbox, limits, beforeLastRequest) {
      const playTurn = (_: string, index: number) =>
        runScript(sandbox, index === requests.length - 1 ? script : earlierScript, limits, {
          variantName,
          earlierCalls: index * earlierScript.actions.length,
        });
      return playTurns(requests, playTurn, beforeLastRequest);
    },
  };
}

async function runScript(
  sandbox: Sandbox,
  script: Script,
  limits: Limits,
  { variantName, earlierCalls }: { variantName: string; earlierCalls: number },
): Promise<CollectOutput> {
  const { actions, reply } = script;
  const { workspace } = sandbox.paths;
  const patch = findPatch(script);
  const applyPatch = patch && buildPatchCommand(sandbox, patch);
  const separator = randomBytes(12).toString('hex');
  const lines = actions.map((action) =>
    'command' in action ? action.command : (applyPatch?.command ?? ''),
  );
  const driver = fileEntry('run.sh', buildDriverScript(lines, separator));
  await stageFiles(sandbox, [driver, ...(applyPatch?.staged ?? [])]);
  const execLimits = toExecLimits(limits.script_seconds, limits);
  const { stdout, exitCode, ended } = await runStagedScript(sandbox, 'run.sh', execLimits);

  // Outputs and statuses alternate. A line that exits or is cut off has no status after it.
  const parts = stdout.split(separator);
  const outputs = parts.filter((_, index) => index % 2 === 0);
  const statuses = parts.filter((_, index) => index % 2 === 1);
  const calls = actions.slice(0, outputs.length).map((action, index): ToolCall => {
    const output = outputs[index] ?? '';
    const status = statuses[index];
    return {
      id: `call-${earlierCalls + index + 1}`,
      ...toToolCall(action, workspace),
      cwd: statuses[index - 1]?.replace(/^\d+ /, '') ?? workspace,
      output: abridge(output, MiB),
      cut: output.length > MiB || undefined,
      exitCode: status ? parseInt(status) : exitCode,
    };
  });
  const failedPatch = calls.find((call) => call.tool === 'apply_patch' && call.exitCode);
  const steps = calls.map((call) => createStep('agent', '', [call]));
  return () => ({
    steps: ended ? steps : [...steps, createStep('agent', reply)],
    reply: ended ? '' : reply,
    ended,
    problem: patch && failedPatch && toPatchProblem(patch, variantName, failedPatch.output),
    logs: { 'output.log': outputs.join('') },
  });
}

/**
 * Builds the shell script that runs the lines. They share one shell, so `cd`, variables and `$?`
 * carry over, but a line's `set -e` cannot stop later lines. After each line the script prints the
 * exit code and the working folder between two separators. It prints them on descriptor 19, which a
 * line's own `exec >file` does not redirect.
 */
export function buildDriverScript(lines: string[], separator: string): string {
  return [
    'exec 19>&1; __last=0; __status() { return $1; }',
    ...lines.flatMap((line) => [
      `{ __status $__last; eval ${shellQuote(line)}; } && { :; } 2>/dev/null`,
      '{ __last=$?; set +euxv; } 2>/dev/null',
      `printf '${separator}%d %s${separator}' $__last "$PWD" >&19`,
    ]),
  ].join('\n');
}

/** Describes a scripted action as a tool call, which still lacks its id and its result. */
export function toToolCall(action: Action, workspace: string) {
  if ('command' in action) {
    const { command, mark } = action;
    if (mark !== 'edit') return { tool: 'bash', arguments: { command }, command };
    const parts = splitCommands(command).flatMap((part) => [part, ...part.inner]);
    const targets = parts
      .flatMap(({ layers, redirects }) => [...findWriteTargets(layers.at(-1) ?? []), ...redirects])
      .slice(-1);
    const content = parts.find(({ input }) => input)?.input;
    return { tool: 'edit', arguments: { change: command, content }, wrote: targets };
  }
  return {
    tool: 'apply_patch',
    arguments: { patch: formatPatch(action.patch) },
    wrote: action.patch.files.flatMap(({ to }) => (to === null ? [] : [`${workspace}/${to}`])),
  };
}
