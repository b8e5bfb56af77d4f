import { expect, test, vi } from 'vitest';
import { JobReturnedError } from '../../src/queue/lease-holder.js';
import { WorkerContext } from '../../src/worker/context.js';

test('a download that failed is tried again by the next job, and one that worked is kept', async () => {
  const context = new WorkerContext({ trustedIds: [] });
  const download = vi
    .fn(async () => 'files')
    .mockRejectedValueOnce(new JobReturnedError('archive missing'));
  const runJob = () => context.runJob(() => context.share(['dataset'], download));
  await expect(runJob()).rejects.toThrow('archive missing');
  expect([await runJob(), await runJob()]).toEqual(['files', 'files']);
  expect(download).toHaveBeenCalledTimes(2);
});
