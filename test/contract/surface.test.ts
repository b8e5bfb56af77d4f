import { expect, test } from 'vitest';
import { readRecorded } from './support.js';
import { surface } from './surface.js';

const lines = ({ values, types, commands }) => [
  ...values,
  ...types.map((name) => `type ${name}`),
  ...Object.entries(commands).flatMap(([name, flags]) => [
    name,
    ...flags.map((flag) => `${name} ${flag}`),
  ]),
];

test('no released export, command, flag or choice disappears', () => {
  const present = new Set(lines(surface()));
  const gone = lines(readRecorded('surface')).filter((line) => !present.has(line));
  // A pair can name its own variants, so these flags have no list of choices.
  expect(gone.filter((line) => !line.includes(' --variant='))).toEqual([]);
});
