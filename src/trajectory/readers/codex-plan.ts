import { asString } from '../../platform/json-lines.js';
import type { ToolCall } from '../trajectory.js';
import { printedChunks, unframe, type Chunk } from './codex-output.js';
import type { Request } from './codex-rollout.js';
import { readScript, type Action } from './codex-script.js';
import { hole } from './codex-values.js';

/** What a request asked for, and what its answers say became of it. */
export interface Plan {
  request: Request;
  /** Set for a cell of code mode. */
  source?: string;
  actions: Action[];
  /** The text that the model got back at once. */
  shown: string;
  /** That, and what it got by waiting. */
  printed: string;
  chunks: Chunk[];
  /** The request came to its end, or to an error. */
  ended: boolean;
  error?: string;
  /** Where in its source the script threw, or 0 if the error does not say. */
  thrown: number;
  /** The commands on stdout that it turns out to have run, in the order in which they started. */
  runs: { action: Action; call: ToolCall }[];
}

export const commandOf = ({ input }: Action) => asString(input.cmd) ?? hole;

/** Codex takes a patch out of a command that holds nothing else, and starts no shell. */
export const isPatch = (action: Action) =>
  action.tool === 'apply_patch' ||
  (action.tool === 'exec_command' && /^\s*(cd .*&& *)?apply_?patch\s/.test(commandOf(action)));

export const isCommand = (action: Action) => action.tool === 'exec_command' && !isPatch(action);

function blocksOf({ answer = [] }: Request): { head: string; blocks: string[] } {
  const { head, output } = unframe(answer[0] ?? '');
  return { head, blocks: [...(output ? [output] : []), ...answer.slice(1)] };
}

const textOf = (blocks: string[]) =>
  blocks.reduce((text, block) => text + (!text || text.endsWith('\n') ? '' : '\n') + block, '');

function thrownAt(source: string, error = ''): number {
  const [, line = 1, column = 0] = /\.mjs:(\d+):(\d+)\)?\s*$/.exec(error) ?? [];
  const above = source.split('\n').slice(0, Number(line) - 1);
  return above.join('\n').length + Number(column);
}

function plainPlan(request: Request, shown: string): Plan {
  const { tool, input, answer } = request;
  const { head, ...chunk } = unframe(answer?.[0] ?? '');
  const ended = answer !== undefined && (head !== '' || !shown.includes('aborted by user'));
  return {
    request,
    actions: [{ tool, input, sure: true, repeats: false, offset: 0 }],
    shown,
    printed: shown,
    chunks: head ? [chunk] : [],
    ended,
    // Codex puts a header on every result of these tools, and none on its reason for having none.
    ...(ended &&
      !head &&
      /^(exec_command|apply_patch|write_stdin)$/.test(tool) && { error: shown }),
    thrown: 0,
    runs: [],
  };
}

export function planOf(request: Request): Plan {
  const shown = textOf(blocksOf(request).blocks);
  if (request.tool !== 'exec') return plainPlan(request, shown);

  const source = asString(request.input.input) ?? '';
  const answers = [request, ...request.waits].map(blocksOf);
  const blocks = answers.flatMap((part) => part.blocks);
  const end = answers.find(({ head }) => /^Script (completed|failed)/.test(head));
  const error = end?.head.startsWith('Script failed') ? (end.blocks.at(-1) ?? '') : undefined;
  const thrown = thrownAt(source, error);
  const neverBegan = !thrown && error?.startsWith('Script error:\nSyntaxError');
  const { actions, echoes } = readScript(neverBegan ? '' : source);
  const chunks = blocks
    .filter((block) => block !== error)
    .flatMap((output, at) => (at < echoes ? [{ output }] : printedChunks(output)));
  const printed = textOf(blocks);
  return {
    request,
    source,
    actions,
    shown,
    printed,
    chunks,
    ended: Boolean(end),
    error,
    thrown,
    runs: [],
  };
}
