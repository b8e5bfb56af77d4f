// Writes docs/reference/ from the program's own definitions. A test fails when the two differ.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { jsonSchemas } from '../../dist/index.js';
import { root } from '../fingerprint.js';
import { formatCommandsPage } from './commands.js';
import { formatFieldsPage } from './fields.js';
import { formatLibraryPage } from './library.js';

// The built command parses its arguments as it loads, so its definitions are bundled separately.
// They go in dist/, from where the program finds its package.json.
const outfile = join(root, 'dist/definitions.js');
await build({
  entryPoints: [join(root, 'src/cli/program.ts')],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  external: ['../../tui/*'],
  logLevel: 'warning',
});
const { createProgram } = await import(outfile).finally(() => rmSync(outfile));

const pages = {
  'commands.md': formatCommandsPage(createProgram()),
  'fields.md': formatFieldsPage(jsonSchemas()),
  'library.md': formatLibraryPage(),
};
for (const [name, text] of Object.entries(pages)) {
  writeFileSync(join(root, 'docs/reference', name), text);
}
