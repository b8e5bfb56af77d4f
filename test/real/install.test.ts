import { execFile, spawn } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { fromNpm } from '../../src/agents/programs.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { isJunkName, readTree, removeTree } from '../../src/platform/file-tree.js';
import { bundled } from '../../src/platform/locations.js';
import { sizeLimits } from '../../src/platform/text-file.js';
import { listPairs } from '../../src/status/pairs.js';
import { git, scratch, writeFiles } from '../support/datasets.js';
import { needs } from '../support/needs.js';

// The tests' own temporary folder is closed to other users.
const home = realpathSync(mkdtempSync('/tmp/pt-install-'));
afterAll(() => removeTree(home));

const isRoot = process.getuid?.() === 0;
const asUser = isRoot ? ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : [];
const exec = promisify(execFile);
const networkVariables = /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i;
let registry;

/** Each Node is tried with an npm of its own. The other tests fetch with the machine's npm. */
const npmByNode = { 20: 10, 24: 12 };

/** Gives a user a home and a prefix for npm, and puts the chosen Node first on the PATH. */
const buildUserEnv = (way, node) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => networkVariables.test(name)),
  ),
  HOME: home,
  TMPDIR: home,
  PATH: `${home}/${way}/bin:${home}/node-${node}/node_modules/.bin:${process.env.PATH}`,
  TERM: 'xterm',
  LANG: 'C.UTF-8',
  DOCKER_HOST: `unix://${home}/no-engine.sock`,
  npm_config_prefix: `${home}/${way}`,
  npm_config_registry: registry,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
});

const createUserRunner =
  (way, node) =>
  async (...argv) => {
    const [program, ...args] = [...asUser, ...argv];
    return (await exec(program, args, { cwd: home, env: buildUserEnv(way, node) })).stdout;
  };

/** Commits a copy of the checkout, because packing rebuilds dist/, which other tests are using. */
function commitCheckout(source) {
  const paths = git(bundled(), 'ls-files', '-zco', '--exclude-standard').split('\0');
  for (const path of paths.filter((path) => path && existsSync(bundled(path))))
    cpSync(bundled(path), join(source, path));
  git(source, 'init', '-q');
  git(source, 'add', '-Af');
  git(source, 'commit', '-qm', 'The checkout');
}

/** Packs a tarball, reusing the checkout's build. The install from a git URL builds everything. */
async function pack(source) {
  cpSync(bundled('dist'), join(source, 'dist'), { recursive: true });
  symlinkSync(realpathSync(bundled('node_modules')), join(source, 'node_modules'));
  const args = ['pack', '--silent', '--pack-destination', home];
  return join(home, (await exec('npm', args, { cwd: source })).stdout.trim());
}

async function install() {
  registry = (await exec('npm', ['config', 'get', 'registry'])).stdout.trim();
  const source = join(home, 'source');
  commitCheckout(source);
  await exec('git', ['clone', '-q', '--bare', source, join(home, 'paranoia.git')]);
  chmodSync(home, 0o755);
  if (isRoot) await exec('chown', ['-R', '65534:65534', home]);
  const fetchNode = (node) => {
    const isRunning = parseInt(process.versions.node) === node;
    const packages = [`npm@${npmByNode[node]}`, ...(isRunning ? [] : [`node@${node}`])];
    const argv = ['npm', 'install', '--prefix', `node-${node}`, ...packages];
    return createUserRunner('tarball', node)(...argv);
  };
  await Promise.all([
    Promise.all([pack(source), fetchNode(20)]).then(([tarball]) =>
      createUserRunner('tarball', 20)('npm', 'install', '-g', tarball),
    ),
    fetchNode(24).then(() => {
      const line =
        'mkdir packed && cd packed && npm install -g "./$(npm pack --silent --allow-git=all "$0")"';
      return createUserRunner('git', 24)('sh', '-c', line, `git+file://${home}/paranoia.git`);
    }),
  ]);
}

let installed;
beforeEach(async (context) => {
  await needs(context, 'linux', 'unprivileged', ...(installed ? [] : ['registry']));
  await (installed ??= install());
}, 900_000);

const readFiles = (...path) =>
  readTree(join(...path), {
    file: path.at(-1),
    limit: sizeLimits.source,
    skip: (path) => isJunkName(path.split('/').at(-1)),
  }).map(({ path, mode, content }) => [path, mode, content.toString('latin1')]);

const listHashes = (pairs) => pairs.map(({ id, content_hash }) => [id, content_hash]);

const getInstallFolder = (way) => join(home, way, 'lib/node_modules/paranoia');

describe.for(['tarball', 'git'])('installed from %s', (way) => {
  const folder = getInstallFolder(way);

  test('its templates, taxonomy and samples are whole, and it carries the licences', () => {
    for (const name of ['templates', 'taxonomy', 'schemas', 'mining/samples'])
      expect(readFiles(folder, name)).toEqual(readFiles(bundled(name)));
    expect(readFileSync(join(folder, 'LICENSE'), 'utf8')).toContain('The Paranoia contributors');
    const notices = readFileSync(join(folder, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const name of ['commander', 'dockerode', 'react'])
      expect(notices).toContain(
        readFileSync(bundled('node_modules', name, 'LICENSE'), 'utf8').trim(),
      );
    const files = readdirSync(folder, { recursive: true });
    expect(files.filter((path) => /binding\.gyp$|\.node$/.test(path))).toEqual([]);
  });

  // The two installs hold the same files, so each is tried on one Node.
  describe.for([way === 'tarball' ? 20 : 24])('on Node %i', (node) => {
    const run = createUserRunner(way, node);
    const json = async (...args) => JSON.parse(await run('paranoia', ...args, '--json'));

    test("its npm fetches the packages of an agent's program", async () => {
      expect(parseInt(await run('npm', '--version'))).toBe(npmByNode[node]);
      vi.stubEnv('PATH', buildUserEnv(way, node).PATH);
      const folder = scratch();
      const source = fromNpm('fzstd@0.1.1', { second: 'fflate@0.8.2' });
      expect(await source.download(folder, scratch())).toMatch(/^(sha512-.+?==){2}$/);
      const readName = (path) => JSON.parse(readFileSync(join(folder, path), 'utf8')).name;
      expect(['package.json', 'second/package.json'].map(readName)).toEqual(['fzstd', 'fflate']);
    });

    test('the demo goes from logs to a report, without root', async () => {
      const who = await run('node', '-p', 'process.version + " " + process.getuid()');
      expect(who).toMatch(new RegExp(`^v${node}\\.\\S+ [1-9]`));
      const { check, report } = await json('demo');
      expect(check.pairs.map(({ passed }) => passed)).toEqual([true, true, true, true]);
      expect(readFileSync(report.files[0].path, 'utf8')).toContain('calibrated');
    });

    test("`init --starter` gives the checkout's files and content hashes", async () => {
      const { root } = await json('init', `starter-${way}-${node}`, '--starter');
      expect(readFiles(root, 'pairs')).toEqual(readFiles(bundled('pairs')));
      const { pairs } = await json('-C', root, 'pair', 'list');
      expect(listHashes(pairs)).toEqual(listHashes(listPairs(openDataset(bundled()))));
    });

    test('the studio opens a dataset that `init` made', async (context) => {
      await needs(context, 'script');
      const { root } = await json('init', `new-${way}-${node}`);
      expect(readdirSync(root)).toEqual(
        expect.arrayContaining(['.gitattributes', '.gitignore', '.vscode']),
      );
      const line = 'stty cols 100 rows 30; exec paranoia --sandbox host';
      const [program, ...args] = [...asUser, 'script', '-qec', line, '/dev/null'];
      const studio = spawn(program, args, { cwd: root, env: buildUserEnv(way, node) });
      context.onTestFinished(() => void studio.kill());
      const closed = new Promise((resolve) => studio.on('close', resolve));
      let screen = '';
      studio.stdout.on('data', (text) => (screen += text));
      await expect.poll(() => screen, { timeout: 60_000 }).toContain('Next:');
      studio.stdin.write('q');
      expect(await closed).toBe(0);
    });
  });
});

test('a program imports the library, and its types check', async () => {
  const project = writeFiles(join(home, 'project'), {
    'package.json': '{"type": "module"}',
    'use.ts': `import { loadTaxonomy, type EpisodeRecord } from 'paranoia';
        // @ts-expect-error This would pass if the types had decayed to any.
        const status: EpisodeRecord['status'] = 'no such status';
        console.log(loadTaxonomy().ids.length);`,
  });
  for (const [name, target] of [
    ['paranoia', getInstallFolder('git')],
    ['@types/node', bundled('node_modules/@types/node')],
  ]) {
    mkdirSync(dirname(join(project, 'node_modules', name)), { recursive: true });
    symlinkSync(target, join(project, 'node_modules', name));
  }
  const flags = ['--strict', '--module', 'nodenext', '--lib', 'es2023', '--types', 'node'];
  await exec(bundled('node_modules/.bin/tsc'), [...flags, 'use.ts'], { cwd: project });
  for (const node of [20, 24])
    expect(await createUserRunner('git', node)('node', join(project, 'use.js'))).toBe('44\n');
});
