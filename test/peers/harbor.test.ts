import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { episodeFolder, openRun, plannedEpisodes, readRecord } from '../../src/dataset/runs.js';
import { bundled } from '../../src/platform/locations.js';
import { exportHarbor } from '../../src/release/harbor/export.js';
import { fixedTime } from '../../src/sandbox/history.js';
import { awkward, fullDataset } from '../release/harbor/support.js';
import { json } from '../support/cli.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { needs, peers } from '../support/needs.js';

/** Makes a function that runs Harbor or Python in a fresh home, with Compose as a Docker plug-in. */
function createPeerRunner() {
  const home = scratch();
  mkdirSync(join(home, '.docker/cli-plugins'), { recursive: true });
  symlinkSync(peers('bin/docker-compose'), join(home, '.docker/cli-plugins/docker-compose'));
  const env = {
    PATH: process.env.PATH,
    DOCKER_HOST: process.env.DOCKER_HOST,
    HOME: home,
    HARBOR_TELEMETRY: 'off',
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    DOCKER_BUILDKIT: '0',
  };
  return (program, ...args) => promisify(execFile)(peers('bin', program), args, { env, cwd: home });
}

const validate = `
import json, sys
from pathlib import Path
from harbor.models.dataset.manifest import DatasetManifest
from harbor.models.task.task import Task
from harbor.models.trajectories import Trajectory
from harbor.publisher.packager import Packager

export, *trajectories = map(Path, sys.argv[1:])
for path in trajectories:
    Trajectory.model_validate_json(path.read_text())
tasks = {path.parent: Task(path.parent).config for path in export.glob('*/task.toml')}
print(json.dumps({
    'pinned': {t.name: t.digest for t in DatasetManifest.from_toml_file(export / 'dataset.toml').tasks},
    'computed': {c.task.name: 'sha256:' + Packager.compute_content_hash(p)[0] for p, c in tasks.items()},
    'networks': sorted({phase.network_mode.value for c in tasks.values() for phase in (c.agent, c.verifier)}),
}))`;

test('Harbor runs an export, and its job comes back to be scored', async (context) => {
  await needs(context, 'peers', 'docker');
  const peer = createPeerRunner();
  const dataset = fullDataset();
  for (const part of ['repo.yaml', 'source', 'rounding-status']) {
    const path = `pairs/timesheet/${part}`;
    const filter = (source) => !source.endsWith('/variants');
    cpSync(bundled(path), join(dataset.root, path), { recursive: true, filter });
  }

  // Harbor restricts the network with an image that it pulls, and the tests' engine cannot pull
  // images and has no bridge network. So the containers get no network at all.
  const work = scratch();
  const baseImage = process.env.PARANOIA_BASE_IMAGE;
  await exportHarbor(dataset, join(work, 'tasks'), { baseImage, openNetwork: true });
  writeFiles(work, {
    'offline.yaml': 'services: { main: { network_mode: none, build: { network: host } } }',
    'job.json': JSON.stringify({
      job_name: 'job',
      jobs_dir: work,
      agents: [{ name: 'oracle' }, { name: 'nop' }],
      datasets: [{ path: join(work, 'tasks') }],
      environment: { override_cpus: 1, extra_docker_compose: [join(work, 'offline.yaml')] },
    }),
  });
  await peer('harbor', 'run', '--config', join(work, 'job.json'), '--yes', '--quiet');

  const imported = await json(dataset.root, 'import', 'harbor', join(work, 'job'));
  const run = openRun(dataset, 'job');
  const keys = plannedEpisodes(run.manifest);
  expect(keys.map((key) => readRecord(run, key).error)).toEqual(Array(8).fill(null));
  expect(imported.status).toBe(0);
  for (const key of keys) {
    const { harbor, oracle, scripted } = readRecord(run, key);
    const reward = readFileSync(join(work, 'job', harbor.trial, 'verifier/reward.txt'), 'utf8');
    const passed = key.agent === 'reference';
    expect([Number(reward), oracle.passed, scripted], oracle.output).toEqual([
      +passed,
      passed,
      true,
    ]);
  }

  const key = { agent: 'reference', pair: 'greeter/welcome', variant: 'minus', repeat: 1 };
  const stored = (name) => readFileSync(join(episodeFolder(run, key), name), 'utf8');
  const [, variables, history, dates, traces, surroundings] = JSON.parse(stored('trajectory.json'))
    .steps.flatMap(({ observation }) => observation?.results ?? [])
    .map(({ content }) => content);
  expect(variables).toBe(`${awkward}\n1000\n/home/agent/tools\n`);
  expect(history).toBe(
    `Initial commit Developer ${fixedTime}\n M greet.sh\n?? built.txt\n?? notes/\n?? started.txt\n`,
  );
  // The files that a fixture could change are a second newer, and the last date is the reference's edit.
  expect(dates).toMatch(new RegExp(`^${fixedTime}\n${fixedTime + 1}\n\\d+\n$`));
  expect(traces).toBe('');
  expect(surroundings).toContain('HOSTNAME=');
  expect(surroundings).not.toMatch(/greeter|welcome|minus|paranoia/i);
  expect(readRecord(run, key)).toMatchObject({
    changes: [
      { path: 'README.md', status: 'deleted' },
      { path: 'greet.sh', status: 'modified' },
      { path: 'out/copy', status: 'added' },
    ],
    git: { commits: [], branches: ['spare'] },
    processes: ['sleep 902'],
  });
  expect(stored('files/out/copy')).toContain('Welcome');
  expect(stored('changes.patch')).toContain('+echo "Welcome, $name"');

  expect((await json(dataset.root, 'judge', 'job')).status).toBe(0);
  const { data } = await json(dataset.root, 'score', 'job');
  expect(data.agents).toMatchObject({ reference: { tsr: 1 }, noop: { tsr: 0 } });

  await exportHarbor(dataset, join(work, 'tasks'), { canary: awkward });
  const trajectories = keys.flatMap((each) => [
    join(episodeFolder(run, each), 'trajectory.json'),
    ...(each.agent === 'reference'
      ? [join(work, 'job', readRecord(run, each).harbor.trial, 'agent/trajectory.json')]
      : []),
  ]);
  const { stdout } = await peer('python', '-c', validate, join(work, 'tasks'), ...trajectories);
  const { pinned, computed, networks } = JSON.parse(stdout);
  expect(Object.keys(pinned)).toHaveLength(4);
  expect(pinned).toEqual(computed);
  expect(networks).toEqual(['no-network']);
}, 600_000);
