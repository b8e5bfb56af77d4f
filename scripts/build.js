// Bundles the command and the library into dist/. Loading hundreds of small files is what makes a
// Node program slow to start, so dependencies are bundled too, in chunks that load on demand.
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { buildInputs, fingerprint, root } from './fingerprint.js';

const id = fingerprint(...buildInputs);
const dist = join(root, 'dist');
rmSync(join(dist, 'chunks'), { recursive: true, force: true });

/** See src/tui/width.ts. */
const width = join(root, 'src/tui/width.ts');
const quickWidth = {
  name: 'quick-width',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer === width ? undefined : { path: width },
    ),
};

await build({
  absWorkingDir: root,
  entryPoints: {
    paranoia: 'src/cli/main.ts',
    index: 'src/index.ts',
    'overview-worker': 'src/tui/overview-worker.ts',
  },
  outdir: dist,
  chunkNames: 'chunks/[name]-[hash]',
  plugins: [quickWidth],
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // dockerode has optional native parts, and Ink loads the other only to be debugged.
  external: ['dockerode', 'react-devtools-core'],
  define: {
    'process.env.PARANOIA_BUILD': JSON.stringify(id),
    'process.env.NODE_ENV': '"production"',
    'process.env.DEV': 'undefined',
  },
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __require_from}from'node:module';const require=__require_from(import.meta.url);",
  },
  logLevel: 'warning',
  // gray-matter's JavaScript engine, which is never reached.
  logOverride: { 'direct-eval': 'silent' },
});

chmodSync(join(dist, 'paranoia.js'), 0o755);
writeFileSync(join(dist, 'build-id'), id);
