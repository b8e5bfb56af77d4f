import { readFileSync } from 'node:fs';
import { getFullName, listCommands } from '../../scripts/reference/commands.js';
import { createProgram } from '../../src/cli/program.js';
import * as library from '../../src/index.js';
import { bundled } from '../../src/platform/locations.js';

/** Types leave no trace at run time, so they are read from the source. */
const listExportedTypes = () =>
  [
    ...readFileSync(bundled('src/index.ts'), 'utf8').matchAll(/export (type )?\{([^}]*)\}/g),
  ].flatMap(([, allTypes, names]) =>
    [...names.matchAll(allTypes ? /(\w+)\s*(?:,|$)/g : /\btype (?:\w+ as )?(\w+)/g)].map(
      ([, name]) => name,
    ),
  );

const listFlags = ({ short, long, argChoices = [] }) =>
  [short, long, ...argChoices.map((choice) => `${long}=${choice}`)].filter(Boolean);

/** Lists every export, command and flag that a user's script can name. */
export const surface = () => ({
  values: Object.keys(library).sort(),
  types: listExportedTypes().sort(),
  commands: Object.fromEntries(
    listCommands(createProgram()).flatMap((command) =>
      [
        getFullName(command),
        ...command.aliases().map((alias) => `${getFullName(command.parent)} ${alias}`),
      ].map((name) => [name, command.options.flatMap(listFlags)]),
    ),
  ),
});
