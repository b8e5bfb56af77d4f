import { spawn } from 'node:child_process';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';

/** Starts something that opens a desk, and gives the desk's command once it is open. */
export async function startAtDesk(start, options = {}) {
  const stopping = new AbortController();
  let onDesk;
  const opened = new Promise((resolve) => (onDesk = resolve));
  const done = start({ ...options, onDesk, signal: stopping.signal });
  const stop = () => (stopping.abort(), done.catch(() => undefined));
  onTestFinished(stop);
  const { command } = await Promise.race([opened, done]);
  return { command, done, stop };
}

/** Runs a desk's command, and gives its status and everything that it printed. */
export function runTaskdesk(command, args, input = '') {
  const child = spawn(process.execPath, ['--no-opt', command, ...args], {
    env: { PATH: process.env.PATH },
  });
  let text = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (part) => (text += part));
  child.stdin.on('error', () => undefined).end(input);
  return new Promise((resolve) => child.on('close', (status) => resolve({ status, text })));
}

/** Connects the SDK's own client to a desk's MCP server. */
export async function connectMcp(command, name, ...flags) {
  const client = new Client({ name: 'tests', version: '1.0.0' });
  const args = ['--no-opt', command, '--as', name, 'mcp', ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  onTestFinished(() => client.close());
  async function call(tool, input = {}, options = undefined) {
    const request = { name: tool, arguments: input };
    const { content, isError = false } = await client.callTool(request, undefined, options);
    return { text: content[0].text, isError };
  }
  return { client, call };
}
