// Codex's stdout lists the commands that ran, and its session file lists the scripts that ran them,
// but the two share no ids. Responses run one after another, while the calls of one response may
// run in any order. So this file uses dynamic programming to cut the list of commands into one
// stretch for each response, in the way that scores best overall.

import type { ToolCall } from '../../trajectory.js';
import { getCommand, isPatch, type RequestPlan } from './actions.js';
import { canMatch, unknownValue } from './script-values.js';
import type { PlannedCall } from './script.js';

/** A command on stdout. */
export interface StdoutCommand {
  call: ToolCall;
  /** The index of the last response whose message was printed before this command, or -1. */
  lastMessage: number;
}

/** A planned command in the session file, which a command on stdout may be assigned to. */
interface Candidate {
  plan: RequestPlan;
  planned: PlannedCall;
  response: number;
}

/** A linked list of assignments, newest first, with their total score. */
interface Alignment {
  score: number;
  last?: { commandIndex: number; candidate: Candidate; previous: Alignment };
}

/** How much each kind of evidence adds to the score of an assignment. */
const weights = {
  afterSameMessage: 16,
  mustHaveRun: 8,
  outputSeen: 4,
  exactText: 2,
  partialText: 1,
};

/** Adds each command to the plan that ran it. Returns the index of each command's response. */
export function alignCommands(
  responses: { plans: RequestPlan[]; hasMessage: boolean }[],
  commands: StdoutCommand[],
): Map<ToolCall, number> {
  const allCandidates: Candidate[] = [];
  let best: Alignment[] = Array.from({ length: commands.length + 1 }, () => ({ score: 0 }));
  let lastMessage = -1;
  for (const [response, { plans, hasMessage }] of responses.entries()) {
    const candidates = plans.flatMap((plan) =>
      plan.calls
        .filter(({ tool }) => tool === 'exec_command')
        .map((planned) => ({ plan, planned, response })),
    );
    if (hasMessage) lastMessage = response;
    best = addResponse(best, candidates, commands, lastMessage);
    allCandidates.push(...candidates);
  }

  const assigned = new Map<number, Candidate>();
  for (let link = best.at(-1)?.last; link; link = link.previous.last) {
    assigned.set(link.commandIndex, link.candidate);
  }
  // A script in the background keeps starting commands while later responses run theirs. Such
  // commands fit no stretch, so each goes to the first fallback that could have run it.
  const canRunInBackground = ({ plan }: Candidate) => plan.request.waits.length || !plan.hasEnded;
  const fallbacks = [
    ...allCandidates.filter(mustHaveRun),
    ...allCandidates.filter(canRunInBackground),
  ];
  const used = new Set(assigned.values());
  const responseByCall = new Map<ToolCall, number>();
  for (const [index, { call }] of commands.entries()) {
    const candidate =
      assigned.get(index) ??
      fallbacks.find(
        (each) => (each.planned.canRepeat || !used.has(each)) && scoreMatch(each, call),
      );
    if (!candidate) continue;
    used.add(candidate);
    candidate.plan.executions.push({ planned: candidate.planned, execution: call });
    responseByCall.set(call, candidate.response);
  }
  return responseByCall;
}

/** `best[n]` is the best alignment of the first n commands. Returns it with one more response. */
function addResponse(
  best: Alignment[],
  candidates: Candidate[],
  commands: StdoutCommand[],
  lastMessage: number,
): Alignment[] {
  const matchable = commands
    .map((command, commandIndex) => ({
      commandIndex,
      bonus: command.lastMessage === lastMessage ? weights.afterSameMessage : 0,
      matches: candidates
        .map((candidate) => ({ candidate, score: scoreMatch(candidate, command.call) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score),
    }))
    .filter(({ matches }) => matches.length);

  // Each matchable command is tried as the start of this response's stretch.
  const next = [...best];
  for (const [start, first] of matchable.entries()) {
    const used = new Set<Candidate>();
    let alignment = best[first.commandIndex] ?? { score: 0 };
    for (const { commandIndex, matches, bonus } of matchable.slice(start)) {
      if (used.size === candidates.length) break;
      const match = matches.find(({ candidate }) => !used.has(candidate));
      if (!match) continue;
      const { candidate, score } = match;
      if (!candidate.planned.canRepeat) used.add(candidate);
      const last = { commandIndex, candidate, previous: alignment };
      alignment = { score: alignment.score + score + bonus, last };
      const end = commandIndex + 1;
      if (alignment.score > (next[end]?.score ?? 0)) next[end] = alignment;
    }
  }

  // A command may stay unassigned, so an alignment of fewer commands also serves for more.
  let bestSoFar: Alignment = { score: 0 };
  return next.map((alignment) => {
    if (alignment.score > bestSoFar.score) bestSoFar = alignment;
    return bestSoFar;
  });
}

/** Scores the evidence that the candidate ran the command. The score is 0 if it cannot have. */
function scoreMatch(candidate: Candidate, { command = '', output }: ToolCall): number {
  const { error, calls, fullOutput } = candidate.plan;
  const pattern = getCommand(candidate.planned);
  const wasRejected = calls.length === 1 && error?.includes('exec_command failed');
  if (wasRejected || !canMatch(pattern, command)) return 0;

  let score = 1;
  if (pattern === command) score += weights.exactText;
  else if (pattern !== unknownValue) score += weights.partialText;
  if (mustHaveRun(candidate)) score += weights.mustHaveRun;
  const ending = output.slice(-80).trim();
  const endingAsJson = JSON.stringify(ending).slice(1, -1);
  if (ending && (fullOutput.includes(ending) || fullOutput.includes(endingAsJson))) {
    score += weights.outputSeen;
  }
  return score;
}

/** True when the script's own answer shows that the script reached this call. */
function mustHaveRun({ plan: { calls, error, errorOffset }, planned }: Candidate): boolean {
  if (!planned.isCertain) return false;
  if (error === undefined || planned.offset < errorOffset) return true;
  return error.includes('apply_patch') && calls.indexOf(planned) < calls.findIndex(isPatch);
}
