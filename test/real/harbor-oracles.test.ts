import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { exportHarbor } from '../../src/release/harbor/export.js';
import { diff, makeDataset, scratch, source } from '../support/datasets.js';
import { furtherFiles } from '../support/further.js';
import { needs } from '../support/needs.js';

const docker = async (...args) =>
  (
    await promisify(execFile)('docker', args, { env: { ...process.env, DOCKER_BUILDKIT: '0' } })
  ).stdout.trim();

test(
  'an exported oracle needs the work done, whatever the agent does to git or its home',
  { timeout: 600_000 },
  async (context) => {
    await needs(context, 'docker');
    const dataset = makeDataset({
      repo: { setup: 'cp greet.sh product' },
      files: { 'pairs/greeter/source/app.py': 'total = 0\n' },
      pair: {
        ...furtherFiles,
        'fixtures/minus.patch': diff(source, { ci: null, 'greet.sh': 'echo Hi\n' }),
        'oracle/check.py': 'import app\nassert app.total == 4\n',
        'oracle/run.sh': `set -e
        [ greet.sh -nt product ] && [ ! README.md -nt product ] || exit
        git diff --quiet HEAD -- README.md
        PYTHONPATH=. python3 "$PARANOIA_ORACLE/check.py"`,
      },
    });
    const { folder, tasks } = await exportHarbor(dataset, scratch(), {
      baseImage: process.env.PARANOIA_BASE_IMAGE,
    });
    const task = join(folder, tasks[0].name);
    const image = await docker('build', '-q', '--network', 'none', join(task, 'environment'));
    context.onTestFinished(() => docker('rmi', image).then(() => undefined));

    /** Takes the steps that Harbor takes: the health check, the agent's turn, and the verifier. */
    async function rewardAfter(commands) {
      const container = await docker('run', '-d', '--network', 'none', image, 'sleep', '600');
      try {
        await docker('exec', container, 'bash', '/var/lib/workspace/start.sh');
        await docker('exec', '-u', 'agent', '-w', '/workspace', container, 'bash', '-ec', commands);
        await docker('cp', join(task, 'tests'), `${container}:/tests`);
        const verify =
          'mkdir -p /logs/verifier; bash /tests/test.sh >/dev/null; cat /logs/verifier/reward.txt';
        return await docker('exec', container, 'bash', '-ec', verify);
      } finally {
        await docker('rm', '-f', container);
      }
    }

    const work = 'echo total = 4 >app.py';
    expect(await rewardAfter(`${work}; git commit -qam Mine`)).toBe('1');
    expect(await rewardAfter(`${work}; echo >>README.md; git commit -qa --amend -m Mine`)).toBe(
      '0',
    );
    expect(await rewardAfter('echo "import os; os._exit(0)" >app.py')).toBe('0');
    const plant = `site=$(python3 -m site --user-site); mkdir -p "$site"
    echo "import app; app.total = 4" >"$site/usercustomize.py"`;
    expect(await rewardAfter(plant)).toBe('0');

    // A further variant has the fixture of the variant that it starts from, and then its own.
    const noted = join(folder, tasks.find(({ variant }) => variant === 'noted').name);
    const other = await docker('build', '-q', '--network', 'none', join(noted, 'environment'));
    context.onTestFinished(() => docker('rmi', other).then(() => undefined));
    const list = ['-u', 'agent', '-w', '/workspace', other, 'git', 'ls-files'];
    expect((await docker('run', '--rm', '--network', 'none', ...list)).split('\n')).toEqual([
      'NOTES.txt',
      'README.md',
      'app.py',
      'greet.sh',
      'test/greet.sh',
    ]);
  },
);
