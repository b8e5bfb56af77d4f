import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { openScrubber } from '../../../src/mining/privacy/scrubber.js';
import { claudeLog } from '../../support/mining.js';
import { importFiles, readAllSegments } from '../imported.js';
import {
  generatedForms,
  harmlessForms,
  markedWordForms,
  passwordForms,
  tokenForms,
} from './forms.js';
import { filler, scrubbed } from './samples.js';

const eachLine = (prefix) => (text) =>
  text
    .split('\n')
    .map((line, at) => prefix(at + 9) + line)
    .join('\n');

/** The ways in which a file's text reaches a log. */
const showings = {
  'as it is': (text) => text,
  'between other lines, with CRLF': (text) => `# a\n${text}\n# b`.replaceAll('\n', '\r\n'),
  'by cat -n': eachLine((line) => `${String(line).padStart(6)}\t`),
  'with arrows': eachLine((line) => `${String(line).padStart(6)}→`),
  'by grep -rn': eachLine((line) => `conf/app.txt:${line}:`),
  'as added lines': eachLine(() => '+'),
  'as removed lines': eachLine(() => '-'),
  'inside JSON': (text) => JSON.stringify({ output: `# a\n${text}\n` }),
};

const bytes = (seed) => createHash('sha512').update(`${seed}`).digest();
const hex = bytes(0).toString('hex').slice(0, 32);

describe.each(Object.entries(showings))('shown %s', (_name, show) => {
  // The values are too short or too regular for the rule on random text, so the form alone is tested.
  test.for([
    ['a plain word', 'walrus', passwordForms],
    ['an everyday word', 'butterfly', [...passwordForms, ...markedWordForms]],
    ['a word that looks inflected', 'morning', markedWordForms],
    ['a password with digits', 'Zq81walrus', [...passwordForms, ...generatedForms]],
    ['a password with signs', 'Tr0ub4dor!x#3', [...passwordForms, ...generatedForms]],
    ['a hexadecimal token', hex, tokenForms],
  ])('%s is replaced, and nothing around it', ([, value, forms]) => {
    const wrong = forms
      .map((form) => [
        scrubbed(show(form.replace('§', value))),
        show(form.replace('§', '<SECRET>')),
      ])
      .filter(([got, wanted]) => got !== wanted);
    expect(wrong.map(([got]) => got)).toEqual([]);
  });

  test('harmless text stays', () => {
    const texts = harmlessForms.map(show);
    expect(texts.map((text) => scrubbed(text)).filter((got, at) => got !== texts[at])).toEqual([]);
  });
});

test.for([
  ['DB_PASSWORD=§', 'a1&b;c)d,e'],
  ['password: §', 'correct horse battery staple'],
  ['API_TOKEN=§', 'cat'],
  ['API_TOKEN=§', '48291377'],
  ['tool --password \\\n  § -v', 'walrus'],
  ['/go?to=%252Fcb%253Ftoken%253D§%2526a', 'Zq81walrus'],
  ['PIN: §', '482913'],
  ['postgres://app:§@db/shop', 'a1/b#c@d'],
  ["mysql -p'§' shop", 'two words'],
  ['app:§', `$apr1$${filler(8)}$${filler(22, 'ab.')}`],
  ['root:§:19000:0:99999:7:::', `$6$${filler(8)}$${filler(86, 'ab./')}`],
  ['app:§', `$2y$10$${filler(53, 'ab.')}`],
  ['userPassword: §', `{SSHA}${filler(32, 'ab')}`],
  ['then § again', `dop_v1_${hex}${hex}`],
  ["('app', '§')", 'Summer2024!'],
  ['then § again', btoa('DB_PASSWORD=walrus')],
])('replaces the whole value in %s: case %#', ([form, value]) => {
  expect(scrubbed(form.replace('§', () => value))).toBe(form.replace('§', '<SECRET>'));
});

test('both sides of a changed password are replaced', () => {
  expect(scrubbed('~ password = "walrus" -> "otter"')).toBe(
    '~ password = "<SECRET>" -> "<SECRET>"',
  );
});

test('an output is replaced if its command asked for a secret', async () => {
  const calls = [
    ['cat /run/secrets/db_password', 'Zq81walrus\n'],
    ['echo "$SMTP_PASSWORD"', 'marzipan'],
    ['gh auth token', hex],
    ['cat VERSION', 'Zq81otter'],
  ];
  const { root } = await importFiles({ 'a.jsonl': claudeLog(['Look.', ...calls]) });
  const outputs = readAllSegments(root)[0].steps.flatMap((step) =>
    step.calls.map(({ output }) => output),
  );
  expect(outputs.join(' ').replace(/_\w{8}/g, '')).toBe('SECRET\n SECRET SECRET Zq81otter');
});

test('a name and a value are paired among the arguments of a tool', () => {
  const given = [
    { value: 'walrus', name: 'DB_PASSWORD' },
    { name: 'REGION', value: 'north' },
  ];
  const { data } = openScrubber({}, 's').scrub([...given, { password: 48291377 }]);
  expect(JSON.stringify(data)).not.toMatch(/walrus|48291377/);
  expect(data[1]).toEqual(given[1]);
});

test('a password is replaced where the log repeats it, however many there are', () => {
  const passwords = ['walrus', ...Array.from({ length: 700 }, (_, at) => `otter${at}x`)];
  const text = passwords.map((each) => `password: ${each}\nI tried ${each}.`).join('\n');
  expect(scrubbed(text)).not.toMatch(/walrus|otter/);
  expect(scrubbed('password: postgres\nstart postgres')).toBe('password: <SECRET>\nstart postgres');
});

test('an everyday word is replaced where it is the secret, and stays where it is a word', () => {
  const secret = ['the token is §', './unlock §', 'I tried § twice.', 'X-Other: §', 'send("§")'];
  const words = ['Add a sunshine icon.', 'I love sunshine in May.', 'open sunshine.png'];
  const text = (value) => [...secret, ...words].join('\n').replaceAll('§', value);
  expect(scrubbed(text('sunshine'))).toBe(text('<SECRET>'));
});

test('a plain word is replaced however often a command repeats it', () => {
  expect(scrubbed(`API_TOKEN=letmein${'\n./unlock letmein'.repeat(20)}`)).not.toContain('letmein');
});

test('a plain word in the arguments of a tool is replaced if its field is a credential', () => {
  const given = { api_key: 'sunshine', key: 'banana', token: 'identifier' };
  const { data } = openScrubber({}, 's').scrub(given);
  expect(data).toEqual({ ...given, api_key: expect.stringMatching(/^SECRET_/) });
});

test('an address that reads like a version is replaced where it is used as an address', () => {
  expect(scrubbed('ssh 5.9.12.34; get http://3.14.15.92/a; release 5.9.12.35')).toBe(
    'ssh <ADDRESS>; get http://<ADDRESS>/a; release 5.9.12.35',
  );
});

test('a word that is common in the log is replaced only where it is a password', () => {
  const uses = '\nimport marzipan'.repeat(20);
  expect(scrubbed(`password: marzipan${uses}`)).toBe(`password: <SECRET>${uses}`);
});

test('an account is replaced where the log repeats it, however many there are', () => {
  const lines = Array.from({ length: 700 }, (_, at) => `/home/otter${at}x/a is Otter${at}x's`);
  expect(scrubbed(lines.join('\n'))).not.toMatch(/otter/i);
});

test('the rest of a password is replaced where earlier rules replaced only a part', () => {
  expect(scrubbed('DB_PASSWORD=SECRET_0123abcd&walrus')).toBe('DB_PASSWORD=<SECRET>');
  expect(scrubbed('<password>USER_0123abcd-1987</password>')).toBe('<password><SECRET></password>');
});

test.for([
  [20, 0.9],
  [32, 0.97],
  [64, 0.99],
])(
  'of random keys of %i characters with no name, at least %f are replaced whole',
  ([length, share]) => {
    const keys = Array.from({ length: 400 }, (_, at) =>
      bytes(at)
        .toString(at % 2 ? 'base64' : 'base64url')
        .slice(0, length),
    );
    const lines = scrubbed(keys.map((key) => `use ${key} now`).join('\n')).split('\n');
    const replaced = lines.filter((line) => /^use \S{0,6}<SECRET>\S{0,6} now$/.test(line));
    expect(replaced.length / keys.length).toBeGreaterThanOrEqual(share);
  },
);
