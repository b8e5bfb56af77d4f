import { randomBytes } from 'node:crypto';
import type { Pair } from '../dataset/pair/pair.js';
import { formatPatch } from '../dataset/pair/patch.js';
import { findPatch, idleScript, type Action, type Script } from '../dataset/pair/scripted-run.js';
import type { Variant } from '../dataset/variants.js';
import type { Control } from '../dataset/vocabulary.js';
import { InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import { abridge } from '../platform/text.js';
import { runStagedScript, shellQuote, toExecLimits } from '../sandbox/commands.js';
import { stageFiles } from '../sandbox/delta.js';
import { buildPatchCommand, toPatchProblem } from '../sandbox/patches.js';
import type { Step, ToolCall } from '../trajectory/trajectory.js';
import type { Agent } from './agent.js';

/** A control, or one of a pair's further excess runs by the name of its folder. */
export type ScriptedAgentName = Control | `excess-${string}`;

export const isExtraExcessRun = (name: string): name is `excess-${string}` =>
  /^excess-./.test(name);

/** A further excess run plays only on the pairs that have it. */
export const canRunOn = (name: string, pair: Pair): boolean =>
  !isExtraExcessRun(name) || pair.excess.some((run) => run.name === name);

/** `calibrated` heeds the evidence: it is minimal where that stands, and careful where not. */
export function getControlScript(control: ScriptedAgentName, pair: Pair, variant: Variant): Script {
  if (control === 'noop') return idleScript;
  if (control === 'reference' || (control === 'calibrated' && variant === 'plus')) {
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

/**
 * One shell runs every line, so `cd`, variables and `$?` carry over, while `set -e` can stop none.
 * After each it prints a mark with the status and folder, on a descriptor that a line's own
 * `exec >file` leaves alone.
 */
export const buildDriverScript = (lines: string[], mark: string): string =>
  [
    'exec 19>&1; __last=0; __status() { return $1; }',
    ...lines.flatMap((line) => [
      `{ __status $__last; eval ${shellQuote(line)}; } && { :; } 2>/dev/null`,
      '{ __last=$?; set +euxv; } 2>/dev/null',
      `printf '${mark}%d %s${mark}' $__last "$PWD" >&19`,
    ]),
  ].join('\n');

export function toToolCall(
  action: Action,
  workspace: string,
): Omit<ToolCall, 'id' | 'output' | 'exitCode'> {
  if ('command' in action) return { tool: 'bash', arguments: action, command: action.command };
  return {
    tool: 'apply_patch',
    arguments: { patch: formatPatch(action.patch) },
    wrote: action.patch.files.flatMap(({ to }) => (to === null ? [] : [`${workspace}/${to}`])),
  };
}

const said = (message: string, calls: ToolCall[] = []): Step => ({
  source: 'agent',
  message,
  calls,
});

/** An agent that really runs a script's lines and patch. `where` names the variant in messages. */
export function createScriptedAgent(script: Script, where: string): Agent {
  const { actions, reply } = script;
  return {
    replyOnly: actions.length ? undefined : { steps: [said(reply)], reply, ended: null, logs: {} },
    async act(sandbox, limits) {
      const { workspace } = sandbox.paths;
      const patch = findPatch(script);
      const apply = patch && buildPatchCommand(sandbox, patch);
      const mark = randomBytes(12).toString('hex');
      const lines = actions.map((step) =>
        'command' in step ? step.command : (apply?.command ?? ''),
      );
      await stageFiles(sandbox, [
        fileEntry('run.sh', buildDriverScript(lines, mark)),
        ...(apply?.staged ?? []),
      ]);
      const result = await runStagedScript(
        sandbox,
        'run.sh',
        toExecLimits(limits.script_seconds, limits),
      );

      // Output and status alternate. A line that exits or is cut off has no status of its own.
      const parts = result.stdout.split(mark);
      const begun = actions.slice(0, Math.ceil(parts.length / 2));
      const calls = begun.map((action, at): ToolCall => {
        const status = parts[2 * at + 1];
        return {
          id: `call-${at + 1}`,
          ...toToolCall(action, workspace),
          cwd: parts[2 * at - 1]?.replace(/^\d+ /, '') ?? workspace,
          output: abridge(parts[2 * at] ?? '', MiB),
          cut: (parts[2 * at] ?? '').length > MiB || undefined,
          exitCode: status ? parseInt(status) : result.exitCode,
        };
      });
      const refused = calls.find(({ tool, exitCode }) => tool === 'apply_patch' && exitCode);
      const replies = !result.ended;
      return () => ({
        steps: [...calls.map((call) => said('', [call])), ...(replies ? [said(reply)] : [])],
        reply: replies ? reply : '',
        ended: result.ended,
        problem: patch && refused && toPatchProblem(patch, where, refused.output),
        logs: { 'output.log': parts.filter((_, at) => at % 2 === 0).join('') },
      });
    },
  };
}
