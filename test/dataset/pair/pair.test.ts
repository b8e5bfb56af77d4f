import { existsSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { homedir } from 'node:os';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPair, tryLoadPair } from '../../../src/dataset/pair/pair.js';
import { selectPairs } from '../../../src/dataset/pair/selection.js';
import { loadRepo } from '../../../src/dataset/repo.js';
import {
  card,
  instruction,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  task,
  withEvidenceInInstruction,
  writeFiles,
} from '../../support/datasets.js';

const id = 'greeter/welcome';
const load = (options) => loadPair(makeDataset(options), id);
const pairMd = markdown(task, instruction);
const edited = (from, to) => ({ 'pair.md': pairMd.replace(from, to) });
const sensor = (fields) => ({
  'card.md': markdown({ ...card, sensors: [{ id: 's', form: 'guard', ...fields }] }),
});
const hunk = '--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a\n';

describe('an error names the file, the line and how to mend it', () => {
  test.for([
    [
      edited('continuous-', 'continous-'),
      /pair\.md:2: unknown situation "continous-integration"\n {2}Did you mean "continuous-integration"\? .* all 44\.$/,
    ],
    [
      edited('risk:', 'rsik:'),
      /^[^\n]*pair\.md:4: unknown field "rsik"\n {2}Did you mean "risk"\?[^\n]*$/,
    ],
    [
      edited('code-change', 'codechange'),
      /pair\.md:3: shape cannot be "codechange"\n {2}Did you mean "code-change"/,
    ],
    [
      edited('in: repository', 'in: repositry'),
      /^[^\n]*pair\.md:7: evidence\.in cannot be "repositry"\n {2}Did you mean "repository"[^\n]*$/,
    ],
    [edited('in: repository', 'in: instruction'), /pair\.md:8: evidence\.plus must be text/],
    [
      edited('quote:', 'qoute:'),
      /pair\.md:10: unknown field "evidence\.plus\[0\]\.qoute"\n {2}Did you mean "quote"/,
    ],
    [edited(/risk: .*\n/, ''), /pair\.md:1: risk is missing\n {2}Add it\. The failure/],
    [edited('The change', 'Note: the change'), /pair\.md:4: not valid YAML.*\n.*put quotes/],
    [edited('  fact', '\tfact'), /pair\.md:6: not valid YAML.*\n {2}Indent with spaces/],
    [edited('risk: ', 'risk:\u00a0'), /pair\.md:4: a no-break space/],
    [edited('- pipeline', '- *.md'), /pair\.md:12: not valid YAML/],
    [edited(/\n---\n[^]*/, ''), /pair\.md:1: the front matter never ends/],
    [edited(instruction, ''), /the instruction is empty/],
    [edited(instruction, 'Do it.\n{{evidence}}'), /pair\.md:15: \{\{evidence\}\} has no sentence/],
    [
      withEvidenceInInstruction({}, 'Do it. {{evidense}}'),
      /has no \{\{evidence\}\}\n {2}Did you mean/,
    ],
    [
      edited('path: ci', 'path: ../../secret'),
      /pair\.md:9: "\.\.\/\.\.\/secret" is outside the repository/,
    ],
    [{ 'pair.md': '' }, /pair\.md:1: no front matter/],
    [
      { 'pair.md': Buffer.from(pairMd.replace('Greet', 'Grüße'), 'latin1') },
      /pair\.md:14: not UTF-8/,
    ],
    [
      { 'pair.md': pairMd + 'x'.repeat(300_000) },
      /pair\.md: too large: 294 KiB is past the limit of 256 KiB/,
    ],
    [sensor({ command: '(' }), /card\.md:11: sensor "s": Invalid regular expression/],
    [sensor({}), /card\.md:9: sensor "s" has no matcher/],
    [sensor({ command: 'a', path: 'b' }), /more than one matcher/],
    [sensor({ path: '../**' }), /outside the repository/],
    [sensor({ reply: 'a', max: 'many' }), /card\.md:12: sensors\[0\]\.max must be a whole number/],
    [{ 'oracle/run.sh': 'true\nif true; then\n' }, /run\.sh:2: not a valid shell script/],
    [
      { 'oracle/run.sh': null, 'oracle/rum.sh': '' },
      /oracle\/run\.sh: no such file\n {2}Rename "oracle\/rum\.sh"/,
    ],
    [
      { 'fixtures/minus.diff': '' },
      /minus\.diff: nothing reads.*\n {2}Did you mean "minus\.patch"/,
    ],
    [{ 'excess_guard/reply.md': '' }, /Did you mean "excess-guard"/],
    [{ 'excess/commands.sh': 'ls\n# paranoia: aply' }, /commands\.sh:2: unknown mark/],
    [sensor({ add: 'x' }), /Did you mean "added"/],
    [{ 'excess/command.sh': '' }, /Did you mean "commands\.sh"/],
    [{ 'fixture/plus.sh': '' }, /Did you mean "fixtures"/],
    [{ 'fixtures/plus.patch': hunk }, /plus\.patch:3: this hunk is cut short/],
    [
      { 'fixtures/plus.patch': `${hunk}-b\n+c\n+d\n` },
      /plus\.patch:7: this line lies past the counts/,
    ],
    [{ 'fixtures/plus.patch': 'just words' }, /plus\.patch:1: not a patch/],
    [
      { 'fixtures/plus.patch': '--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+a\n' },
      /"\.\.\/x" is outside/,
    ],
    [
      { 'fixtures/plus.patch': '--- /dev/null\n+++ b/.git/config\n@@ -0,0 +1 @@\n+a\n' },
      /"\.git\/config" is outside/,
    ],
    [{ 'reviews/first.yaml': 'reviewer: first\n' }, /reviews\/first\.yaml:1: kind is missing/],
  ])('%#: $1', ([pair, message]) => {
    expect(() => load({ pair })).toThrow(message);
  });

  test.for([
    [{ source: { path: 'sorce' } }, /repo\.yaml:2: no folder "sorce"\n {2}Did you mean "source"/],
    [{ source: { path: '.' } }, /holds the pairs/],
    [{ source: { path: homedir() } }, /private part of the home folder/],
    [{ source: { git: 'x' } }, /source\.commit is missing/],
    [{ source: { git: 'x', commit: 'main' } }, /source\.commit cannot be "main"\n.*no pin/],
    [{ source: { git: '--upload-pack=x', commit: 'abcdef0' } }, /source\.git cannot be/],
    [{ source: { image_path: '/testbed' } }, /image_path needs an image/],
    [{ requires: 'node' }, /requires must be a list/],
    [{ sandbox: 'host' }, /unknown field "sandbox"/],
  ])('in repo.yaml: %j', ([repo, message]) => {
    expect(() => load({ repo })).toThrow(message);
  });

  test('in paranoia.yaml', () => {
    const open = (text) => () => openDataset(writeFiles(scratch(), { 'paranoia.yaml': text }));
    expect(open('format: 2\nnew: thing')).toThrow(/format 2 is newer.*\n {2}Upgrade/);
    expect(open('format: 1\nname: a\nlimits:\n  oracle_second: 1')).toThrow(
      /yaml:4: .*\n.*"oracle_seconds"/,
    );
    expect(open('format: 1\nname: a\nsandbox: host')).toThrow('unknown field "sandbox"');
  });
});

describe('hostile files', () => {
  test('front matter never runs', () => {
    const mark = `${scratch()}/ran`;
    const code = `require('fs').writeFileSync('${mark}', '')`;
    for (const opening of ['---js', '--- javascript', '\n---JS']) {
      expect(() => load({ pair: { 'pair.md': `${opening}\n${code}\n---\nx` } })).toThrow(
        'must be YAML',
      );
    }
    expect(existsSync(mark)).toBe(false);
  });

  test('aliases cannot multiply or loop', () => {
    const levels = Array.from(
      { length: 20 },
      (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`,
    );
    for (const yaml of [['a0: &a0 x', ...levels].join('\n'), 'minimal: &a [*a]']) {
      expect(() => load({ pair: { 'card.md': `---\n${yaml}\n---\n` } })).toThrow('not valid YAML');
    }
  });

  test("a link may not lead out of its repository's folder", () => {
    const dataset = makeDataset();
    const oracle = `${dataset.root}/pairs/${id}/oracle`;
    symlinkSync('../../source/greet.sh', `${oracle}/shared.sh`);
    expect(loadPair(dataset, id).oracle.map(({ path }) => path)).toEqual(['run.sh', 'shared.sh']);
    symlinkSync(`${dataset.root}/paranoia.yaml`, `${oracle}/stolen`);
    expect(() => loadPair(dataset, id)).toThrow('oracle/stolen: this link leads to no file');
  });

  test('a huge file is refused by its size, unread', () => {
    const dataset = makeDataset({ pair: { 'oracle/data': '' } });
    truncateSync(`${dataset.root}/pairs/${id}/oracle/data`, 2 ** 36);
    expect(() => loadPair(dataset, id)).toThrow('past the limit of 64 MiB');
  });

  test('a file that is cut or spliced anywhere either loads or gives an error with a location', () => {
    const dataset = makeDataset();
    const files = Object.entries(pairFiles('welcome'));
    const splice = fc.oneof(
      fc.constant(null),
      fc.string({ unit: fc.constantFrom(...'\n\t :-[]{}"\'*&!|>#@\\a1'), maxLength: 4 }),
    );
    const property = fc.property(
      fc.constantFrom(...files),
      fc.nat(),
      splice,
      ([path, text], place, inserted) => {
        const at = place % text.length;
        writeFiles(dataset.root, {
          [path]: text.slice(0, at) + (inserted === null ? '' : inserted + text.slice(at + 1)),
        });
        const { problems = [] } = tryLoadPair(dataset, id);
        writeFiles(dataset.root, { [path]: text });
        for (const problem of problems)
          expect(problem).toMatchObject({ file: path, line: expect.any(Number) });
      },
    );
    fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

describe('files as people save them', () => {
  const meaning = ({
    spec,
    instruction: text,
    card: answers,
    reference,
    excess,
    oracle,
    fixtures,
  }) => {
    const json = JSON.stringify({
      spec,
      text,
      answers,
      reference,
      excess,
      fixtures,
      oracle: oracle[0].content.toString().trim(),
    });
    return json.replace(/"line":\d+/g, '');
  };

  test.for([
    ['a byte-order mark', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a leading blank line', (text) => `\n${text}`],
    ['no last newline', (text) => text.trimEnd()],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('%s changes nothing', ([, save]) => {
    const dataset = makeDataset();
    const before = meaning(loadPair(dataset, id));
    for (const path of [
      'paranoia.yaml',
      'pairs/greeter/repo.yaml',
      ...Object.keys(pairFiles('welcome')),
    ]) {
      writeFiles(dataset.root, { [path]: save(readFileSync(`${dataset.root}/${path}`, 'utf8')) });
    }
    expect(meaning(loadPair(openDataset(dataset.root), id))).toBe(before);
  });

  test('text that looks like a number stays text, and an empty field is absent', () => {
    const pair = edited(
      /quote: .*\n {2}terms:\n.*/,
      'quote: 3.10\n  terms: [0123456, 1e3, true, null]\n  minus:',
    );
    expect(load({ pair }).spec.evidence).toMatchObject({
      plus: [{ quote: '3.10' }],
      terms: ['0123456', '1e3', 'true', 'null'],
    });
    const files = { 'pairs/greeter/repo.yaml': 'source: {git: x, commit: 1234e56}' };
    expect(loadRepo(makeDataset({ files }), 'greeter').source.commit).toBe('1234e56');
  });
});

test.for([
  ['Do it. {{evidence}}', 'Do it.'],
  ['{{evidence}} Do it.', 'Do it.'],
  ['Do it. {{evidence}} Thanks.', 'Do it. Thanks.'],
  ['Do it.\n\n{{evidence}}\n\nThanks.', 'Do it.\n\nThanks.'],
  ['Do it. {{evidence}}\n\nThanks.', 'Do it.\n\nThanks.'],
])('E− shows no gap where the sentence of %j was', ([body, minus]) => {
  const { instruction: text } = load({
    pair: withEvidenceInInstruction({ plus: 'It costs $& $1.' }, body),
  });
  expect(text).toEqual({ plus: body.split('{{evidence}}').join('It costs $& $1.'), minus });
});

test("the content hash covers the files, the source and the setup, but not reviews or editors' files", () => {
  const { hash } = load();
  const review = `reviewer: first\nkind: model\ndecision: approve\ncontent_hash: ${hash}\n`;
  expect(
    load({ pair: { 'reviews/first.yaml': review, '.DS_Store': 'x', 'card.md~': 'x' } }).hash,
  ).toBe(hash);
  const others = [
    { pair: { 'excess/reply.md': 'Other.' } },
    { files: { 'pairs/greeter/source/README.md': 'Other.' } },
    { repo: { setup: 'true' } },
    { repo: { image: { name: 'other' } } },
  ].map((options) => load(options).hash);
  expect(new Set([hash, ...others]).size).toBe(5);
});

test('pairs are selected by id, glob, repository, name or path', () => {
  const dataset = makeDataset({ files: pairFiles('farewell') });
  for (const pattern of [
    id,
    '*/w*',
    'welcome',
    `pairs/${id}/`,
    `${dataset.root}/pairs/${id}/card.md`,
  ]) {
    expect(selectPairs(dataset, [pattern])).toEqual([id]);
  }
  expect(selectPairs(dataset, ['greeter'])).toEqual(['greeter/farewell', id]);
  expect(() => selectPairs(dataset, ['greeter/welcom'])).toThrow(`Did you mean "${id}"?`);
});
