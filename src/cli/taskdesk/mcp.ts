// `taskdesk mcp` offers a desk to any agent that speaks the Model Context Protocol. It keeps no
// connection to the desk, so it goes on working when the desk closes and opens again.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import {
  toolsFile,
  type DeskAnswer,
  type DeskRequest,
  type DeskTool,
} from '../../desk/protocol.js';
import { askDesk } from './connection.js';

const instructions =
  "Call `next` to take a task. Its files are not on your machine, so only this server's tools reach them. Finish the task with `reply`. If its answer is another request, go on with that.";

const defineTool = (
  name: string,
  description: string,
  properties = {},
  required: string[] = [],
) => ({
  name,
  description,
  parameters: { type: 'object', properties, required },
});

const nextTool = defineTool('next', 'Take a task, or show the one that you have.');
const otherTools = [
  defineTool('wait', 'Get the result of a call that was still under way.', {
    stop: { type: 'boolean', description: 'Stop that call instead of waiting for it.' },
  }),
  defineTool(
    'reply',
    'Finish the task with your answer to whoever set it.',
    { text: { type: 'string' } },
    ['text'],
  ),
  defineTool('leave', 'Give the task back unfinished.'),
];

/** A request to the desk whose answer the client has not been given yet. */
interface OpenRequest {
  answer: Promise<DeskAnswer>;
  stop: AbortController;
}

const refuse = (text: string): DeskAnswer => ({ text, isError: true });

/** Answers each call within `patience` seconds, because many clients give up on it after a minute. */
class CallRelay {
  /** The requests that outlasted their calls, oldest first. */
  private readonly overdue: OpenRequest[] = [];

  constructor(
    private readonly name: string,
    private readonly patience: number,
  ) {}

  async call(tool: string, input: Record<string, unknown>, cancelled: AbortSignal) {
    const { name, overdue } = this;
    if (tool === 'wait') {
      const request = overdue.shift();
      if (!request) return refuse('No call is under way.');
      if (input.stop === true) request.stop.abort();
      return this.awaitAnswer(request, cancelled, 0);
    }
    if (tool === 'leave') for (const { stop } of overdue.splice(0)) stop.abort();
    // The record says that every result was shown, so none may be skipped.
    if (overdue.length) return refuse('An earlier call has a result to come. Call `wait` first.');

    let body: DeskRequest = { action: 'call', name, tool, input };
    if (tool === 'next' || tool === 'leave') body = { action: tool, name };
    if (tool === 'reply') {
      if (typeof input.text !== 'string') return refuse('Give `text`, as a string.');
      body = { action: tool, name, text: input.text };
    }
    const stop = new AbortController();
    return this.awaitAnswer({ answer: askDesk(body, stop.signal), stop }, cancelled, Infinity);
  }

  /** If the answer is late, the request joins the overdue ones at `place`. */
  private async awaitAnswer(request: OpenRequest, cancelled: AbortSignal, place: number) {
    if (cancelled.aborted) request.stop.abort();
    cancelled.addEventListener('abort', () => request.stop.abort());
    const answer = await Promise.race([request.answer, sleep(this.patience * 1000, undefined)]);
    if (answer) return answer;
    this.overdue.splice(place, 0, request);
    return { text: 'That is still under way. Call `wait` for its result.' };
  }
}

export async function serveMcp(name: string, patience: number): Promise<void> {
  const relay = new CallRelay(name, patience);
  // The desk's tools come with JSON Schemas, which only the SDK's lower level accepts.
  const { server } = new McpServer(
    { name: 'taskdesk', version: '1.0.0' },
    { capabilities: { tools: {} }, instructions },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => {
    const deskTools = JSON.parse(readFileSync(join(__dirname, toolsFile), 'utf8')) as DeskTool[];
    const tools = [nextTool, ...deskTools, ...otherTools];
    return {
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters })),
    };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const answer: DeskAnswer = await relay.call(params.name, params.arguments ?? {}, signal);
    const { text, exitCode, isError } = answer;
    const status = exitCode ? `\n[exit status ${exitCode}]` : '';
    return { content: [{ type: 'text', text: (text || '(no output)') + status }], isError };
  });
  // Leaving closes the requests that are under way, which stops their commands.
  process.stdin.on('end', () => process.exit());
  await server.connect(new StdioServerTransport());
}
