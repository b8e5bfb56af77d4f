import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openScrubber } from '../../../src/mining/privacy/scrubber.js';
import { InputError } from '../../../src/platform/errors.js';
import { filler, scrubbed, secretsByRule } from './samples.js';

it('copies plain data, keys included, and counts each replacement', () => {
  const log = () => ({
    cwd: '/home/person1',
    steps: [{ n: 1, ok: null, message: 'person1 a@corp.internal 10.1.2.3 T-12' }],
    arguments: {
      '/home/person1': true,
      password: 'walrus',
      headers: { Authorization: `Bearer ${filler(20)}` },
    },
  });
  const given = log();
  const { data, replaced } = openScrubber({ patterns: ['T-\\d+'] }, 's').scrub(given);
  expect(replaced).toEqual({ home: 2, account: 1, email: 1, address: 1, custom: 1, secret: 2 });
  expect(data.cwd).toMatch(/^\/home\/USER_[0-9a-f]{8}$/);
  expect(data.arguments).toHaveProperty([data.cwd], true);
  expect(data.steps).toEqual([
    { n: 1, ok: null, message: expect.stringContaining(data.cwd.slice(6)) },
  ]);
  expect(given).toEqual(log());
});

it('keeps the fields of a log whose account is named like one', () => {
  const { data } = openScrubber({}, 's').scrub({ cwd: '/home/steps', steps: [] });
  expect(data.steps).toEqual([]);
});

it('gives a value one placeholder for each salt, however it is written', () => {
  const of = (text: string, salt: string) => openScrubber({}, salt).scrub(text).data;
  expect(of('A%40corp.internal', 'one')).toBe(of('a@corp.internal', 'one'));
  expect(of('a@corp.internal', 'two')).not.toBe(of('a@corp.internal', 'one'));
  expect(of('b@corp.internal', 'one')).not.toBe(of('a@corp.internal', 'one'));
});

it('has an id that follows the settings and not the salt', () => {
  const { id } = openScrubber({}, 'one');
  expect(openScrubber({ names: [] }, 'two').id).toBe(id);
  for (const setting of ['names', 'patterns', 'keep'])
    expect(openScrubber({ [setting]: ['a'] }, 'one').id).not.toBe(id);
});

it('follows the names, patterns and exceptions of the settings', () => {
  const privacy = {
    names: ['Project X', 'Ünit', '計画'],
    patterns: ['^T-\\d+'],
    keep: ['host 10.1.2.3'],
  };
  expect(scrubbed('T-1 T-2 project x, project xy, üNIT, の計画は', privacy)).toBe(
    '<CUSTOM> T-2 <CUSTOM>, project xy, <CUSTOM>, の<CUSTOM>は',
  );
  expect(scrubbed('host 10.1.2.3 or 10.1.2.3', privacy)).toBe('host 10.1.2.3 or <ADDRESS>');
});

it('finds a name however its words are spaced', () => {
  const privacy = { names: ['Project  X'] };
  expect(scrubbed('Project X, project\n  x, Project\u00a0X', privacy)).toBe(
    '<CUSTOM>, <CUSTOM>, <CUSTOM>',
  );
});

it.each(['(', 'a*', '\\b'])('refuses the pattern %s', (pattern) => {
  const opening = () => openScrubber({ patterns: [pattern] }, 's');
  expect(opening).toThrow(InputError);
  expect(opening).toThrow(`mining/settings.yaml: the privacy pattern "${pattern}"`);
});

it.each(['a', 'QUJD+/9x', '@', '1.', ':', 'token='])(
  'finds an address after a long run of %s',
  (unit) => {
    const text = scrubbed(`${unit.repeat(300_000 / unit.length)}\n10.1.2.3`);
    expect(text.slice(-10)).toBe('\n<ADDRESS>');
  },
);

const word = fc.stringMatching(/^zq[a-z]{4,8}[0-9]{2}$/);
const byte = fc.integer({ min: 1, max: 254 });
const within = (form: string) => word.map((value) => ({ value, text: form.replace('§', value) }));
const alone = (value: string) => ({ value, text: value });
const planted = fc.oneof(
  ...[
    '§@corp.internal',
    '/home/§/a',
    'C:\\Users\\§\\a',
    'API_KEY=§',
    '"password": "§"',
    'redis://:§@db',
  ].map(within),
  fc.constantFrom(...Object.values(secretsByRule).flat()).map(alone),
  fc.tuple(byte, byte).map(([a, b]) => alone(`172.20.${a}.${b}`)),
);
const prose = fc.stringMatching(/^[a-p ,.é]{0,30}$/);
const gap = fc.constantFrom(' ', '\n', '\t', '\\n');

it('lets no planted value survive', () => {
  const scrubber = openScrubber({}, 's');
  const lines = fc.array(fc.tuple(prose, gap, planted, gap, prose), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(lines, (parts) => {
      const texts = parts.map(([a, b, { text }, c, d]) => a + b + text + c + d);
      const { data } = scrubber.scrub({ texts, [texts.join(' ')]: 1 });
      for (const [, , { value }] of parts) expect(JSON.stringify(data)).not.toContain(value);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('changes nothing the second time', () => {
  const scrubber = openScrubber({ names: ['secret', 'user'], patterns: ['[0-9a-f]{8}'] }, 's');
  const text = fc
    .array(
      fc.tuple(
        fc.oneof(
          planted.map(({ text }) => text),
          prose,
        ),
        fc.constantFrom(...' \n"=,;/', '%20'),
      ),
    )
    .map((pieces) => pieces.flat().join(''));
  fc.assert(
    fc.property(text, (given) => {
      const { data } = scrubber.scrub(given);
      expect(scrubber.scrub(data)).toEqual({ data, replaced: {} });
    }),
    { seed: 1, numRuns: 500 },
  );
});

it.for([
  { password: 48151623 },
  { password: [48151623] },
  { name: 'DB_PASSWORD', value: 48151623 },
])('a password that is given as a number is replaced in %j', (fields) => {
  const { data } = openScrubber({}, 'salt').scrub(fields);
  expect(JSON.stringify(data).replace(/SECRET_\w{8}/, '<SECRET>')).toBe(
    JSON.stringify(fields).replace('48151623', '"<SECRET>"'),
  );
});
