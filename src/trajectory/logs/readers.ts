import { plural } from '../../platform/text.js';
import { atifReader } from '../vendors/atif.js';
import { openHands } from '../vendors/openhands.js';
import { aider } from './formats/aider.js';
import { claudeSession } from './formats/claude-session.js';
import { claudeStream } from './formats/claude-stream.js';
import { codexExec } from './formats/codex-exec.js';
import { codexRollout } from './formats/codex-rollout.js';
import { geminiCli } from './formats/gemini-cli.js';
import { miniSweAgent } from './formats/mini-swe-agent.js';
import { openAiMessages } from './formats/openai-messages.js';
import { openCode } from './formats/opencode.js';
import { specStory } from './formats/specstory.js';
import { sweAgent } from './formats/swe-agent.js';
import { withLog } from './open-log.js';
import type { LogReader, Session } from './reader.js';

/** In the order in which they are tried. Plain messages come last, since other formats hold them. */
export const logReaders: readonly LogReader[] = [
  claudeSession,
  claudeStream,
  codexRollout,
  codexExec,
  geminiCli,
  atifReader,
  sweAgent,
  miniSweAgent,
  openHands,
  openCode,
  aider,
  specStory,
  openAiMessages,
];

export interface LogReading {
  /** Null for a file that is no log. */
  format: string | null;
  problems: string[];
}

export type FoundSession = Session & { format: string };

const kindsNamed = 20;

/** Tells a file's format by its content, and gives its sessions one at a time. */
export function readSessions(
  path: string,
  readers: readonly LogReader[] = logReaders,
): Generator<FoundSession, LogReading> {
  const skipped = new Map<string, number>();
  function skip(given: string): void {
    const reason =
      skipped.has(given) || skipped.size < kindsNamed ? given.slice(0, 100) : 'other faults';
    skipped.set(reason, (skipped.get(reason) ?? 0) + 1);
  }
  return withLog(path, skip, function* (log) {
    const reader = readers.find((each) => each.recognises(log));
    const faults = () =>
      Array.from(skipped, ([reason, count]) => `skipped ${plural(count, 'record')}: ${reason}`);
    if (!reader)
      return { format: null, problems: ['it is no agent log of a known format', ...faults()] };
    let steps = 0;
    for (const session of reader.read(log)) {
      steps += session.steps.length;
      if (session.steps.length) yield { ...session, format: reader.format };
    }
    return {
      format: reader.format,
      problems: [...faults(), ...(steps ? [] : ['it has no steps'])],
    };
  });
}

export function readLog(
  path: string,
  take: (session: Session) => void,
  readers?: readonly LogReader[],
): LogReading {
  const sessions = readSessions(path, readers);
  for (let next = sessions.next(); ; next = sessions.next()) {
    if (next.done) return next.value;
    take(next.value);
  }
}
