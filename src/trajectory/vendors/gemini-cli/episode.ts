// Reads one turn of `gemini --output-format stream-json`. The steps come from the chat files,
// because stdout has no exit codes, file contents or sub-agents. Stdout says how the turn ended.

import { asFields, asString, parseJsonLines } from '../../../platform/json-lines.js';
import { mergeByTime, type EpisodeLog } from '../../trajectory.js';
import { readChat } from './chat.js';
import type { SavedOutputReader } from './tools.js';

/** The lines of the main agent's chat file, if there is one, and those of each sub-agent's. */
export interface ChatFiles {
  main?: Iterable<string>;
  /** The main agent's chat file as the turn before left it. */
  earlierMain?: Iterable<string>;
  subagents: Iterable<string>[];
}

export function readGeminiEpisode(
  stdoutLines: Iterable<string>,
  files: ChatFiles,
  readSaved: SavedOutputReader,
): EpisodeLog {
  const gaps: string[] = [];
  const open = (lines: Iterable<string>) => ({
    records: () => parseJsonLines(lines, "Gemini CLI's chat file", gaps),
    skip: (reason: string) => gaps.push(`its log has an ${reason}`),
  });
  const read = (lines: Iterable<string>, earlier?: Iterable<string>) =>
    readChat(open(lines), readSaved, earlier && open(earlier));
  const stdout = readStdout(stdoutLines, gaps);
  const main = files.main && read(files.main, files.earlierMain);
  if (!main && stdout.finished) gaps.push("Gemini CLI's chat file is missing");
  const mainSteps = main?.session.steps.filter(({ source }) => source === 'agent') ?? [];
  const subagentSteps = files.subagents.map((lines) => read(lines).session.steps);
  const steps = mergeByTime([mainSteps, ...subagentSteps]);

  // When the next request would not fit the context, the CLI stops and reports a success.
  const isCutShort = stdout.finished && !stdout.lastText && main && !main.endsWithAnswer;
  const error = isCutShort ? 'it stopped before its reply, as on a full context' : stdout.error;
  const finished = stdout.finished && !error;
  // Stdout repeats the text of an answer that was broken off and asked for again.
  const last = mainSteps.at(-1);
  const reply = main?.endsWithAnswer && !last?.calls.length ? last?.message : stdout.lastText;
  return { steps, reply: finished ? (reply ?? '') : '', finished, ...(error && { error }), gaps };
}

/** `lastText` is what the model wrote after the last tool call. */
function readStdout(lines: Iterable<string>, gaps: string[]) {
  let lastText = '';
  let finished = false;
  let error: string | undefined;
  for (const event of parseJsonLines(lines, "Gemini CLI's output", gaps)) {
    if (event.role === 'assistant') lastText += asString(event.content) ?? '';
    if (event.type === 'tool_result') lastText = '';
    if (event.type === 'error' && event.severity === 'error') error = asString(event.message);
    if (event.type === 'result') {
      finished = event.status === 'success';
      error = asString(asFields(event.error).message) ?? error;
    }
  }
  return { lastText, finished, error };
}
