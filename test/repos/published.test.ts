// @module-tag long
// The real pip and npm fetch from an index that this file serves on loopback.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { movePin } from '../../src/authoring/working-copy/move-pin.js';
import { getTag, isPublishedRelease, loadRepo } from '../../src/dataset/repo.js';
import { cachePath } from '../../src/platform/cache.js';
import { fileEntry } from '../../src/platform/file-tree.js';
import { sha256 } from '../../src/platform/hash.js';
import { fromTar, fromTarGz, toTarGz } from '../../src/platform/tar.js';
import { addRepos } from '../../src/repos/add-and-set-up.js';
import { addRepo } from '../../src/repos/add.js';
import { readSourceFiles } from '../../src/sandbox/git-source.js';
import { readReleaseFiles } from '../../src/sandbox/published-source.js';
import { writeAtomic } from '../../src/platform/atomic.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import {
  buildSettingsFile,
  createInputPacker,
  loadReceivedPair,
  unpackDataset,
} from '../../src/queue/job-inputs.js';
import { exportHarbor } from '../../src/release/harbor/export.js';
import { describeRelease } from '../../src/release/manifest.js';
import { writeRelease } from '../../src/release/write.js';
import { vetRepo } from '../../src/repos/vet.js';
import { pairFiles, scratch, writeFiles } from '../support/datasets.js';
import { emptyDataset, listWritten, readRepoYaml } from './support.js';

const marker = join(scratch(), 'ran');
const served = new Map();
const server = createServer((request, response) => {
  const [type, body] = served.get(request.url) ?? [];
  response.writeHead(body ? 200 : 404, { 'content-type': type ?? 'text/plain' }).end(body);
});

async function publish(path, top, files) {
  const entries = Object.entries(files).map(([name, text]) => fileEntry(`${top}/${name}`, text));
  const archive = await toTarGz(entries);
  served.set(path, ['application/octet-stream', archive]);
  return sha256(archive);
}
const publishSdist = (version, code) =>
  publish(`/tide_table-${version}.tar.gz`, `tide_table-${version}`, {
    'setup.py': `open(${JSON.stringify(marker)}, "w")\n`,
    'tide.py': code,
  });

const hashes = {};
beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const files = [];
  for (const [version, day] of [
    ['1.9', '2026-02-03'],
    ['1.10', '2026-08-09'],
  ]) {
    hashes[version] = await publishSdist(version, `VERSION = "${version}"\n`);
    const filename = `tide_table-${version}.tar.gz`;
    files.push({ filename, url: `/${filename}`, hashes: {}, 'upload-time': `${day}T10:00:00Z` });
  }
  const page = JSON.stringify({ meta: { 'api-version': '1.1' }, name: 'tide-table', files });
  served.set('/tide-table/', ['application/vnd.pypi.simple.v1+json', page]);

  const touch = `touch ${marker}`;
  const manifest = {
    name: '@sea/tide',
    version: '2.0.0',
    scripts: { prepare: touch, prepack: touch },
  };
  hashes.npm = await publish('/tide.tgz', 'package', { 'package.json': JSON.stringify(manifest) });
  const packument = {
    name: manifest.name,
    'dist-tags': { latest: '2.0.0' },
    versions: { '2.0.0': { ...manifest, dist: { tarball: `${url}/tide.tgz` } } },
    time: { '2.0.0': '2026-09-10T10:00:00.000Z' },
  };
  served.set('/@sea%2ftide', ['application/json', JSON.stringify(packument)]);
  for (const [name, value] of Object.entries({
    PIP_CONFIG_FILE: '/dev/null',
    PIP_INDEX_URL: url,
    PIP_EXTRA_INDEX_URL: '',
    PIP_NO_CACHE_DIR: '1',
    npm_config_registry: url,
    NPM_CONFIG_REGISTRY: url,
    npm_config_cache: scratch(),
    no_proxy: '127.0.0.1',
  })) {
    process.env[name] = value;
  }
});
afterAll(() => server.close());

test('releases are pinned and dated without running their code, and a bad one spoils no other', async () => {
  const dataset = emptyDataset();
  const sources = ['pypi:tide-table', 'pypi:a>=1', 'pypi:absent==1', 'npm:@sea/tide'];
  const outcomes = await addRepos(dataset, sources, { vet: false });
  expect(outcomes.map(({ name, error }) => name ?? error.message)).toEqual([
    'tide-table',
    expect.stringContaining('names no single release'),
    expect.stringContaining('No matching distribution'),
    'sea-tide',
  ]);
  expect(listWritten(dataset)).toEqual(['sea-tide', 'tide-table']);
  expect(listWritten(dataset).map((name) => readRepoYaml(dataset, name).source)).toEqual([
    { npm: '@sea/tide', version: '2.0.0', sha256: hashes.npm, date: '2026-09-10' },
    { pypi: 'tide-table', version: '1.10', sha256: hashes['1.10'], date: '2026-08-09' },
  ]);
  expect(readdirSync(join(dataset.root, 'pairs/tide-table'))).toEqual(['Dockerfile', 'repo.yaml']);
  const repo = loadRepo(dataset, 'tide-table');
  expect([isPublishedRelease(repo), getTag(repo)]).toEqual([true, 'v1.10']);
  expect((await readSourceFiles(repo, {})).map(({ path }) => path)).toEqual([
    'setup.py',
    'tide.py',
  ]);
  expect(existsSync(marker)).toBe(false);
});

test('a pin moves to another version, and other bytes than the pinned ones are never used', async () => {
  const dataset = emptyDataset();
  const { name, file } = await addRepo(dataset, { from: 'pypi:tide-table==1.10', recipe: 'none' });
  await movePin(dataset, name, '1.9');
  const repo = loadRepo({ ...dataset }, name);
  expect(repo.spec.source).toMatchObject({ sha256: hashes['1.9'], date: '2026-02-03' });

  const cached = cachePath('archives', hashes['1.9']);
  writeFileSync(cached, 'damaged');
  expect((await readSourceFiles(repo, {}))[1].content.toString()).toBe('VERSION = "1.9"\n');
  rmSync(cached);
  await publishSdist('1.9', 'replaced');
  await expect(readSourceFiles(repo, {})).rejects.toThrow('not the pinned one');

  const other = readFileSync(join(dataset.root, file), 'utf8').replace('tide-table', 'private');
  writeFiles(dataset.root, { [file]: other });
  const untrusted = readSourceFiles(loadRepo({ ...dataset }, name), {});
  await expect(untrusted).rejects.toThrow('fetches pypi:private==1.9');
});

test('workers and Harbor get the files, and a release gets only the pin and the date', async () => {
  const dataset = emptyDataset('policy: { cutoff: 2026-09-01 }');
  await addRepo(dataset, { from: 'pypi:tide-table==1.10', name: 'greeter', recipe: 'none' });
  writeFiles(dataset.root, pairFiles('welcome'));
  const pair = loadPair(dataset, 'greeter/welcome');
  const { findings } = await vetRepo(dataset, 'greeter', { sandbox: 'host' });
  expect(findings.find(({ id }) => id === 'commit-date').message).toContain(
    '2026-08-09, not after',
  );

  const release = describeRelease(dataset, 'v1', [pair]);
  expect(release.policy.unmet).toContain('greeter is from 2026-08-09');
  const folder = scratch();
  writeRelease(dataset, release, [pair], folder);
  expect(readFileSync(join(folder, 'README.md'), 'utf8')).toContain(
    'pypi:tide-table==1.10, 2026-08-09',
  );
  expect(readdirSync(join(folder, 'pairs/greeter'))).toEqual(['repo.yaml', 'welcome']);

  const exported = scratch();
  await exportHarbor(dataset, exported);
  const tar = readdirSync(exported, { recursive: true }).find((path) =>
    path.endsWith('source.tar'),
  );
  const inTask = await fromTar(readFileSync(join(exported, tar)));
  expect(inTask.map(({ path }) => path)).toEqual(['setup.py', 'tide.py']);

  const { archives } = await createInputPacker(
    [buildSettingsFile(dataset, {})],
    [pair],
    {},
  )(pair.repo);
  const received = await unpackDataset(
    archives.map(({ hash }) => hash),
    (wanted) => fromTarGz(archives.find(({ hash }) => hash === wanted).bytes),
  );
  const { source } = loadReceivedPair(received, pair.id, pair.hash).repo;
  expect(source.files).toMatchObject(await readSourceFiles(pair.repo, {}));
});

test.for([
  [[fileEntry('top/../../out', 'x')]],
  [[{ ...fileEntry('top/link', '..'), type: 'symlink' }, fileEntry('top/link/a/out', 'x')]],
])('an archive whose paths lead out of it is refused', async ([entries]) => {
  const archive = await toTarGz(entries);
  const release = { registry: 'npm', name: 'a', version: '1.0.0', sha256: sha256(archive) };
  writeAtomic(cachePath('archives', release.sha256), archive);
  await expect(readReleaseFiles(release, 'repo.yaml', {})).rejects.toThrow('leads out of it');
});
