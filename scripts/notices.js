import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from './fingerprint.js';

function readNotice(folder) {
  const read = (name) => readFileSync(join(folder, name), 'utf8').trim();
  const { name, version, license, licenses, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .sort()
    .map(read);
  const terms = license ?? licenses?.map(({ type }) => type).join(', ') ?? 'see below';
  const credit = `The package has no licence file.${author ? ` Its author is ${author.name ?? author}.` : ''}`;
  return [`${name} ${version} (${terms})`, ...(texts.length ? texts : [credit])].join('\n\n');
}

/** Collects the licences of the packages in these results of esbuild, and of those copied whole. */
export function notices(results, copied) {
  const folders = results
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput)
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const all = new Set(
    [...new Set([...folders, ...copied])].map((folder) => readNotice(resolve(root, folder))),
  );
  const heading = 'The files in this folder contain code from the packages below.';
  return `${[heading, ...[...all].sort()].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}
