import { expect, test, vi } from 'vitest';
import { EnvironmentError } from '../../src/platform/errors.js';
import { runProgram, runProgramSync } from '../../src/platform/programs.js';

test.for([runProgram, runProgramSync])(
  '$name passes bytes on, and explains a failure',
  async (run) => {
    const input = Buffer.from([0xff, 0, 10]);
    expect(await run(['cat'], { input })).toEqual(input);
    // A program may end without reading its input.
    expect(await run(['true'], { input: Buffer.alloc(2 ** 20) })).toHaveLength(0);
    vi.stubEnv('PARANOIA_TEST_KEY', 'secret');
    expect(`${await run(['env'])}`).not.toContain('secret');
    const attempt = async (...argv) => run(argv);
    await expect(attempt('sh', '-c', 'echo why >&2; exit 3')).rejects.toMatchObject({
      message: 'sh failed: why',
      exitCode: 3,
    });
    await expect(attempt('no-such-program')).rejects.toThrow(EnvironmentError);
  },
);

test('a signal ends a program, and its reason is thrown', async () => {
  const controller = new AbortController();
  const running = runProgram(['sleep', '600'], { signal: controller.signal });
  controller.abort(new Error('cancelled'));
  await expect(running).rejects.toThrow(/^cancelled$/);
});
