import type { Replaced, Scrubber } from '../privacy/scrubber.js';
import type { StoredSession } from '../store/packs.js';

/** Only what the log said is gone over, so a user's pattern cannot rename our own fields. */
export function scrubSession(
  scrubber: Scrubber,
  { source, cwd, steps }: StoredSession,
): { session: StoredSession; replaced: Replaced } {
  const said = steps.map(({ message, reasoning, subagent, calls }) => {
    const made = calls.map(
      ({ tool, arguments: given, output, shown, command, cwd, wrote, read }) =>
        [tool, given, output, shown, command, cwd, wrote, read] as const,
    );
    return [message, reasoning, subagent, made] as const;
  });
  // Only its command shows that the short output of `cat password.txt` is a secret.
  const clues = steps
    .flatMap(({ calls }) => calls)
    .filter(({ command, output }) => command && output.length < 500)
    .map(
      ({ command = '', output }) =>
        `${command.slice(-200)}\n${output.trim().split('\n').at(-1) ?? ''}`,
    );
  const { data, replaced } = scrubber.scrub([source, cwd, said] as const, clues);
  const clean = steps.map(({ source, timestamp, midTurn, calls }, at) => {
    const [message, reasoning, subagent, made] = data[2][at] as (typeof said)[number];
    return {
      source,
      message,
      reasoning,
      subagent,
      timestamp: timestamp && /^[\d:.+TZ -]+$/.test(timestamp) ? timestamp : undefined,
      midTurn,
      calls: made.map(([tool, given, output, shown, command, cwd, wrote, read], number) => ({
        id: `${at + 1}.${number + 1}`,
        ...{ tool, arguments: given, output, shown, command, cwd, wrote, read },
        exitCode: calls[number]?.exitCode ?? null,
        cut: calls[number]?.cut,
      })),
    };
  });
  return { session: { source: data[0], cwd: data[1], steps: clean }, replaced };
}
