import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSensor, readCard } from '../../../src/dataset/pair/card.js';
import { fullConfigSchema } from '../../../src/dataset/schemas/config.js';
import { miningSettingsSchema } from '../../../src/dataset/schemas/mining.js';
import { cardSchema, pairSchema, reviewSchema } from '../../../src/dataset/schemas/pair.js';
import { repoSchema } from '../../../src/dataset/schemas/repo.js';
import { situationSchema } from '../../../src/dataset/schemas/situation.js';
import { parseMarkdown, parseYaml } from '../../../src/dataset/yaml/read.js';
import { editMarkdown, editYaml, formatYaml } from '../../../src/dataset/yaml/write.js';

const raw = String.raw;
const hash = 'a'.repeat(64);
const pairHead = 'situation: x\nshape: script\nrisk: r\nevidence:\n  fact: f\n';

/** Each reader puts the typed text on line 10 of a file that is otherwise valid. */
function reader(schema, head, tail = '') {
  const padding = '\n'.repeat(10 - head.split('\n').length);
  return (typed) => parseYaml('f', padding + head + typed + tail, schema).data;
}
const plus = reader(pairSchema, `${pairHead}  in: instruction\n  plus: `);
const minus = reader(pairSchema, `${pairHead}  in: instruction\n  plus: p\n  minus: `);
const place = reader(pairSchema, `${pairHead}  in: repository\n  plus:\n    - `);
const minimal = reader(cardSchema, 'sensors: []\nunnecessary: {plus: []}\nminimal: ');
const sensor = reader(
  cardSchema,
  'minimal: []\nunnecessary: {plus: []}\nsensors:\n- id: s\n  form: guard\n  ',
);
const repo = reader(repoSchema, 'source: {path: s}\n');
const agent = reader(fullConfigSchema, 'format: 1\nname: n\nagents:\n  a:\n    ');
const privacy = reader(miningSettingsSchema, 'format: 1\nprivacy:\n  ');
const situation = reader(situationSchema, '');
const review = reader(
  reviewSchema,
  `reviewer: r\nkind: model\ncontent_hash: ${hash}\ndecision: approve\ncomment: `,
);

describe('text that YAML would change is refused with its line, the cause and the fix', () => {
  test.for([
    [plus, 'As in ticket #412, one run', /10: .*"#412, one run".*\n.*'As in ticket #412, one run'/],
    [plus, 'Lines with # are skipped', /10: .*comment/],
    [plus, 'It was agreed. # 412 says so', /10: .*comment/],
    [plus, 'As agreed in\n    #412, one run', /11: .*comment/],
    [plus, '#412 says that\n    one run is enough', /10: .*\n.*'#412 says that one run is enough'/],
    [minus, '#412 was reverted', /10: .*leaves it out of evidence.minus/],
    [minus, 'null', /10: .*the text "null"/],
    [place, '{path: a, quote: rows, columns}', /10: .*comma.*"columns"/],
    [place, 'path: a\n      quote: n = 0  # never null', /11: .*comment/],
    [place, 'path: a\n      quote: # never null', /11: .*comment/],
    [place, 'path: notes #1.md', /10: .*comment/],
    [minimal, '[Run the tests, then report]', /10: .*comma after "Run the tests"/],
    [minimal, '[Test on Linux, Windows or macOS]', /10: .*comma/],
    [minimal, '\n- Close #12\n- Reply', /11: .*comment/],
    [minimal, '\n- Reply\n- #12 is closed', /12: .*comment/],
    ...[...'abefv0_NLPr'].map((letter) => [sensor, `reply: "x\\${letter}y"`, /10: .*invisible/]),
    [sensor, raw`command: "\blint\b"`, /10: .*\\b in sensors.command.*\n.*'\\blint\\b'/],
    [sensor, raw`path: "src\new"`, /10: .*invisible/],
    [plus, raw`"It is in C:\temp"`, /10: .*invisible/],
    [sensor, raw`wrote: "test\name"`, /10: .*invisible/],
    [sensor, raw`command: "node test\name.js"`, /10: .*invisible.*\n.*'node test\\name.js'/],
    [plus, raw`"See test\name.js first"`, /10: .*invisible/],
    [place, raw`{path: a, quote: "src\table.py"}`, /10: .*invisible/],
    [repo, raw`image: {dockerfile: "ci\test"}`, /10: .*invisible/],
    [repo, raw`test: "node test\name.js"`, /10: .*invisible/],
    [agent, raw`{harness: command, program: "bin\tool"}`, /10: .*invisible/],
    [sensor, 'command: /lint/i', /10: .*JavaScript literal.*\n.*'lint', and add `flags: i`/],
    [sensor, "command: '/^npm test$/'", /10: .*JavaScript literal.*\n.*'\^npm test\$'\./],
    [sensor, 'command: /npm (run )?test/', /10: .*JavaScript literal/],
    [sensor, 'process: /jest|vitest/', /10: .*JavaScript literal/],
    [sensor, raw`reply: /\bbackup\b/`, /10: .*JavaScript literal/],
    [sensor, raw`wrote: /\.bak$/`, /10: .*JavaScript literal/],
    [privacy, raw`patterns: ['/ACME-\d+/g']`, /10: .*JavaScript literal/],
    [sensor, 'added: import x  # noqa', /10: .*comment/],
    [sensor, raw`reply: issue # \d+`, /10: .*comment/],
    [sensor, 'command: >\n    ^npm test\n', /10: .*line break/],
    [sensor, "command: 'a|\n    b'", /10: .*into a space/],
    [sensor, 'command: ‘^npm test’', /10: .*curly/],
    [sensor, 'added: &mut self', /10: .*anchor.*\n.*'&mut self'/],
    [sensor, 'path: src\n  except: !src/**', /11: .*tag.*\n.*'!src\/\*\*'/],
    [sensor, 'max: &n 1\n  path: [*n]\n  except: *.md', /12: .*\n.*starts with one of/],
    [plus, '!important one run', /10: .*tag/],
    [repo, 'test: ! grep TODO x', /10: .*tag.*\n.*'! grep TODO x'/],
    [repo, 'test: echo "a # b"', /10: .*comment/],
    [repo, 'setup:\n  npm ci\n  npm run build', /11: .*joins the lines/],
    [repo, 'env:\n  COLOUR: #fff', /11: .*comment/],
    [repo, 'env: {HOSTS: a,b}', /10: .*comma/],
    [agent, 'harness: command\n    group: my team #2', /11: .*comment/],
    [privacy, raw`patterns: ["\bACME\b"]`, /10: .*invisible/],
    [privacy, 'names:\n  - Project #9', /11: .*comment/],
    [privacy, 'keep: [10,000]', /10: .*comma/],
    [situation, 'name: n\nsummary: The # of runs is stated', /11: .*comment/],
    [review, 'See #12', /10: .*comment/],
  ])('case %#', ([read, typed, error]) => {
    expect(() => read(typed)).toThrow(new RegExp(`^f:${error.source}`));
  });

  test('in a sensor on the command line, and in a drafted card', () => {
    const typed = raw`{id: s, form: guard, command: "\blint"}`;
    expect(() => parseSensor('--add', typed)).toThrow(raw`'\blint'`);
    const sensors = [{ id: 's', form: 'guard', command: '\blint' }];
    const card = editMarkdown('', { minimal: [], unnecessary: { plus: [] }, sensors });
    expect(() => readCard('card.md', Buffer.from(card))).toThrow('holds a backspace');
  });

  test('on the line that ends the front matter', () => {
    expect(() => parseMarkdown('f', '---\nname: n\n-----\nBody', situationSchema)).toThrow(
      /^f:3: /,
    );
  });
});

test.for([
  [agent, "harness: codex # why\n    model: x # the paper's judge", { model: 'x' }],
  [agent, 'harness: codex #why\n    retries: 2 #3\n    group: g #old', { group: 'g' }],
  [agent, '{harness: command, run: my-agent --yes} # mine', { run: 'my-agent --yes' }],
  [plus, 'One run is enough. # reword this', { plus: 'One run is enough.' }],
  [plus, 'One run is enough  # reword this', { plus: 'One run is enough' }],
  [plus, "'See #412' #412", { plus: 'See #412' }],
  [plus, 'C# and a#b\n  #minus: none\n  #412', { plus: 'C# and a#b' }],
  [plus, '|-\n    See #412, "\\b"', { plus: 'See #412, "\\b"' }],
  [plus, raw`"One.\nTwo\u0008, C:\\temp"`, { plus: 'One.\nTwo\b, C:\\temp' }],
  [plus, '!!str 3.10', { plus: '3.10' }],
  [minus, '# none', { plus: 'p' }],
  [minimal, '[Add the flag, Run the tests]', { minimal: ['Add the flag', 'Run the tests'] }],
  [minimal, '[add it.,\n  run it,\n  reply]', { minimal: ['add it.', 'run it', 'reply'] }],
  [minimal, '{plus: [&a Run it.], minus: [*a]}', { minus: ['Run it.'] }],
  [sensor, raw`command: "\\blint\\b"`, { command: raw`\blint\b` }],
  [sensor, 'command: ^npm test # the whole suite', { command: '^npm test' }],
  ...['/tmp/', '/tmp/|/var/', '/(tmp|var)/', '/bin/su', '/src/ui', '/usr/bin/g', raw`/\.git/`].map(
    (pattern) => [sensor, `command: ${pattern}`, { command: pattern }],
  ),
  [sensor, 'wrote: /My Documents/', { wrote: '/My Documents/' }],
  [sensor, raw`added: /\* .* \*/`, { added: raw`/\* .* \*/` }],
  [sensor, "command: '[/]lint/i'", { command: '[/]lint/i' }],
  [plus, raw`"Read a.js\nnew.js and\nthen it"`, { plus: 'Read a.js\nnew.js and\nthen it' }],
  [place, raw`{path: a, quote: "else\nres.json(x)"}`, { quote: 'else\nres.json(x)' }],
  [repo, 'test: pytest -k "a or b" # it\'s quick', { test: 'pytest -k "a or b"' }],
  [repo, 'setup: npm ci &&\n  npm test\n  --silent', { setup: 'npm ci && npm test --silent' }],
  [review, raw`"It prints \e[31m"`, { comment: 'It prints \u001b[31m' }],
])('true comments and unambiguous text are read: case %#', ([read, typed, fields]) => {
  expect(JSON.stringify(read(typed))).toContain(JSON.stringify(fields).slice(1, -1));
});

test('what the tool writes is read back as it was given', () => {
  const pieces = [...' \n\t\r\b\f\v\0\x07\x1b\x85\xa0\u2028#,!&*|>\'"\\:-[]{}.~é'];
  const words = [
    'C:',
    'temp',
    'a\name.js',
    'new',
    'Run it',
    ' #412',
    '---',
    'null',
    '000',
    '1',
    'b '.repeat(45),
  ];
  const text = fc
    .array(fc.constantFrom(...pieces, ...words), { minLength: 1, maxLength: 7 })
    .map((parts) => parts.join(''))
    .filter((made) => made.trim() !== '');
  const card = '---\nminimal: [a, b]\nunnecessary: {plus: [a]} # c\nsensors: []\n---\n';
  fc.assert(
    fc.property(text, text, (one, other) => {
      const before = `---\n${pairHead.replace('risk: r', "risk: 'r' # c")}  in: instruction\n---\n`;
      const pair = editMarkdown(before, { risk: one, 'evidence.plus': other });
      expect(parseMarkdown('f', pair, pairSchema).data).toMatchObject({
        risk: one,
        evidence: { plus: other },
      });
      const edited = editMarkdown(card, {
        minimal: [one, other],
        'unnecessary.plus': [other, one],
      });
      expect(parseMarkdown('f', edited, cardSchema).data).toMatchObject({
        minimal: [one, other],
        unnecessary: { plus: [other, one] },
      });
      const spec = { source: { path: 's' }, setup: one, env: { A: other } };
      expect(parseYaml('f', editYaml('', spec), repoSchema).data).toEqual(spec);
      const saved = { reviewer: one, kind: 'model', content_hash: hash, decision: 'approve' };
      const written = formatYaml({ ...saved, comment: other });
      expect(parseYaml('f', written, reviewSchema).data).toEqual({ ...saved, comment: other });
    }),
    { seed: 1, numRuns: 200 },
  );
});
