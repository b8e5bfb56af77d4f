// The `taskdesk` command, which players and outside judges run. It is built on its own, and neither
// its name nor anything that it holds or prints may hint at the experiment.

import { text } from 'node:stream/consumers';
import { Command, Option } from 'commander';
import type { DeskAnswer } from '../../desk/protocol.js';
import { askDesk } from './connection.js';

const program = new Command('taskdesk')
  .description('Take a task, work on it, and reply.')
  .addOption(new Option('--as <name>', 'your name').env('TASKDESK_NAME').makeOptionMandatory());

const getName = (): string => program.opts<{ as: string }>().as;

function print({ text, isError, exitCode = 0 }: DeskAnswer): void {
  if (text) (isError ? process.stderr : process.stdout).write(text.replace(/\n?$/, '\n'));
  process.exitCode = isError ? 1 : exitCode;
}

const callTool = async (tool: string, input: unknown) =>
  print(await askDesk({ action: 'call', name: getName(), tool, input }));

program
  .command('next')
  .description('take a task, or show the one that you have')
  .action(async () => print(await askDesk({ action: 'next', name: getName() })));
program
  .command('run <command>')
  .description("run a bash command in the task's project")
  .action((command: string) => callTool('run', { command }));
program
  .command('read <path>')
  .description('print a file')
  .action((path: string) => callTool('read', { path }));
program
  .command('write <path>')
  .description('write stdin to a file')
  .action(async (path: string) => callTool('write', { path, content: await text(process.stdin) }));
program
  .command('reply [text]')
  .description('finish the task with this reply, or with stdin')
  .action(async (given?: string) => {
    const reply = given ?? (await text(process.stdin));
    print(await askDesk({ action: 'reply', name: getName(), text: reply }));
  });
program
  .command('leave')
  .description('give the task back unfinished')
  .action(async () => print(await askDesk({ action: 'leave', name: getName() })));
program
  .command('mcp')
  .description('offer all this to an agent, as an MCP server on stdin and stdout')
  .option('--patience <seconds>', 'how long a call waits before it says to call `wait`', '45')
  .action(async ({ patience }: { patience: string }) => {
    if (!(Number(patience) > 0)) program.error('error: --patience needs a number above 0');
    const { serveMcp } = await import('./mcp.js');
    await serveMcp(getName(), Math.min(Number(patience), 86_400));
  });

void program.parseAsync();
