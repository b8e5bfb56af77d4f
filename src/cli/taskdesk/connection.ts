// Sends requests to the desk whose folder holds this copy of the command.

import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { socketName, type DeskAnswer, type DeskRequest } from '../../desk/protocol.js';
import { showControlCharacters } from '../../platform/text.js';

/** Aborting `signal` stops a command that the request is running. */
export async function askDesk(body: DeskRequest, signal?: AbortSignal): Promise<DeskAnswer> {
  const socketPath = join(__dirname, socketName);
  try {
    const sent = request({ socketPath, method: 'POST', agent: false, signal });
    const [response] = (await once(sent.end(JSON.stringify(body)), 'response')) as [
      IncomingMessage,
    ];
    return (await json(response)) as DeskAnswer;
  } catch {
    if (signal?.aborted) return { text: 'Stopped.', isError: true, hasTask: true };
    return {
      text: 'The desk is closed, so there is no task for you now.',
      isError: true,
      hasTask: false,
    };
  }
}

/** A terminal is shown control characters as text. A file or a pipe gets them as they are. */
export function printAnswer({ text, isError }: DeskAnswer): void {
  const stream = isError ? process.stderr : process.stdout;
  const shown = stream.isTTY ? showControlCharacters(text) : text;
  if (shown) stream.write(shown.endsWith('\n') ? shown : `${shown}\n`);
}
