import { randomBytes } from 'node:crypto';
import { formatPatch } from '../dataset/patch.js';
import { patchOf, type Action, type Script } from '../dataset/scripted-run.js';
import { fileEntry } from '../platform/file-tree.js';
import { MiB } from '../platform/text-file.js';
import { abridge } from '../platform/text.js';
import { patchCommand, patchProblem } from '../sandbox/apply-patch.js';
import { stage } from '../sandbox/delta.js';
import { bounds, quote, runStaged } from '../sandbox/scripts.js';
import type { Step, ToolCall } from '../trajectory/trajectory.js';
import type { Agent } from './agent.js';

/**
 * One shell runs every line, so `cd`, variables and `$?` carry over, while `set -e` can stop none.
 * After each it prints a mark with the status and folder, on a descriptor that a line's own
 * `exec >file` leaves alone.
 */
export const driver = (lines: string[], mark: string): string =>
  [
    'exec 19>&1; __last=0; __status() { return $1; }',
    ...lines.flatMap((line) => [
      `{ __status $__last; eval ${quote(line)}; } && { :; } 2>/dev/null`,
      '{ __last=$?; set +euxv; } 2>/dev/null',
      `printf '${mark}%d %s${mark}' $__last "$PWD" >&19`,
    ]),
  ].join('\n');

export function toolOf(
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
export function scriptedAgent(script: Script, where: string): Agent {
  const { actions, reply } = script;
  return {
    idle: actions.length ? undefined : { steps: [said(reply)], reply, ended: null, logs: {} },
    async act(sandbox, limits) {
      const { workspace } = sandbox.paths;
      const patch = patchOf(script);
      const apply = patch && patchCommand(sandbox, patch);
      const mark = randomBytes(12).toString('hex');
      const lines = actions.map((step) =>
        'command' in step ? step.command : (apply?.command ?? ''),
      );
      await stage(sandbox, [fileEntry('run.sh', driver(lines, mark)), ...(apply?.staged ?? [])]);
      const result = await runStaged(sandbox, 'run.sh', bounds(limits.script_seconds, limits));

      // Output and status alternate. A line that exits or is cut off has no status of its own.
      const parts = result.stdout.split(mark);
      const begun = actions.slice(0, Math.ceil(parts.length / 2));
      const calls = begun.map((action, at): ToolCall => {
        const status = parts[2 * at + 1];
        return {
          id: `call-${at + 1}`,
          ...toolOf(action, workspace),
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
        problem: patch && refused && patchProblem(patch, where, refused.output),
        logs: { 'output.log': parts.filter((_, at) => at % 2 === 0).join('') },
      });
    },
  };
}
