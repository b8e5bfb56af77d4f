import { plural } from '../../platform/text.js';
import { aiderReader } from '../vendors/aider.js';
import { atifReader } from '../vendors/atif.js';
import { claudeSessionReader, claudeStreamReader } from '../vendors/claude-code/readers.js';
import { codexSessionReader } from '../vendors/codex/session-reader.js';
import { codexStdoutReader } from '../vendors/codex/stdout.js';
import { geminiCliReader } from '../vendors/gemini-cli/chat.js';
import { miniSweAgentReader } from '../vendors/mini-swe-agent.js';
import { openAiMessagesReader } from '../vendors/openai-messages.js';
import { openCodeReader } from '../vendors/opencode.js';
import { openHandsReader } from '../vendors/openhands.js';
import { specStoryReader } from '../vendors/specstory.js';
import { sweAgentReader } from '../vendors/swe-agent.js';
import { openLog } from './log-file.js';
import type { LoggedSession, LogReader } from './reader.js';

/** Readers are tried in this order. Plain messages come last, since other formats contain them. */
const builtInReaders: readonly LogReader[] = [
  claudeSessionReader,
  claudeStreamReader,
  codexSessionReader,
  codexStdoutReader,
  geminiCliReader,
  atifReader,
  sweAgentReader,
  miniSweAgentReader,
  openHandsReader,
  openCodeReader,
  aiderReader,
  specStoryReader,
  openAiMessagesReader,
];

/** Lists a library user's readers before the built-in ones, so that they can take over a format. */
export function listReaders(customReaders: readonly LogReader[] = []): LogReader[] {
  return [...customReaders, ...builtInReaders];
}

interface LogReading {
  /** The format, or null for a file that is not a log. */
  format: string | null;
  problems: string[];
}

export type FoundSession = LoggedSession & { format: string };

/** A damaged log could give a new reason for every record, so further reasons count as one. */
const maxSkipReasons = 20;

/** Recognises a file's format by its content, and yields its sessions one at a time. */
export function* readSessions(
  path: string,
  readers: readonly LogReader[] = builtInReaders,
): Generator<FoundSession, LogReading> {
  const skipped = new Map<string, number>();
  function skip(reason: string): void {
    const hasRoom = skipped.has(reason) || skipped.size < maxSkipReasons;
    const key = hasRoom ? reason.slice(0, 100) : 'other faults';
    skipped.set(key, (skipped.get(key) ?? 0) + 1);
  }
  const describeSkipped = () =>
    Array.from(skipped, ([reason, count]) => `skipped ${plural(count, 'record')}: ${reason}`);

  const { log, close } = openLog(path, skip);
  try {
    const reader = readers.find((each) => each.canRead(log));
    if (!reader) {
      const problems = ['it is no agent log of a known format', ...describeSkipped()];
      return { format: null, problems };
    }
    const { format } = reader;
    let hasSteps = false;
    for (const session of reader.read(log)) {
      if (!session.steps.length) continue;
      hasSteps = true;
      yield { ...session, format };
    }
    return { format, problems: [...describeSkipped(), ...(hasSteps ? [] : ['it has no steps'])] };
  } finally {
    close();
  }
}

/** Does the same as `readSessions`, but hands each session to a callback. */
export function readLog(
  path: string,
  onSession: (session: LoggedSession) => void,
  readers?: readonly LogReader[],
): LogReading {
  const sessions = readSessions(path, readers);
  for (let next = sessions.next(); ; next = sessions.next()) {
    if (next.done) return next.value;
    onSession(next.value);
  }
}
