import { expect, onTestFinished, test } from 'vitest';
import { Budget } from '../../src/episodes/budget.js';
import { consumeJobs } from '../../src/queue/consumer.js';
import { JobReturnedError } from '../../src/queue/lease-holder.js';
import { Dispatcher } from '../../src/queue/dispatcher.js';
import { scratch } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { startRedis, until } from '../support/queue.js';

test('no tokens stay reserved for a request whose worker stopped while it waited', async (context) => {
  await needs(context, 'redis');
  const { url } = await startRedis();
  const episodes = ['plus', 'minus'].map((variant) => ({
    key: { agent: 'a', pair: 'p', variant, repeat: 1 },
  }));
  const budget = new Budget(scratch(), episodes, 1000);
  const [first, second] = episodes.map((episode) => budget.openAllowance(episode));
  const cost = { likely: 100, most: 1000 };
  const inFlight = await first.ask(cost);

  const stop = new AbortController();
  async function handle(_, job) {
    await job.begin();
    await job.allowance.ask(cost);
    throw new JobReturnedError('handed back');
  }
  const working = consumeJobs(url, handle, {
    name: 'w',
    jobs: 1,
    leaseSeconds: 60,
    signal: stop.signal,
  });
  const dispatcher = await Dispatcher.open(url, scratch(), 'tests', {});
  onTestFinished(() => dispatcher.close());
  const seen = { asked: false, lost: false };
  const allowance = { ...second, ask: (asked) => ((seen.asked = true), second.ask(asked)) };
  const submission = { kind: 'k', task: {}, archives: [], allowance, hasBudget: true };
  const onLost = async () => void (seen.lost = true);
  dispatcher.submit({ ...submission, onLost, take: () => undefined }).catch(() => undefined);
  await until(() => seen.asked);
  stop.abort();
  await Promise.all([working, until(() => seen.lost)]);

  first.report(inFlight.ticket, { tokens: 100, uncounted: false });
  expect(await first.ask(cost)).toHaveProperty('ticket');
  expect(budget.spent).toBe(100);
});
