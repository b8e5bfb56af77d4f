// Pulls and builds against a real engine, and a real registry on loopback that demands a login.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { defaultLimits } from '../../src/dataset/schemas/config.js';
import { loadRepo } from '../../src/dataset/repo.js';
import { fileEntry } from '../../src/platform/file-tree.js';
import { sha256 } from '../../src/platform/hash.js';
import { findProgram } from '../../src/platform/programs.js';
import { toTar } from '../../src/platform/tar.js';
import { dockerBackend } from '../../src/sandbox/docker/backend.js';
import { buildImage, pullImage } from '../../src/sandbox/docker/client.js';
import { connectToEngine } from '../../src/sandbox/docker/engine.js';
import { withSandbox } from '../../src/sandbox/sandbox.js';
import { readStdout } from '../sandbox/contract.js';
import { makeDataset, scratch, writeFiles } from '../support/datasets.js';
import { needs } from '../support/needs.js';

const password = 'open sesame';
const auth = btoa(`reader:${password}`);
const passwordHash = '$2b$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy';
const from = 'ARG BASE_IMAGE=buildpack-deps:bookworm\nFROM $BASE_IMAGE\n';

const docker = (args, input) => execFileSync('docker', args, { input, stdio: 'pipe' }).toString();

/** Gives the `docker` command this configuration. */
function configure(config = {}) {
  const cliPluginsExtraDirs = [process.env.PARANOIA_TEST_DOCKER_PLUGINS ?? scratch()];
  const text = JSON.stringify({ ...config, cliPluginsExtraDirs });
  vi.stubEnv('DOCKER_CONFIG', writeFiles(scratch(), { 'config.json': text }));
}

beforeEach(async (context) => {
  await needs(context, 'docker');
  configure();
});

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { server, host: `127.0.0.1:${server.address().port}` };
}

async function startRegistry(context) {
  await needs(context, 'docker-registry');
  const { server, host } = await listen();
  await once(server.close(), 'close');
  const folder = scratch();
  const config = {
    version: '0.1',
    storage: { inmemory: {} },
    http: { addr: host },
    auth: { htpasswd: { realm: 'tests', path: `${folder}/users` } },
  };
  writeFiles(folder, { 'config.yml': JSON.stringify(config), users: `reader:${passwordHash}\n` });
  const registry = spawn('docker-registry', ['serve', `${folder}/config.yml`], { stdio: 'ignore' });
  onTestFinished(() => void registry.kill());
  await expect.poll(async () => (await fetch(`http://${host}/v2/`)).status).toBe(401);

  async function send(method, url, body, type = 'application/octet-stream') {
    const headers = { authorization: `Basic ${auth}`, 'content-type': type };
    const response = await fetch(new URL(url, `http://${host}/v2/`), { method, headers, body });
    expect(response.ok).toBe(true);
    return response;
  }

  /** Publishes an index of images. Each names its processor in the file /word and in $MADE_FOR. */
  async function publish(name, architectures) {
    async function upload(kind, body, tag) {
      const mediaType = `application/vnd.oci.image.${kind}`;
      const digest = `sha256:${sha256(body)}`;
      if (/^(manifest|index)/.test(kind)) {
        await send('PUT', `${name}/manifests/${tag ?? digest}`, body, mediaType);
      } else {
        const { headers } = await send('POST', `${name}/blobs/uploads/`);
        await send('PUT', `${headers.get('location')}&digest=${digest}`, body);
      }
      return { mediaType, digest, size: body.length };
    }
    const uploadJson = (kind, fields, tag) =>
      upload(`${kind}.v1+json`, JSON.stringify({ schemaVersion: 2, ...fields }), tag);

    const manifests = [];
    for (const architecture of architectures) {
      const platform = { os: 'linux', architecture };
      const files = await buffer(toTar([fileEntry('word', `${name} for ${architecture}`)]));
      const layers = [await upload('layer.v1.tar+gzip', gzipSync(files))];
      const config = await uploadJson('config', {
        ...platform,
        config: { Env: [`MADE_FOR=${architecture}`] },
        rootfs: { type: 'layers', diff_ids: [`sha256:${sha256(files)}`] },
        history: [{ created_by: 'a test' }],
      });
      manifests.push({ ...(await uploadJson('manifest', { config, layers })), platform });
    }
    await uploadJson('index', { manifests }, '1');
    return `${host}/${name}:1`;
  }
  return { host, publish };
}

function prepare(image, files = {}, options = {}) {
  const repo = loadRepo(makeDataset({ repo: { image }, files }), 'greeter');
  return dockerBackend.create({ limits: defaultLimits, hidden: [], ...options }).prepare(repo);
}

const build = (dockerfile, options) =>
  prepare({ dockerfile: 'Dockerfile' }, { 'pairs/greeter/Dockerfile': dockerfile }, options);

const runIn = (base, script) => withSandbox(base, undefined, (box) => readStdout(box, script));

/** Skips unless the `docker` command can use BuildKit, and gives the engine's major version. */
function needBuildKit(context) {
  const readMajor = (part) => parseInt(docker(['version', '--format', `{{.${part}.Version}}`]));
  const hasBuildx = docker(['info', '--format', '{{json .ClientInfo.Plugins}}']).includes('buildx');
  // Debian's own command is old enough to have BuildKit built in.
  if (!hasBuildx) vi.stubEnv('PATH', `/usr/bin:${process.env.PATH}`);
  context.skip(readMajor('Client') >= 23 && !hasBuildx, 'needs the buildx plugin of docker');
  return readMajor('Server');
}

test('a Dockerfile may use mounts, modes and, on a current engine, here-documents', async (context) => {
  const hasHereDocuments = needBuildKit(context) >= 23;
  const steps = [];
  const base = await build(
    `${from}COPY . /context
COPY --chmod=741 greet.sh /greet
RUN --mount=type=bind,target=/mounted --mount=type=cache,target=/cache ls -A /mounted >/seen # ${scratch()}
${hasHereDocuments ? 'RUN <<END\necho here >/document\nEND' : 'RUN echo here >/document'}\n`,
    { onStep: (step) => steps.push(step) },
  );
  const script = 'stat -c %a /greet; xargs </seen; ls -A /context | xargs; cat /document';
  const [mode, mounted, copied, document] = (await runIn(base, script)).split('\n');
  expect([mode, mounted, document]).toEqual(['741', copied, 'here']);
  expect(copied).toContain('greet.sh');
  expect(copied).not.toMatch(/docker/i);
  expect(steps).toContainEqual(expect.stringMatching(/^greeter: \[.*4\/5\] RUN --mount/));
});

test('a failed build shows its output, and not the password of a package index', async () => {
  vi.stubEnv('PIP_INDEX_URL', 'https://reader:hunter2@index.invalid/simple');
  const steps = [];
  const dockerfile = `${from}ARG PIP_INDEX_URL\nRUN echo "no $PIP_INDEX_URL"; exit 9\n`;
  const { message } = await build(dockerfile, { onStep: (step) => steps.push(step) }).catch(
    (e) => e,
  );
  expect(message).toContain('no https://***@index.invalid/simple');
  expect(message + steps.join()).not.toContain('hunter2');
});

test('a build that is cancelled ends at once', async () => {
  const controller = new AbortController();
  const onStep = (step) => step.includes('sleep') && controller.abort();
  const building = build(`${from}RUN sleep 600\n`, { signal: controller.signal, onStep });
  await expect(building).rejects.toMatchObject({ name: 'AbortError' });
});

test('logins come from the file or its helpers, and go to their own registry alone', async (context) => {
  const { host, publish } = await startRegistry(context);
  const engine = await connectToEngine();
  const helpers = writeFiles(scratch(), {
    'docker-credential-ours': `#!/bin/sh
[ "$1" != list ] || exec echo '{"${host}": "reader"}'
[ "$(cat)" != ${host} ] || exec echo '{"Username": "reader", "Secret": "${password}"}'
echo 'credentials not found in native keychain'; exit 1`,
  });
  chmodSync(`${helpers}/docker-credential-ours`, 0o755);
  vi.stubEnv('PATH', `${helpers}:${process.env.PATH}`);
  const offered = [];
  const stranger = await listen((request, response) => {
    offered.push(request.headers.authorization);
    response.writeHead(401, { 'www-authenticate': 'Basic realm="other"' }).end();
  });

  const [name, copied] = [await publish('pulled', ['amd64']), await publish('copied', ['amd64'])];
  const dockerfile = `${from}COPY --from=${copied} /word /word\nRUN env >/environment\n`;
  await expect(prepare({ name })).rejects.toThrow(/cannot be pulled.*auth.*docker login/is);
  await expect(build(dockerfile)).rejects.toThrow(/auth|denied/i);

  for (const config of [
    { auths: { [host]: { auth } } },
    { credHelpers: { [host]: 'ours' } },
    { credsStore: 'ours' },
  ]) {
    configure(config);
    await pullImage(engine, name, {});
    expect(docker(['rmi', name])).toContain('Untagged');
    await expect(pullImage(engine, `${stranger.host}/other:1`, {})).rejects.toThrow();
  }
  await expect(build(`FROM ${stranger.host}/other:1\n`)).rejects.toThrow('did not build');
  expect([...new Set(offered)]).toEqual([undefined]);

  const base = await build(dockerfile);
  const inside = await runIn(base, 'cat /word /environment; env');
  expect(inside).toContain('copied for amd64');
  const stored = docker(['history', '--no-trunc', base.image]) + docker(['inspect', base.image]);
  for (const secret of [password, auth]) expect(inside + stored).not.toContain(secret);
});

test('an arm64 engine gets its own image, or else the x86 one, or else is told', async (context) => {
  needBuildKit(context);
  const { host, publish } = await startRegistry(context);
  configure({ auths: { [host]: { auth } } });
  const engine = await connectToEngine();
  vi.spyOn(engine.docker, 'version').mockResolvedValue({ Arch: 'arm64' });
  const readArch = async (name) =>
    /MADE_FOR=(\w+)/.exec((await engine.docker.getImage(name).inspect()).Config.Env)[1];
  const buildFrom = (name) => {
    const dockerfile = `FROM ${name}\nENV A=1\n`;
    return buildImage(engine, { tag: `${name}-built`, dockerfile, context: [], args: {} }, {});
  };

  for (const [name, published, expected] of [
    ['both', ['amd64', 'arm64'], 'arm64'],
    ['x86', ['amd64'], 'amd64'],
  ]) {
    const image = await publish(name, published);
    await buildFrom(image);
    await pullImage(engine, image, {});
    expect([await readArch(image), await readArch(`${image}-built`)]).toEqual([expected, expected]);
  }

  const other = await publish('other', ['s390x']);
  const message = 'There is no such image for linux/arm64 or linux/amd64.';
  await expect(pullImage(engine, other, {})).rejects.toThrow(message);
  await expect(buildFrom(other)).rejects.toThrow(message);
  vi.stubEnv('DOCKER_DEFAULT_PLATFORM', 'linux/s390x');
  await pullImage(engine, other, {});
  expect(await readArch(other)).toBe('s390x');
});

test("agents get the programs for the image's real processor, whatever its label says", async (context) => {
  needBuildKit(context);
  vi.stubEnv('DOCKER_DEFAULT_PLATFORM', 'linux/s390x');
  const base = await build(from.replace('FROM', 'FROM --platform=$BUILDPLATFORM'));
  expect(await base.platform()).toEqual({ arch: process.arch, musl: false });
});

test('an image for a processor that the engine cannot emulate says so', async () => {
  // These two bytes of a program name its processor.
  const shell = readFileSync(findProgram('true'));
  shell.writeUInt16LE(0x7777, 18);
  const files = ['bin/sh', 'bin/bash'].map((path) => fileEntry(path, shell, 0o755));
  docker(['import', '-', 'paranoia-test-foreign'], await buffer(toTar(files)));
  const fault = 'for a processor that this Docker engine cannot emulate';
  await expect(prepare({ name: 'paranoia-test-foreign' })).rejects.toThrow(fault);
  await expect(build('FROM paranoia-test-foreign\nRUN true\n')).rejects.toThrow(fault);
});

test('without the docker command, the engine builds classic Dockerfiles and says what it lacks', async () => {
  const engine = await connectToEngine();
  const parent = process.env.PARANOIA_BASE_IMAGE ?? 'buildpack-deps:bookworm';
  const buildWith = (step) => {
    const dockerfile = `FROM ${parent}\n${step}\n`;
    const context = [fileEntry('word', 'plain')];
    return buildImage(engine, { tag: 'paranoia-test-plain', dockerfile, context, args: {} }, {});
  };
  vi.stubEnv('PATH', scratch());
  await buildWith('COPY . /c\nRUN [ "$(ls -A /c)" = word ]');
  await expect(buildWith('COPY --chmod=700 word /')).rejects.toThrow('command is not installed');
});
