// Bundles the command and the library into dist/. Loading hundreds of small files is what makes a
// Node program slow to start, so dependencies are bundled too, in chunks that load on demand.
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { buildInputs, fingerprint, root } from './fingerprint.js';
import { notices } from './notices.js';

const id = fingerprint(...buildInputs);
const dist = join(root, 'dist');
rmSync(join(dist, 'chunks'), { recursive: true, force: true });

// ssh2, which dockerode loads, reads __dirname as it loads, and an ES module has none. The path leads
// only to a helper for Windows.
const dropSsh2Dirname = {
  name: 'drop-ssh2-dirname',
  setup: ({ onLoad }) =>
    onLoad({ filter: /ssh2.lib.(agent|protocol.crypto.poly1305)\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('__dirname', '"."'),
    })),
};

const program = await build({
  absWorkingDir: root,
  entryPoints: {
    index: 'src/index.ts',
    'overview-worker': 'src/tui/overview-worker.ts',
    'preparation-worker': 'src/tui/preparation-worker.ts',
    'import-worker': 'src/mining/importing/worker.ts',
    cli: 'src/cli/main.ts',
  },
  outdir: dist,
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Names are kept, so that the stack traces of --debug can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  logLevel: 'warning',
  plugins: [dropSsh2Dirname],
  // ssh2 works without its native parts, and Ink loads React's developer tools only for debugging.
  external: ['*.node', 'cpu-features', 'react-devtools-core'],
  define: {
    'process.env.PARANOIA_BUILD': JSON.stringify(id),
    'process.env.NODE_ENV': '"production"',
    'process.env.DEV': 'undefined',
  },
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __require_from}from'node:module';const require=__require_from(import.meta.url);",
  },
});

// The script and the style sheet that each HTML report carries inside it.
const page = await build({
  absWorkingDir: root,
  entryPoints: ['src/report/page/main.ts', 'src/report/page/style.css'],
  outdir: join(dist, 'report-page'),
  bundle: true,
  minify: true,
  metafile: true,
  target: 'es2022',
  logLevel: 'warning',
});

// The command that outside players run. Each desk gets a copy of this folder, so it needs nothing else.
const buildTaskdeskFile = (source, name, options) =>
  build({
    absWorkingDir: root,
    entryPoints: [`src/cli/taskdesk/${source}`],
    outfile: join(dist, 'taskdesk', name),
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    minify: true,
    metafile: true,
    logLevel: 'warning',
    ...options,
  });
// The MCP server is large, so it has a file of its own, which the other commands do not load.
const taskdesk = await Promise.all([
  buildTaskdeskFile('main.ts', 'taskdesk', {
    banner: { js: '#!/usr/bin/env node' },
    external: ['./mcp.js'],
  }),
  buildTaskdeskFile('mcp.ts', 'mcp.js'),
]);
chmodSync(join(dist, 'taskdesk/taskdesk'), 0o755);
writeFileSync(join(dist, 'taskdesk/package.json'), '{ "type": "commonjs" }\n');

// tree-sitter loads its grammars from files. src/code/syntax.ts says which one parses what.
const treeSitter = 'node_modules/@vscode/tree-sitter-wasm';
const copyGrammarFile = (name, as = name) =>
  cpSync(join(root, treeSitter, 'wasm', name), join(dist, 'grammars', as));
copyGrammarFile('tree-sitter.js', 'tree-sitter.cjs');
copyGrammarFile('tree-sitter.wasm');
for (const language of 'python go javascript typescript tsx rust java ruby cpp bash'.split(' ')) {
  copyGrammarFile(`tree-sitter-${language}.wasm`);
}

// The table of prices is loaded only when a price is needed.
const prices = 'node_modules/@pydantic/genai-prices';
cpSync(join(root, prices, 'dist/index.cjs'), join(dist, 'prices.cjs'));

writeFileSync(
  join(dist, 'THIRD-PARTY-NOTICES.txt'),
  notices([program, page, ...taskdesk], [treeSitter, prices]),
);
writeFileSync(join(dist, 'paranoia.cjs'), "#!/usr/bin/env node\nimport('./cli.js');\n");
chmodSync(join(dist, 'paranoia.cjs'), 0o755);
writeFileSync(join(dist, 'build-id'), id);
