// A desk's folder holds its socket and a copy of the `taskdesk` command. Its path names neither this
// package nor the dataset, and only the user can enter it.

import { once } from 'node:events';
import { cpSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { bundled } from '../platform/locations.js';
import { socketName } from './protocol.js';

/** The path of the command that a desk's visitors run. It is known before the desk opens. */
export const locateDesk = (identity: unknown): string =>
  join(tmpdir(), `taskdesk-${userInfo().uid}`, hashJson(identity).slice(0, 8), 'taskdesk');

export async function openDeskFolder(identity: unknown) {
  const command = locateDesk(identity);
  const folder = dirname(command);
  const parent = dirname(folder);
  // Node would cut a longer path, and so put the socket outside the private folder.
  if (Buffer.byteLength(join(folder, socketName)) > 103) {
    const hint = 'Set TMPDIR to a folder with a shorter path.';
    throw new EnvironmentError(`${folder} is too long a path for a socket`, hint);
  }
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const stats = lstatSync(parent);
  if (!stats.isDirectory() || stats.uid !== userInfo().uid || stats.mode & 0o077) {
    const hint = 'Remove it, or set TMPDIR to another folder.';
    throw new EnvironmentError(`${parent} is not a folder that only you can enter`, hint);
  }

  if (await isListening(join(folder, socketName))) {
    const hint = 'Let that command finish, or stop it.';
    throw new InputError({ message: `another command has the desk ${command} open`, hint });
  }
  // A command that was killed leaves its socket behind.
  rmSync(join(folder, socketName), { force: true });
  cpSync(bundled('dist/taskdesk'), folder, { recursive: true });
  return { folder, command };
}

function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
