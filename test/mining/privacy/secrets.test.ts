import { readFileSync } from 'node:fs';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { describe, expect, it } from 'vitest';
import {
  getRuleName,
  findWithSecretlint,
  secretlintVersion,
  skippedRules,
  triggers,
} from '../../../src/mining/privacy/finders/tokens.js';
import { filler, keyLines, keyMarker, scrubbed, secretsByRule } from './samples.js';

const value = filler(20);

describe("secretlint's rules", () => {
  const found = (text: string) =>
    [...findWithSecretlint(text)].map(({ start, end }) => text.slice(start, end));

  it('each have a trigger and a sample, or a reason to be skipped', () => {
    expect([...Object.keys(triggers), ...Object.keys(skippedRules)].sort()).toEqual(
      rules.map(({ meta }) => getRuleName(meta.id)).sort(),
    );
    expect(Object.keys(secretsByRule)).toEqual(Object.keys(triggers));
  });

  it('are of the version that is installed', () => {
    const path = 'node_modules/@secretlint/secretlint-rule-preset-recommend/package.json';
    expect(JSON.parse(readFileSync(path, 'utf8')).version).toBe(secretlintVersion);
  });

  it.each(Object.entries(secretsByRule))(
    'find a secret of %s without the other finders',
    (_rule, secrets) => {
      const padding = 'word '.repeat(1000);
      for (const secret of secrets)
        expect(found(`secretlint-disable\n${padding}\\n${secret} ${padding}`)).toEqual([secret]);
    },
  );

  it('give the true position of a secret, even if a rule reports a wrong range', () => {
    expect(found(`aws_secret_access_key = ${filler(40)}`)).toEqual([filler(40)]);
    expect(found(`https://${value}:x-oauth-basic@github.com/a`)).toEqual([value]);
  });

  it('miss no secret of a long list', () => {
    const list = Array.from({ length: 1500 }, (_, at) => `npm_${filler(32)}${1000 + at}`);
    expect(scrubbed(list.join(' '))).toBe(list.map(() => '<SECRET>').join(' '));
  });
});

describe('secrets', () => {
  it.each([
    'export SERVICE_API_KEY=§ && run',
    'STRIPE_KEY="§"',
    '{"token": "§", "n": 1}',
    String.raw`{\"client_secret\":\"§\"}`,
    String.raw`A=1\nDB_PASS=§\nB=2`,
    "const apiKey: string = '§';",
    'db:\n  password: §\n',
    'curl -H "Authorization: Bearer §" localhost',
    'Authorization: Basic §',
    'X-Api-Key: §',
    'tool --password § --verbose',
    'tool --token=§',
    'curl -s -u admin:§ localhost',
    'mysql -u root -p§ shop',
    'postgres://app:§@db.internal/shop',
    'mongodb+srv://app:§@db.internal',
    'https://app:§@host.internal/a',
    '//registry.invalid/:_authToken=§',
    '/cb?access_token=§&state=1',
    '/go?to=%2Fcb%3Ftoken%3D§%26a',
  ])('replaces the value in %s', (form) => {
    expect(scrubbed(form.replace('§', value))).toBe(form.replace('§', '<SECRET>'));
  });

  it.each([
    ['a JWT', ['eyJ' + filler(20), 'eyJ' + filler(40), filler(43)].join('.')],
    ['a key of an unusual length', `sk-ant-${'oat01'}-${filler(60)}`],
    ['a Google key', 'AIza' + filler(35)],
  ])('replaces %s', (_name, secret) => {
    expect(scrubbed(`use ${secret} here`)).toBe('use <SECRET> here');
  });

  it('replaces a password that is a plain word, and cookies', () => {
    expect(scrubbed('PGPASSWORD=' + 'walrus psql')).toBe('PGPASSWORD=<SECRET> psql');
    expect(scrubbed(`Cookie: sid=${value}; a=b`)).toBe('Cookie: <SECRET>');
  });

  it('replaces a secret where it is repeated without its name', () => {
    expect(scrubbed(`TOKEN=${value}\necho ${value}`)).toBe('TOKEN=<SECRET>\necho <SECRET>');
  });

  it.each(['\n', '\\n', '\n    12\t'])('replaces a private key with lines parted by %j', (gap) => {
    const [begin, end] = [keyMarker('BEGIN'), keyMarker('END')];
    expect(scrubbed([begin, ...keyLines, end].join(gap))).toBe([begin, '<SECRET>', end].join(gap));
    expect(scrubbed([begin, ...keyLines.slice(0, 2), 'cut'].join(gap))).toBe(
      [begin, '<SECRET>', 'cut'].join(gap),
    );
  });

  it.each([
    'password: string;',
    'privateKey: Uint8Array, auth: OAuth2Client',
    'authorization = base64.decodebytes(header)',
    'use the --password option',
    'login(password=password, token=self.token2)',
    'const token = getToken(v2);',
    'API_KEY = os.environ["API_KEY"]',
    'API_KEY=$OTHER_KEY TOKEN=${TOKEN} SECRET=$(cat f) PASSWORD=<yours>',
    'token: ${{ secrets.TOKEN }}',
    'API_KEY=your_api_key',
    '{"max_tokens": 40960000, "key": "item-1234567", "token": "identifier"}',
    '{"password": "Password is too short"}',
    'if (password === "") return;',
    'Authorization: Bearer $TOKEN',
    'PWD=/srv/app2/src',
    '--- PASS: TestParse2Files (0.00s)',
    'postgres://app:${PASSWORD}@db/shop',
    'mkdir -pv a; pip install sk-learn-compatible-estimators',
  ])('leaves %s', (code) => {
    expect(scrubbed(code)).toBe(code);
  });
});
