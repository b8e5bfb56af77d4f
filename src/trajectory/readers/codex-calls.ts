import { posix } from 'node:path';
import { asString, type Fields } from '../../platform/json-lines.js';
import { plural } from '../../platform/text.js';
import type { Step, ToolCall } from '../trajectory.js';
import { deedsOf, type Deed } from './codex-deeds.js';
import { isCut, lostMark, wholeOutput, type Chunk } from './codex-output.js';
import { commandOf, isCommand, isPatch, planOf, type Plan } from './codex-plan.js';
import type { Entry } from './codex-rollout.js';
import { hole, isKnown } from './codex-values.js';

const usesProcess = ({ action, run, refusal }: Deed) =>
  refusal === undefined &&
  (run !== undefined || isCommand(action) || action.tool === 'write_stdin');

/** Printed results do not name their commands, so they count only if they line up with them. */
function chunksByDeed({ chunks, actions }: Plan, deeds: Deed[]): Map<Deed, Chunk | undefined> {
  const users = deeds.filter(usesProcess);
  const [only, last] = [users.length === 1 && users[0], chunks.at(-1)];
  // A script that polls its one command prints it in pieces.
  if (only && last && actions.some(({ tool }) => tool === 'write_stdin'))
    return new Map([[only, { ...last, output: chunks.map(({ output }) => output).join('') }]]);
  const agrees = ({ output, session }: Chunk, at: number) => {
    const logged = users[at]?.run?.output ?? '';
    return users.length === 1 || session !== undefined || output.endsWith(logged) || isCut(output);
  };
  const linesUp = chunks.length === users.length && chunks.every(agrees);
  return new Map(linesUp ? users.map((deed, at) => [deed, chunks[at]]) : []);
}

const knownOf = (input: Fields): Fields =>
  Object.fromEntries(Object.entries(input).filter(([, value]) => isKnown(value)));

function cwdOf({ request }: Plan, { action: { input } }: Deed): string | undefined {
  const workdir = asString(input.workdir) ?? '.';
  if (workdir.includes(hole) || 'input' in input) return undefined;
  return workdir.startsWith('/') || request.cwd
    ? posix.resolve(request.cwd ?? '/', workdir)
    : undefined;
}

/** A process that the model may look at again. */
interface Session {
  call: ToolCall;
  seen: string;
  logged: string;
}

function callOf(plan: Plan, deed: Deed, chunk: Chunk | undefined, alone: boolean): ToolCall {
  const { action, run, patch, refusal } = deed;
  const { request, source, printed } = plan;
  const given = source === undefined ? action.input : knownOf(action.input);
  const call = {
    id: request.id,
    tool: action.tool,
    arguments: given,
    exitCode: chunk?.exitCode ?? null,
  };
  const output = chunk?.output ?? refusal ?? (alone ? printed : '');
  if (patch ?? (!run && isPatch(action))) {
    const exitCode = patch?.applied ? 0 : patch || plan.ended ? 1 : null;
    const wrote = patch?.applied && { wrote: patch.paths };
    return { ...call, tool: 'apply_patch', output: patch?.output ?? output, exitCode, ...wrote };
  }
  if (action.tool !== 'exec_command') return { ...call, output };
  // With no `command`, the sensors do not count it.
  if (refusal !== undefined) return { ...call, output, exitCode: 1 };

  const command = run?.command ?? commandOf(action).replaceAll(hole, '${…}');
  const cwd = cwdOf(plan, deed);
  const ran = { ...call, arguments: { ...given, cmd: command }, command, ...(cwd && { cwd }) };
  if (!run) return { ...ran, output: chunk || output ? output : lostMark };
  const exitCode = run.exitCode ?? call.exitCode;
  if (!chunk)
    return { ...ran, exitCode, output: run.exitCode === null ? output || lostMark : run.output };
  return { ...ran, exitCode, output: wholeOutput(chunk.output, run.output) };
}

/** What a later look shows belongs to the command as well. */
function resume(session: Session, look: ToolCall): void {
  const { call } = session;
  session.seen += look.output;
  call.output = wholeOutput(session.seen, session.logged);
  call.exitCode ??= look.exitCode;
  const typed = asString(look.arguments.chars);
  if (typed?.trim() && /^(\S*\/)?(ba|z|da)?sh( +--?[a-z]+)*$/.test(call.command ?? ''))
    look.command = typed;
}

function callsOf(plan: Plan, deeds: Deed[], sessions: Map<unknown, Session>): ToolCall[] {
  const { request, source, shown } = plan;
  const chunks = chunksByDeed(plan, deeds);
  const calls = deeds.map((deed, at) => {
    const chunk = chunks.get(deed);
    const call = callOf(plan, deed, chunk, deeds.length === 1);
    if (at) call.id += `.${at + 1}`;
    // An id that is not in the source came from a result, most likely the latest.
    const id = call.arguments.session_id ?? [...sessions.keys()].at(-1);
    const session = call.tool === 'write_stdin' && chunk && sessions.get(id);
    if (session) resume(session, call);
    if (call.tool === 'exec_command' && chunk?.session !== undefined)
      sessions.set(chunk.session, { call, seen: chunk.output, logged: deed.run?.output ?? '' });
    return call;
  });
  const { id, tool, input } = request;
  const exitCode = plan.error === undefined ? null : 1;
  const first = calls[0] ?? {
    id,
    tool,
    arguments: source === undefined ? input : {},
    output: shown,
    exitCode,
  };
  if (source !== undefined) first.arguments = { ...first.arguments, script: source };
  const all: ToolCall[] = [first, ...calls.slice(1)];
  for (const call of all) call.shown = call === first ? shown : '';
  return all;
}

/**
 * The steps of one thread. `plans` are its requests with the commands that stdout gave them, and
 * are left out where a session file is all there is.
 */
export function stepsOfEntries(
  entries: Entry[],
  gaps: string[],
  plans = entries.map(({ requests }) => requests.map(planOf)),
  listed = false,
): Step[] {
  const sessions = new Map<unknown, Session>();
  let doubts = 0;
  const steps = entries.map(({ source, message, reasoning, timestamp, subagent }, at) => ({
    source,
    message,
    calls: (plans[at] ?? []).flatMap((plan) => {
      const { deeds, doubtful } = deedsOf(plan, listed);
      doubts += Number(doubtful);
      return callsOf(plan, deeds, sessions);
    }),
    ...(reasoning && { reasoning }),
    ...(timestamp && { timestamp }),
    ...(subagent && { subagent }),
  }));
  for (const call of steps.flatMap(({ calls }) => calls)) {
    if (call.shown === call.output) delete call.shown;
    if (isCut(call.output)) call.cut = true;
  }
  const whose = entries[0]?.subagent ?? 'the agent';
  if (doubts)
    gaps.push(
      `the logs do not say which commands were run by ${plural(doubts, 'script')} of ${whose}`,
    );
  return steps;
}
