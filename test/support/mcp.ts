import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';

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
