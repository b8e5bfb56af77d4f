import { buildDriverScript, toToolCall } from '../../agents/scripted.js';
import type { Pair } from '../../dataset/pair.js';
import { patchOf } from '../../dataset/scripted-run.js';
import type { Variant } from '../../dataset/variants.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { patchCommand } from '../../sandbox/apply-patch.js';
import { workspaceOf } from './dockerfile.js';
import { templates } from './environment.js';

/** solution/, which only Harbor's oracle agent is given. trajectory.awk describes steps.txt. */
export function solutionFiles(pair: Pair, variant: Variant): Entry[] {
  const script = pair.reference[variant];
  const workspace = workspaceOf(pair.repo);
  const patch = patchOf(script);
  const apply = patch && patchCommand({ paths: { workspace, staging: '/solution' } }, patch);
  const lines = script.actions.map((step) =>
    'command' in step ? step.command : (apply?.command ?? ''),
  );
  const mark = hashJson(lines).slice(0, 24);
  const calls = script.actions.map((action, at) => {
    const { tool, arguments: given, command, wrote } = toToolCall(action, workspace);
    const call = { tool_call_id: `call-${at + 1}`, function_name: tool, arguments: given };
    return JSON.stringify({ ...call, extra: { command, wrote } }).slice(0, -2);
  });
  const texts = [workspace, pair.instruction[variant], script.reply];
  const steps = [mark, ...texts.map((text) => JSON.stringify(text)), ...calls];
  return [
    ...templates('solve.sh', 'trajectory.awk'),
    fileEntry('run.sh', buildDriverScript(lines, mark)),
    fileEntry('steps.txt', `${steps.join('\n')}\n`),
    ...(apply?.staged ?? []),
  ];
}
