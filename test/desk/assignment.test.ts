import { expect, test } from 'vitest';
import { pickEpisode } from '../../src/episodes/players.js';

const variants = ['plus', 'minus'];
const createEpisodes = (pairs) =>
  Array.from({ length: pairs }, (_, index) => `r/p${index}`).flatMap((pair) =>
    variants.map((variant) => ({
      key: { agent: 'a', pair, variant, repeat: 1 },
      variants,
    })),
  );

test('neither the first player nor a place in the order goes with one variant or pair', () => {
  const firsts = Array.from(
    { length: 200 },
    (_, n) => pickEpisode(createEpisodes(4), `p${n}`, 1).key,
  );
  const plus = firsts.filter(({ variant }) => variant === 'plus').length;
  expect(plus).toBeGreaterThan(75);
  expect(plus).toBeLessThan(125);
  expect(new Set(firsts.map(({ pair }) => pair)).size).toBe(4);
});

test('a pair that someone has begun is given out first', () => {
  const waiting = createEpisodes(20).toSpliced(14, 1);
  expect(pickEpisode(waiting, 'ann', 1).key).toMatchObject({ pair: 'r/p7', variant: 'minus' });
});
