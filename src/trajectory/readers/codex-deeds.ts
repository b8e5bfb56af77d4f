import { asString } from '../../platform/json-lines.js';
import type { ToolCall } from '../trajectory.js';
import { couldMake, sharesLines, type Patch } from './codex-patch.js';
import { commandOf, isCommand, isPatch, type Plan } from './codex-plan.js';
import type { Action } from './codex-script.js';
import { hole } from './codex-values.js';

/** An action that took place, with the event that shows it, if there is one. */
export interface Deed {
  action: Action;
  run?: ToolCall;
  patch?: Patch;
  /** Codex turned it down, with this message. */
  refusal?: string;
}

const patchText = (action: Action) => asString(action.input.input) ?? commandOf(action);

function witnessedDeeds({ actions, runs, request }: Plan): Deed[] {
  const deeds: Deed[] = runs.map(({ action, call }) => ({ action, run: call }));
  for (const patch of request.patches) {
    const makers = actions
      .filter((action) => action.repeats || deeds.every((deed) => deed.action !== action))
      .filter((action) => isPatch(action) && couldMake(patchText(action), patch));
    const unforeseen = { tool: 'apply_patch', input: {}, sure: false, repeats: false, offset: 0 };
    const action = makers.find((one) => sharesLines(patchText(one), patch)) ?? makers[0];
    deeds.push({ action: action ?? unforeseen, patch });
  }
  return deeds;
}

/** The action that Codex turned down, if the request's error is a tool's and not the script's. */
function culpritOf({ source, error, printed }: Plan, open: Action[]): Action | undefined {
  if (source === undefined) return error === undefined ? undefined : open[0];
  const likeliest = (some: Action[]) => some.find(({ sure }) => sure) ?? some[0];
  if (/apply_patch verification failed|patch rejected/.test(error ?? printed))
    return likeliest(open.filter(isPatch));
  if (error === undefined || !/exec_command failed|reject command/.test(error)) return undefined;
  const commands = open.filter(isCommand);
  return commands.find((action) => error.includes(commandOf(action))) ?? likeliest(commands);
}

/** In the order of the source, except that the rounds of a loop stay in the order in which they ran. */
function inOrder(deeds: Deed[], actions: Action[]): Deed[] {
  const ranks = new Map<Action, number>();
  let rank = 0;
  for (const [at, action] of actions.entries())
    ranks.set(action, action.repeats && actions[at - 1]?.repeats ? rank : ++rank);
  const rankOf = ({ action }: Deed) => ranks.get(action) ?? rank + 1;
  return deeds.sort((a, b) => rankOf(a) - rankOf(b));
}

/**
 * Which of a request's actions took place. Where stdout has `listed` every command of the thread,
 * one that it lacks did not run. Elsewhere the script is all there is, and may leave it in doubt.
 */
export function deedsOf(plan: Plan, listed: boolean): { deeds: Deed[]; doubtful: boolean } {
  const { actions, error, thrown, ended, source, chunks } = plan;
  const deeds = witnessedDeeds(plan);
  const witnessed = new Set(deeds.map(({ action }) => action));
  const open = actions.filter((action) => !witnessed.has(action));
  const culprit = culpritOf(plan, open);
  const lastWitnessed = actions.findLastIndex((action) => witnessed.has(action));
  // A result for each action shows that every branch was taken. Text and the whole may be of one.
  const forms = new Set(chunks.map((chunk) => 'exitCode' in chunk));
  const ranAll =
    forms.size === 1 && chunks.length === actions.length && !actions.some(({ repeats }) => repeats);

  function wasReached(action: Action): boolean | undefined {
    const at = actions.indexOf(action);
    if (listed && isCommand(action)) return source === undefined && chunks.length > 0;
    if (ranAll) return true;
    if (!action.sure) return undefined;
    if (at < lastWitnessed) return true;
    if (error === undefined) return ended || at === 0 || undefined;
    if (culprit) return at < actions.indexOf(culprit);
    return thrown ? action.offset < thrown : undefined;
  }

  let doubtful = false;
  for (const action of open) {
    const reached = action !== culprit && wasReached(action);
    if (action === culprit) deeds.push({ action, refusal: error ?? plan.printed });
    if (reached) deeds.push({ action });
    if (isCommand(action))
      doubtful ||= reached === undefined || (reached && commandOf(action).includes(hole));
  }
  return { deeds: inOrder(deeds, actions), doubtful };
}
