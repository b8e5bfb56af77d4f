// Times one scripted episode in Docker, and compares it with Harbor, Inspect and bare containers.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Docker from 'dockerode';
import { root } from '../fingerprint.js';
import { inScratch, makeDataset, paranoia, timed, write } from './datasets.js';
import { compareWithCheckout, timeEpisode } from './episodes.js';
import { formatRatio, mediansInTurn } from './measure.js';

const {
  PARANOIA_TEST_PEERS: peers,
  PARANOIA_BASE_IMAGE: baseImage,
  DOCKER_HOST,
  PATH,
} = process.env;

/** Times one additional episode in Harbor or Inspect, so that the tool's start-up does not count. */
const timeExtraEpisode = (time, few, many) => (time(many) - time(few)) / (many - few);

/** Makes a function that runs another tool in a fresh home, with Compose as a Docker plug-in. */
function createPeerRunner(home) {
  mkdirSync(join(home, '.docker/cli-plugins'), { recursive: true });
  symlinkSync(join(peers, 'bin/docker-compose'), join(home, '.docker/cli-plugins/docker-compose'));
  const quiet = { HARBOR_TELEMETRY: 'off', LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
  const env = { PATH, DOCKER_HOST, HOME: home, DOCKER_BUILDKIT: '0', ...quiet };
  return (program, ...args) => timed(program, args, { env, cwd: home });
}

function createHarborTimer(folder, peer, task) {
  let jobs = 0;
  return (episodes) => {
    const job_name = `job-${jobs++}`;
    write(folder, {
      'offline.yaml': 'services: { main: { network_mode: none, build: { network: host } } }',
      'job.json': JSON.stringify({
        job_name,
        jobs_dir: folder,
        n_attempts: episodes,
        n_concurrent_trials: 1,
        agents: [{ name: 'oracle' }],
        tasks: [{ path: task }],
        // Without `delete: false`, Harbor would remove the image after each trial.
        environment: {
          delete: false,
          override_cpus: 2,
          extra_docker_compose: [join(folder, 'offline.yaml')],
        },
      }),
    });
    const { ms } = peer(
      join(peers, 'bin/harbor'),
      'run',
      '--config',
      join(folder, 'job.json'),
      '--yes',
      '--quiet',
    );
    const rewards = readdirSync(join(folder, job_name), { recursive: true })
      .filter((path) => path.endsWith('reward.txt'))
      .map((path) => Number(readFileSync(join(folder, job_name, path))));
    if (rewards.filter(Boolean).length !== episodes)
      throw new Error(`Harbor's rewards: ${rewards}`);
    return ms;
  };
}

function createInspectTimer(folder, peer, image, pair) {
  const service = {
    image,
    'x-local': true,
    command: 'tail -f /dev/null',
    init: true,
    network_mode: 'none',
    stop_grace_period: '1s',
    user: '1000',
    working_dir: '/workspace',
  };
  write(folder, { 'compose.yaml': JSON.stringify({ services: { default: service } }) });
  const args = [join(root, 'scripts/bench/inspect_task.py'), pair, join(folder, 'compose.yaml')];
  return (episodes) => peer(join(peers, 'bin/python'), ...args, `${episodes}`).ms;
}

/** An episode has two containers: the agent's and the oracle's. */
async function timeBareContainers(Image) {
  const began = performance.now();
  for (let count = 0; count < 10; count++) {
    const HostConfig = { NetworkMode: 'none', CapDrop: ['ALL'], Memory: 3 * 2 ** 30 };
    const container = await new Docker().createContainer({
      Image,
      Entrypoint: ['sleep', '60'],
      Cmd: [],
      HostConfig,
    });
    await container.start();
    await container.remove({ force: true });
  }
  return (performance.now() - began) / 5;
}

export default inScratch(async function* (folder) {
  const real = makeDataset(join(folder, 'real'), { pair: 'billed-by-client' });
  const trivial = makeDataset(join(folder, 'trivial'), {});
  const ours = (dataset) => timeEpisode(dataset, 'docker', 12);
  timeEpisode(real, 'docker', 2);
  const [{ image: base }] = JSON.parse(
    readFileSync(join(real, 'runs', readdirSync(join(real, 'runs'))[0], 'run.json')),
  ).pairs;
  const [bare, whole, containers] = await mediansInTurn(
    () => ours(trivial),
    () => ours(real),
    () => timeBareContainers(base),
  );
  yield `an episode in Docker against creating, starting and removing two containers: ${formatRatio(bare, containers)} with trivial commands, and ${formatRatio(whole, containers)} with a starter pair's; the aim is 1.5×`;
  yield* compareWithCheckout(trivial, 'docker', 12);
  if (!peers) {
    yield '  Harbor and Inspect need PARANOIA_TEST_PEERS: the folder that scripts/peers.sh makes';
    return;
  }

  const flags = ['--open-network', ...(baseImage ? ['--base-image', baseImage] : [])];
  const { tasks } = paranoia(real, 'export', 'harbor', join(folder, 'tasks'), ...flags).data;
  const task = join(folder, 'tasks', tasks[0].name);
  const peer = createPeerRunner(join(folder, 'home'));
  const image = 'paranoia-bench-task';
  peer('docker', 'build', '-q', '--network', 'host', '-t', image, join(task, 'environment'));
  const harbor = createHarborTimer(folder, peer, task);
  const inspect = createInspectTimer(folder, peer, image, join(real, 'pairs/repo-0/pair-0'));
  for (const warm of [harbor, inspect]) warm(1);
  const [here, inHarbor, inInspect] = await mediansInTurn(
    () => ours(real),
    () => timeExtraEpisode(harbor, 1, 3),
    () => timeExtraEpisode(inspect, 1, 5),
  );
  peer('docker', 'rmi', image);
  yield `  against Harbor's oracle agent on the exported task: ${formatRatio(here, inHarbor)}; the target is 0.2×`;
  yield `  against the same work as an Inspect sample: ${formatRatio(here, inInspect)}; the target is 0.5×`;
});
