import { asString, parseJsonLines, type Fields } from '../../platform/json-lines.js';
import { plural } from '../../platform/text.js';
import type { EpisodeLog } from '../trajectory.js';
import { placeCommands, type SavedOutput } from './claude-tools.js';
import { join, Transcript } from './claude-transcript.js';

/** An API failure has the subtype "success", and its message where the reply would be. */
function errorOf({ is_error, subtype, result, errors }: Fields): string | undefined {
  if (subtype === 'success' && is_error !== true) return undefined;
  const listed = Array.isArray(errors) ? errors.map(asString).join('\n') : '';
  return [asString(result), listed, asString(subtype)].find(Boolean) ?? 'unknown error';
}

/** Reads what `claude -p --output-format stream-json --verbose` printed. */
export function readClaudeStream(lines: Iterable<string>, savedOutput: SavedOutput): EpisodeLog {
  const gaps: string[] = [];
  const transcript = new Transcript();
  let ending: Fields | undefined;
  for (const event of parseJsonLines(lines, "Claude Code's output", gaps)) {
    const { type } = event;
    const subagent = asString(event.parent_tool_use_id);
    if (type === 'assistant' || type === 'user' || type === 'system') {
      transcript[type](event, subagent);
    }
    // A background task that ends starts another turn, which needs a result of its own.
    if (type === 'result') ending = event;
    else if (!subagent && (type === 'assistant' || event.subtype === 'init')) ending = undefined;
  }

  const { steps, results } = transcript;
  const strays = join(steps, results, savedOutput);
  if (strays) gaps.push(`${plural(strays, 'tool result')} had no call`);
  const own = steps.filter(({ source, subagent }) => source === 'agent' && !subagent);
  placeCommands(own.flatMap(({ calls }) => calls));

  if (!ending) {
    gaps.push("Claude Code's output stops before the end of the turn");
    return { steps, reply: '', finished: false, gaps };
  }
  const error = errorOf(ending);
  if (error) return { steps, reply: '', finished: false, error, gaps };
  // A model stream that closes early without an error counts as a success.
  if (ending.stop_reason === null) gaps.push("the model's last message may have been cut short");
  // The result repeats only the last block of the reply.
  const last = own.at(-1);
  return { steps, reply: last?.calls.length === 0 ? last.message : '', finished: true, gaps };
}
