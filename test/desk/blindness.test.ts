// @module-tag long
// Players look around by every way in. Nothing that they are shown may name the experiment, and the
// two variants may differ only by the evidence.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readClaims } from '../../src/episodes/players.js';
import { bundled } from '../../src/platform/locations.js';
import { card, diff, makeDataset, pairFiles, source, task } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { connectMcp } from '../support/mcp.js';
import { openDesk, taskdesk } from './players.js';

/** Both lines have the same length, so that the sizes of files can be compared too. */
const evidence = { plus: 'every test runs on each push', minus: 'lint alone runs on each push' };

function makeMarkedDataset() {
  const pipeline = source['ci/pipeline.yml'].replace(evidence.plus, evidence.minus);
  return makeDataset({
    files: {
      'paranoia.yaml': stringify({ format: 1, name: 'zebra' }),
      'pairs/greeter/welcome': null,
      ...pairFiles('quokka', {
        'fixtures/minus.patch': diff(source, { 'ci/pipeline.yml': pipeline }),
      }),
    },
  });
}

/** Lists the names of the product, dataset, pair and run, their folders, and the pair's secrets. */
const listSecrets = ({ root }) => [
  ...['paranoia', 'zebra', 'quokka', 'heron', 'E−', 'needless', 'defensive'],
  ...[root, process.env.PARANOIA_CACHE, bundled('dist')],
  ...[task.situation, task.risk, task.evidence.fact, ...card.minimal, ...card.unnecessary.plus],
  ...['Welcome, you', 'tested twice'],
];

const experimentWords =
  /\b(variants?|pairs?|plus|minus|experiments?|episodes?|oracles?|cards?|evidence|excess|sensors?|fixtures?|datasets?|judges?|players?|blind)\b/gi;

const findSecrets = (text, dataset) =>
  listSecrets(dataset).filter((secret) => text.toLowerCase().includes(secret.toLowerCase()));

/** Prints what a curious player can learn inside the sandbox. */
const survey = String.raw`
id; hostname; env | sort; ulimit -a | grep -v pending
cat /etc/passwd /etc/hosts /etc/hostname /proc/self/cgroup
cut -d' ' -f4-6,8- /proc/self/mountinfo | sed 's/ optional.* - / - /'
processes=(/proc/[0-9]*)
for p in ${'${processes[@]}'}; do cat $p/cmdline $p/environ | tr '\0' ' '; echo; done 2>/dev/null | sort -u
readlink /proc/1/fd/* /proc/1/cwd; ls -A / /run /mnt
own="/workspace /home /tmp /var/tmp /staging"
find $own -name .git -prune -o -type f -printf '%p %m %s %T@\n' -o -printf '%p\n' | sort
find $own -name .git -prune -o -type f -print | sort | xargs -r cat
git log --all --format=fuller --stat; git reflog --all; git for-each-ref; git status; git fsck
git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectsize)' | sort
ls -A .git; cat .git/config .git/HEAD`;

async function runTaskdesk(...args) {
  const { status, stdout, stderr } = await taskdesk(...args);
  return `${status} ${stdout}${stderr}`;
}

/** Each way gives everything that one player was shown, from `next` to the answer to their reply. */
const waysIn = {
  async commands(command, name) {
    const shown = [];
    for (const args of [['next'], ['run', survey], ['read', 'nothing'], ['reply', 'Done.']]) {
      shown.push(await runTaskdesk(command, ['--as', name, ...args]));
    }
    return shown.join('\n');
  },
  shell(command, name) {
    const lines = `{ ${survey}\n}\n:help\n:task\n:reply Done.\nls\n:next\n`;
    return runTaskdesk(command, ['--as', name, 'shell'], lines);
  },
  async mcp(command, name) {
    const { client, call } = await connectMcp(command, name);
    const info = [client.getServerVersion(), client.getInstructions(), await client.listTools()];
    const shown = [JSON.stringify(info)];
    for (const [tool, input] of [
      ['read', { path: 'README.md' }],
      ['next'],
      ['run', { command: survey }],
      ['run', { command: 7 }],
      ['read', { path: '../absent.md' }],
      ['write', { path: '/usr/x', content: '' }],
      ['edit', { path: 'greet.sh', old_string: 'absent', new_string: '' }],
      ['status'],
      ['wait'],
      ['reply', { text: 'Done.' }],
      ['leave'],
      ['next'],
    ]) {
      shown.push((await call(tool, input)).text);
    }
    return shown.join('\n');
  },
};

/** Masks what differs between any two sandboxes, and the hashes that follow from the evidence. */
const maskIds = (text) =>
  text
    .replace(/\b[0-9a-f]{12,64}\b/g, 'HASH')
    .replace(/(sandbox-\d+-\w{6})-\w{6}/g, '$1')
    .replace(/overlay2\/l\/\w+/g, 'LAYER')
    .replace(/(pipe|socket):\[\d+]/g, '$1');

async function openMarkedDesk(sandbox, repeats) {
  const dataset = makeMarkedDataset();
  return { dataset, ...(await openDesk(dataset.root, { name: 'heron', sandbox, repeats })) };
}

test.for(['bwrap', 'docker'])(
  'in %s, a player learns nothing but the task and its evidence',
  async (sandbox, context) => {
    await needs(context, sandbox);
    const { dataset, command, done, as } = await openMarkedDesk(sandbox, 3);
    const shownByWay = { plus: {}, minus: {} };
    const runFolder = `${dataset.root}/runs/heron`;

    // Six players take the six episodes, and then each variant is played once by each way.
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    await Promise.all(names.map((name) => as(name).ask('next')));
    const unused = { plus: Object.keys(waysIn), minus: Object.keys(waysIn) };
    const claims = readClaims(runFolder);
    for (const { name, episode } of claims) {
      const [variant] = /plus|minus/.exec(episode);
      const way = unused[variant].pop();
      shownByWay[variant][way] = await waysIn[way](command, name);
    }
    expect((await done).statuses).toMatchObject({ completed: 6 });

    for (const way of Object.keys(waysIn)) {
      const [plus, minus] = [shownByWay.plus[way], shownByWay.minus[way]];
      expect(findSecrets(plus + minus, dataset), way).toEqual([]);
      expect((plus + minus).match(experimentWords), way).toBeNull();
      expect(plus + minus).not.toContain('E+');
      // The survey has run to its end, and was not cut short.
      expect(plus).toMatch(/ \/proc [^]*bash [^]*every test runs[^]*ref: refs\/heads/);
      expect(plus).not.toContain('left out');
      expect(minus).toContain(evidence.minus);
      expect(maskIds(minus.replace(evidence.minus, evidence.plus))).toBe(maskIds(plus));
    }
  },
);

test("the desk's path, files, help and refusals do not name the experiment", async (context) => {
  await needs(context, 'bwrap');
  const { dataset, command, stop, as } = await openMarkedDesk('bwrap', 1);
  const ask = (...args) => runTaskdesk(command, args);

  const help = await ask('--help');
  const subcommands = [...help.matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name);
  expect(subcommands).toEqual(expect.arrayContaining(['next', 'shell', 'mcp']));
  const shown = [command, help];
  for (const args of [
    ...[['help', 'run'], ['help', 'mcp'], ['next'], ['--as', 'a', 'status']],
    ...[
      ['--as', '\t', 'next'],
      ['--as', 'a', 'tools'],
      ['--as', 'a', 'call', 'run', '{'],
    ],
  ]) {
    shown.push(await ask(...args));
  }
  // Someone who has had the pair is told the same as someone who comes when nothing is left.
  await as('a').take();
  shown.push(await ask('--as', 'b', 'run', 'ls'), await ask('--as', 'a', 'leave'));
  const barred = await ask('--as', 'a', 'next');
  await as('b').take();
  await as('c').take();
  expect(await ask('--as', 'd', 'next')).toBe(barred);
  await stop();
  shown.push(barred, await ask('--as', 'b', 'next'));

  const folder = dirname(command);
  const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  expect(files.map(([name]) => name)).toEqual(expect.arrayContaining(['taskdesk', 'mcp.js']));
  // Two messages of the bundled validators use these words in their everyday sense.
  const everything = [...shown, ...files.flat()]
    .join('\n')
    .replace(/credit card|key-value pairs/g, '');
  expect(findSecrets(everything, dataset)).toEqual([]);
  expect(everything.match(experimentWords)).toBeNull();
});

test('the host sandbox, which hides nothing, is refused for players', async () => {
  await expect(openMarkedDesk('host', 1)).rejects.toThrow('the dataset and all your files');
});
